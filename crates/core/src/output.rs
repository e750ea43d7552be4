//! What observations and actions return.

use std::fmt;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Serialize, Serializer};
use tabhand_backend::{Dialog, DialogKind, Rect};

/// The answer to a call: text for a model, and the same facts for a program.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// What the model reads.
    pub text: String,
    /// The current tab's URL.
    pub url: String,
    /// The current tab's title.
    pub title: String,
    /// The refs that the text shows.
    pub refs: Vec<Shown>,
    /// Those of them that a search has matched. The others stand round its matches.
    #[serde(skip)]
    pub matches: Vec<Shown>,
    /// The dialog that blocks the tab.
    #[serde(serialize_with = "serialize_dialog")]
    pub dialog: Option<Dialog>,
    /// The files that finished downloading since the last reply.
    pub downloads: Vec<PathBuf>,
    /// The lines of the text that tell of events: tabs, downloads, an HTTP error, a recovery, work still pending.
    pub notes: Vec<String>,
    /// Those of the notes that say `still busy`: work that the call has stopped waiting for.
    #[serde(skip)]
    pub busy: Vec<String>,
    /// Whether that work is the loading of the page itself.
    #[serde(skip)]
    pub is_loading: bool,
    /// Whether a script blocked the page and was stopped, so that the page is unfinished.
    #[serde(skip)]
    pub was_blocked: bool,
    /// Whether an action had no effect of which anything is known.
    #[serde(skip)]
    pub changed_nothing: bool,
    /// Whether the page that it shows may offer tools of its own.
    #[serde(skip)]
    #[doc(hidden)]
    pub has_page_tools: bool,
    /// The alerts and status messages that an action has brought up, as a snapshot names them.
    #[serde(skip)]
    pub announcements: Vec<String>,
    /// The HTTP status of the page that it shows, or 0.
    #[serde(skip)]
    #[doc(hidden)]
    pub status: u16,
    /// Whether a canvas or a map fills most of the screen, so that a screenshot says more than the text.
    pub mostly_pixels: bool,
}

fn serialize_dialog<S: Serializer>(dialog: &Option<Dialog>, serializer: S) -> Result<S::Ok, S::Error> {
    let described = dialog.as_ref().map(|dialog| {
        let kind = match dialog.kind {
            DialogKind::Confirm => "confirm",
            DialogKind::Prompt => "prompt",
            DialogKind::LeavePage => "leave_page",
            _ => "alert",
        };
        serde_json::json!({"kind": kind, "message": dialog.message, "default_text": dialog.default_text})
    });
    described.serialize(serializer)
}

impl fmt::Display for Reply {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// A ref, and what it names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shown {
    /// Such as `e5`.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Such as `button`.
    pub role: String,
    /// The accessible name.
    pub name: String,
}

/// A console message or an uncaught exception.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ConsoleEntry {
    /// `log`, `info`, `warning`, `error`, `debug` or `exception`.
    pub level: String,
    /// What the page said.
    pub text: String,
    /// The address that its tab showed.
    pub url: String,
    /// Where an exception was thrown, and the calls that led there, each as `file:line:column`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<String>,
    #[serde(skip)]
    pub(crate) is_mapped: bool,
}

/// A request that a page made, with credentials and secrets masked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NetworkEntry {
    /// Such as `r12`.
    pub id: String,
    /// When it began.
    #[serde(skip)]
    pub started: SystemTime,
    /// Such as `POST`.
    pub method: String,
    /// Its address.
    pub url: String,
    /// `document`, `fetch`, `script`, `style`, `image`, `font`, `socket`, `stream` or `other`.
    pub kind: String,
    /// Once the server has answered.
    pub status: Option<u16>,
    /// The browser's reason, if it ended without a whole answer.
    pub error: Option<String>,
    /// Whether it has an error status, or an error other than that the page gave it up.
    pub has_failed: bool,
    /// Whether a fixed response answered it, so that no server got it.
    pub is_fixed: bool,
    /// Whether it failed because the browser was offline.
    pub was_offline: bool,
    /// How long it took, once it has ended.
    pub millis: Option<u64>,
    /// Such as `http/1.1`.
    pub protocol: String,
    /// Like the bodies, only from [`Task::request`](crate::Task::request).
    pub request_headers: Vec<(String, String)>,
    /// The headers of the answer.
    pub response_headers: Vec<(String, String)>,
    /// What was sent, if it is text and is still kept.
    pub request_body: Option<String>,
    /// What was answered, if it is text and is still kept.
    pub response_body: Option<String>,
}

/// The result of an expression.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Evaluated {
    /// The value as JSON. Cycles, nodes and functions are described in strings, and what is too large is cut.
    pub value: serde_json::Value,
    /// The value within the budget, as a model reads it.
    pub reply: Reply,
}

/// An image on the page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Image {
    /// Its absolute URL.
    pub src: String,
    /// Its text alternative.
    pub alt: String,
    /// Its own width in pixels.
    pub width: u32,
    /// Its own height in pixels.
    pub height: u32,
}

/// A picture of the page, with where its controls are.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Screenshot {
    /// The image. One pixel is one CSS pixel.
    pub png: Vec<u8>,
    /// The image's top left corner on the screen: add it to a point of the image to get a point to click.
    pub origin: (f64, f64),
    /// The controls in the picture, each with its box in image pixels.
    pub controls: Vec<(Shown, Rect)>,
    /// Whether the page was larger than the limit, so that the picture shows only its start.
    pub cut: bool,
}

/// A tool that a page offers to agents, by WebMCP. All of it is page text.
#[doc(hidden)]
#[derive(Debug, Clone, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PageTool {
    pub name: String,
    pub description: String,
    pub inputs: Vec<String>,
}
