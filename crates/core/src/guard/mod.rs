//! Holds a task's writes at the network, where a misled model cannot argue, until a rule or a person lets them go.

mod question;
mod request;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use tabhand_backend::{Hold, Outgoing, Permit};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::facts::{Note, Unsent};
use crate::policy::{ReadRule, Writes};
use crate::secrets::Vault;
pub use question::{Approval, Approver, HeldWrite, Question};
use request::Request;

/// A question waits this long for the action's other writes.
const GATHERING: Duration = Duration::from_millis(100);
/// A write that comes this soon after an action is still its doing, as a delayed save is.
const AFTERMATH: Duration = Duration::from_secs(5);
/// A person cannot read more at once, and a page must not fill the memory.
const MAX_WRITES: usize = 20;
const MAX_OPEN: usize = 4;
const MAX_KEPT: usize = 200;

/// What a guard is set up with.
pub(crate) struct Rules {
    pub writes: Writes,
    pub reads: Vec<ReadRule>,
    /// How long a person has to answer.
    pub patience: Duration,
    /// Whether a page is open to a person on which questions are answered.
    pub is_watched: Watched,
}

/// Whether a person has been given the page that shows questions. Clones share it.
#[doc(hidden)]
pub type Watched = Arc<AtomicBool>;

/// One task's guard. Clones share it.
#[doc(hidden)]
#[derive(Clone)]
pub struct Guard {
    rules: Arc<Rules>,
    vault: Arc<Vault>,
    state: watch::Sender<State>,
}

struct Open {
    question: Question,
    requests: Vec<(Outgoing, Request)>,
    /// Once it is, it takes no more writes: a yes holds for exactly what was shown.
    is_asked: bool,
    answer: watch::Sender<Option<bool>>,
}

#[derive(Default)]
struct State {
    approver: Option<Approver>,
    /// What the agent does or last did, and when its call ended.
    action: Option<(String, Option<Instant>)>,
    open: Vec<Open>,
    /// How long questions have been open in all, and since when one has been now.
    waited: (Duration, Option<Instant>),
    /// The kinds of request that a person has allowed for good.
    always: HashSet<String>,
    /// The ids and addresses of approved requests, which a browser may ask about twice.
    approved: VecDeque<(String, String)>,
    /// The current call's writes that were not sent, with whether each was a form.
    unsent: Vec<(String, bool)>,
    notes: Vec<Note>,
    log: Vec<String>,
    /// The rules that would have spared this task its questions and refusals.
    proposed: Vec<String>,
}

fn keep<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if list.len() < MAX_KEPT && !list.contains(&item) {
        list.push(item);
    }
}

impl State {
    fn refuse(&mut self, outgoing: &Outgoing, request: &Request, why: Unsent) {
        if !outgoing.is_beacon {
            keep(&mut self.notes, Note::NotSent { method: request.method.clone(), url: outgoing.url.clone(), why });
            keep(&mut self.unsent, (outgoing.url.clone(), outgoing.is_navigation || why.was_asked()));
        }
    }
}

impl Guard {
    pub(crate) fn new(rules: Rules, approver: Option<Approver>, vault: Arc<Vault>) -> Self {
        Self { rules: Arc::new(rules), vault, state: watch::Sender::new(State { approver, ..State::default() }) }
    }

    fn change<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = T::default();
        self.state.send_modify(|state| result = change(state));
        result
    }

    /// What a backend asks about each request. `None` if writes are allowed, so that it costs nothing.
    pub(crate) fn hold(&self) -> Option<Hold> {
        let guard = self.clone();
        (self.rules.writes != Writes::Allow).then(|| Arc::new(move |outgoing| guard.judge(outgoing)) as Hold)
    }

    fn judge(&self, outgoing: Outgoing) -> Option<Permit> {
        let request = Request::of(&outgoing).filter(|request| !request.only_reads(&self.rules.reads))?;
        let refused = || Some(Box::pin(std::future::ready(false)) as Permit);
        self.change(|state| {
            let is_approved = state.approved.iter().any(|(id, url)| *id == outgoing.id && *url == outgoing.url);
            if is_approved || request.kind().is_some_and(|kind| state.always.contains(&kind)) {
                return None;
            }
            if !outgoing.is_beacon && !outgoing.is_navigation {
                keep(&mut state.proposed, self.vault.concealed(&request.rule()));
            }
            let action =
                state.action.clone().filter(|(_, ended)| ended.is_none_or(|ended| ended.elapsed() < AFTERMATH));
            let gathering = state.open.iter().position(|open| !open.is_asked && open.requests.len() < MAX_WRITES);
            let has_person = state.approver.is_some() || self.rules.is_watched.load(Ordering::Relaxed);
            let why = match &action {
                _ if self.rules.writes == Writes::Deny => Some(Unsent::ReadOnly),
                None => Some(Unsent::Unprompted),
                _ if outgoing.is_beacon => Some(Unsent::Unprompted),
                _ if !has_person => Some(Unsent::NobodyToAsk),
                _ => (gathering.is_none() && state.open.len() == MAX_OPEN).then_some(Unsent::TooMany),
            };
            if let Some(why) = why {
                state.refuse(&outgoing, &request, why);
                return refused();
            }
            let at = gathering.unwrap_or_else(|| self.open_question(state, action.map(|it| it.0).unwrap_or_default()));
            let open = &mut state.open[at];
            open.question.writes.push(request.shown(&self.vault));
            open.requests.push((outgoing, request));
            let mut answer = open.answer.subscribe();
            Some(Box::pin(async move { answer.wait_for(Option::is_some).await.is_ok_and(|it| *it == Some(true)) })
                as Permit)
        })
    }

    /// Returns its place among the open ones.
    fn open_question(&self, state: &mut State, action: String) -> usize {
        // An answer that comes late must not fit a question of the next task with that name.
        static QUESTIONS: AtomicU64 = AtomicU64::new(1);
        state.waited.1.get_or_insert_with(Instant::now);
        let (id, answer) = (QUESTIONS.fetch_add(1, Ordering::Relaxed), watch::Sender::new(None));
        let (guard, mut answered) = (self.clone(), answer.subscribe());
        tokio::spawn(async move {
            tokio::time::sleep(GATHERING).await;
            let asking = guard.change(|state| {
                let open = state.open.iter_mut().find(|open| open.question.id == id)?;
                open.is_asked = true;
                Some(open.question.clone()).zip(state.approver.clone())
            });
            let asked = async {
                match asking {
                    Some((question, approver)) => approver.0(question).await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                approval = tokio::time::timeout(guard.rules.patience, asked) => guard.close(id, approval.ok()),
                _ = answered.wait_for(Option::is_some) => {}
            }
        });
        let question = Question { id, action, writes: Vec::new() };
        state.open.push(Open { question, requests: Vec::new(), is_asked: false, answer });
        state.open.len() - 1
    }

    /// No answer is a no.
    fn close(&self, id: u64, approval: Option<Approval>) {
        self.change(|state| {
            let at = state.open.iter().position(|open| open.question.id == id)?;
            let Open { question, requests, answer, .. } = state.open.remove(at);
            if state.open.is_empty() {
                state.waited = (state.waited.0 + state.waited.1.map_or(Duration::ZERO, |since| since.elapsed()), None);
            }
            let said = approval.map_or("none".into(), |approval| format!("{approval:?}").to_lowercase());
            keep(&mut state.log, format!("{question}\nAnswer: {said}"));
            let is_yes = matches!(approval, Some(Approval::Once | Approval::Always));
            for (outgoing, request) in requests {
                if !is_yes {
                    state.refuse(
                        &outgoing,
                        &request,
                        if approval.is_some() { Unsent::Refused } else { Unsent::Unanswered },
                    );
                    continue;
                }
                state.always.extend(request.kind().filter(|_| approval == Some(Approval::Always)));
                keep(&mut state.notes, Note::Approved { method: request.method, url: outgoing.url.clone() });
                state.approved.extend((!outgoing.id.is_empty()).then_some((outgoing.id, outgoing.url)));
            }
            state.approved.drain(..state.approved.len().saturating_sub(MAX_KEPT));
            // What the page sends next, now that it has its answer, is still that action's doing.
            state.action.iter_mut().for_each(|(_, ended)| *ended = ended.map(|_| Instant::now()));
            answer.send_replace(Some(is_yes))
        });
    }

    /// The questions that wait for a person, oldest first.
    pub fn questions(&self) -> Vec<Question> {
        self.state.borrow().open.iter().filter(|open| open.is_asked).map(|open| open.question.clone()).collect()
    }

    /// Answers one of [`questions`](Self::questions). Any other is passed over.
    pub fn answer(&self, id: u64, approval: Approval) {
        if self.questions().iter().any(|question| question.id == id) {
            self.close(id, Some(approval));
        }
    }

    /// Who is asked from now on.
    pub fn ask_through(&self, approver: Approver) {
        self.change(|state| state.approver = Some(approver));
    }

    /// Each question since the last reading, with its answer.
    pub fn take_log(&self) -> Vec<String> {
        self.change(|state| std::mem::take(&mut state.log))
    }

    /// The rules of `policy.reads` that would have let this task's scripted writes pass.
    pub fn proposed_rules(&self) -> Vec<String> {
        self.state.borrow().proposed.clone()
    }

    /// Says no to all that is held, since a browser may let it go as its session ends.
    pub(crate) fn refuse_all(&self) {
        let ids: Vec<u64> = self.state.borrow().open.iter().map(|open| open.question.id).collect();
        ids.into_iter().for_each(|id| self.close(id, None));
    }

    /// Writes from now on are this action's. With none, they are the page's own.
    pub(crate) fn begin(&self, action: Option<&str>) {
        self.change(|state| state.action = action.map(|action| (action.into(), None)));
    }

    pub(crate) fn name_target(&self, target: &str) {
        self.change(|state| {
            let (action, _) = state.action.as_mut().filter(|(action, ended)| ended.is_none() && action.len() < 200)?;
            action.push_str(&format!(" {target}"));
            Some(())
        });
    }

    pub(crate) fn end_call(&self) {
        self.change(|state| {
            state.unsent.clear();
            state.action.iter_mut().for_each(|(_, ended)| _ = ended.get_or_insert_with(Instant::now));
        });
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.state.borrow().open.is_empty()
    }

    /// Ends when no question is open.
    pub(crate) async fn answered(&self) {
        _ = self.state.subscribe().wait_for(|state| state.open.is_empty()).await;
    }

    /// How long questions have been open in all. That time is no part of any deadline.
    pub(crate) fn waited(&self) -> Duration {
        let (before, since) = self.state.borrow().waited;
        before + since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    /// `None` if the deadline passes first. `since` is what [`waited`](Self::waited) was when that was set.
    pub(crate) async fn in_time<T>(
        &self,
        deadline: Instant,
        since: Duration,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let time_is_up = async {
            while self.is_open() || Instant::now() < deadline + self.waited().saturating_sub(since) {
                self.answered().await;
                tokio::time::sleep_until(deadline + self.waited().saturating_sub(since)).await;
            }
        };
        tokio::select! {
            biased;
            done = work => Some(done),
            () = time_is_up => None,
        }
    }

    /// The addresses of the current call's writes that were not sent, each with whether it was surely meant.
    pub(crate) fn unsent(&self) -> Vec<(String, bool)> {
        self.state.borrow().unsent.clone()
    }

    pub(crate) fn take_notes(&self) -> Vec<Note> {
        if self.rules.writes == Writes::Allow {
            return Vec::new();
        }
        self.change(|state| std::mem::take(&mut state.notes))
    }
}
