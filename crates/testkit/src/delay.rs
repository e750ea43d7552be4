//! A slow link to a browser, which counts the round trips made over it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::{Error, Message};

/// A WebSocket proxy for one CDP connection.
///
/// It counts by cause, not by the clock: a command lies one round trip deeper than the deepest reply that had been
/// handed back when it was sent. Commands sent together count once, and a busy machine adds nothing.
pub struct DelayProxy {
    /// Where to connect.
    pub url: String,
    count: Arc<Mutex<Count>>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Count {
    /// The depth of each command, by id.
    depths: HashMap<u64, usize>,
    answered: usize,
    trips: Vec<Vec<String>>,
}

impl DelayProxy {
    /// Forwards to a browser's WebSocket, holding each message for half of `round_trip`.
    pub async fn start(browser_url: String, round_trip: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("ws://{}", listener.local_addr().expect("an address"));
        let count = Arc::new(Mutex::new(Count::default()));
        let shared = count.clone();
        let task = tokio::spawn(async move {
            let (socket, _) = listener.accept().await.expect("a client");
            socket.set_nodelay(true).expect("no delay but ours");
            let (to_client, from_client) = tokio_tungstenite::accept_async(socket).await.expect("a handshake").split();
            let browser = tokio_tungstenite::connect_async_with_config(browser_url, None, true).await;
            let (to_browser, from_browser) = browser.expect("the browser accepts").0.split();
            let count = || shared.lock().expect("no panic holds the lock");
            tokio::select! {
                () = relay(from_client, to_browser, round_trip / 2, |sent| count().command(sent), |_| {}) => {}
                () = relay(from_browser, to_client, round_trip / 2, |_| {}, |handed| count().reply(handed)) => {}
            }
        });
        Self { url, count, task }
    }

    /// Runs `work`, and returns for each round trip that it waited for the methods sent in it.
    pub async fn round_trips<T>(&self, work: impl Future<Output = T>) -> (T, Vec<Vec<String>>) {
        let take = || std::mem::take(&mut *self.count.lock().expect("no panic holds the lock"));
        take();
        let outcome = work.await;
        let Count { answered, mut trips, .. } = take();
        trips.truncate(answered);
        (outcome, trips)
    }
}

impl Drop for DelayProxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Count {
    fn command(&mut self, command: &Value) {
        let (Some(id), Some(method)) = (command["id"].as_u64(), command["method"].as_str()) else { return };
        self.depths.insert(id, self.answered + 1);
        self.trips.resize(self.answered + 1, Vec::new());
        self.trips[self.answered].push(method.into());
    }

    fn reply(&mut self, reply: &Value) {
        if let Some(depth) = reply["id"].as_u64().and_then(|id| self.depths.remove(&id)) {
            self.answered = self.answered.max(depth);
        }
    }
}

async fn relay(
    mut from: impl Stream<Item = Result<Message, Error>> + Unpin,
    mut to: impl Sink<Message> + Unpin,
    delay: Duration,
    entered: impl Fn(&Value),
    leaving: impl Fn(&Value),
) {
    let (queue, mut due) = mpsc::unbounded_channel();
    let take = async move {
        while let Some(Ok(message)) = from.next().await {
            let json = serde_json::from_str(message.to_text().unwrap_or_default()).unwrap_or_default();
            entered(&json);
            let _ = queue.send((Instant::now() + delay, message, json));
        }
    };
    let give = async {
        while let Some((time, message, json)) = due.recv().await {
            tokio::time::sleep_until(time).await;
            leaving(&json);
            let _ = to.send(message).await;
        }
    };
    tokio::join!(take, give);
}
