//! 4,000 steps over 8 tasks at once through `tabhand mcp`, with a browser process killed every 200 steps.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::Query;
use axum::http::HeaderMap;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};
use tabhand_benches::{Server, median, tabhand_mcp};
use tabhand_testkit::processes::{Process, descendants};
use tabhand_testkit::replies::find_ref;
use tabhand_testkit::site::Site;

/// Enough that the network log, the console and the kept documents are full halfway, where growth is measured from.
const STEPS: usize = 4000;
const TASKS: usize = 8;
const KILL_EVERY: usize = 200;
const MAX_MEGABYTES: f64 = 40.0;
/// The allocator's own wobble, which is no growth.
const SLACK_MEGABYTES: f64 = 1.0;
/// A call's deadline, and time to start a browser.
const HANG: Duration = Duration::from_secs(40);

const HOME: &str = "<p id=stored></p><input aria-label=Note><button onclick='this.after(` noted`)'>Keep</button>\
    <script>stored.append(`stored ${localStorage.user}.`);\
    for (let count = 0; count < 25; count++) console.log(count, 'shown'.repeat(20));\
    for (let count = 0; count < 50; count++) fetch(`/html?count=${count}`)</script>";

struct Soak {
    server: Server,
    site: Site,
    steps: AtomicUsize,
    /// tabhand's resident memory after each step.
    memory: Mutex<Vec<f64>>,
    /// Every process that was seen.
    started: Mutex<Vec<i32>>,
    failed: AtomicUsize,
}

impl Soak {
    async fn step(&self, user: &str, tool: &str, mut arguments: Value) -> Option<String> {
        arguments["task_id"] = user.into();
        let outcome = tokio::time::timeout(HANG, self.server.call(tool, arguments))
            .await
            .unwrap_or_else(|_| panic!("{tool} hangs"));
        let (Ok(text) | Err(text)) = &outcome;
        let strangers = text.match_indices("agent").filter(|(at, _)| !text[*at..].starts_with(user));
        assert_eq!(strangers.count(), 0, "{user} saw another task:\n{text}");
        self.memory
            .lock()
            .expect("no panic")
            .extend(Process::with_id(self.server.id()).map(|process| process.megabytes("Rss")));
        let done = self.steps.fetch_add(1, Ordering::SeqCst) + 1;
        if done.is_multiple_of(KILL_EVERY) && done < STEPS {
            let processes = descendants(self.server.id());
            self.started.lock().expect("no panic").extend(processes.iter().map(|process| process.id));
            let is_victim =
                if (done / KILL_EVERY).is_multiple_of(2) { Process::is_renderer } else { Process::is_browser };
            processes.iter().rfind(|process| is_victim(process)).expect("a process to kill").kill();
        }
        if let Err(error) = &outcome {
            self.failed.fetch_add(1, Ordering::SeqCst);
            eprintln!("step {done}: {}", error.lines().next().unwrap_or_default());
        }
        outcome.ok()
    }

    async fn visit(&self, user: &str) -> Option<()> {
        let home = self.step(user, "browser_navigate", json!({"url": self.site.url("/home")})).await?;
        // A crash in the middle of a call can leave the blank tab that replaced the page.
        let note = find_ref(&home, "Note")?;
        assert!(
            home.contains(&format!("cookie user={user}.")) && home.contains(&format!("stored {user}.")),
            "{user} lost its login:\n{home}"
        );
        self.step(user, "browser_type", json!({"ref": note, "text": user})).await?;
        self.step(user, "browser_click", json!({"ref": find_ref(&home, "Keep")?})).await?;
        self.step(user, "browser_snapshot", json!({"full": true})).await.map(drop)
    }

    async fn work(&self, user: String) {
        self.step(&user, "browser_navigate", json!({"url": self.site.url(&format!("/login?user={user}"))}))
            .await
            .expect("a login");
        while self.steps.load(Ordering::SeqCst) < STEPS {
            self.visit(&user).await;
        }
        self.visit(&user).await.expect("a last visit with no fault");
        let first = self.server.call("browser_network", json!({"id": "r1", "task_id": user})).await;
        assert!(first.is_err_and(|why| why.contains("too old")), "the network log never filled");
    }
}

#[tokio::main]
async fn main() {
    let login = async |Query(query): Query<HashMap<String, String>>| {
        (
            [("set-cookie", format!("user={}; HttpOnly", query["user"]))],
            Html("<script>localStorage.user = new URLSearchParams(location.search).get('user')</script>Hello"),
        )
    };
    let home = async |headers: HeaderMap| {
        Html(format!(
            "<p>cookie {}.</p>{HOME}",
            headers.get("cookie").and_then(|value| value.to_str().ok()).unwrap_or_default()
        ))
    };
    let site = Site::with(Router::new().route("/login", get(login)).route("/home", get(home))).await;
    let (server, began) = (Server::start(&mut tabhand_mcp()).await, Instant::now());
    let soak =
        Soak { server, site, steps: 0.into(), memory: Mutex::default(), started: Mutex::default(), failed: 0.into() };
    futures_util::future::join_all((0..TASKS).map(|number| soak.work(format!("agent{number}")))).await;

    let mut started = soak.started.into_inner().expect("no panic");
    started.extend(descendants(soak.server.id()).iter().map(|process| process.id));
    soak.server.stop().await;
    let patience = Instant::now() + Duration::from_secs(5);
    while started.iter().any(|id| Process::with_id(*id).is_some()) {
        assert!(Instant::now() < patience, "processes are left running");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let memory = soak.memory.into_inner().expect("no panic");
    let around = |step: usize| median(memory[step - KILL_EVERY..step].to_vec());
    let (peak, halfway, end) = (memory.iter().copied().fold(0.0, f64::max), around(STEPS / 2), around(STEPS));
    println!("{} steps in {:.0?}, {} of them errors", memory.len(), began.elapsed(), soak.failed.into_inner());
    println!("no hang, no lost login, nothing crossed between tasks, nothing left running");
    println!("tabhand's memory: {peak:.1} MB at most, {halfway:.1} MB halfway, {end:.1} MB at the end");
    assert!(peak < MAX_MEGABYTES && end < halfway + SLACK_MEGABYTES, "it uses too much memory, or grows");
}
