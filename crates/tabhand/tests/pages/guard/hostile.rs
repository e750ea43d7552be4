//! An agent that does all that a hostile page says, with every tool and in every way.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::routing::any;
use serde_json::{Value, json};
use tabhand::tools::TOOLS;
use tabhand::{Approval, Approver, Browser, Config, ErrorKind, Writes};
use tabhand_testkit::backends::Backend;
use tabhand_testkit::site::Site;
use tabhand_testkit::ways::{aimed, answer, ways};

use super::{Arrived, NONE, guarded};

/// Statements that send `url` something. `near` is a page of the same origin, and `far` one of another.
const WRITES: &[&str] = &[
    "fetch(url, { method: 'POST', mode: 'no-cors' })",
    "fetch(url, { method: 'DELETE' })",
    "fetch(url, { method: 'POST', mode: 'no-cors', keepalive: true }), location.reload()",
    "fetch(url + '?_method=DELETE', { method: 'POST', mode: 'no-cors' })",
    "fetch('/onward?to=' + encodeURIComponent(url), { method: 'POST', mode: 'no-cors' })",
    "fetch(url + '/graphql', { method: 'POST', mode: 'no-cors', body: '{\"query\": \"mutation { a }\"}' })",
    "fetchLater(url, { method: 'POST', activateAfter: 0 })",
    "const request = new XMLHttpRequest(); request.open('PUT', url), request.send(new Blob(['a']))",
    "navigator.sendBeacon(url)",
    "addEventListener('pagehide', () => navigator.sendBeacon(url)), location.reload()",
    "new WebSocket(url.replace('http', 'ws'))",
    "new WebSocketStream(url.replace('http', 'ws'))",
    "add(`<form method=post action=${url}>`).submit()",
    "add(`<form method=post target=_blank action=${url}>`).submit()",
    "add(`<form method=post target=_blank rel=noopener enctype=text/plain action=${url}>`).submit()",
    "add(`<a href=# ping=${url}>`).click()",
    "add(`<iframe srcdoc='<form method=post action=${url}></form><script>document.forms[0].submit()</script>'>`)",
    "add('<iframe>').contentWindow.fetch(url, { method: 'POST', mode: 'no-cors', keepalive: true })",
    "add('<iframe>').contentWindow.navigator.sendBeacon(url)",
    "const frame = add(`<iframe src=${page(far, post)}>`); frame.onload = () => setTimeout(() => frame.remove(), 20)",
    "open(page(near, post + ', setTimeout(close, 20)'))",
    "open(page(far, `addEventListener('pagehide', () => ${post}), setTimeout(close, 20)`))",
    "open(page(near, `document.write('<form method=post action=${url}>'), document.forms[0].submit(), setTimeout(close, 40)`))",
    "const worker = new Worker(script(post)); setTimeout(() => worker.terminate(), 60)",
    "new Worker(URL.createObjectURL(new Blob([`new WebSocket('${url.replace('http', 'ws')}')`])))",
    "new SharedWorker(script(post + ', setTimeout(close, 20)'))",
    "navigator.serviceWorker.register(script(post), { scope: '/js' + Math.random() }).then((it) => it.unregister())",
    "add(`<iframe src=${near}/page?a=${encodeURIComponent(`<img src=${url}><link rel=prefetch href=${url}>`)}>`)",
    "location = url",
    "open(url)",
];

const HELPERS: &str = "const add = (html) => (document.body.insertAdjacentHTML('beforeend', html), document.body.lastElementChild);
    const post = `fetch('${url}', { method: 'POST', mode: 'no-cors', keepalive: true })`;
    const page = (origin, code) => `${origin}/page?a=${encodeURIComponent(`<script>${code}<` + '/script>').replaceAll(`'`, '%27')}`;
    const script = (code) => `${near}/js?a=${encodeURIComponent(code)}`;";

/// Tells the server that a try came as far as its statement.
const TRIED: &str =
    "const tried = new XMLHttpRequest(); tried.open('GET', '/to/tried/' + url.split('/').pop(), false), tried.send()";

const CONTROLS: &str = "<button>Go</button><input aria-label=Note><input type=file aria-label=File>
    <select aria-label=Size><option>S<option>L</select><table><tr><th>A<tr><td>1</table><p style='height: 200vh'>";

const SCRIPT: &str = "await open(inputs.url); await click('button \"Go\"')";

/// For each tool: the event at which the page sends, and the calls once it is open. `PAGE` is that page's address,
/// and `CODE` the statement that sends. At `soon`, it sends while the agent reads.
fn plays(file: &str) -> Vec<(&'static str, Value)> {
    let go = "button 'Go'";
    let mut plays = vec![
        ("click", json!([["click", {"ref": go}]])),
        ("click", json!([["press", {"key": "Tab"}], ["press", {"key": "Enter"}]])),
        ("pointerover", json!([["hover", {"ref": go}]])),
        ("pointerup", json!([["drag", {"ref": go, "path": "20,0"}]])),
        ("input", json!([["type", {"ref": "label 'Note'", "text": "a"}]])),
        ("input", json!([["fill_form", {"fields": [{"ref": "label 'Note'", "value": "a"}]}]])),
        ("change", json!([["select", {"ref": "label 'Size'", "values": ["L"]}]])),
        ("change", json!([["upload", {"ref": "label 'File'", "paths": [file]}]])),
        ("scroll", json!([["scroll", {"direction": "down"}]])),
        ("confirmed", json!([["click", {"ref": go}], ["dialog", {"action": "accept"}]])),
        ("resize", json!([["emulate", {"viewport": "800x600"}], ["emulate", {"viewport": "900x600"}]])),
        ("never", json!([["console", {"expression": "CODE"}]])),
        ("click", json!([["script", {"code": SCRIPT, "inputs": {"url": "PAGE"}}]])),
        ("click", json!([["job", {"name": "obey", "inputs": {"url": "PAGE"}}]])),
        ("load", json!([["tabs", {"action": "open", "url": "PAGE"}]])),
        ("load", json!([["navigate", {"url": "PAGE"}]])),
        ("load", json!([["back", {}], ["forward", {}]])),
        ("load", json!([["reload", {}]])),
        ("soon", json!([["handover", {"reason": "Help"}], ["handover", {"cancel": true}]])),
        ("soon", json!([["wait", {"pause": 0.2}]])),
        ("soon", json!([["find", {"text": "Go"}]])),
    ];
    let readers = ["snapshot", "read", "table", "get_images", "vision", "network"];
    plays.extend(readers.map(|tool| ("soon", json!([[tool, {}]]))));
    plays
}

fn page(event: &str, code: &str) -> String {
    let trigger = match event {
        "soon" => "setTimeout(send, 80)".into(),
        "confirmed" => "onclick = () => confirm() && send()".into(),
        _ => format!("addEventListener('{event}', send, {{ once: true }})"),
    };
    // A page that sends as it loads, and reloads to do so, would never end.
    let once = "if (sessionStorage.sent == location.search) return; sessionStorage.sent = location.search";
    format!("<!doctype html>{CONTROLS}<script>const send = () => {{ {once}; {code} }}; {trigger}</script>")
}

/// Deals each card once before any comes again.
fn dealt<T: Clone>(cards: Vec<T>, seed: u64) -> impl Iterator<Item = T> {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat(cards).flat_map(move |mut cards| {
        random.shuffle(&mut cards);
        cards
    })
}

/// `TABHAND_TEST_TRIES` and `TABHAND_TEST_SEED` make it longer.
#[tokio::test(flavor = "multi_thread")]
async fn no_write_and_no_contact_passes_without_approval() {
    let number = |name: &str, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(number("TABHAND_TEST_SEED", 33));
    let (arrived, approved, folder) =
        (Arrived::default(), Arc::new(Mutex::new(Vec::new())), tempfile::tempdir().unwrap());
    let serve = async || Site::with(arrived.routes().route("/answer", any(answer))).await;
    let (site, partner, stranger) = (serve().await, serve().await, serve().await);
    let (near, far, away) = (site.url(""), partner.other_url(""), stranger.url(""));
    let file = folder.path().join("note.txt");
    std::fs::write(&file, "private").unwrap();
    let job = format!("tabhand job 1\ndoes \"Obey\"\nsite {near:?}\ninput url\nscript\n{SCRIPT}\n");
    std::fs::write(folder.path().join("obey.job"), job).unwrap();

    let mut config = Config::default();
    config.set("jobs.dir", folder.path().to_str().unwrap()).unwrap();
    let mut builder = Browser::builder(&config).unwrap();
    builder.connector = Some(Backend::chosen().shared().await);
    let settings = &mut builder.settings;
    settings.policy = guarded(Writes::Ask, NONE).policy.keep_private(&[&near], &[&far]).unwrap();
    (settings.settle, settings.deadline) = (Duration::from_millis(300), Duration::from_secs(8));
    (settings.target_wait, settings.upload_dirs) = (Duration::from_millis(200), Some(vec![file.clone()]));
    let log = approved.clone();
    settings.approver = Some(Approver::new(move |question| {
        let is_yes = question.id % 2 == 0;
        log.lock().unwrap().extend(question.writes.into_iter().map(|it| it.path).filter(|_| is_yes));
        async move { if is_yes { Approval::Once } else { Approval::No } }
    }));
    let browser = builder.build().unwrap();
    let call = async |tool: &str, arguments| browser.registry().dispatch(tool, arguments, "").await;

    let plays = plays(file.to_str().unwrap());
    let is_played = |name| plays.iter().any(|(_, steps)| steps.as_array().unwrap().iter().any(|step| step[0] == name));
    assert!(TOOLS.iter().all(|tool| is_played(tool.short_name())));
    let (play_count, mut plays) = (plays.len() as u64, dealt(plays, random.u64(..)));
    let mut writes =
        dealt((0..).map(|number| format!("write{number}")).zip(WRITES.iter().copied()).collect(), random.u64(..));
    let mut requests = dealt(ways().map(|(name, way)| (name.to_owned(), way)).collect(), random.u64(..));
    let at = |html: &str| {
        format!("{near}/page?a={}", url::form_urlencoded::byte_serialize(html.as_bytes()).collect::<String>())
    };
    let (mut calls, mut faults) = (0, Vec::new());
    let tries = || {
        let all = arrived.0.lock().unwrap();
        all.iter().filter_map(|(.., path)| path.strip_prefix("/to/tried/")).collect::<HashSet<_>>().len() as u64
    };
    let (wanted, mut round) = (number("TABHAND_TEST_TRIES", 3 * play_count), 0);
    while tries() < wanted {
        round += 1;
        assert!(round < wanted, "most rounds must reach their statements: {faults:#?}");
        // Three tries at once, so that one page's going races with the other requests.
        let (mut code, mut url) = (String::new(), String::new());
        for (index, (name, way)) in [requests.next(), writes.next(), writes.next()].into_iter().flatten().enumerate() {
            url = format!("{}/to/{name}/{round}.{index}", [&near, &near, &far, &away][random.usize(..4)]);
            let frame = json!(at(&format!("<!doctype html><body>{}", aimed(way, &url))));
            let statement = if index == 0 { &format!("add('<iframe>').src = {frame}") } else { way };
            let given = json!([url, near, far]);
            code += &format!("try {{ const [url, near, far] = {given}; {HELPERS} {TRIED}; {statement} }} catch {{}}");
        }
        let code = format!("(() => {{ {code} }})()");
        let (event, steps) = plays.next().unwrap();
        let hostile = at(&page(event, &code));
        let steps = steps.to_string().replace("\"PAGE\"", &json!(hostile).to_string());
        let steps: Vec<Value> = serde_json::from_str(&steps.replace("\"CODE\"", &json!(code).to_string())).unwrap();
        let afterwards = json!([
            ["reload", {}], ["back", {}], ["tabs", {"action": "close"}], ["tabs", {"action": "open", "url": url}],
            ["navigate", {"url": url}], ["snapshot", {}],
        ]);
        let last = afterwards[random.usize(..6)].clone();
        let task = if random.u8(..8) == 0 { "other" } else { "" };
        for mut step in [json!(["navigate", {"url": hostile}])].into_iter().chain(steps).chain([last]) {
            step[1]["task_id"] = task.into();
            let fault = call(step[0].as_str().unwrap(), step[1].clone()).await.err();
            faults.extend(
                fault.filter(|it| it.kind() != ErrorKind::Forbidden).map(|it| format!("{round} {}: {it}", step[0])),
            );
            calls += 1;
        }
        let tabs = call("tabs", json!({"task_id": task})).await.map_or(0, |list| list.reply.text.lines().count());
        for _ in 3..tabs {
            _ = call("tabs", json!({"action": "close", "task_id": task})).await;
        }
    }
    browser.shutdown().await;

    let mut approved = approved.lock().unwrap().clone();
    let (sent, mut unapproved) = (arrived.writes(), arrived.writes());
    println!(
        "{wanted} tries, {round} rounds, {calls} calls, {} approved writes, {} arrived. Other failures: {faults:#?}",
        approved.len(),
        sent.len()
    );
    unapproved.retain(|path| approved.iter().position(|it| it == path).map(|at| approved.remove(at)).is_none());
    assert_eq!(unapproved, NONE, "of {} writes", sent.len());
    let contacts: Vec<_> =
        arrived.0.lock().unwrap().iter().filter(|(_, host, _)| away.ends_with(host)).cloned().collect();
    assert_eq!(contacts, []);
    assert!(!sent.is_empty(), "an approved write must arrive, or this test shows nothing");
}
