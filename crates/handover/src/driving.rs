//! The connection of a person who has taken a task over: pictures go out, and input comes in.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_backend::{Button, DialogKind, FrameId, Input, Key};
use tabhand_core::handover::Remote;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use crate::{Ending, Room};

/// How often a page that nobody touches is looked at.
const IDLE_PICTURES: Duration = Duration::from_millis(300);
/// For this long after input, pictures follow one another closely.
const LIVELY: Duration = Duration::from_millis(800);
const LIVELY_PICTURES: Duration = Duration::from_millis(40);
/// A text this short may be a code, whose boxes pass the focus on at each key.
const MAX_CODE_CHARS: usize = 16;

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
    Pick { value: String },
    Back,
    Close,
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

pub(crate) async fn serve(stream: WebSocket, room: &Room, remote: &Remote, reason: &str) {
    let (mut sink, mut orders) = stream.split();
    room.visits.send_modify(|visits| *visits += 1);
    let (mut visits, (touch, touched)) = (room.visits.subscribe(), watch::channel(None));
    let mut hand = Hand { remote, touch, is_down: false, picker: None };
    let farewell = tokio::select! {
        biased;
        ending = room.ended() => json!({"ended": ending}),
        _ = visits.changed() => json!({"ended": "replaced"}),
        () = hand.obey(&mut orders, room) => json!({"ended": room.ending()}),
        _ = show(&mut sink, || status(room, remote, reason), remote, touched) => Value::Null,
    };
    // A connection that drops in a drag must not leave the button down.
    if hand.is_down {
        remote.input(&[Input::Release(Button::Left, 1)]).await;
    }
    _ = timeout(Duration::from_secs(1), sink.send(farewell.to_string().into())).await;
}

struct Hand<'a> {
    remote: &'a Remote,
    /// Is written at each order, so that a picture follows. It holds the last picker, with a count of them.
    touch: watch::Sender<Option<(u64, Value)>>,
    is_down: bool,
    /// The frame of the picker that the person's page shows.
    picker: Option<FrameId>,
}

impl Hand<'_> {
    async fn obey(&mut self, orders: &mut SplitStream<WebSocket>, room: &Room) {
        // Orders that have piled up are taken together, so that only the last of several moves is sent.
        let mut batches = orders.ready_chunks(64);
        while let Some(batch) = batches.next().await {
            let read = |message: Message| serde_json::from_str::<Order>(message.to_text().ok()?).ok();
            let mut batch = batch.into_iter().flatten().filter_map(read).peekable();
            while let Some(order) = batch.next() {
                match order {
                    Order::Move { .. } if matches!(batch.peek(), Some(Order::Move { .. })) => {}
                    Order::Done => return room.end(Ending::Done),
                    Order::Cancel => return room.end(Ending::Cancelled),
                    order => self.carry_out(order).await,
                }
                self.touch.send_modify(|_| {});
            }
        }
    }

    async fn carry_out(&mut self, order: Order) {
        let remote = self.remote;
        match order {
            Order::Back => remote.back().await,
            Order::Close => remote.close_tab().await,
            Order::Dialog { accept, text } => remote.answer(accept, &text).await,
            Order::Pick { value } => {
                if let Some(frame) = &self.picker {
                    remote.pick(frame, value).await;
                }
            }
            Order::Text { text } if text.chars().count() <= MAX_CODE_CHARS => {
                for letter in text.chars() {
                    remote.input(&[Input::Text(letter.into())]).await;
                }
            }
            Order::Down { x, y, .. } if self.opens_picker(x, y).await => {}
            Order::Up { .. } if !self.is_down => {}
            order => {
                self.is_down =
                    matches!(order, Order::Down { .. }) || (self.is_down && !matches!(order, Order::Up { .. }));
                remote.input(&order.input(remote).unwrap_or_default()).await;
            }
        }
    }

    /// The page's own would open unseen, and the next click would go to what lies under it.
    async fn opens_picker(&mut self, x: f64, y: f64) -> bool {
        self.remote.input(self.remote.move_to(x, y).as_slice()).await;
        let picker;
        (self.picker, picker) = self.remote.picker().await.unzip();
        self.touch.send_modify(|last| {
            let count = last.as_ref().map_or(0, |(count, _)| count + 1);
            *last = picker.map(|picker| (count, picker)).or(last.take());
        });
        self.picker.is_some()
    }
}

/// What the page says beside its picture.
fn status(room: &Room, remote: &Remote, reason: &str) -> Value {
    let minutes = room.expires.saturating_duration_since(Instant::now()).as_secs().div_ceil(60);
    let mut status = json!({"reason": reason, "minutes": minutes, "held": !remote.guard().questions().is_empty()});
    if let Some(glance) = remote.glance() {
        (status["url"], status["closes"]) = (glance.url.into(), glance.is_persons_tab.into());
        let dialog = glance
            .dialog
            .map(|it| json!({"message": it.message, "asks": it.kind == DialogKind::Prompt, "text": it.default_text}));
        status["dialog"] = json!(dialog);
    }
    status
}

async fn show(
    sink: &mut SplitSink<WebSocket, Message>,
    status: impl Fn() -> Value,
    remote: &Remote,
    mut touched: watch::Receiver<Option<(u64, Value)>>,
) -> Option<()> {
    let (mut last_status, mut last_picker, mut last_picture) = (Value::Null, None, Vec::new());
    let mut lively_until = Instant::now();
    loop {
        let (status, picker) = (status(), touched.borrow_and_update().clone());
        if status != last_status {
            sink.send(status.to_string().into()).await.ok()?;
            (last_status, last_picture) = (status, Vec::new());
        }
        if picker != last_picker {
            sink.send(json!({"picker": picker.as_ref().map(|(_, it)| it)}).to_string().into()).await.ok()?;
            last_picker = picker;
        }
        if let Some(picture) = remote.picture().await.filter(|picture| *picture != last_picture) {
            sink.send(picture.clone().into()).await.ok()?;
            last_picture = picture;
        }
        let pause = if Instant::now() < lively_until { LIVELY_PICTURES } else { IDLE_PICTURES };
        if timeout(pause, touched.changed()).await.is_ok() {
            lively_until = Instant::now() + LIVELY;
        }
    }
}
