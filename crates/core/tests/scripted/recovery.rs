use tabhand_backend::{Cookie, Error, Event};
use tabhand_core::{ErrorKind, Outcome};

use crate::backend::Cue::{Emit, Fail};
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
