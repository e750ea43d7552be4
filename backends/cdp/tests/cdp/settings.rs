use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde_json::json;
use tabhand_backend::{Error, Navigation};
use tabhand_cdp::CdpOptions;
use tabhand_testkit::cloud::StandIn;
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;

use crate::connector;

#[tokio::test]
async fn locale_time_zone_and_user_agent_reach_pages_frames_and_servers() {
    let echo = get(async |headers: HeaderMap| format!("{:?} {:?}", headers["user-agent"], headers["accept-language"]));
    let site = Site::with(Router::new().route("/echo", echo)).await;
    let connector = connector(|options| {
        options.locale = Some("de-DE".into());
        options.timezone = Some("Asia/Tokyo".into());
        options.user_agent = Some("Tester/1".into());
    });
    let mut probe = Probe::open(&connector).await;
    probe.visit(&site.page("<iframe src='{{OTHER_SITE}}/html?body=far'></iframe>")).await;
    let frame = probe.backend.reveal(&probe.tab.frame()).await.unwrap().remove(0).unwrap();
    for frame in [probe.tab.frame(), frame] {
        let ask = "[navigator.userAgent, navigator.language, (1.5).toLocaleString(), new Date(0).getHours()].join(' ')";
        assert_eq!(probe.backend.call(&frame, "", ask).await.unwrap(), "Tester/1 de-DE 1,5 9");
    }
    let headers = probe.value("fetch('/echo').then((reply) => reply.text())").await;
    assert!(headers.as_str().unwrap().starts_with(r#""Tester/1" "de-DE"#), "{headers}");
}

#[tokio::test]
async fn a_proxy_gets_its_credentials_and_a_site_does_not() {
    let through = get(async |headers: HeaderMap| match headers.get("proxy-authorization") {
        // ada:p@ss
        Some(login) if login == "Basic YWRhOnBAc3M=" => Html("through the proxy").into_response(),
        _ => (StatusCode::PROXY_AUTHENTICATION_REQUIRED, [("proxy-authenticate", "Basic realm=x")]).into_response(),
    });
    let nosy = get(async |headers: HeaderMap| {
        (
            StatusCode::UNAUTHORIZED,
            [("www-authenticate", "Basic realm=y")],
            format!("{:?}", headers.get("authorization")),
        )
    });
    let proxy = Site::with(Router::new().route("/through", through).route("/nosy", nosy)).await;
    let site = Site::start().await;
    let open = async |password: &str| {
        let connector = connector(|options| {
            options.proxy = Some(proxy.url("").replace("//", &format!("//ada:{password}@")));
            options.args = vec!["--proxy-bypass-list=<-loopback>".into()];
        });
        Probe::open(&connector).await
    };
    let mut probe = open("p%40ss").await;
    probe.visit(&site.url("/through")).await;
    let seen =
        probe.value("fetch('/nosy').then(async (reply) => [document.body.textContent, await reply.text()])").await;
    assert_eq!(seen, json!(["through the proxy", "None"]));

    let wrong = open("wrong").await;
    let outcome = wrong.backend.navigate(&wrong.tab, Navigation::Url(site.url("/through"))).await;
    assert!(matches!(outcome, Err(Error::Navigation(_))), "{outcome:?}");
}

#[tokio::test]
async fn certificates_are_checked() {
    let server = StandIn::start_tls().await;
    let probe = Probe::open(&connector(|_| {})).await;
    let outcome = probe.backend.navigate(&probe.tab, Navigation::Url(server.url(Default::default()))).await;
    assert_eq!(outcome, Err(Error::Navigation("net::ERR_CERT_AUTHORITY_INVALID".into())));
}

#[tokio::test]
async fn a_bad_setting_names_the_next_step() {
    type Adjust = fn(&mut CdpOptions);
    let cases: [(Adjust, &str); 6] = [
        (|options| options.browser = Some("/no/such/browser".into()), "apt install chromium"),
        (|options| options.browser = Some("firefox-esr".into()), "TABHAND_BACKEND=webdriver"),
        (|options| options.browser = Some("ls".into()), "Its error output: "),
        (|options| options.timezone = Some("Mars/Base".into()), "Europe/Berlin"),
        (|options| options.proxy = Some("ftp://ada:hush@proxy".into()), "http://host:3128"),
        (|options| options.profile_dir = Some("/dev/null/profile".into()), "Choose another"),
    ];
    for (adjust, advice) in cases {
        let error = Probe::refusal(&connector(adjust)).await;
        assert!(error.contains(advice) && !error.contains("hush"), "{error}");
    }
}

/// Linux binds nothing to Meta, so what happens here is what the event's own command does.
#[tokio::test]
async fn editing_shortcuts_work_in_a_browser_that_says_it_is_on_a_mac() {
    use tabhand_backend::{Input, Key};

    let site = Site::start().await;
    let mut probe =
        Probe::open(&connector(|options| options.user_agent = Some("Mozilla/5.0 (Macintosh)".into()))).await;
    assert!(probe.backend.capabilities().command_key);
    probe.visit(&site.page("<input id=field value='one two'><script>field.focus()</script>")).await;
    for (modifier, key, value) in [
        ("Meta", Key::Char('a'), "one two"),
        ("Meta", Key::Char('x'), ""),
        ("Meta", Key::Char('v'), "one two"),
        ("Control", Key::Char('v'), "one twoone two"),
        ("Meta", Key::Char('z'), "one two"),
        ("Alt", Key::Named("Backspace"), "one "),
    ] {
        let modifier = Key::Named(modifier);
        let chord = [Input::KeyDown(modifier), Input::KeyDown(key), Input::KeyUp(key), Input::KeyUp(modifier)];
        probe.backend.input(&probe.tab, &probe.tab.frame(), &chord).await.unwrap();
        assert_eq!(probe.value("field.value").await, value, "{chord:?}");
    }
}

#[tokio::test]
async fn the_browser_asks_no_server_of_its_own_accord() {
    // Every request that is not for loopback comes to this stand-in for a proxy, and goes no further.
    let proxy = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let flag = format!("--proxy-server=http://{}", proxy.local_addr().unwrap());
    let (connector, site) = (connector(|options| options.args = vec![flag]), Site::start().await);
    let mut probe = Probe::open(&connector).await;
    probe.visit(&site.page("<form><input name=user><input type=password></form>")).await;
    // Chromium 156 makes its first calls within a few seconds of its start.
    if let Ok(accepted) = tokio::time::timeout(std::time::Duration::from_secs(15), proxy.accept()).await {
        let mut head = [0; 200];
        let length = tokio::io::AsyncReadExt::read(&mut accepted.unwrap().0, &mut head).await.unwrap();
        panic!("{}", String::from_utf8_lossy(&head[..length]));
    }
}
