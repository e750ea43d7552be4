use std::time::Duration;

use tabhand_backend::{Event, Progress};
use tabhand_core::ErrorKind;
use tokio::time::Instant;

use crate::backend::Cue::{Emit, Show};
use crate::backend::{click, opened, request, tab};
use crate::has;

fn started(number: u32, url: &str) -> Event {
    Event::NavigationStarted { tab: tab(number), frame: tab(number).frame(), url: url.into() }
}

fn committed(number: u32, url: &str) -> Event {
    Event::Committed { tab: tab(number), frame: tab(number).frame(), url: url.into() }
}

#[tokio::test(start_paused = true)]
async fn a_click_on_a_quiet_page_waits_for_nothing_and_is_observed_once() {
    let (browser, mut task) = opened().await;
    let began = Instant::now();
    browser.world().commands.clear();
    assert_eq!(click(&mut task).await.unwrap().text, "clicked button \"Save\"\nnothing changed");
    assert_eq!(began.elapsed(), Duration::ZERO);
    assert_eq!(browser.world().commands, ["aim", "input", "observe", "readStorage"]);
}

#[tokio::test(start_paused = true)]
async fn a_navigation_is_followed_to_its_commit() {
    let (browser, mut task) = opened().await;
    let (began, next) = (Instant::now(), "http://shop.test/next");
    browser.on("input", [Emit(0, started(1, next)), Emit(3000, committed(1, next))]);
    has(click(&mut task).await.unwrap(), "clicked button \"Save\"\nurl: http://shop.test/next");
    assert_eq!(began.elapsed(), Duration::from_secs(3));
}

#[tokio::test(start_paused = true)]
async fn a_navigation_that_begins_during_the_observation_makes_it_void() {
    let (browser, mut task) = opened().await;
    let next = "http://shop.test/next";
    browser.on("observe", [Emit(0, started(1, next)), Emit(200, committed(1, next))]);
    assert_eq!(click(&mut task).await.unwrap().url, next);
}

#[tokio::test(start_paused = true)]
async fn a_script_that_the_click_loads_is_waited_for_and_a_poll_is_not() {
    let (browser, mut task) = opened().await;
    let ended = Event::Network { tab: tab(1), id: "r".into(), progress: Progress::Finished.into() };
    browser.on("input", [Emit(0, request("script")), Show(399, "Ready"), Emit(400, ended)]);
    has(click(&mut task).await.unwrap(), "+ text \"Ready\"");
    let began = Instant::now();
    browser.on("input", [Emit(0, request("fetch"))]);
    assert!(click(&mut task).await.unwrap().notes.is_empty());
    assert_eq!(began.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn work_that_never_ends_is_named_at_the_limit() {
    let (browser, mut task) = opened().await;
    let began = Instant::now();
    browser.on("input", [Emit(0, request("script"))]);
    assert_eq!(click(&mut task).await.unwrap().notes, ["still busy: the request \"http://shop.test/part\""]);
    assert_eq!(began.elapsed(), task.settings().settle);
}

#[tokio::test(start_paused = true)]
async fn a_pop_up_is_followed_to_a_page_that_begins_late() {
    let (browser, mut task) = opened().await;
    let (pop_up, help) = (Event::TabOpened { tab: tab(9), opener: Some(tab(1)) }, "http://shop.test/help");
    browser.on("input", [Emit(0, pop_up), Emit(300, started(9, help)), Emit(900, committed(9, help))]);
    has(click(&mut task).await.unwrap(), "tab 2 opened, and is now the current tab\nurl: http://shop.test/help");
}

#[tokio::test(start_paused = true)]
async fn a_navigation_that_ends_without_a_page_waits_for_its_download() {
    let (browser, mut task) = opened().await;
    let [begun, ended] = browser.download("report.csv");
    let no_page = Event::NavigationEnded { tab: tab(1), frame: tab(1).frame(), error: None };
    browser.on(
        "input",
        [Emit(0, started(1, "http://shop.test/r")), Emit(50, no_page), Emit(300, begun), Emit(900, ended)],
    );
    let reply = click(&mut task).await.unwrap();
    has(&reply, "report.csv\" (3 bytes)");
    std::fs::remove_file(&reply.downloads[0]).unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_server_that_never_answers_is_given_up_within_the_deadline() {
    let (browser, mut task) = opened().await;
    let began = Instant::now();
    browser.on("input", [Emit(0, started(1, "http://shop.test/slow"))]);
    let error = click(&mut task).await.unwrap_err();
    assert_eq!((error.kind(), browser.count("stop_loading")), (ErrorKind::Timeout, 1));
    assert!(began.elapsed() < task.settings().deadline);
    has(click(&mut task).await.unwrap(), "nothing changed");
}
