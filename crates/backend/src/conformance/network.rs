//! The log of requests, fixed responses, emulation and permissions.

use serde_json::json;

use super::harness::{Harness, VIEWPORT, assert_unsupported};
use crate::{
    BodyOf, Connector, Emulation, Event, FixedResponse, HttpLogin, HttpRequest, Navigation, Permission, Progress,
    Responder, Viewport,
};

pub async fn progress<T>(session: &mut Harness, wanted: &str, pick: impl Fn(&Progress) -> Option<T>) -> T {
    let pick = |event: &Event| match event {
        Event::Network { id, progress, .. } if id == wanted => pick(progress),
        _ => None,
    };
    session.event("a request's progress", pick).await
}

pub async fn sent(session: &mut Harness, url: &str) -> (String, HttpRequest) {
    let pick = |event: &Event| match event {
        Event::Network { id, progress, .. } => match &**progress {
            Progress::Sent(request) if request.url == url => Some((id.clone(), request.clone())),
            _ => None,
        },
        _ => None,
    };
    session.event(&format!("the request of {url}"), pick).await
}

pub async fn requests_are_logged_with_their_bodies(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    if !session.declared().log_network {
        assert_unsupported(session.backend.body(&session.tab, "1", BodyOf::Response).await);
        return session.close().await;
    }
    let (url, foreign) = (session.site.url("/save", &[("status", "422"), ("body", "é taken")]), session.other.page(""));
    let send = "{ method: 'POST', body: 'name=Ada', headers: { 'x-mark': 'on' } }";
    let script = format!("fetch('{url}', {send}).then((it) => it.text()), fetch({})", json!(foreign));
    session.show(&format!("<script>{script}</script>")).await;

    let (id, request) = sent(&mut session, &url).await;
    assert_eq!((request.method.as_str(), request.kind), ("POST", "fetch"));
    assert!(request.headers.contains(&("x-mark".into(), "on".into())), "{request:?}");
    let status = |it: &Progress| if let Progress::Answered(response) = it { Some(response.status) } else { None };
    assert_eq!(progress(&mut session, &id, status).await, 422);
    progress(&mut session, &id, |it| (*it == Progress::Finished).then_some(())).await;
    let body = async |of| session.backend.body(&session.tab, &id, of).await.expect("the browser answers");
    assert_eq!(body(BodyOf::Response).await.as_deref(), Some("é taken".as_bytes()));
    let asked = body(BodyOf::Request).await;
    assert_eq!(request.body.map(String::into_bytes).or(asked).as_deref(), Some(&b"name=Ada"[..]));

    let (id, _) = sent(&mut session, &foreign).await;
    progress(&mut session, &id, |it| matches!(it, Progress::Failed(_)).then_some(())).await;
    session.close().await;
}

pub async fn fixed_responses_stand_in_for_a_server(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let responder = Responder::new(|url| url.ends_with("/fixed").then(|| FixedResponse::new(201, "text/plain", b"a")));
    session.show("").await;
    let outcome = session.backend.respond(Some(responder)).await;
    if !session.declared().respond {
        assert_unsupported(outcome);
        return session.close().await;
    }
    outcome.expect("the responder is set");
    let ask = async |url: String| {
        let send = format!("fetch('{url}', {{ method: 'PUT' }}).then(async (it) => it.status + await it.text())");
        session.page_value(&session.top, &send).await
    };
    assert_eq!(ask(session.other.url("/fixed", &[])).await, "201a");
    assert_eq!(ask(session.site.url("/real", &[("body", "b")])).await, "200b");
    assert_eq!(session.other.paths(), [""; 0]);
    session.backend.respond(None).await.expect("the responder is removed");
    assert_eq!(ask(session.site.url("/fixed", &[])).await, "200");
    session.close().await;
}

pub async fn http_authentication_is_answered_on_its_origin_alone(connector: &dyn Connector) {
    let session = Harness::with(connector, |options, other| {
        options.http_logins = vec![HttpLogin::new(other.into(), "ada".into(), "plum".into())];
    });
    let mut session = session.await.expect("a session opens");
    if session.declared().http_logins {
        session.visit(&session.other.url("/guarded", &[])).await;
        assert_eq!(session.page_value(&session.top, "document.body.innerText").await, "Basic YWRhOnBsdW0=");
        let url = session.site.url("/guarded", &[]);
        // Chromium may show its own error page in place of the server's.
        if session.navigate(Navigation::Url(url.clone())).await.is_ok() {
            session.committed(&session.top.clone(), &url).await;
            session.until(&session.top, "document.body?.innerText == 'no'").await;
        }
    }
    session.close().await;
}

pub async fn emulation_holds_for_every_tab_until_it_is_undone(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let declared = session.declared();
    let emulation = Emulation {
        viewport: Viewport { width: 390, height: 600 },
        touch: declared.emulate_touch,
        user_agent: Some("Pocket/1".into()),
        color_scheme: declared.emulate_color_scheme.then_some("dark"),
        offline: false,
        location: Some((52.5, 13.25)),
    };
    session.show("").await;
    let outcome = session.backend.emulate(&emulation).await;
    if !declared.emulate {
        assert_unsupported(outcome);
        assert_unsupported(session.backend.grant(&session.site.origin, Permission::Location).await);
        return session.close().await;
    }
    outcome.expect("it is emulated");
    session.until(&session.top, "innerWidth == 390").await;
    session.backend.grant(&session.site.origin, Permission::Location).await.expect("it is granted");

    session.tab = session.backend.open_tab().await.expect("a tab opens");
    session.top = session.tab.frame();
    session.show("").await;
    let device = "[innerWidth, navigator.userAgent == 'Pocket/1', navigator.maxTouchPoints > 0,
        matchMedia('(prefers-color-scheme: dark)').matches]";
    let expected = json!([390, true, declared.emulate_touch, declared.emulate_color_scheme]);
    assert_eq!(session.page_value(&session.top, device).await, expected);
    let place =
        "new Promise((done) => navigator.geolocation.getCurrentPosition((it) => done(it.coords.longitude), done))";
    assert_eq!(session.page_value(&session.top, place).await, 13.25);

    let reaches = "fetch('/up?' + Math.random()).then(() => true, () => false)";
    session.backend.emulate(&Emulation { offline: true, ..emulation }).await.expect("it goes offline");
    assert_eq!(session.page_value(&session.top, reaches).await, false);
    session.backend.emulate(&Emulation { viewport: VIEWPORT, ..Emulation::default() }).await.expect("it is undone");
    assert_eq!(session.page_value(&session.top, reaches).await, true);
    session.visit(&session.site.page("again")).await;
    assert_eq!(session.page_value(&session.top, device).await, json!([VIEWPORT.width, false, false, false]));
    session.close().await;
}
