//! The current call's time, and what it has sent.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tokio::time::Instant;

use crate::facts::{Fault, Problem, Step};

pub(crate) struct Turn {
    /// When the call must stop waiting.
    pub deadline: Instant,
    /// How long the task had waited for people's answers when that was set.
    pub waited: Duration,
    /// Whether it has had to stop its own walk of the page.
    pub is_too_slow: bool,
    /// Whether its action has had no effect of which anything is known.
    pub changed_nothing: bool,
    /// The numbers in the log of the writes that the hooks put down to its action.
    pub caused_writes: Vec<u64>,
    /// When the last action began, in this call or an earlier one.
    pub last_action: Instant,
    /// How often it has sent input. Every method that can change a page counts itself.
    pub(super) sent: AtomicU32,
}

impl Turn {
    pub(super) fn after(last_action: Instant) -> Self {
        Self {
            deadline: Instant::now(),
            waited: Duration::ZERO,
            is_too_slow: false,
            changed_nothing: false,
            caused_writes: Vec::new(),
            last_action,
            sent: AtomicU32::new(0),
        }
    }

    /// Awaits work that sends input. It counts from its start, unless the backend turns it down.
    pub(super) async fn counted<T>(&self, work: impl Future<Output = Step<T>>) -> Step<T> {
        use tabhand_backend::Error::{NoHistory, Unsupported};
        self.sent.fetch_add(1, Ordering::Relaxed);
        let outcome = work.await;
        if matches!(&outcome, Err(Fault::Failed(why)) if matches!(**why, Problem::Backend(NoHistory | Unsupported(_))))
        {
            self.sent.fetch_sub(1, Ordering::Relaxed);
        }
        outcome
    }
}
