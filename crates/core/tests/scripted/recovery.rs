use std::time::Duration;

use tabhand_backend::{Cookie, Error, Event};
use tabhand_core::{ErrorKind, Outcome};

use crate::backend::Cue::{Delay, Emit, Fail};
use crate::backend::{click, opened, tab};
use crate::has;

#[tokio::test(start_paused = true)]
async fn a_lost_browser_is_replaced_with_its_logins_and_input_is_not_repeated() {
    let (browser, mut task) = opened().await;
    browser.world().cookies.push(Cookie::default());
    browser.world().storage.insert("http://shop.test".into(), "t1".into());
    click(&mut task).await.unwrap();
    browser.on("input", [Fail(Error::Disconnected("it was killed".into()))]);
    let error = click(&mut task).await.unwrap_err();
    assert_eq!((error.kind(), error.outcome()), (ErrorKind::Browser, Outcome::PartlyDone));

    let error = click(&mut task).await.unwrap_err();
    assert_eq!((error.kind(), error.outcome()), (ErrorKind::Stale, Outcome::NotDone));
    has(&error, "the browser was lost (it was killed)");
    has(&error, "The page was http://shop.test/");
    assert_eq!(browser.count("input"), 2);
    let world = browser.world();
    assert_eq!((world.cookies.len(), world.storage["http://shop.test"].as_str()), (1, "t1"));
}

#[tokio::test(start_paused = true)]
async fn a_crashed_tab_is_replaced_and_its_page_is_not_loaded_again() {
    let (browser, mut task) = opened().await;
    browser.on("input", [Emit(0, Event::Crashed { tab: tab(1) }), Fail(Error::Crashed)]);
    has(click(&mut task).await.unwrap_err(), "crashed");
    let reply = task.snapshot(&Default::default()).await.unwrap();
    has(&reply, "the page crashed, and its tab was replaced");
    assert_eq!((reply.url.as_str(), browser.count("navigate"), browser.count("connect")), ("about:blank", 1, 1));
}

#[tokio::test(start_paused = true)]
async fn a_blocked_page_keeps_its_tab_only_where_scripts_can_be_stopped() {
    for (can_interrupt, note, url) in [(true, "was stopped", "http://shop.test/"), (false, "replaced", "about:blank")] {
        let (browser, mut task) = opened().await;
        browser.world().can_interrupt = can_interrupt;
        browser.world().is_blocked = true;
        let reply = task.snapshot(&Default::default()).await.unwrap();
        has(&reply, note);
        assert_eq!(reply.url, url);
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_on_a_crowded_machine_is_waited_for() {
    for (can_interrupt, seconds) in [(true, 15), (false, 15), (true, 20), (false, 20)] {
        let (browser, mut task) = opened().await;
        {
            let mut world = browser.world();
            (world.can_interrupt, world.is_blocked, world.load) = (can_interrupt, true, 0.93);
        }
        let wakes = async {
            tokio::time::sleep(Duration::from_secs(seconds)).await;
            browser.world().is_blocked = false;
        };
        let (first, ()) = tokio::join!(async { task.snapshot(&Default::default()).await }, wakes);
        assert!(first.is_ok() || seconds > 15, "{first:?}");
        assert_eq!(task.snapshot(&Default::default()).await.unwrap().url, "http://shop.test/");
        assert_eq!((browser.count("interrupt"), browser.count("close_tab")), (0, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_that_is_silent_for_more_than_a_whole_call_is_freed_at_any_load() {
    let (browser, mut task) = opened().await;
    browser.world().load = 1.0;
    browser.world().is_blocked = true;
    assert_eq!(task.snapshot(&Default::default()).await.unwrap_err().kind(), ErrorKind::Timeout);
    has(task.snapshot(&Default::default()).await.unwrap(), "replaced");
}

#[tokio::test(start_paused = true)]
async fn a_stop_that_is_slow_to_arrive_costs_no_tab() {
    let (browser, mut task) = opened().await;
    browser.world().can_interrupt = true;
    browser.world().is_blocked = true;
    browser.on("interrupt", [Delay(20_000)]);
    assert_eq!(task.snapshot(&Default::default()).await.unwrap().url, "http://shop.test/");
}

#[tokio::test(start_paused = true)]
async fn a_slow_or_lost_checkpoint_loses_no_login() {
    for (delay, is_lost) in [(2500, false), (20_000, true)] {
        let (browser, mut task) = opened().await;
        browser.world().storage.insert("http://shop.test".into(), "t1".into());
        browser.on("readStorage", [Delay(delay)]);
        click(&mut task).await.unwrap();
        browser.world().is_storage_reported = true;
        if is_lost {
            click(&mut task).await.unwrap();
        }
        browser.emit(Event::Disconnected { reason: "it was killed".into() });
        task.snapshot(&Default::default()).await.unwrap();
        assert_eq!(browser.world().storage.get("http://shop.test").map(String::as_str), Some("t1"), "{delay}");
    }
}
