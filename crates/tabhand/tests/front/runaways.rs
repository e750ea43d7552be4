//! Scripts that never end, and sessions that end in the middle of a command.

use std::process::Stdio;
use std::sync::Arc;

use axum::Router;
use axum::routing::post;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tabhand_testkit::site::Site;
use tokio::sync::Notify;

use crate::support::{BINARY, Home, assert_has, eventually};

fn runs_script(home: &Home) -> bool {
    home.processes().iter().any(|line| line.contains("__run-script"))
}

#[tokio::test]
async fn a_built_in_that_never_returns_is_ended_by_the_limit_or_by_a_cancel() {
    let home = Home::new();
    let write = |code: &str| std::fs::write(home.path().join("a.js"), code).unwrap();
    write("Array.prototype.reverse.call({ length: 2 ** 50 })");
    let output = home.run(&["script", "a.js"]).await;
    assert_has(String::from_utf8_lossy(&output.stderr), "computed for more than 5 s");
    assert!(!runs_script(&home));

    write("await wait('never', { timeout: 600 })");
    let mut command = home.command(BINARY).args(["script", "a.js"]).spawn().unwrap();
    eventually("the script runs", async || runs_script(&home)).await;
    command.kill().await.unwrap();
    eventually("the script ends", async || !runs_script(&home)).await;

    write("async () => { console.log('é'); return [await exists('button'), 'x'.repeat(3e6).length] }");
    assert_has(home.ok(&["script", "a.js"]).await, "logged: \"é\"\nreturned: [false,3000000]");
}

#[tokio::test]
async fn an_endless_script_file_is_refused() {
    let home = Home::new();
    let zeros = std::fs::File::open("/dev/zero").unwrap();
    let output = home.command(BINARY).args(["script", "-"]).stdin(zeros).output().await.unwrap();
    assert_eq!(output.status.code(), Some(5));
}

#[tokio::test]
async fn a_command_whose_session_dies_is_partly_done() {
    let (home, paid) = (Home::new(), Arc::new(Notify::new()));
    let seen = paid.clone();
    let pay = post(async move || {
        seen.notify_one();
        std::future::pending::<()>().await
    });
    let site = Site::with(Router::new().route("/pay", pay)).await;
    home.ok(&["open", &site.page("<form method=post action=/pay><button>Pay")]).await;
    let click = home.command(BINARY).args(["click", "button", "--json"]).stdout(Stdio::piped()).spawn().unwrap();
    paid.notified().await;
    let file = home.path().join(format!("tabhand-{}/default.pid", nix::unistd::geteuid()));
    kill(Pid::from_raw(std::fs::read_to_string(file).unwrap().parse().unwrap()), Signal::SIGKILL).unwrap();
    let result: Value = serde_json::from_slice(&click.wait_with_output().await.unwrap().stdout).unwrap();
    assert_eq!(result["error"]["outcome"], "partly_done", "{result}");
}
