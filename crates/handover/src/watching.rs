//! A watcher's connection: every task's latest call, question and picture go out, and answers come in.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tabhand_core::Approval;
use tabhand_core::handover::Remote;
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use crate::{Room, Tasks};

const STATUS_PAUSE: Duration = Duration::from_millis(200);
/// After each picture, of whichever task, so that many tasks cost no more than one.
const PICTURE_PAUSE: Duration = Duration::from_millis(300);

type Sink = Mutex<SplitSink<WebSocket, Message>>;

#[derive(Deserialize)]
struct Answer {
    question: u64,
    answer: Approval,
}

pub(crate) async fn serve(stream: WebSocket, room: &Room, tasks: &Tasks) {
    let (sink, mut answers) = stream.split();
    let sink = Mutex::new(sink);
    // A page whose form is held gives no picture, and its question must not wait for one.
    tokio::select! {
        _ = room.ended() => {}
        () = take_answers(&mut answers, tasks) => {}
        _ = send_statuses(&sink, tasks) => {}
        _ = send_pictures(&sink, tasks) => {}
    }
    _ = timeout(Duration::from_secs(1), sink.into_inner().close()).await;
}

async fn take_answers(answers: &mut SplitStream<WebSocket>, tasks: &Tasks) {
    while let Some(Ok(message)) = answers.next().await {
        if let Ok(Answer { question, answer }) = serde_json::from_slice(&message.into_data()) {
            tasks().iter().for_each(|(_, remote)| remote.guard().answer(question, answer));
        }
    }
}

fn status(name: &str, remote: &Remote) -> Value {
    // What a person types is for nobody else to see, until the page has been left.
    let is_private = remote.has_had_person();
    let glance = remote.glance().filter(|_| !is_private);
    let (url, dialog) = glance.map(|it| (it.url, it.dialog.map(|dialog| dialog.message))).unzip();
    let (call, questions) = (remote.latest_call(), remote.guard().questions());
    json!({"name": name, "isPrivate": is_private, "url": url, "dialog": dialog, "call": call, "questions": questions})
}

async fn send_statuses(sink: &Sink, tasks: &Tasks) -> Option<()> {
    let mut last = Value::Null;
    loop {
        let mut tasks = tasks();
        tasks.sort_by(|one, other| one.0.cmp(&other.0));
        let now = json!({"tasks": Vec::from_iter(tasks.iter().map(|(name, remote)| status(name, remote)))});
        if now != last {
            sink.lock().await.send(now.to_string().into()).await.ok()?;
            last = now;
        }
        sleep(STATUS_PAUSE).await;
    }
}

/// Each picture follows the name of its task.
async fn send_pictures(sink: &Sink, tasks: &Tasks) -> Option<()> {
    let mut sent: HashMap<String, Vec<u8>> = HashMap::new();
    loop {
        sleep(PICTURE_PAUSE).await;
        let tasks = tasks();
        sent.retain(|name, _| tasks.iter().any(|(own, remote)| own == name && !remote.has_had_person()));
        for (name, remote) in tasks.into_iter().filter(|(_, remote)| !remote.has_had_person()) {
            let Some(picture) = remote.picture().await.filter(|_| !remote.has_had_person()) else { continue };
            if sent.get(&name) != Some(&picture) {
                let mut sink = sink.lock().await;
                sink.feed(json!({"pictureOf": name}).to_string().into()).await.ok()?;
                sink.send(picture.clone().into()).await.ok()?;
                sent.insert(name, picture);
            }
            sleep(PICTURE_PAUSE).await;
        }
    }
}
