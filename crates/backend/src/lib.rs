//! The [`BrowserBackend`] trait: the narrow waist between tabhand and a browser.
//!
//! A backend moves scripts, input and events. It decides nothing that an agent sees, so it has no `click`, no
//! `snapshot` and no selector. It sets no deadline on page work either: the caller drops a future that takes too long,
//! and every future here must be safe to drop.

#[cfg(feature = "conformance")]
pub mod conformance;
mod emulation;
mod error;
mod event;
mod filter;
mod input;
mod network;
mod session;
mod types;

use std::path::PathBuf;
use std::sync::Arc;

pub use async_trait::async_trait;
pub use emulation::{Emulation, Permission};
pub use error::{Error, Result};
pub use event::{Dialog, DialogKind, Event, Events};
pub use filter::{ClosedDoor, Door, Doors, Hold, LookUp, Outgoing, Permit, RequestFilter, literal};
pub use input::{Button, FramePoint, Input, Key};
pub use network::{BodyOf, FixedResponse, Headers, HttpRequest, HttpResponse, MAX_BODY_BYTES, Progress, Responder};
pub use session::{HttpLogin, SessionOptions, Viewport};
pub use types::{Capabilities, Cookie, Evaluation, FrameId, Navigation, Rect, SameSite, TabId};

/// The name of the isolated world (a sandbox, in BiDi) in which the page script lives.
pub const WORLD: &str = "tabhand";

/// Opens isolated browser sessions. One connector serves every task.
#[async_trait]
pub trait Connector: Send + Sync {
    /// Returns a session that shares no cookies, storage or tabs with any other, and has no tab yet.
    ///
    /// Starts the browser if it is not running, or no longer running. Safe to call from many tasks at once.
    async fn connect(&self, options: SessionOptions) -> Result<Arc<dyn BrowserBackend>>;

    /// Ends every session, and every process or lease that this connector started.
    async fn shutdown(&self);

    /// The first process of each browser that it runs on this machine.
    fn process_ids(&self) -> Vec<u32> {
        Vec::new()
    }
}

/// One isolated browser session. Dropping it without [`close`](Self::close) still releases it, in the background.
#[async_trait]
pub trait BrowserBackend: Send + Sync {
    /// What this session can do. A call that needs a missing capability returns [`Error::Unsupported`].
    fn capabilities(&self) -> Capabilities;

    /// The session's events, in order and without loss. Only the first call gets them.
    ///
    /// An event that the browser sent before a command's reply is in the queue when that command returns.
    fn events(&self) -> Option<Events>;

    /// Opens a blank tab that has the session's viewport and scripts. No [`Event::TabOpened`] is sent for it.
    async fn open_tab(&self) -> Result<TabId>;

    /// Makes the tab the one that renders and has the focus.
    async fn activate_tab(&self, tab: &TabId) -> Result<()>;

    /// Closes the tab without a leave-page prompt, even when it has crashed or is blocked.
    async fn close_tab(&self, tab: &TabId) -> Result<()>;

    /// Starts a navigation. It may return at any time from the start to the commit; events tell the rest.
    ///
    /// A network failure is [`Error::Navigation`], and no error page commits after it. A download or an empty
    /// response is not an error.
    async fn navigate(&self, tab: &TabId, to: Navigation) -> Result<()>;

    /// Awaits `globalThis.tabhand.call(method, json)` in [`WORLD`] of the frame's current document, and returns the
    /// string that it gives.
    ///
    /// Runs [`SessionOptions::page_script`] first where that global is missing. Takes one round trip once the
    /// document has committed. Fails with [`Error::DocumentGone`] if the document goes away meanwhile. It may wait for
    /// as long as a dialog is open. It grants no user activation.
    async fn call(&self, frame: &FrameId, method: &str, json: &str) -> Result<String>;

    /// Looks into the elements of the array that `tabhand.offered()` returns in [`WORLD`].
    ///
    /// Hands each closed shadow root that the page made to `tabhand.adopt(root)`. Returns, for each element in order,
    /// the frame that it holds, if any. Takes one round trip when there is no closed root.
    async fn reveal(&self, frame: &FrameId) -> Result<Vec<Option<FrameId>>>;

    /// Hands each element that has a click, mouse or pointer listener to `tabhand.listened(...elements)`.
    ///
    /// Only for documents that loaded without [`SessionOptions::hook_script`]. A backend that cannot does nothing.
    async fn reveal_listeners(&self, _frame: &FrameId) -> Result<()> {
        Ok(())
    }

    /// Evaluates an expression in the page's own world, whatever its content policy, and awaits a promise.
    ///
    /// `format` is the source of a function that turns the value into a string; it is called in the same world.
    async fn evaluate(&self, frame: &FrameId, expression: &str, format: &str) -> Result<Evaluation>;

    /// Sends trusted input, in order and in one round trip, and returns when the page has handled it.
    ///
    /// Keys go to the focused element, which is in `frame`. Buttons and keys stay down from batch to batch. A press,
    /// moves and a release perform HTML drag-and-drop too. It may wait for as long as a dialog is open.
    async fn input(&self, tab: &TabId, frame: &FrameId, events: &[Input]) -> Result<()>;

    /// Sets local files on the file input that is `tabhand.offered()[0]`, moving them to the browser's machine first.
    async fn set_files(&self, frame: &FrameId, files: &[PathBuf]) -> Result<()>;

    /// Answers the tab's open dialog. No dialog is ever answered in any other way.
    async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()>;

    /// A PNG of the screen, or of a part of the document in CSS pixels. One CSS pixel is one image pixel.
    async fn screenshot(&self, tab: &TabId, part: Option<Rect>) -> Result<Vec<u8>>;

    /// The tab as a PDF, as the browser would print it, with backgrounds.
    async fn print(&self, tab: &TabId) -> Result<Vec<u8>>;

    /// A body of a request that [`Event::Network`] told of. `None` if it had none, or the browser no longer has it.
    ///
    /// Needs [`Capabilities::log_network`].
    async fn body(&self, _tab: &TabId, _request: &str, _of: BodyOf) -> Result<Option<Vec<u8>>> {
        Err(Error::Unsupported("a log of requests".into()))
    }

    /// From now on, asks the responder about each request of a page or a worker that the filter allows.
    ///
    /// Needs [`Capabilities::respond`].
    async fn respond(&self, _responder: Option<Responder>) -> Result<()> {
        Err(Error::Unsupported("fixed responses".into()))
    }

    /// Applies to every tab, those to come too. Needs [`Capabilities::emulate`].
    async fn emulate(&self, _emulation: &Emulation) -> Result<()> {
        Err(Error::Unsupported("emulation".into()))
    }

    /// Lets the pages of an origin have something without asking. Needs [`Capabilities::emulate`].
    async fn grant(&self, _origin: &str, _permission: Permission) -> Result<()> {
        Err(Error::Unsupported("permissions".into()))
    }

    /// Every cookie of the session.
    async fn cookies(&self) -> Result<Vec<Cookie>>;

    /// Adds cookies, replacing those of the same name, domain and path.
    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()>;

    /// Stops the script that is running in the tab, and keeps the page. Needs [`Capabilities::interrupt`].
    async fn interrupt(&self, tab: &TabId) -> Result<()>;

    /// How much of a processor a script of this tab would get at the moment, from 0 to 1. It needs no answer from the
    /// page's own thread, and may take half a second. 0 if that cannot be known.
    ///
    /// It tells a slow machine from a script that blocks its page.
    async fn processor_share(&self, _tab: &TabId) -> f64 {
        1.0
    }

    /// Stops a navigation that has not committed, so that calls reach the current document again.
    async fn stop_loading(&self, tab: &TabId) -> Result<()>;

    /// Where a person can watch this session, if the backend offers that.
    async fn live_view_url(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Ends the session and releases what it holds. A browser that was attached to keeps running.
    async fn close(&self) -> Result<()>;
}
