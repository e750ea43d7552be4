use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::WebSocketUpgrade;
use axum::http::StatusCode;
use axum::routing::get;
use serde_json::json;
use tabhand_backend::{Button, Error, Event, FramePoint, Input, Navigation, RequestFilter};
use tabhand_testkit::probe::Probe;
use tabhand_testkit::site::Site;

use crate::connector;

#[tokio::test]
async fn the_filter_holds_for_websockets() {
    let handshakes = Arc::new(AtomicUsize::new(0));
    let count = handshakes.clone();
    let greet = get(async move |upgrade: WebSocketUpgrade| {
        count.fetch_add(1, Ordering::Relaxed);
        upgrade.on_upgrade(async |mut socket| drop(socket.send("hello".into()).await))
    });
    let site = Site::with(Router::new().route("/open", greet.clone()).route("/private", greet)).await;
    let filter = RequestFilter::new(|url| !url.contains("//localhost") && !url.ends_with("/private"));
    let mut probe = Probe::with(&connector(|_| {}), |options| options.filter = Some(filter)).await.unwrap();
    probe.visit(&site.page("")).await;
    let talk = |url: &str| {
        format!(
            "new Promise((done) => Object.assign(new WebSocket('{url}'), {{ onmessage: (m) => done(m.data), onerror: () => done('refused') }}))"
        )
    };
    assert_eq!(probe.value(&talk(&site.url("/open"))).await, "hello");
    let secure = site.other_url("/").replace("http", "wss");
    for url in [site.url("/private"), site.other_url("/open"), secure].map(|url| url.replace("http", "ws")) {
        assert_eq!(probe.value(&talk(&url)).await, "refused");
        probe.event(|event| (event == Event::RequestBlocked { url: url.clone() }).then_some(())).await;
    }
    assert_eq!(handshakes.load(Ordering::Relaxed), 1);
}

#[tokio::test]
async fn a_narrow_filter_is_enforced() {
    let site = Site::start().await;
    let mut filter = RequestFilter::new(|_| false);
    filter.only = Some(vec!["*localhost*".into()]);
    let mut probe = Probe::with(&connector(|_| {}), |options| options.filter = Some(filter)).await.unwrap();
    probe.visit(&site.page("")).await;
    let outcome = probe.backend.navigate(&probe.tab, Navigation::Url(site.other_url("/html"))).await;
    assert_eq!(outcome, Err(Error::Navigation("net::ERR_BLOCKED_BY_CLIENT".into())));
}

/// With a handle from the wrong world, this many listeners crash the renderer.
#[tokio::test]
async fn hundreds_of_listeners_are_revealed() {
    let site = Site::start().await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    let html = "<body><p onkeyup=0></p><iframe srcdoc='<b onclick=0></b>'></iframe><script>
        for (let i = 0; i < 300; i++) document.body.appendChild(document.createElement('div')).addEventListener('click', () => i);
        document.addEventListener('click', () => {});
    </script>";
    probe.visit(&site.page(html)).await;
    for _ in 0..3 {
        probe.backend.reveal_listeners(&probe.tab.frame()).await.unwrap();
        assert_eq!(probe.backend.call(&probe.tab.frame(), "", "listening.length").await.unwrap(), "300");
    }
}

#[tokio::test]
async fn odd_answers_end_their_navigation_and_name_their_status() {
    let login = (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=x")], "Who?");
    let routes = Router::new().route("/empty", get(StatusCode::BAD_GATEWAY)).route("/login", get(login));
    let site = Site::with(routes).await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    let go = async |probe: &Probe, url: String| probe.backend.navigate(&probe.tab, Navigation::Url(url)).await;
    assert!(go(&probe, site.url("/empty")).await.unwrap_err().to_string().contains("HTTP 502"));
    assert!(matches!(go(&probe, site.url("/login")).await, Err(Error::Navigation(_))));
    assert!(matches!(go(&probe, "not a url".into()).await, Err(Error::Navigation(_))));

    probe
        .visit(&site.page(
            "<meta http-equiv=content-security-policy content=\"form-action 'none'\"><form id=f action=/x></form>",
        ))
        .await;
    for script in ["f.submit()", "location = 'no-such-program:x'"] {
        probe.value(script).await;
        probe.event(|event| matches!(event, Event::NavigationEnded { .. }).then_some(())).await;
    }
}

#[tokio::test]
async fn console_text_is_readable_and_survives_half_an_emoji() {
    let mut probe = Probe::open(&connector(|_| {})).await;
    let value = probe.value("console.log('\\ud83d', { a: 1, b: 'x' }, [1, 2], null, undefined, NaN), await 7").await;
    assert_eq!(value, json!(7));
    let text = probe.event(|event| if let Event::Console { text, .. } = event { Some(text) } else { None }).await;
    assert_eq!(text, "\u{fffd} {a: 1, b: \"x\"} [1, 2] null undefined NaN");
}

async fn click(probe: &Probe, y: f64, button: Button) {
    let point = FramePoint { frame: probe.tab.frame(), x: 20.0, y };
    let events = [Input::Move(vec![point]), Input::Press(button, 1), Input::Release(button, 1)];
    probe.backend.input(&probe.tab, &probe.tab.frame(), &events).await.unwrap();
}

const ROWS: &str = "<style>body { margin: 0 } body > * { display: block; width: 300px; height: 50px }</style>";

#[tokio::test]
async fn native_menus_and_pickers_do_not_block_the_next_click() {
    let site = Site::start().await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    for (opener, button) in [
        ("<p style='margin:0'>Text</p>", Button::Right),
        ("<select><option>One<option>Two</select>", Button::Left),
        ("<input type=color>", Button::Left),
        ("<input type=date onclick='showPicker()'>", Button::Left),
        ("<button onclick='print()'>Print</button>", Button::Left),
    ] {
        probe.visit(&site.page(&format!("{ROWS}<button onclick='window.hit = true'>Next</button>{opener}"))).await;
        let steps = async {
            click(&probe, 70.0, button).await;
            click(&probe, 20.0, Button::Left).await;
            probe.value("window.hit").await
        };
        assert_eq!(tokio::time::timeout(std::time::Duration::from_secs(30), steps).await, Ok(json!(true)), "{opener}");
    }
}

#[tokio::test]
async fn every_kind_of_new_tab_is_reported_and_its_navigation_ends() {
    let file = get(([("content-disposition", "attachment; filename=a.csv")], "a,b"));
    let site = Site::with(Router::new().route("/file", file)).await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    let page = site.url("/html?body=new");
    for (opener, button) in [
        (format!("<a href='{page}'>Link</a>"), Button::Middle),
        (format!("<button onclick='window.open(`{page}`, ``, `width=200,height=200`)'>Small</button>"), Button::Left),
        ("<button onclick='window.open().document.write(`new`)'>Written</button>".into(), Button::Left),
    ] {
        probe.visit(&site.page(&format!("{ROWS}{opener}"))).await;
        click(&probe, 10.0, button).await;
        let tab = probe.event(|event| if let Event::TabOpened { tab, .. } = event { Some(tab) } else { None }).await;
        if opener.contains(&page) {
            probe.event(|event| matches!(event, Event::Committed { url, .. } if url == page).then_some(())).await;
        }
        let size =
            probe.backend.call(&tab.frame(), "", "new Promise(requestAnimationFrame).then(() => innerWidth)").await;
        assert_eq!(size.as_deref(), Ok("1280"), "{opener}");
        probe.backend.close_tab(&tab).await.unwrap();
    }
    probe.visit(&site.page(&format!("{ROWS}<a target=_blank href=/file>File</a>"))).await;
    click(&probe, 10.0, Button::Left).await;
    let file = probe.event(|event| if let Event::DownloadEnded { file, .. } = event { Some(file) } else { None }).await;
    assert_eq!(std::fs::read_to_string(file.unwrap()).unwrap(), "a,b");
}

#[tokio::test]
async fn a_tab_that_is_born_navigating_gets_the_filter_and_the_hooks() {
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    let private = get(async move || count.fetch_add(1, Ordering::Relaxed).to_string());
    let site = Site::with(Router::new().route("/private", private)).await;
    let probe = Probe::with(&connector(|_| {}), |options| {
        options.filter = Some(RequestFilter::new(|url| !url.ends_with("/private")));
        options.hook_script = Some("window.hooks = (window.hooks ?? 0) + 1".into());
    })
    .await;
    let mut probe = probe.unwrap();
    let allowed = site.page("<img src=/private><script>first = window.hooks</script>") + "&";
    probe.visit(&(site.page(&format!("{ROWS}<a href=/private>No</a><a href='{allowed}'>Yes</a>")))).await;
    let opener = probe.tab.clone();
    for (y, loads) in [(10.0, false), (60.0, true)] {
        probe.tab = opener.clone();
        click(&probe, y, Button::Middle).await;
        let (tab, from) = probe
            .event(|event| if let Event::TabOpened { tab, opener } = event { Some((tab, opener)) } else { None })
            .await;
        assert_eq!(from.as_ref(), Some(&opener));
        let loaded = probe.event(|event| match event {
            Event::Committed { .. } => Some(true),
            Event::NavigationEnded { .. } => Some(false),
            _ => None,
        });
        assert_eq!(loaded.await, loads);
        probe.tab = tab;
    }
    probe.value("document.readyState == 'complete' || new Promise((done) => (onload = () => done()))").await;
    assert_eq!((probe.value("[first, hooks]").await, asked.load(Ordering::Relaxed)), (json!([1, 1]), 0));
}

#[tokio::test]
async fn every_drag_lands_in_a_page_and_in_a_cross_site_frame() {
    let site = Site::start().await;
    let mut probe = Probe::open(&connector(|_| {})).await;
    let board = site.page(&format!(
        "{ROWS}<div draggable=true>Card</div><div ondragover='return false' ondrop='console.log(`dropped`)'></div>"
    ));
    let framed = site.page(&format!(
        "{ROWS}<iframe src='{}' style='border:0;height:200px'></iframe>",
        board.replace("127.0.0.1", "localhost")
    ));
    for url in [&board, &framed].repeat(8) {
        probe.visit(url).await;
        let mut frames: Vec<_> =
            probe.backend.reveal(&probe.tab.frame()).await.unwrap().into_iter().flatten().collect();
        frames.push(probe.tab.frame());
        let at = |y| Input::Move(frames.iter().map(|frame| FramePoint { frame: frame.clone(), x: 20.0, y }).collect());
        // The browser routes a drag by what it last drew, so the pointer must be seen to reach the card first.
        let is_hovered =
            "new Promise((done) => requestAnimationFrame(() => done(!!document.querySelector('[draggable]:hover'))))";
        let from_the_top = Input::Move(vec![FramePoint { frame: probe.tab.frame(), x: 20.0, y: 10.0 }]);
        for attempt in 0.. {
            probe.backend.input(&probe.tab, &probe.tab.frame(), std::slice::from_ref(&from_the_top)).await.unwrap();
            if probe.backend.evaluate(&frames[0], is_hovered, "(value) => String(value)").await
                == Ok(tabhand_backend::Evaluation::Value("true".into()))
            {
                break;
            }
            assert!(attempt < 1000, "the pointer never reaches the card");
        }
        let drag = [
            at(10.0),
            Input::Press(Button::Left, 1),
            at(30.0),
            at(50.0),
            at(70.0),
            at(75.0),
            Input::Release(Button::Left, 1),
        ];
        probe.backend.input(&probe.tab, &frames[0], &drag).await.unwrap();
        probe.event(|event| matches!(event, Event::Console { .. }).then_some(())).await;
    }
}
