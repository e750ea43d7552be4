//! Matches replies to commands, and hands over events in order.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll};

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};

use crate::message::Envelope;
use crate::{Error, Event, Reply, Result, Transport};

/// Receives what no command asked for. It runs on the task that reads the connection, so it must not block.
pub trait Handler: Send + 'static {
    /// Takes one event. No later reply resolves until this returns. It may send commands.
    fn event(&mut self, connection: &Connection, event: Event<'_>);

    /// Says that the connection ended, from either side. Called once and last, before the pending calls fail.
    fn closed(&mut self, reason: &str);
}

/// A cheap handle to one connection, which closes when the last handle is dropped.
///
/// A command is queued when it is made, not when it is awaited. Commands are written in that order, so several made
/// before the first is awaited share one round trip.
#[derive(Clone)]
pub struct Connection(Arc<Mutex<State>>);

struct State {
    last_id: u64,
    pending: HashMap<u64, Pending>,
    /// The writer's queue, or why the connection is closed.
    outbox: Result<mpsc::UnboundedSender<String>, String>,
}

struct Pending {
    session: Option<String>,
    resolve: Box<dyn FnOnce(Result<Reply>) + Send>,
}

#[derive(Serialize)]
struct Command<'a, P> {
    id: u64,
    method: &'a str,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    session: Option<&'a str>,
    params: P,
}

impl Connection {
    /// Starts reading and writing on the current Tokio runtime.
    pub fn start(transport: Transport, handler: impl Handler) -> Self {
        let (outbox, queue) = mpsc::unbounded_channel();
        let state = Arc::new(Mutex::new(State { last_id: 0, pending: HashMap::new(), outbox: Ok(outbox) }));
        tokio::spawn(run(transport, queue, Arc::downgrade(&state), handler));
        Self(state)
    }

    /// Sends a command. Dropping the [`Call`] only discards the reply: the command is sent all the same.
    pub fn call(&self, method: &str, params: impl Serialize) -> Call {
        self.call_in(None, method, params)
    }

    /// Sends a command to a CDP session, or with `None` to the browser.
    pub fn call_in(&self, session: Option<&str>, method: &str, params: impl Serialize) -> Call {
        let (sender, reply) = oneshot::channel();
        let id = self.send(session, method, params, Box::new(|outcome| drop(sender.send(outcome))));
        Call { id, reply, state: Arc::downgrade(&self.0) }
    }

    /// Sends a command whose outcome is handled in order with the events, on the reading task.
    ///
    /// `then` must not block. If the command cannot be sent, it is dropped without being run.
    pub fn call_then(
        &self,
        session: Option<&str>,
        method: &str,
        params: impl Serialize,
        then: impl FnOnce(Result<Reply>) + Send + 'static,
    ) {
        self.send(session, method, params, Box::new(then));
    }

    /// Fails the calls that wait on this CDP session with [`Error::SessionEnded`].
    pub fn fail_session(&self, session: &str) {
        let failed: Vec<_> =
            lock(&self.0).pending.extract_if(|_, call| call.session.as_deref() == Some(session)).collect();
        for (_, call) in failed {
            (call.resolve)(Err(Error::SessionEnded));
        }
    }

    /// Closes the connection after writing the commands already made.
    pub fn close(&self) {
        let mut state = lock(&self.0);
        if state.outbox.is_ok() {
            state.outbox = Err(CLOSED_HERE.into());
        }
    }

    /// Whether new commands would fail.
    pub fn is_closed(&self) -> bool {
        lock(&self.0).outbox.is_err()
    }

    fn send(
        &self,
        session: Option<&str>,
        method: &str,
        params: impl Serialize,
        resolve: Box<dyn FnOnce(Result<Reply>) + Send>,
    ) -> u64 {
        let mut state = lock(&self.0);
        state.last_id += 1;
        let id = state.last_id;
        // Parameters hold what is typed, which may be a secret.
        tracing::trace!(id, method, session, "command");
        if let (Ok(outbox), Ok(text)) = (&state.outbox, serde_json::to_string(&Command { id, method, session, params }))
        {
            // If the writer has just failed, the closing connection fails this call with the others.
            let _ = outbox.send(text);
            state.pending.insert(id, Pending { session: session.map(str::to_owned), resolve });
        }
        id
    }

    fn receive(&self, message: Vec<u8>, handler: &mut impl Handler) {
        let text =
            String::from_utf8(message).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned());
        let Ok(envelope) = serde_json::from_str::<Envelope>(&text) else {
            return tracing::warn!(bytes = text.len(), "skipped a message that is not a JSON object");
        };
        if let Some(id) = envelope.id {
            let outcome = envelope.outcome(&text);
            tracing::trace!(id, ok = outcome.is_ok(), bytes = text.len(), "reply");
            let call = lock(&self.0).pending.remove(&id);
            if let Some(call) = call {
                (call.resolve)(outcome.map(|result| Reply::new(text, result)));
            }
        } else if let Some(event) = envelope.event() {
            tracing::trace!(event.method, event.session, "event");
            handler.event(self, event);
        }
    }
}

const CLOSED_HERE: &str = "the connection was closed";

/// The reply to a command that is already on its way.
pub struct Call {
    id: u64,
    reply: oneshot::Receiver<Result<Reply>>,
    state: Weak<Mutex<State>>,
}

impl Call {
    /// Awaits the reply and reads its result.
    pub async fn parse<T: DeserializeOwned>(self) -> Result<T> {
        self.await?.parse()
    }

    fn why_unsent(&self) -> Error {
        match self.state.upgrade().map(|state| lock(&state).outbox.clone()) {
            Some(Ok(_)) => Error::Malformed("the command's parameters are not JSON".into()),
            Some(Err(reason)) => Error::Closed(reason),
            None => Error::Closed(CLOSED_HERE.into()),
        }
    }
}

impl Future for Call {
    type Output = Result<Reply>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.reply).poll(context).map(|outcome| outcome.unwrap_or_else(|_| Err(self.why_unsent())))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if let Some(state) = self.state.upgrade() {
            lock(&state).pending.remove(&self.id);
        }
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

async fn run(
    transport: Transport,
    queue: mpsc::UnboundedReceiver<String>,
    state: Weak<Mutex<State>>,
    mut handler: impl Handler,
) {
    let reason = tokio::select! {
        reason = read(transport.incoming, &state, &mut handler) => reason,
        outcome = write(transport.outgoing, queue) => outcome.map_or_else(broke, |()| CLOSED_HERE.into()),
    };
    let pending = state.upgrade().map(|state| {
        let mut state = lock(&state);
        state.outbox = Err(reason.clone());
        std::mem::take(&mut state.pending)
    });
    handler.closed(&reason);
    for call in pending.into_iter().flat_map(HashMap::into_values) {
        (call.resolve)(Err(Error::Closed(reason.clone())));
    }
}

fn broke(error: String) -> String {
    format!("the connection broke ({error})")
}

async fn read(
    mut incoming: impl Stream<Item = Result<Vec<u8>, String>> + Unpin,
    state: &Weak<Mutex<State>>,
    handler: &mut impl Handler,
) -> String {
    loop {
        match (incoming.next().await, state.upgrade()) {
            (Some(Ok(message)), Some(state)) => Connection(state).receive(message, handler),
            // Every handle is gone, and the writer is sending what is left.
            (Some(Ok(_)), None) => {}
            (Some(Err(error)), _) => return broke(error),
            (None, _) => return "it closed the connection".into(),
        }
    }
}

async fn write(
    mut outgoing: impl Sink<String, Error = String> + Unpin,
    mut queue: mpsc::UnboundedReceiver<String>,
) -> Result<(), String> {
    while let Some(message) = queue.recv().await {
        outgoing.feed(message).await?;
        if queue.is_empty() {
            outgoing.flush().await?;
        }
    }
    outgoing.close().await
}

#[cfg(test)]
mod tests;
