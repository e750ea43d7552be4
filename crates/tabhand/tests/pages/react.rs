//! Settling on pages that real React draws.

use std::sync::Arc;

use serde_json::{Value, json};
use tabhand_cdp::{CdpConnector, CdpOptions};
use tabhand_rpc::{Connection, Event, Handler, Transport};
use tabhand_testkit::backends::connector;
use tabhand_testkit::bundle::app;
use tabhand_testkit::chromium::Chromium;

use crate::support::*;

/// The source of an app whose root is `App`.
fn source(components: &str) -> String {
    format!(
        "import {{ startTransition, useEffect, useState, memo }} from 'react'; import {{ createRoot }} from 'react-dom/client';
        const Slow = () => {{ for (const end = performance.now() + 5; performance.now() < end; ); return null }};
        const slices = (count) => Array.from({{ length: count }}, (_, at) => <Slow key={{at}} />);
        {components} createRoot(document.getElementById('root')).render(<App />)"
    )
}

/// Its renders take 0 to 150 ms, and a clock keeps the scheduler in use meanwhile.
const TRANSITIONS: &str = "
    function Clock() { const [ticks, set] = useState(0); useEffect(() => void setInterval(() => set((it) => it + 1), 200), []);
      return <p hidden>{ticks}</p> }
    function App() { const [count, set] = useState(0);
      return <><button onClick={() => startTransition(() => set(count + 1))}>Go</button><p>Result {count}.</p>
        {slices([0, 2, 8, 30][count % 4])}<Clock /></> }";

async fn every_click_answers(page: &mut Page, clicks: usize) {
    let go = ref_of(&page.opened, "Go");
    for count in 1..=clicks {
        let (reply, result) = (page.click_ref(&go).await.unwrap(), format!("Result {count}."));
        if reply.contains("still busy") {
            let mut options = tabhand::WaitOptions::default();
            options.text = Some(result);
            page.wait(&options).await.unwrap();
        } else {
            has(reply, &result);
        }
    }
}

#[tokio::test]
async fn a_transition_is_waited_for() {
    let mut page = Page::on(connector().await, settings(), app(&source(TRANSITIONS)).await).await;
    page.open("/app").await;
    every_click_answers(&mut page, 20).await;
}

struct Deaf;

impl Handler for Deaf {
    fn event(&mut self, _: &Connection, _: Event<'_>) {}
    fn closed(&mut self, _: &str) {}
}

#[tokio::test]
async fn transitions_on_a_slow_processor_all_answer() {
    let chromium = Chromium::start().await;
    let mut options = CdpOptions::default();
    options.url = Some(chromium.url());
    let mut page = Page::on(Arc::new(CdpConnector::new(options)), settings(), app(&source(TRANSITIONS)).await).await;
    page.open("/app").await;

    let tools = Connection::start(Transport::websocket(&chromium.url(), &[]).await.unwrap(), Deaf);
    let tabs: Value = tools.call("Target.getTargets", json!({})).parse().await.unwrap();
    let tab = tabs["targetInfos"].as_array().unwrap().iter().find(|tab| tab["url"] == page.site.url("/app")).unwrap();
    let attach = tools.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
    let session: Value = attach.parse().await.unwrap();
    let slow = tools.call_in(session["sessionId"].as_str(), "Emulation.setCPUThrottlingRate", json!({"rate": 6}));
    slow.parse::<Value>().await.unwrap();

    every_click_answers(&mut page, tabhand_testkit::quick_or_thorough(30, 200)).await;
}

#[tokio::test]
async fn a_list_that_an_effect_fetches_after_a_long_render_is_in_the_first_view() {
    let list = "
        function List() { const [text, set] = useState(''); useEffect(() => void fetch('/slow?ms=50&body=Vans').then((it) => it.text()).then(set), []);
          return <p>{text}</p> }
        function App() { const [isShown, show] = useState(false); useEffect(() => startTransition(() => show(true)), []);
          return <><button>Menu</button>{isShown && <>{slices(30)}<List /></>}</> }";
    let mut page = Page::on(connector().await, settings(), app(&source(list)).await).await;
    has(page.open("/app").await, "Vans");
}

#[tokio::test]
async fn a_clock_and_a_poll_keep_no_action_busy_and_retire_no_ref() {
    let board = "
        function Age() { const [ticks, set] = useState(10); useEffect(() => { const timer = setTimeout(() => set(ticks + 1), 60);
            return () => clearTimeout(timer) }, [ticks]); window.ticks = ticks; return <td>{ticks} done</td> }
        function Poll() { const [round, set] = useState(0);
          useEffect(() => void setTimeout(() => fetch(`/slow?ms=20&body=${round}`).then(() => set(round + 1)), 100), [round]); return null }
        function App() { const [chosen, choose] = useState('');
          return <><table><tbody>{['alpha', 'beta'].map((name) => <tr key={name}><td>Build {name}</td><Age />
            <td><button onClick={() => choose(chosen + name[0])}>More</button></td></tr>)}</tbody></table><p>Chose {chosen}.</p><Poll /></> }";
    let mut page = Page::on(connector().await, settings(), app(&source(board)).await).await;
    lacks(page.open("/app").await, "still busy");
    let more = ref_after(&page.opened, "beta", "More");
    for chosen in ["b", "bb", "bbb"] {
        page.js("new Promise((done) => { const from = ticks; setInterval(() => ticks > from + 2 && done(), 20) })")
            .await;
        let reply = page.click_ref(&more).await.unwrap();
        has(&reply, &format!("Chose {chosen}."));
        lacks(reply, "still busy");
    }
}
