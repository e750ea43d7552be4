//! Shell sessions that end or stall without being asked to.

use std::path::PathBuf;
use std::process::Output;

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, geteuid};
use serde_json::Value;

use crate::shop;
use crate::support::{Home, assert_has, eventually};

pub fn folder(home: &Home) -> PathBuf {
    home.path().join(format!("tabhand-{}", geteuid()))
}

fn signal(home: &Home, signal: Signal) {
    let id = std::fs::read_to_string(folder(home).join("default.pid")).unwrap();
    kill(Pid::from_raw(id.parse().unwrap()), signal).unwrap();
}

fn failure(output: Output) -> (i32, String) {
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[tokio::test]
async fn a_session_that_idled_out_or_died_is_not_replaced_by_a_weaker_one() {
    let site = shop::start().await;
    let (page, deny) = (site.other_url("/shop/login"), "policy.deny=localhost");
    for (ending, told) in [(None, "because it was idle"), (Some(Signal::SIGKILL), "without being closed")] {
        let home = Home::new();
        let idle = if ending.is_none() { "timeouts.idle=1s" } else { "timeouts.idle=1m" };
        home.ok(&["eval", "1", "--set", deny, "--set", idle]).await;
        ending.into_iter().for_each(|ending| signal(&home, ending));
        home.assert_nothing_runs().await;

        for _ in 0..2 {
            let (code, why) = failure(home.run(&["open", &page]).await);
            assert_eq!(code, 5, "{why}");
            assert_has(why, &format!("ended {told}. It had policy.deny = [\"localhost\"]"));
        }
        let stricter = ["snapshot", "--json", "--set", "policy.deny=localhost,shop.test"];
        let reply: Value = serde_json::from_str(&home.ok(&stricter).await).unwrap();
        assert_has(&reply["text"], "its tabs, refs and logins are gone");
        assert_has(&reply["notes"][0], "with another policy.deny, timeouts.idle");
        assert_has(failure(home.run(&["open", &page]).await).1, "deny list");

        signal(&home, Signal::SIGKILL);
        home.assert_nothing_runs().await;
        home.ok(&["close"]).await;
        assert!(home.ok(&["open", &page]).await.starts_with("url: "));
    }
}

#[tokio::test]
async fn a_failed_command_tells_of_the_lost_session_too() {
    let home = Home::new();
    home.ok(&["open", "data:text/html,<button>Go</button>"]).await;
    signal(&home, Signal::SIGTERM);
    home.assert_nothing_runs().await;
    assert_has(failure(home.run(&["click", "e1"]).await).1, "session default ended without being closed");
    assert!(!home.ok(&["snapshot"]).await.contains("ended"));
}

#[tokio::test]
async fn a_session_whose_folder_is_removed_makes_it_again() {
    let home = Home::new();
    home.ok(&["eval", "window.mark = 'first'"]).await;
    std::fs::rename(folder(&home), home.path().join("removed")).unwrap();
    eventually("the socket is back", async || folder(&home).join("default.sock").exists()).await;
    assert_has(home.ok(&["eval", "mark"]).await, "first");
    home.ok(&["close"]).await;
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn a_command_outlasts_a_long_call_but_not_a_stopped_session() {
    let home = Home::new();
    let flags = ["--set", "timeouts.call=5s"];
    let run = async |words: &[&str]| failure(home.run(&[words, &flags].concat()).await);
    let (code, why) = run(&["wait", "never", "--timeout", "7"]).await;
    assert!(code == 4 && why.contains("never"), "{why}");

    // Should the command be slower to start than this, it meets the same end before its call.
    let stop_in_the_call = async {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        signal(&home, Signal::SIGSTOP);
    };
    let ((code, why), ()) = tokio::join!(run(&["wait", "never", "--timeout", "600"]), stop_in_the_call);
    assert!(code == 4 && why.contains("does not answer"), "{why}");

    let ((code, why), listed) = tokio::join!(run(&["snapshot"]), home.ok(&["sessions"]));
    assert!(code == 4 && why.contains("does not answer, so the command was not done"), "{why}");
    assert_eq!(listed, "default (does not answer)\n");
    assert_eq!(home.ok(&["close"]).await, "closed session default\n");
    home.assert_nothing_runs().await;
}
