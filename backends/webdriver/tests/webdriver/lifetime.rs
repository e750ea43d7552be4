//! Nothing outlives its session, and a session that dies says so.

use std::path::Path;
use std::process::Stdio;

use tabhand_backend::{Error, Event};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::site::Site;
use tabhand_webdriver::WebDriverOptions;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::support::{Task, eventually};

on_both_browsers!(
    a_killed_owner_leaves_no_process_and_its_profile_is_swept,
    dead_renderers_end_the_session_and_its_processes,
    closing_a_tab_escapes_an_endless_script,
);

/// Set in a copy of the running test, which then only holds a session, so that its processes can be told from others.
const HOLDER: &str = "TABHAND_TEST_HOLDER";

struct Holder {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Holder {
    /// Returns `None` in the copy, once it has done its part.
    async fn start(options: WebDriverOptions, temporary: &Path) -> Option<Self> {
        if std::env::var_os(HOLDER).is_some() {
            let (site, mut task) = (Site::start().await, Task::start(options).await);
            task.go(&site.page("Hello")).await;
            println!("holder: ready");
            BufReader::new(tokio::io::stdin()).read_line(&mut String::new()).await.unwrap();
            task.wait(|event| matches!(event, Event::Disconnected { .. }).then_some(())).await;
            assert!(matches!(task.backend.open_tab().await, Err(Error::Disconnected(_))));
            task.backend.close().await.unwrap();
            return None;
        }
        let mut process = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
            .env(HOLDER, "1")
            .env("TMPDIR", temporary)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut holder = Self { lines: BufReader::new(process.stdout.take().unwrap()).lines(), process };
        while !holder.lines.next_line().await.unwrap().expect("the holder starts").ends_with("holder: ready") {}
        Some(holder)
    }

    fn descendants(&self) -> Vec<Process> {
        descendants(self.process.id().unwrap() as i32)
    }
}

async fn all_end(started: &[Process]) {
    assert!(started.len() > 4, "a guard, a driver and a browser run: {started:?}");
    eventually(async || started.iter().all(|process| Process::with_id(process.id).is_none())).await;
}

async fn a_killed_owner_leaves_no_process_and_its_profile_is_swept(options: WebDriverOptions) {
    let temporary = tempfile::tempdir().unwrap();
    let Some(mut holder) = Holder::start(options.clone(), temporary.path()).await else { return };
    let started = holder.descendants();

    holder.process.kill().await.unwrap();

    all_end(&started).await;
    let entries = std::fs::read_dir(temporary.path()).unwrap().map(|entry| entry.unwrap());
    let stale: Vec<_> = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("tabhand-")).collect();
    assert_eq!(stale.len(), 1);
    let _next = Holder::start(options, temporary.path()).await;
    eventually(async || !stale[0].path().exists()).await;
}

async fn dead_renderers_end_the_session_and_its_processes(options: WebDriverOptions) {
    let temporary = tempfile::tempdir().unwrap();
    let Some(mut holder) = Holder::start(options, temporary.path()).await else { return };
    let started = holder.descendants();

    let is_firefox_tab = |process: &Process| process.command.trim_end().ends_with(" tab");
    started.iter().filter(|process| process.is_renderer() || is_firefox_tab(process)).for_each(Process::kill);

    holder.process.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
    assert!(holder.process.wait().await.unwrap().success());
    all_end(&started).await;
    let left: Vec<_> = std::fs::read_dir(temporary.path()).unwrap().collect();
    assert!(left.is_empty(), "{left:?}");
}

async fn closing_a_tab_escapes_an_endless_script(options: WebDriverOptions) {
    let (site, mut task) = (Site::start().await, Task::start(options).await);
    task.go(&site.page("<button onclick='for (;;);'>Spin")).await;
    let (backend, tab) = (task.backend.clone(), task.tab.clone());

    let _ = tokio::time::timeout(std::time::Duration::from_secs(2), task.click()).await.expect_err("it spins");
    task.tab = backend.open_tab().await.unwrap();
    backend.activate_tab(&task.tab).await.unwrap();
    backend.close_tab(&tab).await.unwrap();

    assert_eq!(backend.call(&tab.frame(), "offer", "a").await, Err(Error::TabClosed));
    task.go(&site.page("<button onclick='document.title = `clicked`'>Again")).await;
    task.click().await.unwrap();
    assert_eq!(task.value("document.title").await, "clicked");
}
