use std::sync::Arc;

use tabhand_backend::{Dialog, DialogKind, Event};
use tabhand_core::{ErrorKind, Settings, Task, UrlPolicy};

use crate::backend::Cue::{Emit, Show};
use crate::backend::{Scripted, click, opened, tab};
use crate::has;

const ADMIN: &str = "http://shop.test/admin";

async fn guarded() -> (Scripted, Task) {
    let (browser, mut settings) = (Scripted::default(), Settings::default());
    settings.policy = UrlPolicy::new(&["shop.test"], &["shop.test/admin"]).unwrap();
    let mut task = Task::new(Arc::new(browser.clone()), settings);
    task.navigate("http://shop.test/").await.unwrap();
    (browser, task)
}

fn started(url: &str) -> Event {
    Event::NavigationStarted { tab: tab(1), frame: tab(1).frame(), url: url.into() }
}

fn committed(url: &str) -> Event {
    Event::Committed { tab: tab(1), frame: tab(1).frame(), url: url.into() }
}

#[tokio::test(start_paused = true)]
async fn a_refusal_names_the_navigation_and_not_a_tracker() {
    let (browser, mut task) = guarded().await;
    let blocked = |url: &str| Event::RequestBlocked { url: url.into() };
    let ended = Event::NavigationEnded { tab: tab(1), frame: tab(1).frame(), error: Some("blocked".into()) };
    let events = [started("http://shop.test/go"), started(ADMIN), blocked(ADMIN), blocked("http://ads.test/"), ended];
    browser.on("input", events.map(|event| Emit(0, event)));
    has(click(&mut task).await.unwrap_err(), &format!("not opened: {ADMIN:?} is on the deny list"));
}

#[tokio::test(start_paused = true)]
async fn a_forbidden_page_that_an_action_loads_is_refused_and_left() {
    let (browser, mut task) = guarded().await;
    let log = Event::Console { tab: tab(1), level: "log".into(), text: "payroll".into() };
    browser.on("input", [Emit(0, started(ADMIN)), Emit(0, committed(ADMIN)), Emit(0, log), Show(0, "payroll")]);
    browser.on("navigate", [Show(0, "")]);
    let error = click(&mut task).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Forbidden, "{error}");
    assert!(!error.to_string().contains("payroll"), "{error}");
    assert_eq!(browser.world().tabs["t1"].0, "about:blank");
    assert!(task.console().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_forbidden_page_that_loads_during_a_snapshot_is_not_shown() {
    let (browser, mut task) = guarded().await;
    browser.on("observe", [Emit(0, committed(ADMIN)), Show(0, "payroll")]);
    browser.on("navigate", [Show(0, "")]);
    let shown = task.snapshot(&Default::default()).await.unwrap().to_string();
    has(&shown, "which the URL policy forbids, so it is not shown");
    assert!(!shown.contains("payroll"), "{shown}");
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_someone_else_closed_is_reported() {
    let (browser, mut task) = opened().await;
    let dialog = Dialog::new(DialogKind::Confirm, "Delete all orders?".into(), String::new());
    let events = [Event::DialogOpened { tab: tab(1), dialog }, Event::DialogClosed { tab: tab(1) }];
    browser.on("input", events.map(|event| Emit(0, event)));
    has(click(&mut task).await.unwrap(), "the dialog \"Delete all orders?\" was closed before you answered it");
}
