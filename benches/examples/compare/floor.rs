//! The least that opening a page can cost: the bare browser loads it, and draws one frame.

use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use tabhand_benches::timed;
use tabhand_platform::process::Group;
use tabhand_rpc::{Connection, Event, Handler, Transport};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

const FRAME: &str = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";

/// Tells of each document that is parsed. tabhand does not wait for images either.
struct Parsed(UnboundedSender<()>);

impl Handler for Parsed {
    fn event(&mut self, _: &Connection, event: Event<'_>) {
        if event.method == "Page.domContentEventFired" {
            _ = self.0.send(());
        }
    }

    fn closed(&mut self, _: &str) {}
}

/// The time for each address, in a browser with these flags and a profile of its own.
pub async fn open_each(browser: &Path, flags: &str, urls: &[String]) -> Vec<f64> {
    let profile = tempfile::tempdir().expect("a folder");
    let started = Group::chromium(browser, |command| {
        command.args(flags.lines()).arg(format!("--user-data-dir={}", profile.path().display())).stderr(Stdio::null());
    });
    let ((mut group, output, input), (sender, mut parsed)) = (started.expect("a browser"), unbounded_channel());
    let connection = Connection::start(Transport::pipe(output, input), Parsed(sender));
    let call = async |session: Option<&str>, method: &str, params: Value| {
        connection.call_in(session, method, params).parse::<Value>().await.expect(method)
    };
    let mut tab = call(None, "Target.createBrowserContext", json!({})).await;
    tab["url"] = "about:blank".into();
    let mut target = call(None, "Target.createTarget", tab).await;
    target["flatten"] = true.into();
    let attached = call(None, "Target.attachToTarget", target).await;
    let session = attached["sessionId"].as_str();
    let screen = json!({"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false});
    call(session, "Emulation.setDeviceMetricsOverride", screen).await;
    call(session, "Page.enable", json!({})).await;
    let frame = async || call(session, "Runtime.evaluate", json!({"expression": FRAME, "awaitPromise": true})).await;
    let mut times = Vec::new();
    for url in urls {
        frame().await;
        while parsed.try_recv().is_ok() {}
        let open = async {
            call(session, "Page.navigate", json!({"url": url})).await;
            parsed.recv().await;
            frame().await
        };
        times.push(timed(open).await.1);
    }
    group.kill();
    times
}
