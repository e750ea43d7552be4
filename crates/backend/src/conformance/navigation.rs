//! Navigations and requests, and the events that tell of them.

use serde_json::json;

use super::harness::{Harness, eventually};
use super::network::{progress, sent};
use crate::{Connector, Error, Event, Navigation, Progress};

pub async fn history_is_walked(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let top = session.top.clone();
    assert_eq!(session.navigate(Navigation::Back).await, Err(Error::NoHistory));
    let (first, second) = (session.site.page("first") + "#part", session.other.page("second"));
    session.visit(&first).await;
    session.visit(&second).await;
    assert_eq!(session.navigate(Navigation::Forward).await, Err(Error::NoHistory));
    for (step, url) in [
        (Navigation::Back, &first),
        (Navigation::Forward, &second),
        (Navigation::Reload, &second),
        (Navigation::Url(session.other.redirect(&first)), &first),
    ] {
        session.drain();
        session.navigate(step.clone()).await.unwrap_or_else(|error| panic!("{step:?}: {error:?}"));
        session.committed(&top, url).await;
        assert_eq!(session.run(&top, "location.href").await, *url, "calls reach a committed document");
        let events = session.drain();
        assert!(!events.iter().any(|event| matches!(event, Event::NavigationEnded { .. })), "{step:?}: {events:#?}");
        session.until(&top, "document.readyState == 'complete'").await;
    }
    let anchor = first.replace("#part", "#other");
    session.navigate(Navigation::Url(anchor.clone())).await.expect("a fragment is followed");
    session.expect(Event::UrlChanged { tab: session.tab.clone(), frame: top.clone(), url: anchor }).await;
    session.navigate(Navigation::Back).await.expect("and left again");
    session.expect(Event::UrlChanged { tab: session.tab.clone(), frame: top, url: first }).await;
    session.close().await;
}

pub async fn a_pages_own_navigations_are_reported(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let (tab, frame) = (session.tab.clone(), session.top.clone());
    let url = session.other.page("next");
    session.show(&format!("<a href='{url}' style='font-size:30px'>Next</a>")).await;
    session.click().await.expect("no panic").expect("the click is delivered");
    if session.declared().pushed_events {
        session.expect(Event::NavigationStarted { tab: tab.clone(), frame: frame.clone(), url: url.clone() }).await;
    }
    session.committed(&frame, &url).await;
    session.page_value(&frame, "history.pushState(0, '', '/pushed')").await;
    session.expect(Event::UrlChanged { tab, frame: frame.clone(), url: session.other.url("/pushed", &[]) }).await;

    session
        .page_value(&frame, &format!("void (location = '{}')", session.other.url("/none", &[("status", "204")])))
        .await;
    assert_eq!(session.ended().await, None, "an empty response is no error");

    if !session.declared().pushed_events {
        return session.close().await;
    }
    let silent = session.other.url("/silent", &[]);
    session.page_value(&frame, &format!("void (document.body.innerHTML = `<iframe src='{silent}'></iframe>`)")).await;
    let child = session.event("a frame's navigation", |event| match event {
        Event::NavigationStarted { frame, url, .. } if *url == silent => Some(frame.clone()),
        _ => None,
    });
    let child = child.await;
    session.page_value(&frame, "document.body.replaceChildren()").await;
    let is_it = |event: &Event| matches!(event, Event::NavigationEnded { frame, .. } if *frame == child);
    session.event("the end of a removed frame's navigation", |event| is_it(event).then_some(())).await;
    session.close().await;
}

pub async fn failures_are_named_and_nothing_commits(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    // Bound but not listening, so that nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().expect("a socket");
    socket.bind(([127, 0, 0, 1], 0).into()).expect("a free port");
    let refused = format!("http://{}/", socket.local_addr().expect("an address"));
    for _ in 0..3 {
        session.drain();
        let outcome = session.navigate(Navigation::Url(refused.clone())).await;
        assert!(matches!(&outcome, Err(Error::Navigation(why)) if !why.is_empty()), "{outcome:?}");
        session.show("after").await;
        assert_eq!(session.run(&session.top, "document.body.textContent").await, "after");
        let events = session.drain();
        assert!(!events.iter().any(|event| matches!(event, Event::Committed { .. })), "{events:#?}");
    }
    session.page_value(&session.top, &format!("void setTimeout(() => (location = '{refused}'), 200)")).await;
    assert!(session.ended().await.is_some(), "a failure has a reason");

    session.visit(&session.site.url("/broken", &[("status", "500"), ("body", "Sorry")])).await;
    session.drain();
    session.navigate(Navigation::Url(session.site.url("/none", &[("status", "204")]))).await.expect("no error");
    assert_eq!(session.ended().await, None);
    assert_eq!(session.run(&session.top, "document.body.textContent").await, "Sorry");
    session.close().await;
}

pub async fn a_silent_server_can_be_abandoned(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    session.show("before").await;
    let hang = async |session: &Harness, server: &super::server::Server| {
        let asked = eventually("the request was sent", || server.was_asked("/silent"));
        let navigation = async {
            session.navigate(Navigation::Url(server.url("/silent", &[]))).await.expect("the navigation starts");
            std::future::pending::<()>().await;
        };
        tokio::select! { () = asked => {}, () = navigation => {} }
    };
    hang(&session, &session.site).await;
    session.backend.stop_loading(&session.tab).await.expect("loading stops");
    session.ended().await;
    assert_eq!(session.run(&session.top, "document.body.textContent").await, "before");

    hang(&session, &session.other).await;
    session.show("instead").await;
    session.close().await;
}

pub async fn an_empty_page_reaches_storage_without_a_request(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let origin = session.other.origin.clone();
    session.navigate(Navigation::EmptyAt(origin.clone())).await.expect("an empty page opens");
    assert_eq!(session.run(&session.top, "localStorage.user = 'ada', location.origin").await, origin);
    session.show("").await;
    if session.declared().storage_access {
        assert_eq!(session.other.paths(), [""; 0]);
    }
    session.drain();
    session.visit(&session.other.url("/", &[("body", "real")])).await;
    assert_eq!(
        session.run(&session.top, "[localStorage.user, document.body.textContent]").await,
        json!(["ada", "real"])
    );
    session.close().await;
}

pub async fn requests_start_and_end(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    if !session.declared().log_network {
        return session.close().await;
    }
    let site = &session.site;
    let (script, sheet) = (site.script("// code"), site.url("/sheet", &[("content-type", "text/css")]));
    let (data, xhr, silent) = (site.redirect(&site.url("/data", &[])), site.url("/xhr", &[]), site.url("/silent", &[]));
    let (framed, image) = (session.other.url("/framed", &[]), site.url("/image", &[]));
    let frame = session.other.page(&format!("<script>fetch('{framed}').then((reply) => reply.text())</script>"));
    let html = format!(
        "<script src='{script}'></script><link rel=stylesheet href='{sheet}'><img src='{image}'><iframe src='{frame}'></iframe>
         <script>
            fetch('{data}').then((reply) => reply.text()), fetch('{silent}'), new Worker('{worker}');
            const request = new XMLHttpRequest();
            request.open('GET', '{xhr}'), request.send();
         </script>",
        worker = site.script("// worker"),
    );
    session.show(&html).await;
    for (wanted, kind) in [
        (&script, "script"),
        (&sheet, "style"),
        (&data, "fetch"),
        (&xhr, "fetch"),
        (&framed, "fetch"),
        (&silent, "fetch"),
    ] {
        let (id, request) = sent(&mut session, wanted).await;
        assert_eq!(request.kind, kind, "{wanted}");
        if *wanted == silent {
            session.visit(&session.other.page("elsewhere")).await;
        }
        let is_end = |it: &Progress| matches!(it, Progress::Finished | Progress::Failed(_) | Progress::Abandoned);
        progress(&mut session, &id, |it| is_end(it).then_some(())).await;
    }
    assert_eq!(sent(&mut session, &image).await.1.kind, "image");
    session.close().await;
}
