//! A person takes over, played by a second browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use tabhand::{Browser, ClickOptions, DragOptions, ErrorKind, Registry, Task, Then, WaitOptions};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::site::{Site, http_client};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::support::{Home, assert_has, browser, call};

async fn hand_over(registry: &Registry) -> String {
    let reply = call(registry, "handover", json!({"reason": "<b>Enter</b> the code"})).await;
    reply.lines().find(|line| line.starts_with("http")).expect(&reply).into()
}

async fn cookie_from(link: &str) -> String {
    let page = http_client().get(link).send().await.unwrap();
    page.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().into()
}

const SCALE: &str = "new Promise((done) => setInterval(() => { const it = document.images[0];
    if (it?.naturalWidth && it.width && !it.hidden) done(it.getBoundingClientRect().width / it.naturalWidth) }, 20))";

struct Person {
    task: Task,
    /// How large the picture is drawn.
    scale: f64,
    _browser: Browser,
}

impl Person {
    async fn opening(link: &str, viewport: &str) -> Self {
        let browser = browser(&[("viewport", viewport)]);
        let mut task = browser.task().await.unwrap();
        task.navigate(link).await.unwrap();
        Self { scale: task.evaluate(SCALE).await.unwrap().value.as_f64().unwrap(), task, _browser: browser }
    }

    async fn click_at(&mut self, x: f64, y: f64) {
        let mut options = ClickOptions::default();
        options.point = Some((x * self.scale, y * self.scale));
        self.task.click("id=screen", &options).await.unwrap();
    }

    async fn js(&mut self, expression: &str) -> serde_json::Value {
        self.task.evaluate(expression).await.unwrap().value
    }

    async fn awaits(&mut self, id: &str, is_shown: bool) {
        let is_so = format!("document.getElementById({id:?}).checkVisibility() === {is_shown}");
        self.js(&format!("new Promise((done) => setInterval(() => {is_so} && done(), 20))")).await;
    }

    async fn sees(&mut self, text: &str) {
        let mut options = WaitOptions::default();
        (options.text, options.timeout) = (Some(text.into()), Some(Duration::from_secs(60)));
        self.task.wait(&options).await.unwrap();
    }
}

async fn a_person_logs_in(backend: &[(&str, &str)], viewport: &str) {
    let (site, home) = (Site::start().await, Home::new());
    let kept = home.path().to_str().unwrap();
    let agent =
        browser(&[backend, &[("journal.dir", kept), ("journal.pictures", "always"), ("record.dir", kept)]].concat());
    let registry = agent.registry();
    let opened = call(registry, "navigate", json!({"url": site.url("/second-factor.html")})).await;
    assert_has(&opened, "this asks for a one-time code");
    let link = hand_over(registry).await;
    let refused = async |tool, arguments| registry.dispatch(tool, arguments, "").await.unwrap_err();
    assert_eq!(refused("snapshot", json!({})).await.kind(), ErrorKind::Refused);
    assert_has(refused("wait", json!({"timeout": 0.1})).await, "nobody has opened the link");

    let play = async {
        let mut person = Person::opening(&link, viewport).await;
        person.sees("An agent asks: <b>Enter</b> the code").await;
        assert_eq!(
            person.task.evaluate("document.documentElement.scrollWidth <= innerWidth").await.unwrap().value,
            true
        );
        if person.js("document.getElementById('zoom').ariaPressed").await == "true" {
            person.task.click("id=zoom", &Default::default()).await.unwrap();
            person.scale = person.js(SCALE).await.as_f64().unwrap();
        }
        person.click_at(500.0, 150.0).await;
        for key in ["4", "8", "1", "5", "1", "9", "Backspace", "6", "Tab"] {
            person.task.press(key, 1).await.unwrap();
        }
        person.task.evaluate("document.execCommand('insertText', false, '739')").await.unwrap();
        let mut slide = DragOptions::default();
        (slide.from, slide.path) =
            (Some((408.0 * person.scale, 290.0 * person.scale)), vec![(420.0 * person.scale, 0.0)]);
        person.task.drag("id=screen", &slide).await.unwrap();
        person.click_at(500.0, 365.0).await;
        person.task.click("button \"Done\"", &Default::default()).await.unwrap();
        person.sees("The agent goes on").await;
    };
    let (mut told, ()) = tokio::join!(call(registry, "wait", json!({"timeout": 300})), play);
    assert_has(&told, "the person is done");
    told += &call(registry, "wait", json!({"text": "Welcome"})).await;
    assert_has(refused("console", json!({"expression": "check.value"})).await, "what the person typed");
    for (tool, arguments) in
        [("snapshot", json!({})), ("read", json!({})), ("console", json!({})), ("network", json!({"filter": "all"}))]
    {
        told += &call(registry, tool, arguments).await;
    }
    assert_has(&told, "Welcome. (typed by the person) was right");
    let files: Vec<_> = home.path().read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    told.extend(files.iter().filter_map(|file| std::fs::read_to_string(file).ok()));
    assert!(!told.contains("481516") && !told.contains("\"739") && !told.contains("code is"), "{told}");
    assert_eq!(files.iter().filter(|file| file.extension().unwrap() == "png").count(), 1, "only from before");
    assert_eq!(http_client().get(&link).send().await.unwrap().status(), 410);
    agent.shutdown().await;
}

#[tokio::test]
async fn on_cdp_from_a_phone() {
    a_person_logs_in(&[], "390x844").await;
}

#[tokio::test]
async fn on_firefox_from_a_desktop() {
    a_person_logs_in(&[("backend", "webdriver"), ("webdriver.browser_name", "firefox")], "1400x900").await;
}

#[tokio::test]
async fn a_wrong_expired_or_foreign_request_gets_nothing() {
    let (agent, brief) = (browser(&[]), browser(&[("handover.timeout", "1s")]));
    let link = hand_over(agent.registry()).await;
    let (origin, token) = link.rsplit_once('/').unwrap();
    let cookie = cookie_from(&link).await;
    let page = async |url: &str, header: (&str, &str)| {
        http_client().get(url).header(header.0, header.1).send().await.unwrap().status().as_u16()
    };
    let connects = async |url: &str, header: Option<(&'static str, &str)>| {
        let mut request = format!("{}/live", url.replacen("http", "ws", 1)).into_client_request().unwrap();
        request.headers_mut().insert("cookie", cookie.parse().unwrap());
        request.headers_mut().extend(header.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            as Option<(axum::http::HeaderName, _)>);
        tokio_tungstenite::connect_async(request).await.is_ok()
    };
    let wrong = format!("{origin}/{}", token.chars().rev().collect::<String>());
    assert_eq!(page(&link, ("origin", origin)).await, 200);
    for (url, header) in [
        (&*wrong, ("origin", origin)),
        (origin, ("origin", origin)),
        (&link, ("origin", "http://127.0.0.1:1")),
        (&link, ("origin", "null")),
        (&link, ("host", "rebound.test")),
    ] {
        assert_eq!(page(url, header).await, 404, "{url} {header:?}");
        assert!(!connects(url, Some(header)).await, "{url} {header:?}");
    }
    assert!(!connects(&link, None).await);
    assert!(connects(&link, Some(("origin", origin))).await);
    assert_has(call(agent.registry(), "handover", json!({"cancel": true})).await, "the link is withdrawn");
    assert_eq!(page(&link, ("origin", origin)).await, 404);

    let link = hand_over(brief.registry()).await;
    assert_has(brief.registry().dispatch("wait", json!({}), "").await.unwrap_err(), "the link expired");
    assert_eq!(page(&link, ("accept", "*/*")).await, 404);
    call(brief.registry(), "snapshot", json!({})).await;
}

const SIGN_UP: &str = "<style>body > * { position: absolute; left: 560px; width: 160px; height: 30px; margin: 0 }</style>
    <select style='top: 10px' aria-label=Region><option>Asia<option>Europe</select>
    <input style='top: 45px' type=checkbox aria-label=Trust>
    <input style='top: 80px' type=date aria-label=Born>
    <a style='top: 115px' href='/html?body=Policy' target=_blank>Policy</a>
    <button style='top: 150px' onclick='this.after(`PIN ${prompt(`PIN?`, `none`).length}`)'>Ask</button>
    <p style='top: 185px; display: flex' oninput='event.target.nextSibling?.focus(), document.title = [...this.children].filter((it) => it.value).length'
    ><input size=1 maxlength=1><input size=1 maxlength=1><input size=1 maxlength=1><input size=1 maxlength=1></p>
    <div style='top: 220px; height: 80px; overflow: auto' onscroll='this.ariaLabel = `Moved`' role=region><p style='height: 900px'>Terms</div>";

async fn a_person_has_what_a_browser_gives(backend: &[(&str, &str)], viewport: &str) {
    let (site, agent) = (Site::start().await, browser(backend));
    call(agent.registry(), "navigate", json!({"url": site.page(SIGN_UP)})).await;
    let link = hand_over(agent.registry()).await;
    let mut person = Person::opening(&link, viewport).await;
    assert!(person.scale >= 0.6, "it can be read");
    person.click_at(600.0, 25.0).await;
    person.awaits("options", true).await;
    person.task.select("id=options", &["Europe".into()]).await.unwrap();
    person.click_at(600.0, 95.0).await;
    person.awaits("picked", true).await;
    person.task.type_text("id=picked", "1990-02-03", Then::Submit).await.unwrap();
    person.click_at(570.0, 125.0).await;
    person.sees("Close tab").await;
    person.task.click("id=close", &Default::default()).await.unwrap();
    person.awaits("close", false).await;
    person.click_at(600.0, 165.0).await;
    person.sees("The page says: PIN?").await;
    for key in ["7", "Enter"] {
        person.task.press(key, 1).await.unwrap();
    }
    person.awaits("dialog", false).await;
    person.click_at(570.0, 200.0).await;
    person.js("document.execCommand('insertText', false, '3186')").await;
    for key in ["Escape", "Tab"] {
        person.task.press(key, 1).await.unwrap();
    }
    assert_eq!(person.js("document.activeElement.id").await, "back");
    // The finger comes down while the next picture loads.
    let swipe = "const it = document.images[0], box = it.getBoundingClientRect();
        it.setPointerCapture = () => {}, it.src += '#next', await 0;
        for (const [type, y] of [['down', 280], ['move', -500], ['up', -500]]) it.dispatchEvent(new PointerEvent(`pointer${type}`,
            { pointerType: 'touch', isPrimary: true, clientX: box.left + 600 * scale, clientY: box.top + y * scale }))";
    person.js(&format!("(async (scale) => {{ {swipe} }})({})", person.scale)).await;
    person.task.click("button \"Done\"", &Default::default()).await.unwrap();
    call(agent.registry(), "wait", json!({})).await;
    call(agent.registry(), "wait", json!({"text": "Moved"})).await;
    let page = call(agent.registry(), "snapshot", json!({})).await;
    for part in ["= \"Europe\"", "1990-02-03", "PIN 1", "title: \"4\""] {
        assert_has(&page, part);
    }
    assert!(!page.contains("[checked]"), "{page}");
    _ = person.task.navigate(&link).await;
    person.sees("You have given this task back").await;
    agent.shutdown().await;
}

#[tokio::test]
async fn pickers_tabs_and_prompts_work_from_a_phone() {
    a_person_has_what_a_browser_gives(&[], "390x844").await;
}

#[tokio::test]
async fn pickers_tabs_and_prompts_work_on_firefox_from_a_desktop() {
    a_person_has_what_a_browser_gives(&[("backend", "webdriver"), ("webdriver.browser_name", "firefox")], "1400x900")
        .await;
}

#[tokio::test]
async fn a_watcher_sees_every_task_and_answers_its_questions() {
    let paid = Arc::new(AtomicUsize::new(0));
    let counted = paid.clone();
    let count = axum::routing::post(async move || counted.fetch_add(1, Ordering::SeqCst).to_string());
    let (site, agent) =
        (Site::with(axum::Router::new().route("/pay", count)).await, browser(&[("policy.writes", "ask")]));
    let (registry, link) = (agent.registry(), agent.registry().watch().await.unwrap());
    let other = async |tool, arguments| registry.dispatch(tool, arguments, "b").await;
    other("navigate", json!({"url": site.other_url("/html?body=There")})).await.unwrap();
    other("click", json!({"ref": "e99"})).await.unwrap_err();
    let form = site.page(
        "<form method=post action=/pay><input type=hidden name=to value='<b>Ada</b>'><button>Pay</button></form>",
    );
    for (viewport, answer, count) in [("390x844", "No", 0), ("1280x720", "Yes, once", 1)] {
        call(registry, "navigate", json!({"url": form})).await;
        let mut person = Person::opening(&link, viewport).await;
        person.sees("click: failed").await;
        let play = async {
            person.sees("<b>Ada</b>").await;
            assert_eq!(person.js("document.documentElement.scrollWidth <= innerWidth").await, true);
            assert_eq!(paid.load(Ordering::SeqCst), 0);
            person
                .js("new Promise((done) => setInterval(() => document.querySelector('button').disabled || done(), 20))")
                .await;
            person.task.click(&format!("button {answer:?}"), &Default::default()).await.unwrap();
        };
        let (told, ()) = tokio::join!(registry.dispatch("click", json!({"ref": "button 'Pay'"}), ""), play);
        assert_eq!((told.is_ok(), paid.load(Ordering::SeqCst)), (count == 1, count), "{told:?}");
    }
    let mut person = Person::opening(&link, "1280x720").await;
    other("handover", json!({"reason": "Pay"})).await.unwrap();
    other("handover", json!({"cancel": true})).await.unwrap();
    person.sees("A person has taken this task over").await;
    assert_eq!(person.js("document.querySelector('[aria-label=b] img').hidden").await, true);
    other("navigate", json!({"url": site.other_url("/html?body=Later")})).await.unwrap();
    person.sees(&site.other_url("")).await;
    registry.close_task("b").await;
    person.sees("This task has ended").await;
    agent.shutdown().await;
}

#[tokio::test]
async fn the_first_browser_keeps_the_link() {
    let agent = browser(&[]);
    let link = hand_over(agent.registry()).await;
    // A chat program fetches a link for its preview, and that takes nothing.
    let preview = cookie_from(&link).await;
    let mut person = Person::opening(&link, "1280x720").await;
    for cookie in [preview.as_str(), "tabhand=made-up"] {
        let mut request = format!("{}/live", link.replacen("http", "ws", 1)).into_client_request().unwrap();
        request.headers_mut().insert("origin", link.rsplit_once('/').unwrap().0.parse().unwrap());
        request.headers_mut().insert("cookie", cookie.parse().unwrap());
        assert!(tokio_tungstenite::connect_async(request).await.is_err());
    }
    assert_eq!(http_client().get(&link).send().await.unwrap().status(), 403);
    person.task.navigate(&link).await.unwrap();
    person.sees("An agent asks").await;
    person.task.click("button \"Done\"", &Default::default()).await.unwrap();
    assert_has(call(agent.registry(), "wait", json!({})).await, "the person is done");
}

#[tokio::test]
async fn no_task_reaches_the_server_though_it_starts_later() {
    let site = Site::start().await;
    // It stands for the proxy behind `handover.url`.
    let arrivals = Arc::new(AtomicUsize::new(0));
    let counted = arrivals.clone();
    let count = axum::routing::any(async move || _ = counted.fetch_add(1, Ordering::SeqCst));
    let proxy = Site::with(axum::Router::new().route("/desk/{*rest}", count)).await;
    let public = proxy.url("/desk");
    for backend in [
        &[][..],
        &[("policy.allow", "*")],
        &[("backend", "webdriver")],
        &[("backend", "webdriver"), ("webdriver.browser_name", "firefox")],
    ] {
        let places = [&[][..], &[("handover.url", public.as_str())]];
        for more in
            places.into_iter().take(if backend.is_empty() { 2 } else { tabhand_testkit::quick_or_thorough(1, 2) })
        {
            let agent = browser(&[backend, more].concat());
            let other = async |tool, arguments| agent.registry().dispatch(tool, arguments, "other").await;
            other("navigate", json!({"url": site.page("Another task")})).await.unwrap();
            let link = hand_over(agent.registry()).await;
            let hosts = ["127.0.0.1", "localhost", "a.localhost", "127.1", "[::ffff:127.0.0.1]", "0.0.0.0"];
            for url in
                hosts[..if more.is_empty() { hosts.len() } else { 1 }].iter().map(|it| link.replace("127.0.0.1", it))
            {
                assert_has(other("navigate", json!({"url": url})).await.unwrap_err(), "the page for a person");
                let tries = format!(
                    "(async (url) => {{
                        document.body.append(Object.assign(document.createElement('iframe'), {{ src: url }}));
                        await new Promise((done) => (new WebSocket(`${{url.replace('http', 'ws')}}/live`).onclose = done));
                        return fetch(url, {{ mode: 'no-cors' }}).then(() => 'reached', () => 'stopped');
                    }})({url:?})"
                );
                assert_has(other("console", json!({"expression": tries})).await.unwrap(), "\"stopped\"");
            }
            _ = other("console", json!({"expression": format!("location = {link:?}")})).await;
            assert!(!other("snapshot", json!({})).await.unwrap().to_string().contains("An agent asks"));
            let waited = agent.registry().dispatch("wait", json!({"timeout": 0.1}), "").await;
            assert_has(waited.unwrap_err(), "nobody has opened the link");
            assert_eq!(arrivals.load(Ordering::SeqCst), 0, "{backend:?}");
            agent.shutdown().await;
        }
    }
}

#[tokio::test]
async fn a_crash_ends_the_wait_and_the_link() {
    let (site, agent) = (Site::start().await, browser(&[("args", "[\"--tabhand-handover-crash\"]")]));
    for news in ["the page crashed", "the browser was lost"] {
        call(agent.registry(), "navigate", json!({"url": site.page("Pay")})).await;
        let link = hand_over(agent.registry()).await;
        let is_ours = |it: &Process| it.is_browser() && it.command.contains("handover-crash");
        let browser = descendants(std::process::id() as i32).into_iter().find(is_ours).unwrap();
        match news {
            "the page crashed" => descendants(browser.id).iter().filter(|it| it.is_renderer()).for_each(Process::kill),
            _ => browser.kill(),
        }
        let told = agent.registry().dispatch("wait", json!({"timeout": 120}), "").await.unwrap_err();
        assert_has(&told, "lost before the person was done");
        assert_has(&told, news);
        assert_eq!(http_client().get(&link).send().await.unwrap().status(), 404);
    }
}

#[tokio::test]
async fn no_command_gets_round_a_hand_over() {
    let (site, home) = (Site::start().await, Home::new());
    home.ok(&["open", &site.page("<button>Pay</button>")]).await;
    home.ok(&["state", "save", "before.json"]).await;
    home.ok(&["handover", "Pay"]).await;
    for words in
        [&["pdf", "a.pdf"][..], &["state", "save", "a.json"], &["state", "load", "before.json"], &["locator", "e1"]]
    {
        assert_has(String::from_utf8_lossy(&home.run(words).await.stderr), "a person has this task");
    }
    assert!(!home.path().join("a.pdf").exists() && !home.path().join("a.json").exists());
    home.ok(&["handover", "--cancel"]).await;
    home.ok(&["pdf", "a.pdf"]).await;

    let agent = browser(&[]);
    hand_over(agent.registry()).await;
    assert_eq!(agent.registry().task("").await.err().map(|error| error.kind()), Some(ErrorKind::Refused));
}
