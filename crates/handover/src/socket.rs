//! One person's connection: pictures go out, and input comes in.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::{Button, DialogKind, Input, Key};
use tabhand_core::handover::Remote;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::{Ending, Offer, Room};

/// How often a page that nobody touches is looked at.
const IDLE_PICTURES: Duration = Duration::from_millis(300);
/// For this long after input, pictures follow one another closely.
const LIVELY: Duration = Duration::from_millis(800);
const LIVELY_PICTURES: Duration = Duration::from_millis(40);

/// What the person's page sends.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Order {
    Move { x: f64, y: f64 },
    Down { x: f64, y: f64, count: u8 },
    Up { x: f64, y: f64, count: u8 },
    Wheel { x: f64, y: f64, right: f64, down: f64 },
    Key { key: String, modifiers: Vec<String> },
    Text { text: String },
    Dialog { accept: bool, text: String },
    Show { task: String },
    Done,
    Cancel,
}

fn key(name: &str) -> Option<Key> {
    let named = Key::NAMES.iter().find(|known| **known == name).map(|name| Key::Named(name));
    named.or(name.parse().ok().map(Key::Char))
}

impl Order {
    fn input(self, remote: &Remote) -> Option<Vec<Input>> {
        Some(match self {
            Self::Move { x, y } => vec![remote.move_to(x, y)?],
            Self::Down { x, y, count } => vec![remote.move_to(x, y)?, Input::Press(Button::Left, count.clamp(1, 3))],
            Self::Up { x, y, count } => vec![remote.move_to(x, y)?, Input::Release(Button::Left, count.clamp(1, 3))],
            Self::Wheel { x, y, right, down } => vec![remote.move_to(x, y)?, Input::Wheel(right, down)],
            Self::Text { text } => vec![Input::Text(text)],
            Self::Key { key: last, modifiers } => {
                let keys = modifiers.iter().take(4).chain([&last]).map(|name| key(name)).collect::<Option<Vec<_>>>()?;
                keys.iter().copied().map(Input::KeyDown).chain(keys.iter().rev().copied().map(Input::KeyUp)).collect()
            }
            _ => return None,
        })
    }
}

pub(crate) async fn serve(stream: WebSocket, room: Arc<Room>) {
    let (mut sink, mut orders) = stream.split();
    let drives = matches!(room.offer, Offer::TakeOver(..));
    room.visits.send_modify(|visits| *visits += 1);
    let (mut visits, (touch, touched), mut held) = (room.visits.subscribe(), watch::channel(String::new()), false);
    let farewell = tokio::select! {
        biased;
        ending = room.ended() => json!({"ended": ending}),
        _ = visits.changed(), if drives => json!({"ended": "replaced"}),
        () = obey(&mut orders, &room, &touch, &mut held) => json!({"ended": room.ending()}),
        _ = show(&mut sink, &room, touched) => Value::Null,
    };
    // A connection that drops in a drag must not leave the button down.
    if let (Offer::TakeOver(remote, _), true) = (&room.offer, held) {
        remote.input(&[Input::Release(Button::Left, 1)]).await;
    }
    _ = timeout(Duration::from_secs(1), sink.send(farewell.to_string().into())).await;
}

/// `touch` holds the task that a watcher has chosen, and is written at each order so that a picture follows.
async fn obey(orders: &mut SplitStream<WebSocket>, room: &Room, touch: &watch::Sender<String>, held: &mut bool) {
    // Orders that have piled up are taken together, so that only the last of several moves is sent.
    let mut batches = orders.ready_chunks(64);
    while let Some(batch) = batches.next().await {
        let read = |message: Message| serde_json::from_str::<Order>(message.to_text().ok()?).ok();
        let mut batch = batch.into_iter().flatten().filter_map(read).peekable();
        while let Some(order) = batch.next() {
            match (order, &room.offer) {
                (Order::Show { task }, _) => _ = touch.send_replace(task),
                (_, Offer::Watch(_)) => {}
                (Order::Move { .. }, _) if matches!(batch.peek(), Some(Order::Move { .. })) => {}
                (Order::Done, _) => return room.end(Ending::Done),
                (Order::Cancel, _) => return room.end(Ending::Cancelled),
                (Order::Dialog { accept, text }, Offer::TakeOver(remote, _)) => remote.answer(accept, &text).await,
                (order, Offer::TakeOver(remote, _)) => {
                    *held = matches!(order, Order::Down { .. }) || (*held && !matches!(order, Order::Up { .. }));
                    remote.input(&order.input(remote).unwrap_or_default()).await;
                }
            }
            touch.send_modify(|_| {});
        }
    }
}

/// The task to show, and what the page says beside its picture.
fn scene(room: &Room, chosen: &str) -> (Option<Remote>, Value) {
    let (remote, mut status) = match &room.offer {
        Offer::TakeOver(remote, reason) => (Some(remote.clone()), json!({"reason": reason})),
        Offer::Watch(tasks) => {
            let mut tasks = tasks();
            tasks.retain(|(_, remote)| remote.glance().is_some());
            tasks.sort_by(|one, other| one.0.cmp(&other.0));
            let shown = tasks.iter().find(|(name, _)| name == chosen).or(tasks.first());
            let names: Vec<_> = tasks.iter().map(|(name, _)| name).collect();
            // What a person types is for nobody else to see, until the page has been left.
            let is_private = shown.is_some_and(|(_, remote)| remote.has_had_person());
            let status = json!({"tasks": names, "task": shown.map(|(name, _)| name), "private": is_private});
            (shown.filter(|_| !is_private).map(|(_, remote)| remote.clone()), status)
        }
    };
    if let Some(glance) = remote.as_ref().and_then(Remote::glance) {
        status["url"] = glance.url.into();
        status["dialog"] =
            json!(glance.dialog.map(|it| json!({"message": it.message, "asks": it.kind == DialogKind::Prompt})));
    }
    (remote, status)
}

async fn show(
    sink: &mut SplitSink<WebSocket, Message>,
    room: &Room,
    mut touched: watch::Receiver<String>,
) -> Option<()> {
    let (mut last_status, mut last_picture, mut lively_until) = (Value::Null, Vec::new(), Instant::now());
    loop {
        let (remote, status) = scene(room, &touched.borrow_and_update());
        if status != last_status {
            sink.send(status.to_string().into()).await.ok()?;
            (last_status, last_picture) = (status, Vec::new());
        }
        if let Some(remote) = remote
            && let Some(picture) = remote.picture().await.filter(|picture| *picture != last_picture)
        {
            sink.send(picture.clone().into()).await.ok()?;
            last_picture = picture;
        }
        let pause = if Instant::now() < lively_until { LIVELY_PICTURES } else { IDLE_PICTURES };
        if timeout(pause, touched.changed()).await.is_ok() {
            lively_until = Instant::now() + LIVELY;
        }
    }
}
