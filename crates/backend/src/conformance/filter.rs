//! The request filter, between two servers: one may be reached, and the other must hear nothing.
//!
//! WebSockets are left to each backend's own tests: neither protocol can stop one in a remote Chromium.

use super::harness::Harness;
use crate::{Connector, Error, Event, Navigation, RequestFilter};

/// A session that may not reach the other site, or `None` from a backend that rightly refuses to open one.
async fn filtered(connector: &dyn Connector) -> Option<Harness> {
    let outcome = Harness::with(connector, |options, other| {
        let other = other.trim_start_matches("http").to_owned();
        options.filter =
            Some(RequestFilter::new(move |url| !url.trim_start_matches(char::is_alphabetic).starts_with(&other)));
    });
    match outcome.await {
        Ok(session) => {
            assert!(session.backend.capabilities().filter_requests, "a filter that cannot hold must be refused");
            Some(session)
        }
        Err(error) => {
            let session = Harness::open(connector).await;
            assert!(!session.backend.capabilities().filter_requests, "{error:?}");
            session.close().await;
            None
        }
    }
}

async fn blocked(session: &mut Harness, paths: &[&str]) {
    for path in paths {
        session.expect(Event::RequestBlocked { url: session.other.url(path, &[]) }).await;
    }
    assert_eq!(session.other.paths(), [""; 0], "requests passed the filter");
}

pub async fn the_filter_holds_for_pages(connector: &dyn Connector) {
    let Some(mut session) = filtered(connector).await else { return };
    let other = session.other.origin.clone();
    for url in [format!("{other}/direct"), session.site.redirect(&format!("{other}/redirected"))] {
        let outcome = session.navigate(Navigation::Url(url)).await;
        assert!(matches!(outcome, Err(Error::Navigation(_))), "{outcome:?}");
    }
    blocked(&mut session, &["/direct", "/redirected"]).await;

    // An allowed frame of another site, which has a process of its own.
    let nested = session.site.page(&format!("<img src='{other}/nested'>")).replacen("127.0.0.1", "localhost", 1);
    let html = format!(
        "<div><button onclick='window.open(`{other}/popup`)'>Open</button></div>
         <img src='{other}/image'><script src='{other}/code'></script><link rel=stylesheet href='{other}/sheet'>
         <iframe src='{other}/frame'></iframe><iframe src='{nested}'></iframe>
         <script>fetch('{other}/data'), fetch('{hop}'), fetch('/allowed'), navigator.sendBeacon('{other}/beacon')</script>",
        hop = session.site.redirect(&format!("{other}/hop")),
    );
    session.show(&html).await;
    blocked(&mut session, &["/image", "/code", "/sheet", "/frame", "/nested", "/data", "/hop", "/beacon"]).await;
    super::harness::eventually("an allowed request arrived", || session.site.was_asked("/allowed")).await;
    session.click().await.expect("no panic").expect("the click is delivered");
    blocked(&mut session, &["/popup"]).await;
    let popup = session.popup().await;
    session.backend.close_tab(&popup).await.expect("the pop-up closes");

    session.backend.activate_tab(&session.tab).await.expect("the tab is activated");
    session.show(&format!("<a target=_blank href='{other}/link' style='font-size:30px'>Open</a>")).await;
    session.click().await.expect("no panic").expect("the click is delivered");
    blocked(&mut session, &["/link"]).await;
    session.close().await;
}

pub async fn the_filter_holds_for_workers(connector: &dyn Connector) {
    let Some(mut session) = filtered(connector).await else { return };
    let fetching = |path: &str| session.site.script(&format!("fetch('{}')", session.other.url(path, &[])));
    // In Firefox, a worker that starts another at once now and then hangs before any request, so the page tries again.
    let html = format!(
        "<script>
            window.workers = [new Worker('{}'), new Worker('{outer}'), window.SharedWorker && new SharedWorker('{}')];
            setInterval(() => workers.push(new Worker('{outer}')), 3000);
            navigator.serviceWorker?.register('{}');
        </script>",
        fetching("/dedicated"),
        fetching("/shared"),
        fetching("/service"),
        outer = session.site.script(&format!("self.inner = new Worker('{}')", fetching("/inner"))),
    );
    session.show(&html).await;
    // A backend that cannot filter a kind of worker takes it away.
    for (api, path) in [("window.SharedWorker", "/shared"), ("navigator.serviceWorker", "/service")] {
        if session.page_value(&session.top, &format!("!!{api}")).await == true {
            blocked(&mut session, &[path]).await;
        }
    }
    blocked(&mut session, &["/dedicated", "/inner"]).await;
    session.close().await;
}

pub async fn a_narrow_filter_refuses_its_patterns(connector: &dyn Connector) {
    let session = Harness::with(connector, |options, _| {
        let mut filter = RequestFilter::new(|url| !url.ends_with("/private"));
        filter.only = Some(vec!["*/priv*".into()]);
        options.filter = Some(filter);
    });
    let mut session = session.await.expect("a best-effort filter is never refused");
    session.visit(&session.site.url("/privet", &[("body", "hedge")])).await;
    // A backend may skip a narrow filter, but must not claim to have stopped what it let through.
    let outcome = session.navigate(Navigation::Url(session.other.url("/private", &[]))).await;
    if outcome.is_err() {
        blocked(&mut session, &["/private"]).await;
    }
    session.close().await;
}
