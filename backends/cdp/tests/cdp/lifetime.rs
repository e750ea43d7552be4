use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tabhand_backend::{Connector, Error, Event};
use tabhand_cdp::CdpConnector;
use tabhand_testkit::probe::{Probe, eventually};
use tabhand_testkit::site::Site;

use crate::connector;

/// Tells one test's browser from every other on the machine.
struct Mark(String);

impl Mark {
    fn new(test: &str) -> Self {
        Self(format!("--test-mark={test}-{}-", std::process::id()))
    }

    fn connector(&self) -> CdpConnector {
        connector(|options| options.args = vec![self.0.clone()])
    }

    /// The browser's process id, which is also that of its group, and its temporary folder.
    fn browser(&self) -> (i32, PathBuf) {
        let (pid, _, command) = processes()
            .into_iter()
            .find(|(pid, group, command)| pid == group && command.contains(&self.0))
            .expect("the browser runs");
        let profile = command.split(' ').find_map(|flag| flag.strip_prefix("--user-data-dir=")).unwrap();
        (pid, PathBuf::from(profile).parent().unwrap().into())
    }
}

/// The id, group and command line of each living process.
fn processes() -> Vec<(i32, i32, String)> {
    let table = Command::new("ps").args(["-Awwo", "pid=,pgid=,stat=,args="]).output().unwrap().stdout;
    let row = |line: &str| {
        let mut fields = line.split_whitespace();
        let (pid, group) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
        (!fields.next()?.starts_with('Z')).then(|| (pid, group, fields.collect::<Vec<_>>().join(" ")))
    };
    String::from_utf8_lossy(&table).lines().filter_map(row).collect()
}

fn members(browser: i32, part: &str) -> Vec<i32> {
    let ours = processes().into_iter().filter(|(_, group, command)| *group == browser && command.contains(part));
    ours.map(|(pid, ..)| pid).collect()
}

fn end(pid: i32) {
    kill(Pid::from_raw(pid), Signal::SIGKILL).unwrap();
}

async fn pending_call(probe: &mut Probe) -> tokio::task::JoinHandle<Result<String, Error>> {
    let (backend, frame) = (probe.backend.clone(), probe.tab.frame());
    let wait = "new Promise((done) => (globalThis.held = done, console.log('waiting')))";
    let call = tokio::spawn(async move { backend.call(&frame, "", wait).await });
    probe.event(|event| matches!(event, Event::Console { .. }).then_some(())).await;
    call
}

#[tokio::test]
async fn a_killed_renderer_fails_its_calls_and_the_tab_navigates_again() {
    let (mark, site) = (Mark::new("renderer"), Site::start().await);
    let connector = mark.connector();
    let mut probe = Probe::open(&connector).await;
    probe.visit(&site.page("<script>document.cookie = 'user=ada'</script>")).await;
    let call = pending_call(&mut probe).await;
    members(mark.browser().0, "--type=renderer").into_iter().for_each(end);

    assert_eq!(call.await.unwrap(), Err(Error::Crashed));
    // The request for the page's icon may be told at any time.
    let told =
        std::iter::from_fn(|| probe.events.try_recv().ok()).find(|event| !matches!(event, Event::Network { .. }));
    assert_eq!(told, Some(Event::Crashed { tab: probe.tab.clone() }));
    assert_eq!(probe.backend.call(&probe.tab.frame(), "", "1").await, Err(Error::Crashed));
    assert_eq!(probe.backend.screenshot(&probe.tab, None).await, Err(Error::Crashed));
    probe.visit(&site.page("again")).await;
    assert_eq!(probe.backend.call(&probe.tab.frame(), "", "document.cookie").await.unwrap(), "user=ada");

    members(mark.browser().0, "--type=renderer").into_iter().for_each(end);
    probe.event(|event| matches!(event, Event::Crashed { .. }).then_some(())).await;
    probe.backend.close_tab(&probe.tab).await.unwrap();
}

#[tokio::test]
async fn a_killed_frame_process_spares_its_tab() {
    let (mark, site) = (Mark::new("frame"), Site::start().await);
    let connector = mark.connector();
    let mut probe = Probe::open(&connector).await;
    probe.visit(&site.page("")).await;
    let before = members(mark.browser().0, "--type=renderer");
    let add =
        "new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { onload, src";
    probe.value(&format!("{add}: '{}' }}))).then(() => 1)", site.other_url("/html?body=far"))).await;
    let frame = probe.backend.reveal(&probe.tab.frame()).await.unwrap().remove(0).unwrap();
    members(mark.browser().0, "--type=renderer").into_iter().filter(|pid| !before.contains(pid)).for_each(end);

    assert_eq!(probe.backend.call(&frame, "", "1").await, Err(Error::DocumentGone));
    assert_eq!(probe.value("1 + 1").await, 2);
    assert!(std::iter::from_fn(|| probe.events.try_recv().ok()).all(|event| !matches!(event, Event::Crashed { .. })));
}

#[tokio::test]
async fn a_killed_browser_ends_its_sessions_and_is_replaced() {
    let mark = Mark::new("browser");
    let connector = mark.connector();
    let (mut first, mut second) = tokio::join!(Probe::open(&connector), Probe::open(&connector));
    let call = pending_call(&mut first).await;
    let (pid, folder) = mark.browser();
    end(pid);

    assert!(matches!(call.await.unwrap(), Err(Error::Disconnected(_))));
    for probe in [&mut first, &mut second] {
        probe.event(|event| matches!(event, Event::Disconnected { .. }).then_some(())).await;
        assert_eq!(probe.events.recv().await, None);
        assert!(matches!(probe.backend.cookies().await, Err(Error::Disconnected(_))));
    }
    eventually("nothing is left", || members(pid, "").is_empty() && !folder.exists()).await;

    assert_eq!(Probe::open(&connector).await.value("1 + 1").await, 2);
    end(mark.browser().0);
    assert_eq!(Probe::open(&connector).await.value("1 + 1").await, 2, "even before the death is noticed");
}

#[tokio::test]
async fn a_task_costs_one_renderer_and_a_shutdown_leaves_nothing() {
    let (mark, site) = (Mark::new("shutdown"), Site::start().await);
    let connector = mark.connector();
    let (mut kept, mut dropped) = tokio::join!(Probe::open(&connector), Probe::open(&connector));
    let page = site.page("");
    tokio::join!(kept.visit(&page), dropped.visit(&page));
    let (pid, folder) = mark.browser();
    eventually("each task has one renderer", || members(pid, "--type=renderer").len() == 2).await;
    drop(dropped);
    eventually("a dropped session's renderer ends", || members(pid, "--type=renderer").len() == 1).await;

    connector.shutdown().await;
    assert!(!folder.exists(), "{:?}", folder.read_dir().unwrap().collect::<Vec<_>>());
    assert!(matches!(kept.backend.cookies().await, Err(Error::Disconnected(_))));
    eventually("every process has ended", || members(pid, "").is_empty()).await;
}

#[tokio::test]
async fn the_browser_dies_with_its_owner() {
    const ROLE: &str = "TABHAND_TEST_OWNER_MARK";
    if let Ok(mark) = std::env::var(ROLE) {
        let mut probe = Probe::open(&Mark(mark).connector()).await;
        std::fs::remove_dir(probe.folder.path()).unwrap();
        let (backend, frame) = (probe.backend.clone(), probe.tab.frame());
        tokio::spawn(async move { backend.call(&frame, "", "console.log('spinning'); for (;;);").await });
        probe.event(|event| matches!(event, Event::Console { .. }).then_some(())).await;
        println!("\nready");
        return std::future::pending().await;
    }
    let mark = Mark::new("owner");
    let mut owner = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "lifetime::the_browser_dies_with_its_owner", "--nocapture"])
        .env(ROLE, &mark.0)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert!(BufReader::new(owner.stdout.take().unwrap()).lines().any(|line| line.unwrap() == "ready"));
    let (pid, _) = mark.browser();
    owner.kill().unwrap();
    owner.wait().unwrap();
    eventually("every process has ended", || members(pid, "").is_empty()).await;
}

#[tokio::test]
async fn a_profile_lasts_from_run_to_run_and_serves_one_session_at_a_time() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::start().await);
    let open = || connector(|options| options.profile_dir = Some(folder.path().join("new profile")));
    let first = open();
    let mut probe = Probe::open(&first).await;
    probe.visit(&site.page("<script>document.cookie = 'a=1; max-age=999'; localStorage.b = 2</script>")).await;
    assert!(Probe::refusal(&first).await.contains("one task at a time"));
    assert!(Probe::refusal(&open()).await.contains("any other browser that uses the profile"));
    drop(probe);
    drop(Probe::open(&first).await);
    first.shutdown().await;

    let second = open();
    let mut probe = Probe::open(&second).await;
    probe.visit(&site.page("")).await;
    assert_eq!(probe.value("document.cookie + ' ' + localStorage.b").await, "a=1 2");
    second.shutdown().await;
}
