//! Runs each call on a thread of its own, so that one task's large page holds up no other task.
//!
//! Pruning, diffing and rendering take up to seconds with no await in them. Tokio's workers would not do: while one is
//! busy, the others may leave sockets and timers unpolled. Its blocking pool would not either, since calls wait for
//! file work that needs the same pool. A thread starts in some tens of microseconds.

use tabhand_core::{Error, ErrorKind, Outcome, Result};
use tokio::runtime::Handle;
use tokio::sync::{oneshot, watch};
use tracing::Instrument;

/// What a program's main thread has. Pages nest deeply, and only the part in use is ever committed.
const STACK_BYTES: usize = 8 << 20;

/// The calls in progress.
#[derive(Default)]
pub(crate) struct Workers {
    /// Each thread holds a receiver until its work is dropped.
    is_aborted: watch::Sender<bool>,
}

impl Workers {
    /// Polls `work` on a new thread. Its sockets, timers and spawned tasks stay with the current runtime.
    ///
    /// Dropping this future drops `work`, at its next await.
    pub async fn run<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        let (mut sender, receiver) = oneshot::channel();
        let (runtime, mut is_aborted) = (Handle::current(), self.is_aborted.subscribe());
        let work = Box::pin(work.in_current_span());
        let thread = std::thread::Builder::new().name("tabhand-call".into()).stack_size(STACK_BYTES).spawn(move || {
            let result = runtime.block_on(async {
                tokio::select! {
                    biased;
                    () = sender.closed() => Err(cut_off()),
                    _ = is_aborted.wait_for(|is_aborted| *is_aborted) => Err(cut_off()),
                    result = work => result,
                }
            });
            _ = sender.send(result);
        });
        thread.map_err(|error| {
            Error::new(ErrorKind::Limit, format!("not done: the system gives no more threads ({error}). Try again."))
        })?;
        receiver.await.unwrap_or_else(|_| Err(interrupted("the call failed inside tabhand, done or not. See its log.")))
    }

    /// Ends every call with an error that says why, and waits until they have let go of their tasks.
    pub async fn abort(&self) {
        self.is_aborted.send_replace(true);
        self.is_aborted.closed().await;
    }
}

fn cut_off() -> Error {
    interrupted("tabhand is shutting down, so the call was cut off, done or not.")
}

fn interrupted(message: &str) -> Error {
    Error::new(ErrorKind::Browser, message).with_outcome(Outcome::PartlyDone)
}
