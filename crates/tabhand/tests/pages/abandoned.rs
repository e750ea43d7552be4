//! An action ends with its call, however that ends.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use tabhand::{Area, ErrorKind, TabAction, TableFormat};
use tabhand_testkit::backends::connector;
use tokio::sync::Notify;

use crate::support::*;

const CARD: &str = "<main><div><div><b id=order>Order for Ada</b> <button onclick='log(order.textContent)'>Pay</button></div></div></main>";

/// While an action is open, a change to a lone card passes for that action's own.
async fn a_swapped_card_is_refused(page: &mut Page, pay: &str) {
    page.js("order.textContent = 'Order for Ben'").await;
    fails(page.click_ref(pay).await, ErrorKind::Stale, "not done");
    assert_eq!(page.log().await, "");
}

#[tokio::test]
async fn reading_a_virtual_table_leaves_no_action_open() {
    let mut page = Page::of(&format!("{CARD}{}", crate::tables::virtual_grid(200, 2, true))).await;
    let pay = ref_of(&page.opened, "Pay");
    assert_eq!(page.table(None, TableFormat::Csv).await.unwrap().0.rows.len(), 200);
    a_swapped_card_is_refused(&mut page, &pay).await;
}

#[tokio::test]
async fn a_picture_of_an_element_in_a_frame_leaves_no_action_open() {
    let mut page = Page::of(&format!("{CARD}<iframe srcdoc='<button>Inner</button>'></iframe>")).await;
    let (pay, inner) = (ref_of(&page.opened, "Pay"), page.the("Inner").await);
    page.screenshot(&Area::Element(inner)).await.unwrap();
    a_swapped_card_is_refused(&mut page, &pay).await;
}

#[tokio::test]
async fn a_cancelled_click_leaves_no_action_open_and_follows_no_later_pop_up() {
    let (asked, opened) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
    let (ask, open, release) = (asked.clone(), opened.clone(), Arc::new(Notify::new()));
    let released = release.clone();
    let hold = async move || (ask.notify_one(), released.notified().await).0;
    let routes = Router::new().route("/held", get(hold)).route("/advert", get(async move || open.notify_one()));
    let mut page = Page::on(connector().await, settings(), routes).await;
    page.show(&format!("{CARD}<button onclick='fetch(`/held`).then(() => window.open(`/advert`))'>Slow</button>"))
        .await;
    let (pay, slow) = (ref_of(&page.opened, "Pay"), ref_of(&page.opened, "Slow"));
    tokio::select! {
        reply = page.click_ref(&slow) => panic!("the click should still be waiting: {reply:?}"),
        () = asked.notified() => {}
    }
    release.notify_one();
    opened.notified().await;
    let tabs = page.tabs(TabAction::List).await.unwrap().text;
    assert!(tabs.lines().any(|line| line.starts_with("tab 1 ") && line.ends_with("[current]")), "{tabs}");
    a_swapped_card_is_refused(&mut page, &pay).await;
}
