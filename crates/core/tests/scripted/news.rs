use std::time::Duration;

use tabhand_backend::{Dialog, DialogKind, Event};
use tabhand_core::TabAction;

use crate::backend::Cue::{Delay, Emit};
use crate::backend::{Cue, click, opened, request, tab};
use crate::has;

fn trackers() -> impl Iterator<Item = Cue> {
    (1..=12).map(|number| Emit(0, Event::RequestBlocked { url: format!("http://tracker{number}.test/a.js") }))
}

#[tokio::test(start_paused = true)]
async fn blocked_trackers_are_one_line_below_what_matters() {
    let (browser, mut task) = opened().await;
    browser.world().status = 503;
    browser.on("navigate", trackers().chain(browser.download("a.csv").map(|event| Emit(0, event))));
    browser.on("observe", [Emit(0, request("script"))]);
    let reply = task.navigate("http://shop.test/down").await.unwrap();
    let [status, download, busy, blocked] = &reply.notes[..] else { panic!("{reply}") };
    has(status, "HTTP status 503");
    has(download, "a.csv\" (3 bytes)");
    has(busy, "still busy");
    has(blocked, "\"http://tracker12.test\" and 8 more");
    reply.notes.iter().for_each(|note| has(&reply, note));
    std::fs::remove_file(&reply.downloads[0]).unwrap();
}

#[tokio::test(start_paused = true)]
async fn neither_trackers_nor_pop_ups_push_out_a_dialog() {
    let (browser, mut task) = opened().await;
    (10..210).for_each(|number| browser.emit(Event::TabOpened { tab: tab(number), opener: None }));
    let dialog = Dialog::new(DialogKind::Confirm, "Delete all orders?".into(), String::new());
    browser.on("input", trackers().chain([Emit(0, Event::DialogOpened { tab: tab(1), dialog })]));
    let reply = click(&mut task).await.unwrap();
    has(&reply, "clicked button \"Save\"\na confirm dialog is open: \"Delete all orders?\"");
    has(&reply, "196 more tabs opened");
}

#[tokio::test(start_paused = true)]
async fn closing_a_tab_keeps_the_news() {
    let (browser, mut task) = opened().await;
    browser.download("late.csv").into_iter().for_each(|event| browser.emit(event));
    let reply = task.tabs(TabAction::Close(None)).await.unwrap();
    has(&reply, "late.csv\" (3 bytes)");
    std::fs::remove_file(&reply.downloads[0]).unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_keeps_the_news_and_a_failed_one_keeps_the_files() {
    let (browser, mut task) = opened().await;
    browser.download("late.csv").into_iter().for_each(|event| browser.emit(event));
    browser.on("readStorage", [Delay(900)]);
    assert!(tokio::time::timeout(Duration::from_millis(500), click(&mut task)).await.is_err());
    has(task.click("e99", &Default::default()).await.unwrap_err(), "late.csv");
    let reply = click(&mut task).await.unwrap();
    assert!(reply.notes.is_empty());
    std::fs::remove_file(&reply.downloads[0]).unwrap();
}
