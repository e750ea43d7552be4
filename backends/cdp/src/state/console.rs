//! What a page says: console messages, exceptions and dialogs.

use chromiumoxide_cdp::cdp::js_protocol::runtime::ReleaseObjectGroupParams;
use serde::Deserialize;
use serde_json::Value;
use tabhand_backend::{Dialog, DialogKind, Event, FrameId, TabId};
use tabhand_rpc::bounded;

use super::State;

/// Room for a stack trace or a logged object; a page can log megabytes.
const MAX_TEXT_CHARS: usize = 4_000;
/// The renderer keeps every logged object alive for us until we release it.
const MESSAGES_PER_RELEASE: u64 = 200;

#[derive(Deserialize)]
pub(super) struct Logged {
    r#type: String,
    args: Vec<Described>,
}

/// A value as the console shows it.
#[derive(Deserialize)]
struct Described {
    r#type: String,
    subtype: Option<String>,
    value: Option<Value>,
    description: Option<String>,
    preview: Option<Preview>,
}

#[derive(Deserialize)]
struct Preview {
    overflow: bool,
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    r#type: String,
    #[serde(default)]
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Uncaught {
    exception_details: Thrown,
}

#[derive(Deserialize)]
pub(crate) struct Thrown {
    text: String,
    exception: Option<Described>,
    /// Of the script that threw, with a line and a column that count from 0.
    url: Option<String>,
    #[serde(default, rename = "lineNumber")]
    line: u32,
    #[serde(default, rename = "columnNumber")]
    column: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DialogOpening {
    r#type: String,
    message: String,
    #[serde(default)]
    default_prompt: String,
    /// Of the frame that raised it.
    url: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
pub(super) struct DialogClosed {
    result: bool,
    frame_id: Option<String>,
}

impl Described {
    fn text(self) -> String {
        match (self.value, self.preview, self.subtype.as_deref()) {
            (Some(Value::String(text)), ..) => text,
            (Some(value), ..) => self.description.unwrap_or_else(|| value.to_string()),
            (_, Some(preview), Some("array")) => format!("[{}]", preview.list(|property| property.text())),
            (_, Some(preview), None) => {
                format!("{{{}}}", preview.list(|property| format!("{}: {}", property.name, property.text())))
            }
            _ => self.description.or(self.subtype).unwrap_or(self.r#type),
        }
    }
}

impl Preview {
    fn list(&self, text: impl Fn(&Property) -> String) -> String {
        self.properties.iter().map(text).chain(self.overflow.then(|| "…".into())).collect::<Vec<_>>().join(", ")
    }
}

impl Property {
    fn text(&self) -> String {
        if self.r#type == "string" { format!("{:?}", self.value) } else { self.value.clone() }
    }
}

/// <https://console.spec.whatwg.org/#formatter>
fn formatted(mut arguments: impl Iterator<Item = String>) -> String {
    let (first, mut text) = (arguments.next().unwrap_or_default(), String::new());
    let mut rest = first.as_str();
    while let Some((before, after)) = rest.split_once('%') {
        let argument = after.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| arguments.next()).flatten();
        text += before;
        text += argument.as_deref().map_or("%", |it| if after.starts_with('c') { "" } else { it });
        rest = &after[usize::from(argument.is_some())..];
    }
    std::iter::once(text + rest).chain(arguments).collect::<Vec<_>>().join(" ")
}

impl Thrown {
    /// What was thrown, and the stack trace if it has one.
    pub fn with_stack(self) -> String {
        bounded(self.exception.map_or(self.text, Described::text), MAX_TEXT_CHARS)
    }

    /// A syntax error, and a thrown value that is no error, have no stack.
    fn with_place(self) -> String {
        let place = self.url.as_ref().map(|url| format!("\n    at {url}:{}:{}", self.line + 1, self.column + 1));
        let text = self.with_stack();
        if text.contains("\n    at ") { text } else { text + &bounded(place.unwrap_or_default(), MAX_TEXT_CHARS) }
    }

    pub fn message(self) -> String {
        let mut text = self.with_stack();
        text.truncate(text.find("\n    at ").unwrap_or(text.len()));
        text
    }
}

impl State {
    pub(super) fn logged(&mut self, tab: TabId, id: &str, logged: Logged) {
        if let Some(target) = self.targets.get_mut(id) {
            target.console_messages += 1;
            if target.console_messages.is_multiple_of(MESSAGES_PER_RELEASE) {
                self.link.to(id).send(ReleaseObjectGroupParams::new("console"));
            }
        }
        let level = match logged.r#type.as_str() {
            "endGroup" | "clear" => return,
            "assert" => "error",
            level @ ("info" | "warning" | "error" | "debug") => level,
            _ => "log",
        };
        let text = formatted(logged.args.into_iter().map(Described::text));
        self.emit(&tab, Event::Console { tab: tab.clone(), level: level.into(), text: bounded(text, MAX_TEXT_CHARS) });
    }

    pub(super) fn threw(&mut self, tab: TabId, uncaught: Uncaught) {
        self.emit(&tab, Event::Exception { tab: tab.clone(), text: uncaught.exception_details.with_place() });
    }

    pub(super) fn dialog_opened(&mut self, id: TabId, opening: DialogOpening) {
        let kind = match opening.r#type.as_str() {
            "confirm" => DialogKind::Confirm,
            "prompt" => DialogKind::Prompt,
            "beforeunload" => DialogKind::LeavePage,
            _ => DialogKind::Alert,
        };
        let mut dialog = Dialog::new(kind, opening.message, opening.default_prompt);
        dialog.frame_url = opening.url.filter(|url| !url.is_empty());
        if let Some(tab) = self.tabs.get_mut(&id) {
            tab.dialog = Some(dialog.clone());
            self.emit(&id, Event::DialogOpened { tab: id.clone(), dialog });
        }
    }

    /// The page is blocked as by a real dialog, and must not be taken for one that a script blocks.
    pub(super) fn hermes_dialog_opened(&mut self, id: TabId, request: String, url: &str) {
        let query = url::form_urlencoded::parse(url.split_once('?').unwrap_or_default().1.as_bytes());
        let field = |wanted: &str| { query }.find(|(name, _)| name == wanted).unwrap_or_default().1.into_owned();
        if let Some(tab) = self.tabs.get_mut(&id) {
            tab.dialog_request = Some(request);
        }
        let (r#type, message, default_prompt) = (field("kind"), field("message"), field("default_prompt"));
        self.dialog_opened(id, DialogOpening { r#type, message, default_prompt, url: None });
    }

    pub(super) fn dialog_closed(&mut self, id: TabId, closed: DialogClosed) {
        let Some(dialog) = self.tabs.get_mut(&id).and_then(|tab| tab.dialog.take()) else { return };
        self.emit(&id, Event::DialogClosed { tab: id.clone() });
        if dialog.kind == DialogKind::LeavePage && !closed.result {
            // A frame may object to its own navigation or to the tab's.
            for frame in closed.frame_id.map(FrameId).into_iter().chain([id.frame()]) {
                self.end_navigation(&frame, None);
            }
        }
    }
}

#[test]
fn a_message_takes_its_arguments_and_drops_its_styles() {
    for (given, shown) in [
        (&["%c[vite]%c %s of %d", "color: red", "", "one", "2", "more"][..], "[vite] one of 2 more"),
        (&["100% sure, 5%s"], "100% sure, 5%s"),
    ] {
        assert_eq!(formatted(given.iter().map(ToString::to_string)), shown);
    }
}
