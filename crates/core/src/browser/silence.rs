//! Tells a page that a script blocks from one that is only slow. Silence alone proves nothing: a page is blocked once
//! it has had a processor for seconds without answering, or has been silent for longer than a whole call.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tabhand_backend::{BrowserBackend, FrameId, TabId};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::protocol::PING;

/// A call that takes this long is followed by a question to the page, which costs nothing before.
const PING_AFTER: Duration = Duration::from_millis(500);
/// With the wait above, an idle machine notices a blocked page within five seconds, unless the deadline was raised.
const MIN_SILENCE: Duration = Duration::from_secs(4);
/// The processor time that a script must have had. A browser's own work on a heavy page takes less.
const MIN_WORK: Duration = Duration::from_secs(3);
/// A process that cannot even tell its share in this time is running no script.
const SHARE_WAIT: Duration = Duration::from_secs(2);

/// The questions that pages have yet to answer. They outlast a call, so that the next knows how long it has been.
pub(super) struct Silences {
    deadline: Duration,
    questions: Mutex<HashMap<FrameId, Question>>,
}

struct Question {
    tab: TabId,
    asked: Instant,
    worked: Duration,
    ping: JoinHandle<()>,
}

impl Drop for Question {
    fn drop(&mut self) {
        self.ping.abort();
    }
}

impl Silences {
    pub fn new(deadline: Duration) -> Self {
        Self { deadline, questions: Mutex::default() }
    }

    fn open(&self) -> MutexGuard<'_, HashMap<FrameId, Question>> {
        let mut questions = self.questions.lock().unwrap_or_else(PoisonError::into_inner);
        questions.retain(|_, question| !question.ping.is_finished());
        questions
    }

    /// Whether a tab has been silent for longer than a whole call.
    pub fn is_overdue(&self, tab: &TabId) -> bool {
        self.open().values().any(|question| question.tab == *tab && question.asked.elapsed() >= self.deadline)
    }

    pub fn forget(&self, tab: &TabId) {
        self.open().retain(|_, question| question.tab != *tab);
    }

    /// Returns when a script is known to block the frame.
    pub async fn blockage(
        &self,
        backend: &Arc<dyn BrowserBackend>,
        tab: &TabId,
        frame: &FrameId,
        is_loading: impl Fn() -> bool,
    ) {
        let (began, silence) = (Instant::now(), (self.deadline / 5).max(MIN_SILENCE));
        sleep(PING_AFTER).await;
        loop {
            let round = Instant::now();
            let asked = self.open().entry(frame.clone()).or_insert_with(|| Self::ask(backend, tab, frame)).asked;
            // Measuring has a cost, which a page that answers is spared.
            let mut share = 0.0;
            if round - asked >= PING_AFTER {
                share = timeout(SHARE_WAIT, backend.processor_share(tab)).await.unwrap_or_default();
            }
            sleep_until(round + PING_AFTER).await;
            // A browser holds calls back while it waits for a server.
            let is_excused = is_loading();
            let mut open = self.open();
            let Some(question) = open.get_mut(frame) else { continue };
            if is_excused {
                (question.asked, question.worked) = (Instant::now(), Duration::ZERO);
                continue;
            }
            question.worked += round.elapsed().mul_f64(if share > 0.0 { share.min(1.0) } else { 0.0 });
            let has_worked = question.worked >= MIN_WORK && question.asked.elapsed() >= silence;
            let is_overdue = question.asked.elapsed() >= self.deadline && question.asked < began;
            if has_worked || is_overdue {
                // Whoever acts on this must earn the next verdict anew.
                question.worked = Duration::ZERO;
                return;
            }
        }
    }

    fn ask(backend: &Arc<dyn BrowserBackend>, tab: &TabId, frame: &FrameId) -> Question {
        let (backend, frame) = (backend.clone(), frame.clone());
        let ping = tokio::spawn(async move { _ = backend.call(&frame, PING, "{}").await });
        Question { tab: tab.clone(), asked: Instant::now(), worked: Duration::ZERO, ping }
    }
}
