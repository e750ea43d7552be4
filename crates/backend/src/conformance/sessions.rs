//! Sessions, tabs, cookies and screenshots.

use serde_json::json;

use super::harness::{Harness, VIEWPORT};
use crate::{Connector, Cookie, Error, Event, Rect, SameSite};

pub async fn sessions_share_nothing(connector: &dyn Connector) {
    let (mut first, mut second) = tokio::join!(Harness::open(connector), Harness::open(connector));
    assert!(first.backend.events().is_none(), "only the first call gets the events");
    let page = first.site.page("");
    first.visit(&page).await;
    first.run(&first.top, "document.cookie = 'user=ada'; localStorage.user = 'ada'").await;
    second.visit(&page).await;
    assert_eq!(second.run(&second.top, "[document.cookie, localStorage.length]").await, json!(["", 0]));
    assert_eq!(second.backend.cookies().await, Ok(Vec::new()));
    let strays = first.drain();
    assert!(
        !strays.iter().any(|event| matches!(event, Event::TabOpened { .. } | Event::Committed { .. })),
        "{strays:?}"
    );

    second.backend.live_view_url().await.expect("a live view or none");
    second.backend.close().await.expect("the session closes");
    assert!(second.backend.open_tab().await.is_err(), "a closed session opened a tab");
    assert_eq!(first.run(&first.top, "[document.cookie, localStorage.user]").await, json!(["user=ada", "ada"]));
    first.close().await;
}

pub async fn cookies_round_trip(connector: &dyn Connector) {
    let mut first = Harness::open(connector).await;
    for cookie in ["a=1; HttpOnly; SameSite=Strict", "b=2; Max-Age=3600; SameSite=Lax", "c=3; Path=/else; SameSite=Lax"]
    {
        first.visit(&first.site.url("/set", &[("set-cookie", cookie), ("body", "set")])).await;
    }
    if !first.declared().storage_access {
        first.visit(&first.site.url("/else", &[("body", "else")])).await;
    }
    let sorted = |mut cookies: Vec<Cookie>| {
        cookies.sort_by(|a, b| a.name.cmp(&b.name));
        cookies.iter_mut().for_each(|cookie| cookie.expires = cookie.expires.floor());
        cookies
    };
    let mut cookies = sorted(first.backend.cookies().await.expect("cookies are read"));
    let [a, b, c] = &cookies[..] else { panic!("{cookies:?}") };
    assert_eq!(
        (&*a.domain, &*a.path, a.http_only, a.same_site, a.expires),
        ("127.0.0.1", "/", true, SameSite::Strict, -1.0)
    );
    assert!(b.expires > 1e9 && b.expires < 1e11 && !b.http_only && c.path == "/else", "{cookies:?}");
    first.close().await;

    let mut second = Harness::open(connector).await;
    second.backend.set_cookies(&[]).await.expect("no cookies are set");
    second.backend.set_cookies(&cookies).await.expect("cookies are set");
    cookies[1].value = "replaced".into();
    second.backend.set_cookies(&cookies[1..2]).await.expect("a cookie is replaced");
    assert_eq!(sorted(second.backend.cookies().await.expect("cookies are read")), cookies);
    second.visit(&second.site.url("/cookies", &[])).await;
    let sent = second.run(&second.top, "document.body.textContent.split('; ').sort()").await;
    assert_eq!(sent, json!(["a=1", "b=replaced"]));
    second.close().await;
}

pub async fn tabs_open_and_close(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let size = json!([VIEWPORT.width, VIEWPORT.height]);
    assert_eq!(session.run(&session.top, "[innerWidth, innerHeight]").await, size, "a blank tab has the viewport");
    session.show("<div style='height:5000px'></div>").await;
    assert_eq!(session.run(&session.top, "document.documentElement.clientWidth").await, VIEWPORT.width);

    let second = session.backend.open_tab().await.expect("a second tab opens");
    for tab in [&second, &session.tab] {
        session.backend.activate_tab(tab).await.expect("the tab is activated");
        session.run(&tab.frame(), "new Promise(requestAnimationFrame)").await;
    }
    session.backend.close_tab(&second).await.expect("the tab closes");
    session.expect(Event::TabClosed { tab: second.clone() }).await;
    assert_eq!(session.backend.call(&second.frame(), "echo", "1").await, Err(Error::TabClosed));
    assert_eq!(session.backend.screenshot(&second, None).await, Err(Error::TabClosed));

    session.backend.close_tab(&session.tab).await.expect("the last tab closes");
    let third = session.backend.open_tab().await.expect("a session outlives its last tab");
    assert_eq!(session.run(&third.frame(), "location.href").await, "about:blank");
    assert!(!session.drain().iter().any(|event| matches!(event, Event::TabOpened { .. })));
    session.close().await;
}

pub async fn popups_get_the_scripts_and_the_viewport(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let body = "<script>window.first = window.hooked</script>";
    let (near, far) = (session.site.page(body), session.other.page(body));
    let openers = [
        (format!("<button onclick='window.open(\"{near}\")'>Open</button>"), &near, true),
        (format!("<a target=_blank href='{far}' style='font-size:30px'>Open</a>"), &far, false),
    ];
    for (html, url, keeps_opener) in openers {
        session.backend.activate_tab(&session.tab).await.expect("the tab is activated");
        session.show(&html).await;
        session.click().await.expect("no panic").expect("the click is delivered");
        let (tab, opener) = session
            .event("a new tab", |event| match event {
                Event::TabOpened { tab, opener } => Some((tab.clone(), opener.clone())),
                _ => None,
            })
            .await;
        assert!(opener.as_ref().map_or(!keeps_opener, |opener| *opener == session.tab), "the opener is {opener:?}");
        session.committed(&tab.frame(), url).await;
        session
            .until(&tab.frame(), if !session.declared().preload_scripts { "window.hooked" } else { "window.first" })
            .await;
        session
            .until(&tab.frame(), &format!("innerWidth == {} && innerHeight == {}", VIEWPORT.width, VIEWPORT.height))
            .await;
        assert_eq!(session.backend.call(&tab.frame(), "echo", "1").await.as_deref(), Ok("1"));
        session.page_value(&tab.frame(), "void setTimeout(() => window.close(), 200)").await;
        session.expect(Event::TabClosed { tab }).await;
    }
    session.close().await;
}

pub async fn screenshots_have_css_pixels(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    session.show("<div style='height:2000px'></div><div style='height:1000px;background:#f00'></div>").await;
    let part = |y, width, height| Some(Rect { x: 10.0, y, width, height });
    let (white, red) = ([255, 255, 255], [255, 0, 0]);
    for (scroll, part, size, colour) in [
        (0, None, [VIEWPORT.width, VIEWPORT.height], white),
        (0, part(2100.0, 200.0, 800.0), [200, 800], red),
        (2000, None, [VIEWPORT.width, VIEWPORT.height], red),
        (2000, part(2010.0, 30.0, 20.0), [30, 20], red),
        (2000, part(10.0, 30.0, 20.0), [30, 20], white),
    ] {
        session.run(&session.top, &format!("scrollTo(0, {scroll})")).await;
        let png = session.backend.screenshot(&session.tab, part).await.expect("a screenshot is taken");
        assert!(png.starts_with(b"\x89PNG"));
        // The browser is the decoder that is at hand.
        let read = format!(
            "createImageBitmap(new Blob([new Uint8Array({png:?})])).then((image) => {{
                const pen = new OffscreenCanvas(9, 9).getContext('2d');
                pen.drawImage(image, 0, 0);
                return [[image.width, image.height], [...pen.getImageData(5, 5, 1, 1).data.slice(0, 3)], scrollY];
            }})"
        );
        assert_eq!(session.page_value(&session.top, &read).await, json!([size, colour, scroll]), "{part:?}");
    }
    session.close().await;
}
