//! What a page shows, and what the agent has seen of it: frames, refs, the baseline and pages of long results.

mod baseline;
mod behaviour;
mod concealing;
mod durable;
mod files;
mod locate;
mod looks;
mod meant;
mod paging;
mod pdf;
mod places;
mod refs;
mod screenshot;
mod search;
mod targets;
mod walk;

use tabhand_snapshot::{Handle, Node, known_role};

use crate::boxed;
use crate::browser::Browser;
use crate::error::ErrorKind;
use crate::facts::{Fault, Problem, Step, Target, invalid};
use crate::protocol::{Address, Mention, Request};
pub(crate) use baseline::Baseline;
pub use behaviour::{Behaviour, Obstacle};
pub(crate) use durable::Derived;
pub(crate) use files::FileTables;
pub(crate) use locate::{Sight, request_for};
pub use looks::{Styled, Unseen};
#[cfg(fuzzing)]
pub(crate) use paging::Cursor;
pub(crate) use paging::{Content, Cursors, Paged};
pub(crate) use pdf::{is_part as is_pdf_part, pdf_in};
pub use places::Shot;
#[cfg(fuzzing)]
pub(crate) use refs::Written;
pub(crate) use refs::{Refs, by_document};
pub(crate) use search::Sought;
pub(crate) use walk::{FRAME_SETTLE, Observation};

pub(crate) struct Observer {
    browser: Browser,
    /// The browser's generation that the refs belong to.
    generation: u32,
    refs: Refs,
    /// What the agent last saw of the current tab.
    baseline: Option<Baseline>,
    cursors: Cursors,
    pdfs: pdf::Pdfs,
    /// Whether the browser gave the last page a way to offer tools.
    pub has_web_mcp: bool,
}

impl Observer {
    pub fn new(browser: Browser) -> Self {
        let generation = browser.generation();
        Self {
            browser,
            generation,
            refs: Refs::default(),
            baseline: None,
            cursors: Cursors::default(),
            pdfs: Default::default(),
            has_web_mcp: false,
        }
    }

    pub fn browser(&self) -> &Browser {
        &self.browser
    }

    pub fn browser_mut(&mut self) -> &mut Browser {
        &mut self.browser
    }

    pub fn refs(&self) -> &Refs {
        &self.refs
    }

    pub fn refs_mut(&mut self) -> &mut Refs {
        &mut self.refs
    }

    pub fn cursors(&mut self) -> &mut Cursors {
        &mut self.cursors
    }

    /// Opens or recovers the session, and forgets what belonged to an earlier one.
    #[boxed]
    pub async fn ensure_session(&mut self) -> Step<()> {
        let outcome = self.browser.ensure_session().await;
        if self.generation != self.browser.generation() {
            (self.generation, self.baseline) = (self.browser.generation(), None);
            self.refs.forget_documents();
            self.cursors.clear();
        }
        outcome
    }

    /// Calls the page script in a target's document, about that target.
    pub async fn call_on<R: Request>(&self, target: &Target, request: &R) -> Step<R::Reply> {
        let document = self.refs.document(target.document).ok_or(Problem::LeftBehind(*target))?;
        if pdf::is_part(target) {
            let why = "not done: a PDF can only be read and saved. Use browser_read with a page's ref, or click \"Save PDF\".";
            return Err(invalid(ErrorKind::Argument, why));
        }
        let time = self.browser.target_wait().as_millis() as u32;
        let address =
            Address { document: &document.token, id: target.id, wait: time, continues: self.browser.sent() > 0 };
        match self.browser.call(&document.tab, &document.frame, request, Some(address)).await {
            Err(Fault::Refused(refusal)) => Err(Problem::Refused(*refusal, *target).into()),
            Err(Fault::Moved) if self.browser.sent() == 0 => Err(Problem::LeftBehind(*target).into()),
            outcome => outcome,
        }
    }

    /// An element that is named outside a snapshot, as a masked line of one.
    pub fn node_of(&self, element: &Mention, document: u32) -> Node {
        let role = known_role(&element.role).unwrap_or("group");
        let handle = Some(Handle::Node { document, id: element.id });
        let mut node = Node { role, name: element.name.clone(), handle, ..Node::default() };
        (node.details_mut().icon, node.details_mut().near) = (element.icon.clone(), element.near.clone());
        node.each_string(&mut |text| self.browser.vault().mask(text));
        node
    }
}
