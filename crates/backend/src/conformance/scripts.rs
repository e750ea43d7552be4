//! The page script's world, the page's own, and frames.

use serde_json::json;

use super::harness::{Harness, assert_unsupported, eventually};
use crate::{Connector, Error, Evaluation, Event, Navigation};

pub async fn calls_run_in_a_world_of_their_own(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let top = session.top.clone();
    assert_eq!(session.backend.call(&top, "echo", "1").await.as_deref(), Ok("1"), "a blank tab takes calls");
    session
        .show("<p id=tabhand></p><script>window.first = window.hooked; window.getComputedStyle = () => 0</script>")
        .await;
    if session.declared().isolated_world {
        let seen = session.run(&top, "[typeof first, getComputedStyle(document.body).margin]").await;
        assert_eq!(seen, json!(["undefined", "0px"]));
        assert_eq!(session.page_value(&top, "tabhand.localName").await, "p");
    }
    if session.declared().preload_scripts {
        assert_eq!(session.run(&top, "tabhand.ranAt").await, "loading");
        assert_eq!(session.page_value(&top, "first").await, true);
    }
    assert_eq!(session.run(&top, "navigator.userActivation.isActive").await, false, "a call grants no activation");

    let text = json!(format!("\"'`${{x}}\\ \u{2028}\0 tiếng Việt 😀 {}", "long ".repeat(400_000))).to_string();
    assert!(session.backend.call(&top, "echo", &text).await.as_ref() == Ok(&text), "text must pass unchanged");
    let thrown = session.backend.call(&top, "run", r#""missing()""#).await;
    assert!(matches!(&thrown, Err(Error::Protocol(why)) if why.contains("missing")), "{thrown:?}");
    session.run(&top, "delete globalThis.tabhand").await;
    assert_eq!(session.run(&top, "tabhand.ranAt").await, "complete", "a missing script is run again");
    session.close().await;
}

pub async fn a_call_fails_when_its_document_goes(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let wait = |session: &Harness, frame: &crate::FrameId, sign: &str| {
        let (backend, frame) = (session.backend.clone(), frame.clone());
        let sign = session.site.url(sign, &[]);
        let script = format!("new Promise((done) => (globalThis.held = done, new Image().src = '{sign}'))");
        tokio::spawn(async move { backend.call(&frame, "run", &json!(script).to_string()).await })
    };
    for (sign, next) in [("/same", session.site.page("next")), ("/cross", session.other.page("next"))] {
        session.show("").await;
        let call = wait(&session, &session.top, sign);
        eventually("the call began", || session.site.was_asked(sign)).await;
        session.visit(&next).await;
        assert_eq!(call.await.expect("no panic"), Err(Error::DocumentGone), "{sign}");
    }
    session
        .show(&format!(
            "<iframe src='{}'></iframe><iframe src='{}'></iframe>",
            session.site.page(""),
            session.other.page("")
        ))
        .await;
    for (frame, sign) in session.frames(&session.top).await.iter().zip(["/near", "/far"]) {
        let call = wait(&session, frame, sign);
        eventually("the call began", || session.site.was_asked(sign)).await;
        session.run(&session.top, "document.querySelector('iframe').remove()").await;
        assert_eq!(call.await.expect("no panic"), Err(Error::DocumentGone), "{sign}");
        assert_eq!(session.backend.call(frame, "echo", "1").await, Err(Error::DocumentGone), "{sign}");
    }
    session.close().await;
}

pub async fn expressions_run_in_the_pages_world(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let policy = ("content-security-policy", "default-src 'none'; script-src 'nonce-n'");
    session.visit(&session.site.url("/strict", &[policy, ("body", "<script nonce=n>var own = 7</script>")])).await;
    assert_eq!(session.backend.call(&session.top, "echo", "1").await.as_deref(), Ok("1"));
    let format = "(value) => `${typeof value} ${value?.name ?? value}`";
    let value = |text: &str| Evaluation::Value(text.into());
    for (expression, expected) in [
        ("own * 6 // the answer", value("number 42")),
        // Statements take `eval`, which this page forbids in its own world.
        (if !session.declared().isolated_world { "own++, own" } else { "own++; own" }, value("number 8")),
        ("undefined", value("undefined undefined")),
        ("null", value("object null")),
        ("-1 / 0", value("number -Infinity")),
        ("2n ** 64n", value("bigint 18446744073709551616")),
        ("(() => { const ring = { name: 'ring' }; return (ring.next = ring) })()", value("object ring")),
        ("new Promise((done) => setTimeout(done, 1, 'late'))", value("string late")),
        ("(() => { throw new TypeError('no') })()", Evaluation::Threw("TypeError: no".into())),
        ("Promise.reject(new RangeError('no'))", Evaluation::Threw("RangeError: no".into())),
    ] {
        assert_eq!(session.backend.evaluate(&session.top, expression, format).await, Ok(expected), "{expression}");
    }
    let broken = session.backend.evaluate(&session.top, "1 +", format).await;
    assert!(matches!(&broken, Ok(Evaluation::Threw(why)) if why.starts_with("SyntaxError")), "{broken:?}");
    session.close().await;
}

pub async fn frames_and_closed_roots_are_revealed(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let top = session.top.clone();
    let named = |name: &str| format!("<title>{name}</title><script>window.first = window.hooked</script>");
    let far =
        session.other.page(&format!("{}<iframe src='{}'></iframe>", named("far"), session.site.page(&named("nested"))));
    let near = session.site.page(&named("near"));
    let html = format!(
        "<div id=scripted></div><x-card><template shadowrootmode=closed>declared</template></x-card>
         <span><template shadowrootmode=open>open</template></span><input><select></select><details></details>
         <iframe src='{near}'></iframe><iframe src='{far}'></iframe><iframe srcdoc='<title>inline</title>'></iframe>
         <iframe></iframe><iframe sandbox srcdoc='<title>sandboxed</title>'></iframe>
         <script>scripted.attachShadow({{ mode: 'closed' }}).append('scripted')</script>"
    );
    session.show(&html).await;
    session.offer(&top, "body > :not(script)").await;
    let frames = session.backend.reveal(&top).await.expect("elements are revealed");
    assert_eq!(frames.iter().map(Option::is_some).collect::<Vec<_>>(), [[false; 6].as_slice(), &[true; 5]].concat());
    assert_eq!(
        session.run(&top, "tabhand.adopted.map((root) => root.textContent).sort()").await,
        if !session.declared().closed_roots { json!([]) } else { json!(["declared", "scripted"]) }
    );

    let frames: Vec<_> = frames.into_iter().flatten().collect();
    let nested = session.frames(&frames[1]).await.remove(0);
    for (frame, title) in [(&frames[0], "near"), (&frames[1], "far"), (&nested, "nested")] {
        assert_eq!(session.run(frame, "document.title").await, title);
        if session.declared().preload_scripts {
            assert_eq!(session.run(frame, "tabhand.ranAt").await, "loading");
            assert_eq!(session.page_value(frame, "window.first").await, true, "the hooks run first in {title}");
        }
    }
    assert_eq!(session.run(&frames[2], "document.title").await, "inline");
    for frame in &frames[3..] {
        assert_eq!(session.backend.call(frame, "echo", "1").await.as_deref(), Ok("1"));
    }

    session
        .page_value(
            &top,
            "scripted.addEventListener('click', () => {}), document.body.addEventListener('keyup', () => {})",
        )
        .await;
    session.backend.reveal_listeners(&top).await.expect("listeners are revealed, or nothing is done");
    assert_eq!(session.run(&top, "tabhand.listening.filter((element) => element.id != 'scripted').length").await, 0);
    session.close().await;
}

pub async fn a_frame_keeps_its_id_from_site_to_site(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    session.show(&format!("<iframe src='{}'></iframe>", session.site.page(""))).await;
    let frame = session.frames(&session.top).await.remove(0);
    for url in [session.other.page("1"), session.other.page("2"), session.site.page("3")] {
        session.drain();
        session.run(&session.top, &format!("document.querySelector('iframe').src = '{url}'")).await;
        if !session.declared().pushed_events {
            session.until(&frame, &format!("location.href == {}", json!(url))).await;
            continue;
        }
        session.committed(&frame, &url).await;
        assert_eq!(session.run(&frame, "location.href").await, url);
        let events = session.drain();
        assert!(!events.iter().any(|event| matches!(event, Event::NavigationEnded { .. })), "{events:#?}");
    }
    // chromedriver cannot follow a frame to another site a second time. The frame must run, and a call must say so.
    let url = session.other.page("<script>parent.postMessage(4, `*`)</script>");
    let load =
        format!("new Promise((done) => (onmessage = () => done(), document.querySelector('iframe').src = '{url}'))");
    session.page_value(&session.top, &load).await;
    if !matches!(session.backend.call(&frame, "echo", "1").await, Err(Error::Unsupported(_))) {
        session.committed(&frame, &url).await;
        assert_eq!(session.run(&frame, "location.href").await, url);
    }
    session.close().await;
}

pub async fn console_messages_and_exceptions_are_reported(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    let is_late = !session.declared().pushed_events;
    let script = |source: &str| {
        if is_late {
            format!("<script>run = () => {{ {source} }}</script>")
        } else {
            format!("<script>{source}</script>")
        }
    };
    let frame = session.other.page(&script("console.info('framed')"));
    let own = script(
        "console.log('total', 3, true); console.warn('careful'); console.error('broken'); console.debug('detail');
        console.log('long', 'x'.repeat(1e6)); Promise.reject(new Error('rejected')); throw new TypeError('thrown');",
    );
    session.show(&format!("<iframe src='{frame}'></iframe>{own}")).await;
    if is_late {
        session.page_value(&session.frames(&session.top).await.remove(0), "run()").await;
        session.page_value(&session.top, "void setTimeout(run)").await;
    }
    for (level, text) in
        [("log", "total 3 true"), ("warning", "careful"), ("error", "broken"), ("debug", "detail"), ("info", "framed")]
    {
        session.expect(Event::Console { tab: session.tab.clone(), level: level.into(), text: text.into() }).await;
    }
    let long = session.event("a long message", |event| match event {
        Event::Console { text, .. } if text.starts_with("long x") => Some(text.len()),
        _ => None,
    });
    assert!(long.await < 100_000, "a message's length must be bounded");
    for wanted in ["TypeError: thrown", "rejected"] {
        let is_it = |event: &Event| matches!(event, Event::Exception { text, .. } if text.contains(wanted));
        session.event(wanted, |event| is_it(event).then_some(())).await;
    }
    session.close().await;
}

pub async fn endless_scripts_are_interrupted(connector: &dyn Connector) {
    let mut session = Harness::open(connector).await;
    session.show(&format!("<iframe src='{}'></iframe>", session.other.page(""))).await;
    let can_interrupt = session.backend.capabilities().interrupt;
    let spin = async |session: &Harness, frame: &crate::FrameId, sign: &str| {
        let script = format!(
            "window.kept = 'kept'; void setTimeout(() => {{
                const sign = new XMLHttpRequest();
                sign.open('GET', '{sign}', false), sign.send();
                for (;;);
            }}, 200)"
        );
        session.page_value(frame, &script).await;
        eventually("the script began", || session.site.was_asked(sign) || session.other.was_asked(sign)).await;
    };
    if can_interrupt {
        for (frame, sign) in [(session.top.clone(), "/top"), (session.frames(&session.top).await.remove(0), "/frame")] {
            spin(&session, &frame, sign).await;
            session.backend.interrupt(&session.tab).await.expect("the script is stopped");
            assert_eq!(session.page_value(&frame, "kept").await, "kept");
        }
        session.backend.interrupt(&session.tab).await.expect("an idle page can be interrupted");
        assert_eq!(session.page_value(&session.top, "kept").await, "kept", "and the next script runs");
    } else {
        assert_unsupported(session.backend.interrupt(&session.tab).await);
    }
    // A server that takes one command at a time may never get past a blocked page.
    if !session.declared().pushed_events {
        return session.close().await;
    }
    spin(&session, &session.top, "/last").await;
    session.backend.close_tab(&session.tab).await.expect("a blocked tab closes");
    session.tab = session.backend.open_tab().await.expect("another opens");
    let url = session.site.page("after");
    session.navigate(Navigation::Url(url.clone())).await.expect("the site opens again");
    session.committed(&session.tab.frame(), &url).await;
    session.close().await;
}
