//! Logins and unsaved work are kept, or their loss is told.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use serde_json::json;
use tabhand::StorageState;
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::processes::{Process, descendants};

use crate::support::*;

#[tokio::test]
async fn a_cookie_that_is_not_kept_is_named_and_costs_no_other() {
    let cookie = |name: &str, more: serde_json::Value| {
        let mut cookie = json!({"name": name, "value": "1", "domain": "127.0.0.1", "path": "/", "expires": -1,
            "httpOnly": false, "secure": false, "sameSite": "Lax"});
        cookie.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        cookie
    };
    let cookies = [
        cookie("good", json!({})),
        cookie("good", json!({"expires": 1000})),
        cookie("open", json!({"sameSite": "None"})),
        cookie("__Host-id", json!({})),
        cookie("odd;name", json!({})),
        cookie("last", json!({"expires": 4e9})),
        cookie("wide", json!({"domain": ".shop.test"})),
    ];
    let state: StorageState = serde_json::from_value(json!({"cookies": cookies, "origins": []})).unwrap();
    for backend in Backend::ALL.iter().copied() {
        let mut page = Page::on(backend.shared().await, settings(), Router::new()).await;
        let dropped = page.load_logins(&state).await.unwrap();
        assert_eq!(dropped.len(), 4, "{backend:?}: {dropped:?}");
        for (phrase, part) in dropped.iter().zip(["has expired", "None needs secure", "__Host-id", "odd;name"]) {
            has(phrase, part);
        }
        page.show("Shop").await;
        assert_eq!(page.js("document.cookie.split('; ').sort().join()").await, "good=1,last=1", "{backend:?}");
    }
}

#[tokio::test]
async fn a_frames_storage_is_saved_or_said_to_be_left_out() {
    for backend in [Backend::Cdp, Backend::WebDriverChromium, Backend::WebDriverFirefox] {
        let mut page = Page::on(backend.shared().await, settings(), Router::new()).await;
        let sibling = tabhand_testkit::site::Site::start().await;
        let storing = "<script>localStorage.token = 't1'</script>Framed";
        let (same_site, other_site) =
            (sibling.page(storing), page.site.page(storing).replace("127.0.0.1", "localhost"));
        page.show(&format!("<iframe src='{same_site}'></iframe><iframe src='{other_site}'></iframe>")).await;
        while page.view().await.matches("Framed").count() < 2 {}
        let state = page.storage_state().await.unwrap();
        let saved: Vec<_> = state.origins.iter().map(|it| it.origin.clone()).collect();
        assert_eq!(saved, [sibling.url("")], "{backend:?}");
        assert_eq!(state.left_out, [page.site.other_url(": what it stores as a frame within another site")]);
        page.show("Elsewhere").await;
        has(page.storage_state().await.unwrap().left_out.join("\n"), "can no longer be read");
    }
}

#[tokio::test]
async fn classic_webdriver_says_when_unsaved_work_was_lost() {
    for backend in [Backend::ClassicChromium, Backend::WebKit] {
        let mut page = Page::on(backend.shared().await, settings(), Router::new()).await;
        let editor =
            "<button onclick='window.addEventListener(`beforeunload`, (event) => event.preventDefault())'>Edit</button>
            <a href='/html?body=Next'>Near</a> <a href='{{OTHER_SITE}}/html?body=Next'>Far</a>";
        for way in ["Near", "Far", "near", "far"] {
            page.show(editor).await;
            page.click_on("Edit").await;
            let reply = match way {
                "near" => page.open("/html?body=Next").await,
                "far" => page.task.navigate(&page.site.other_url("/html?body=Next")).await.unwrap().text,
                link => page.click_on(link).await,
            };
            assert!(reply.contains("unsaved work") && reply.contains("Next"), "{backend:?}, {way}: {reply}");
            assert_eq!(page.js("window.name").await, "");
        }
        // A navigation can take the place of the report that holds the objection.
        page.show(editor).await;
        page.click_on("Edit").await;
        page.js("addEventListener('pagehide', () => window[Symbol.for('tabhand.bridge')].serve({}, null, () => {}))")
            .await;
        let reply = page.click_on("Near").await;
        assert!(reply.contains("unsaved work"), "{backend:?}: {reply}");
        lacks(page.show(editor).await, "unsaved work");
        lacks(page.click_on("Near").await, "unsaved work");
    }
}

#[tokio::test]
async fn a_page_that_gets_no_processor_keeps_its_script_and_its_input() {
    let mut options = CdpOptions::default();
    options.args = vec!["--tabhand-starved-test".into()];
    let mut settings = settings();
    settings.deadline = Duration::from_secs(30);
    let mut page = Page::on(Arc::new(CdpConnector::new(options)), settings, Router::new()).await;
    page.show("<input value=Draft><button onclick='this.append(` done`)'>Save</button>").await;
    let save = page.the("Save").await;
    let is_ours = |process: &Process| process.is_browser() && process.command.contains("starved-test");
    let browser = descendants(std::process::id() as i32).into_iter().find(is_ours).unwrap();
    let renderers: Vec<_> = descendants(browser.id).into_iter().filter(Process::is_renderer).collect();
    let signal = |name: &str| {
        let ids = renderers.iter().map(|it| it.id.to_string());
        assert!(
            std::process::Command::new("sh")
                .args(["-c", "kill \"$@\"", "kill", name])
                .args(ids)
                .status()
                .unwrap()
                .success()
        );
    };
    signal("-STOP");
    let wakes = async {
        tokio::time::sleep(Duration::from_secs(16)).await;
        signal("-CONT");
    };
    let (reply, ()) = tokio::join!(page.click_ref(&save), wakes);
    let reply = reply.unwrap();
    has(&reply, "Save done");
    lacks(&reply, "blocking");
    has(page.view().await, "Draft");
}

#[tokio::test]
async fn a_checkpoint_holds_what_only_a_worker_wrote() {
    let mut page = Page::of(
        "<button onclick='worker.postMessage(0)'>Log in</button><script>
        const work = () => (onmessage = () => Object.assign(indexedDB.open('logins'), {
          onupgradeneeded() { this.result.createObjectStore('tokens').put('kept', 1) },
          onsuccess() { this.result.close(); postMessage(0) } }));
        var worker = new Worker(URL.createObjectURL(new Blob([`(${work})()`])));
        worker.onmessage = () => (document.title = 'Welcome')</script>",
    )
    .await;
    page.click_on("Log in").await;
    let mut until = tabhand::WaitOptions::default();
    until.timeout = Some(std::time::Duration::from_secs(30));
    assert_eq!(page.wait(&until).await.unwrap().title, "Welcome");
    has(serde_json::to_string(&tabhand_core::inspect::checkpoint(&page)).unwrap(), "kept");
}
