//! Native dialogs.

use serde_json::json;

use super::harness::Harness;
use crate::{Connector, Dialog, DialogKind, Event, Navigation};

async fn answer(session: &mut Harness, accept: bool, text: Option<&str>) {
    session.backend.answer_dialog(&session.tab, accept, text).await.expect("the dialog is answered");
    session.expect(Event::DialogClosed { tab: session.tab.clone() }).await;
}

async fn opened(session: &mut Harness) -> Dialog {
    let own = session.tab.clone();
    let dialog = session.event("a dialog", |event| match event {
        Event::DialogOpened { tab, dialog } if *tab == own => Some(dialog.clone()),
        _ => None,
    });
    dialog.await
}

async fn expect_dialog(session: &mut Harness, kind: DialogKind, default_text: &str) {
    let dialog = opened(session).await;
    assert_eq!((dialog.kind, &*dialog.message, &*dialog.default_text), (kind, "Sure?", default_text));
}

/// A secret may answer a prompt of one origin only, so a backend that is not sure must name no frame.
pub async fn a_dialog_never_names_another_frame(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let neighbour = super::server::Server::start("127.0.0.1").await;
    let urls = [session.site.page("near"), neighbour.page("another port"), session.other.page("far")];
    let page = session.site.page(&urls.iter().map(|url| format!("<iframe src='{url}'></iframe>")).collect::<String>());
    session.visit(&page).await;
    let frames = session.frames(&session.top).await;
    for (frame, url) in frames.iter().zip(&urls).chain([(&session.top.clone(), &page)]) {
        session.after(200, frame, "prompt('Sure?')");
        let named = opened(&mut session).await.frame_url;
        assert!(named.as_ref().is_none_or(|named| named == url), "{named:?} is not {url}");
        answer(&mut session, false, None).await;
    }
    session.close().await;
}

pub async fn dialogs_wait_for_an_answer(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    for (script, kind, default_text, accept, text, result) in [
        ("alert(`Sure?`)", DialogKind::Alert, "", true, None, json!(null)),
        ("confirm(`Sure?`)", DialogKind::Confirm, "", false, None, json!(false)),
        ("prompt(`Sure?`, `yes`)", DialogKind::Prompt, "yes", true, Some("typed"), json!("typed")),
        ("prompt(`Sure?`, `yes`)", DialogKind::Prompt, "yes", true, None, json!("yes")),
    ] {
        session.show(&format!("<button onclick='window.result = [{script}]'>Ask</button>")).await;
        let click = session.click();
        expect_dialog(&mut session, kind, default_text).await;
        answer(&mut session, accept, text).await;
        let _ended_or_met_the_dialog = click.await.expect("no panic");
        session.until(&session.top, "'result' in window").await;
        assert_eq!(session.page_value(&session.top, "result").await, json!([result]), "{script}");
    }
    assert!(session.backend.answer_dialog(&session.tab, true, None).await.is_err(), "no dialog is open");

    session.show(&format!("<iframe src='{}'></iframe>", session.other.page(""))).await;
    let frame = session.frames(&session.top).await.remove(0);
    // At once, so that it may cut off the call's reply. The call must not be run again.
    session.after(0, &frame, "window.result = confirm('Sure?')");
    expect_dialog(&mut session, DialogKind::Confirm, "").await;
    answer(&mut session, true, None).await;
    session.until(&frame, "window.result").await;

    session.after(200, &session.top, "alert('Sure?')");
    expect_dialog(&mut session, DialogKind::Alert, "").await;
    session.backend.close_tab(&session.tab).await.expect("a tab with a dialog closes");
    session.close().await;
}

pub async fn leaving_a_page_can_be_refused(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    if !session.declared().pushed_events {
        return session.close().await;
    }
    let unsaved = "<button>Edit</button><script>onbeforeunload = (event) => event.preventDefault()</script>";
    let next = session.other.page(unsaved);
    session.show(unsaved).await;
    for accept in [false, true] {
        session.click().await.expect("no panic").expect("the click is delivered");
        session.drain();
        let (backend, tab, to) = (session.backend.clone(), session.tab.clone(), Navigation::Url(next.clone()));
        let navigation = tokio::spawn(async move { backend.navigate(&tab, to).await });
        let is_it =
            |event: &Event| matches!(event, Event::DialogOpened { dialog, .. } if dialog.kind == DialogKind::LeavePage);
        session.event("the question", |event| is_it(event).then_some(())).await;
        answer(&mut session, accept, None).await;
        navigation.await.expect("no panic").expect("staying is no error");
        if accept {
            session.committed(&session.top.clone(), &next).await;
        } else {
            assert_eq!(session.run(&session.top, "location.origin").await, session.site.origin);
            if session.unread.iter().any(|event| matches!(event, Event::NavigationStarted { .. })) {
                assert_eq!(session.ended().await, None);
            }
        }
    }
    session.until(&session.top, "document.readyState == 'complete'").await;
    session.click().await.expect("no panic").expect("the click is delivered");
    session.backend.close_tab(&session.tab).await.expect("the tab closes without a question");
    session.close().await;
}
