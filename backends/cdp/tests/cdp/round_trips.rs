//! On a slow link, round trips are nearly all that a step costs.

use std::sync::Arc;
use std::time::Duration;

use tabhand_backend::{Button, FramePoint, Input, Key};
use tabhand_core::{ClickOptions, Settings, SnapshotOptions, Task};
use tabhand_testkit::chromium::Chromium;
use tabhand_testkit::delay::DelayProxy;
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;

use crate::connector;

#[tokio::test]
async fn a_snapshot_takes_at_most_two_and_a_click_with_its_reply_at_most_five() {
    let (browser, site) = (Chromium::start().await, Site::start().await);
    let link = DelayProxy::start(browser.url(), Duration::from_millis(50)).await;
    let mut task = Task::new(Arc::new(connector(|options| options.url = Some(link.url.clone()))), Settings::default());
    let add = "<button onclick='list.append(Object.assign(document.createElement(`li`), { textContent: `Lamp` }))'>Add</button>";
    let frames = "<iframe srcdoc='<p>Near'></iframe><iframe src='{{OTHER_SITE}}/html?body=Far'></iframe>";
    for (page, rest) in [("plain", ""), ("with frames", frames)] {
        let url = site.page(&format!("<h1>Cart</h1>{add}<ul id=list></ul>{rest}"));
        let (_, trips) = link.round_trips(async { task.navigate(&url).await.unwrap() }).await;
        println!("{page}, navigate: {} {trips:?}", trips.len());

        let (view, trips) = link.round_trips(task.snapshot(&SnapshotOptions::default())).await;
        println!("{page}, snapshot: {} {trips:?}", trips.len());
        let view = view.unwrap().to_string();
        assert!((1..=2).contains(&trips.len()) && view.contains("Far") != rest.is_empty(), "{view}");

        let button = view.split_once("button \"Add\" [ref=").and_then(|(_, rest)| rest.split_once(']')).unwrap().0;
        let (reply, trips) = link.round_trips(task.click(button, &ClickOptions::default())).await;
        println!("{page}, click: {} {trips:?}", trips.len());
        let reply = reply.unwrap().to_string();
        assert!((1..=5).contains(&trips.len()) && reply.contains("Lamp"), "{reply}");
    }
    task.close().await.unwrap();
}

#[tokio::test]
async fn each_step_takes_the_round_trips_that_the_trait_promises() {
    let (browser, site) = (Chromium::start().await, Site::start().await);
    let link = DelayProxy::start(browser.url(), Duration::from_millis(50)).await;
    let connector = connector(|options| options.url = Some(link.url.clone()));
    let mut probe = Probe::open(&connector).await;
    probe
        .visit(&site.page("<input style='position:fixed;width:99px;height:99px'><iframe srcdoc=inner></iframe>"))
        .await;
    let (backend, tab, frame) = (&probe.backend, &probe.tab, &probe.tab.frame());

    let (_, trips) = link.round_trips(async { backend.call(frame, "", "1").await.unwrap() }).await;
    assert_eq!(trips.len(), 1, "{trips:?}");
    let (_, trips) = link.round_trips(async { backend.reveal(frame).await.unwrap() }).await;
    assert_eq!(trips.len(), 1, "{trips:?}");
    let point = FramePoint { frame: frame.clone(), x: 50.0, y: 80.0 };
    let click = [Input::Move(vec![point]), Input::Press(Button::Left, 1), Input::Release(Button::Left, 1)];
    let keys = "hello".chars().map(Key::Char).flat_map(|key| [Input::KeyDown(key), Input::KeyUp(key)]);
    let events: Vec<_> = click.into_iter().chain(keys).collect();
    let (_, trips) = link.round_trips(async { backend.input(tab, frame, &events).await.unwrap() }).await;
    assert_eq!(trips.len(), 1, "{trips:?}");
    assert_eq!(probe.value("document.querySelector('input').value").await, "hello");
    let (_, trips) = link.round_trips(async { backend.open_tab().await.unwrap() }).await;
    assert_eq!(trips.len(), 2, "{trips:?}");
}
