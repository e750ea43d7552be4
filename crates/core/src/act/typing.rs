//! Puts text into a field of any make, reads it back, and corrects it.

use tabhand_backend::{Input, Key};

use super::{Action, Show, amounts};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, ReadAs, Step, Target, invalid};
use crate::keys::{holding, tap};
use crate::options::Then;
use crate::protocol::{
    CommitChange, Delivery, DropSelection, InsertText, Mention, Method, NextBox, PasteText, Place, Prelude, ReadBack,
    ReadyField, Refusal, TextField, Typed,
};
use crate::secrets::Filled;

/// Masks and autocompletes need a key event for each character, and take short text. Longer text is inserted.
const MAX_KEYED_CHARS: usize = 80;
/// What takes nothing but keys gets this many.
const MAX_KEYS: usize = 2000;
/// Chromium lays a field out again after each line that is inserted, so more lines are pasted.
const MAX_INSERTED_LINES: usize = 100;
const MAX_TEXT_BYTES: usize = 1_000_000;

/// How a text gets into a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Way {
    Keys,
    /// As an input method would.
    Insert,
    /// The one way that no editor indents or completes.
    Paste,
    /// By the page script, into the checked element itself. Keys go to whatever has the focus when they arrive.
    Script,
}

impl Way {
    fn first(method: Method, text: &str, holds_secret: bool) -> Self {
        let chars = text.chars().count();
        match method {
            _ if holds_secret => Self::Script,
            _ if text.is_empty() => Self::Keys,
            Method::Keys if chars <= MAX_KEYS => Self::Keys,
            Method::Boxes => Self::Keys,
            Method::Code => Self::Paste,
            _ if text.lines().count() > MAX_INSERTED_LINES => Self::Paste,
            Method::Line | Method::Lines if chars <= MAX_KEYED_CHARS && !text.contains(char::is_control) => Self::Keys,
            _ => Self::Insert,
        }
    }
}

/// A text on its way into a field that is ready for it.
pub(super) struct Entry {
    pub target: Target,
    pub field: Mention,
    pub ready: TextField,
    pub text: String,
    pub place: Place,
    pub holds_secret: bool,
}

impl Entry {
    /// Whether the field holds what it should.
    fn is_met_by(&self, typed: &Typed) -> bool {
        let Some(now) = typed.text.as_deref() else { return false };
        // An editor draws no white space at the ends of lines.
        let drawn = |text: &str| match self.ready.method {
            Method::Code => text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned(),
            _ => text.to_owned(),
        };
        let (was, is_new) = (self.ready.was.as_deref().unwrap_or_default(), self.ready.was.as_deref() != Some(now));
        match self.place {
            _ if typed.needs_paste => false,
            _ if self.ready.method == Method::Keys => is_new && now.contains(self.text.trim()),
            Place::Whole if typed.is_partial => is_new && !now.is_empty() && drawn(&self.text).contains(&drawn(now)),
            Place::Whole => drawn(now) == drawn(&self.text),
            Place::End if !typed.is_partial => drawn(now) == drawn(&format!("{was}{}", self.text)),
            Place::End | Place::Caret => is_new && drawn(now).contains(&drawn(&self.text)),
        }
    }

    /// Whether an editor's own indentation or completion may be why it holds something else.
    fn is_worth_pasting(&self, typed: &Typed) -> bool {
        let has_taken = typed.text.as_ref().is_some_and(|now| !now.is_empty() && Some(now) != self.ready.was.as_ref());
        let may_be_completed = match self.ready.method {
            Method::Lines => self.text.contains(['\n', '(', '[', '{', '"', '\'']),
            method => method == Method::Editor,
        };
        self.place == Place::Whole
            && may_be_completed
            && has_taken
            && !matches!(typed.delivery, Some(Delivery::Stopped { .. }))
    }

    /// `None` stands for a text that must not be shown.
    pub fn shown(&self, text: String) -> Option<String> {
        (!(self.ready.secret || self.holds_secret) || text.is_empty()).then_some(text)
    }

    pub fn done(self, read: ReadAs) -> Done {
        Done::Typed { field: self.field, read }
    }
}

impl Action<'_> {
    #[boxed]
    pub async fn type_text(&mut self, target: &Target, text: &str, place: Place, then: Then) -> Step<()> {
        self.show = Show::AnyChange;
        let done = self.fill(target, text, place).await?;
        self.did(done);
        if then == Then::Submit && self.browser().page().is_ok() {
            self.press_enter().await?;
        }
        Ok(())
    }

    /// Sets one field by whatever it takes, and reads it back.
    #[boxed]
    pub(super) async fn fill(&mut self, target: &Target, written: &str, place: Place) -> Step<Done> {
        if written.len() > MAX_TEXT_BYTES {
            let message = format!("not done: a text has at most {MAX_TEXT_BYTES} bytes. Upload it as a file.");
            return Err(invalid(ErrorKind::Limit, message));
        }
        let origin = self.page.refs().document(target.document).map(|it| it.origin.as_str()).unwrap_or_default();
        let origin = origin.to_owned();
        let Filled { text, values, guarded, lasting } = self.page.browser_mut().fill(written, &origin)?;
        if place != Place::Whole {
            self.page.seal_fields(&self.tab, &self.frame_of(target)?).await?;
        }
        let (text, mask) = (text.replace("\r\n", "\n"), (!values.is_empty()).then(|| written.into()));
        let (is_guarded, is_password) = (guarded.is_some(), self.browser().holds_password(&lasting));
        let entry = self.ready_with(target, ReadyField { text, place, mask, is_guarded, is_password }).await?;
        if entry.ready.password {
            self.browser().vault().mark_passwords(lasting);
        }
        if entry.ready.secret && values.is_empty() {
            self.page.browser_mut().remember_password(written);
        }
        // A site shows a user's name or a search in the case that it likes.
        for (value, placeholder) in values.iter().filter(|_| !entry.ready.password) {
            [value.to_lowercase(), value.to_uppercase()]
                .iter()
                .for_each(|it| self.browser().vault().hide(it, placeholder));
        }
        self.set_entry(entry).await
    }

    pub(super) async fn set_entry(&mut self, entry: Entry) -> Step<Done> {
        let field = entry.field.clone();
        let done = match entry.ready.method {
            Method::Range | Method::Slider | Method::SpinButton | Method::Segments | Method::Calendar
                if entry.holds_secret =>
            {
                return Err(invalid(ErrorKind::Forbidden, "not done: a secret goes only into a text field."));
            }
            Method::Range | Method::Slider | Method::SpinButton => Box::pin(self.set_number(entry)).await,
            Method::Segments => Box::pin(self.set_segments(entry)).await,
            Method::Calendar => Box::pin(self.pick_date(entry)).await,
            _ => self.set_text(entry).await,
        };
        Ok(self.unless_interrupted(done).await?.unwrap_or(Done::Typed { field, read: ReadAs::Interrupted }))
    }

    /// Types into a widget's own search or year. That is no value of the page, and the widget may well refuse it.
    pub(super) async fn fill_aside(&mut self, field: &Target, text: &str) -> Step<()> {
        let changed = self.changed_values;
        let typed = match self.ready_entry(field, text.into()).await {
            Ok(entry) => self.set_text(entry).await,
            Err(fault) => Err(fault),
        };
        self.changed_values = changed;
        match typed {
            Ok(_) | Err(Fault::Failed(_)) => Ok(()),
            Err(fault) => Err(fault),
        }
    }

    /// For a text with no secret that replaces the field's own.
    pub(super) async fn ready_entry(&mut self, target: &Target, text: String) -> Step<Entry> {
        self.ready_with(
            target,
            ReadyField { text, place: Place::Whole, mask: None, is_guarded: false, is_password: false },
        )
        .await
    }

    async fn ready_with(&mut self, target: &Target, request: ReadyField) -> Step<Entry> {
        let (aimed, ready) = match self.ready(target, &request).await {
            Err(Fault::Failed(problem))
                if matches!(*problem, Problem::Refused(Refusal::Unfocusable { .. }, _))
                    && !self.browser().capabilities()?.focus_across_origins
                    && self.frame_of(target)? != self.tab.frame() =>
            {
                self.click_on(target).await?;
                self.ready(target, &request).await?
            }
            outcome => outcome?,
        };
        Ok(Entry {
            target: Target { id: aimed.target.id, ..*target },
            field: aimed.target,
            ready,
            holds_secret: request.mask.is_some(),
            text: request.text,
            place: request.place,
        })
    }

    pub(super) async fn read_back(&self, entry: &Entry, is_last: bool, settles: bool) -> Step<Typed> {
        self.page.call_on(&entry.target, &ReadBack { is_last, settles }).await
    }

    async fn set_text(&mut self, entry: Entry) -> Step<Done> {
        let is_set = match entry.place {
            Place::Whole if entry.ready.method != Method::Keys => entry.ready.was.as_ref() == Some(&entry.text),
            _ => entry.text.is_empty(),
        };
        // A long document may begin with the very lines that are drawn.
        if is_set && !entry.holds_secret && (entry.ready.prelude == Prelude::Nothing || entry.text.is_empty()) {
            self.page.call_on(&entry.target, &DropSelection {}).await?;
            self.read_back(&entry, true, false).await?;
            return Ok(entry.done(ReadAs::Same));
        }
        let way = Way::first(entry.ready.method, &entry.text, entry.holds_secret);
        let mut typed = self.enter(&entry, way).await?;
        if matches!(way, Way::Keys | Way::Insert) && !entry.is_met_by(&typed) && entry.is_worth_pasting(&typed) {
            self.changed_values += 1;
            // The editor may have renamed or replaced the field, and then its first result stands.
            if let Ok(again) = self.ready_entry(&entry.target, entry.text.clone()).await {
                typed = Typed { needs_paste: false, ..self.enter(&again, Way::Paste).await? };
            }
        }
        self.judge(entry, typed).await
    }

    async fn judge(&mut self, entry: Entry, typed: Typed) -> Step<Done> {
        self.changed_values += u32::from(typed.text != entry.ready.was);
        if entry.is_met_by(&typed) {
            return Ok(entry.done(ReadAs::Same));
        }
        if let Some(Delivery::Stopped { stray }) = typed.delivery {
            let holds = typed.text.map(|now| entry.shown(now));
            return Err(Problem::KeysStopped { field: entry.field, stray, at: entry.target, holds }.into());
        }
        let Some(now) = typed.text.filter(|_| entry.ready.method != Method::Keys) else {
            return Ok(entry.done(ReadAs::Unreadable));
        };
        let letters =
            |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
        // A mask may write the same text another way, and so leave the field as it was.
        let is_same_text = !now.is_empty() && letters(&now) == letters(&entry.text);
        let is_same_text = is_same_text && !amounts::differ(&entry.text, &now);
        let read = match (Some(&now) == entry.ready.was.as_ref() || now.is_empty()) && !is_same_text {
            true if typed.is_consumed => ReadAs::Consumed,
            true => {
                self.page.call_on(&entry.target, &DropSelection {}).await?;
                return Err(Problem::TextNotTaken { holds: entry.shown(now), field: entry.field }.into());
            }
            false
                if entry.place == Place::Whole
                    && entry.shown(now.clone()).is_some()
                    && amounts::differ(&entry.text, &now) =>
            {
                return Err(Problem::OtherValue { field: entry.field, wanted: entry.text, holds: now }.into());
            }
            false => ReadAs::Other(entry.shown(now)),
        };
        Ok(entry.done(read))
    }

    /// Sends the text one way, and reads the field back.
    async fn enter(&mut self, entry: &Entry, way: Way) -> Step<Typed> {
        let Entry { target, ready, text, .. } = entry;
        let select_all = holding(&[Key::Named(if ready.mac { "Meta" } else { "Control" })], tap(Key::Char('a')));
        let mut events = match ready.prelude {
            Prelude::Nothing => Vec::new(),
            Prelude::SelectAll => select_all,
            Prelude::ToEnd => [select_all, tap(Key::Named("ArrowRight"))].concat(),
        };
        let inserts = self.browser().capabilities()?.insert_text;
        match way {
            _ if ready.method == Method::Direct => self.page.call_on(target, &CommitChange {}).await?,
            Way::Keys if ready.method == Method::Boxes => {
                for (at, c) in text.char_indices() {
                    if at > 0 {
                        self.page.call_on(target, &NextBox {}).await?;
                    }
                    self.input(&tap(Key::Char(c))).await?;
                }
            }
            Way::Keys => {
                events.extend(text.chars().flat_map(|c| tap(Key::Char(c))));
                events.extend(text.is_empty().then(|| tap(Key::Named("Backspace"))).into_iter().flatten());
                self.input(&events).await?;
            }
            _ => {
                if !events.is_empty() {
                    self.input(&events).await?;
                    // An editor learns of the selection by an event.
                    self.read_back(entry, false, false).await?;
                }
                match way {
                    Way::Paste if self.page.call_on(target, &PasteText {}).await? => {}
                    Way::Insert | Way::Paste if inserts => self.input(&[Input::Text(text.clone())]).await?,
                    _ => self.page.call_on(target, &InsertText {}).await?,
                }
            }
        }
        self.read_back(entry, true, way == Way::Paste || matches!(ready.method, Method::Code | Method::Keys)).await
    }
}
