//! The calls that act. Each says what to record, names its elements, runs one action, and has it worded.

use std::path::PathBuf;
use std::time::Duration;

use tabhand_backend::Navigation;
use tabhand_flow::{MAX_PRESSES, Step as FlowStep};
use tabhand_snapshot::Format;

use super::Task;
use super::batch::finish_downloads;
use crate::act::{self, Action, Chord, Click, Form, Gesture, MAX_FIELDS, MAX_HOLD, MAX_WAIT, Submit};
use crate::browser::privacy;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::{Busy, Done, Note, Problem, Step, Target, invalid};
use crate::keys::{as_on_a_mac, parse_chord};
use crate::options::{Answer, ClickOptions, Direction, DragOptions, Field, TabAction, Then, TypeOptions, WaitOptions};
use crate::output::{Evaluated, Reply};
use crate::protocol::{Intent, Place, Point, Wish};
use crate::record::RecordedCall;
use crate::reply::conclude;
use crate::secrets::credentials;

const DEFAULT_WAIT: Duration = Duration::from_secs(10);

impl Task {
    /// The element that was written, which the recording then names.
    pub(super) async fn target(&mut self, written: &str) -> Step<Target> {
        let target = self.page.await_target(written).await?;
        self.trace.documents.push(target.document);
        if let Some(shown) = self.page.refs().shown(target.number) {
            self.page.browser().guard.name_target(&format!(
                "{} {}",
                shown.role,
                self.page.browser().vault().quoted(&shown.name, 80)
            ));
        }
        self.recording.add_target(&mut self.page, &target).await;
        Ok(target)
    }

    /// A hold is not part of the deadline.
    pub(super) fn time_with(&self, hold: Option<Duration>) -> Duration {
        self.settings().deadline + hold.unwrap_or_default().min(MAX_HOLD)
    }

    async fn go(&mut self, to: Navigation) -> Step<Reply> {
        self.page.browser().guard.begin(None);
        let ended = act::go(&mut self.page, to).await?;
        conclude(&mut self.page, ended).await
    }

    /// Opens a URL in the current tab, waits for the page, and shows it. The scheme may be left out.
    pub async fn navigate(&mut self, url: &str) -> Result<Reply> {
        let url = act::checked_url(self.page.browser(), url)?;
        self.recording.next(|| RecordedCall::Open(url.clone()));
        run!(self, self.go(Navigation::Url(url)))
    }

    /// Goes one page back.
    pub async fn back(&mut self) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Plain(FlowStep::Back));
        run!(self, self.go(Navigation::Back))
    }

    /// Goes one page forward.
    pub async fn forward(&mut self) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Plain(FlowStep::Forward));
        run!(self, self.go(Navigation::Forward))
    }

    /// Loads the page again.
    pub async fn reload(&mut self) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Plain(FlowStep::Reload));
        run!(self, self.go(Navigation::Reload))
    }

    /// Answers the open alert, confirm, prompt or leave-page prompt, and says what followed.
    pub async fn dialog(&mut self, answer: Answer) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Dialog(answer.clone()));
        self.intend("answering a dialog");
        if let (Answer::Accept(Some(text)), Some(prompt)) = (&answer, self.page.browser().dialog())
            && !text.contains("{{")
            && prompt.message.split(|c: char| !c.is_alphabetic()).any(|word| credentials::is_credential(word, text))
        {
            self.page.browser_mut().privacy.remember_password(text);
            self.recording.next(|| RecordedCall::Password(text.clone()));
        }
        run!(self, async { act!(self, |action| act::answer_dialog(&mut action, answer)) })
    }

    /// Clicks an element with real input, and says what changed. A covered, hidden or disabled one is refused.
    pub async fn click(&mut self, target: &str, options: &ClickOptions) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Click(options.clone()));
        self.intend("click");
        run!(self, self.time_with(options.hold), async {
            let click = Click::new(options)?;
            if options.point.is_some() && target.trim().is_empty() {
                return act!(self, Action::begin_at_focus(&mut self.page).await, |action| click.on_screen(&mut action));
            }
            let target = self.target(target).await?;
            if let Some(saved) = self.page.save_pdf_by(&target) {
                let ended = Action::begin(&mut self.page)?.finish(saved).await?;
                return conclude(&mut self.page, ended).await;
            }
            act!(self, |action| click.on(&mut action, &target))
        })
    }

    /// Moves the pointer onto an element and leaves it there, so that what opens stays open.
    ///
    /// A point is in CSS pixels from the target's top left corner, or with no target from the screen's.
    pub async fn hover(&mut self, target: Option<&str>, point: Option<(f64, f64)>) -> Result<Reply> {
        if target.is_none() && point.is_none() {
            return Err(Error::new(ErrorKind::Argument, "give a target, a point or both."));
        }
        self.recording.next(|| RecordedCall::Hover(point));
        let point = point.map(|(x, y)| Point { x, y });
        run!(self, async {
            let Some(target) = target else {
                return act!(self, Action::begin_at_focus(&mut self.page).await, |action| act::hover(
                    &mut action,
                    None,
                    point
                ));
            };
            let target = self.target(target).await?;
            act!(self, |action| act::hover(&mut action, Some(&target), point))
        })
    }

    /// Drags an element onto another, by an offset or along a path: by pointer or by HTML drag-and-drop, as the page has it.
    ///
    /// With an empty target, it begins at the point of the screen that the options give.
    pub async fn drag(&mut self, target: &str, options: &DragOptions) -> Result<Reply> {
        let is_on_screen = options.from.is_some() && target.trim().is_empty();
        self.recording.next(|| match options.modifiers.is_empty() {
            true => RecordedCall::Drag(options.clone(), is_on_screen),
            false => RecordedCall::Remark("a drag with a key held was done here, and is not replayed"),
        });
        self.intend("drag");
        run!(self, self.time_with(options.hold), async {
            let gesture = Gesture::new(options)?;
            let source = if is_on_screen { None } else { Some(self.target(target).await?) };
            let destination = match &options.to {
                Some(to) => Some(self.target(to).await?),
                None => None,
            };
            let begun =
                if is_on_screen { Action::begin_at_focus(&mut self.page).await } else { Action::begin(&mut self.page) };
            act!(self, begun, |action| gesture.perform(&mut action, source.as_ref(), destination.as_ref()))
        })
    }

    /// Replaces a field's text, reads it back, and says what changed. `{{name}}` types a secret.
    ///
    /// A slider or a spin button takes a number, and a date field takes a date such as `2031-04-23`.
    pub async fn type_text(&mut self, target: &str, text: &str, then: Then) -> Result<Reply> {
        self.type_with(Some(target), text, &TypeOptions { then, ..TypeOptions::default() }).await
    }

    /// Like [`type_text`](Self::type_text). With no target, the text goes to the caret and replaces nothing.
    pub async fn type_with(&mut self, target: Option<&str>, text: &str, options: &TypeOptions) -> Result<Reply> {
        let phrase = options.replace.clone();
        let place = match (options.append, &phrase, target) {
            (true, Some(_), _) => return Err(Error::new(ErrorKind::Argument, "give append or replace, and not both.")),
            (true, ..) => Place::End,
            (_, None, None) => Place::Caret,
            _ => Place::Whole,
        };
        self.recording.next(|| RecordedCall::Type(text.into(), place, options.clone()));
        self.intend("typing into");
        let wish = Wish { place, phrase, ..Wish::new(Intent::Type, &[text.into()]) };
        run!(self, async {
            if let Some(target) = target {
                let target = self.target(target).await?;
                return act!(self, |action| action.type_text(&target, wish, options.then));
            }
            act!(self, Action::begin_at_focus(&mut self.page).await, |action| async {
                let target = action.focused().await?;
                self.recording.add_target(action.page(), &target).await;
                action.type_text(&target, wish, options.then).await
            })
        })
    }

    /// Presses a key, such as `Enter`, `Control+a`, `KeyA` or `ñ`, 1 to 200 times in whatever has the focus.
    pub async fn press(&mut self, key: &str, count: u32) -> Result<Reply> {
        let (modifiers, pressed) = parse_chord(key)?;
        if !(1..=MAX_PRESSES).contains(&count) {
            return Err(Error::new(ErrorKind::Argument, format!("count is 1 to {MAX_PRESSES}.")));
        }
        self.recording.next(|| RecordedCall::Press(key.into(), count));
        self.intend("pressing a key");
        run!(self, async {
            let is_mac = self.page.browser().capabilities()?.command_key;
            let modifiers = if is_mac { parse_chord(&as_on_a_mac(key))?.0 } else { modifiers.clone() };
            let chord = Chord { modifiers: &modifiers, key: pressed, hold: None };
            act!(self, Action::begin_at_focus(&mut self.page).await, |action| async {
                let is_private = chord.spells_password(&action).await?;
                if is_private {
                    self.recording
                        .replace(RecordedCall::Remark("a key of a password was pressed here, and is left out"));
                }
                chord.press(&mut action, if is_private { "(password)" } else { key }, count).await
            })
        })
    }

    /// Chooses options by their labels or values, opening the list if need be. A wrong value lists the options.
    pub async fn select(&mut self, target: &str, values: &[String]) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Select(values.into()));
        self.intend("choosing in");
        run!(self, async {
            let target = self.target(target).await?;
            act!(self, |action| action.set(&target, Wish::new(Intent::Select, values)))
        })
    }

    /// Gives local files, or a folder, to a file input, to the chooser that the element opens, or to its drop zone.
    pub async fn upload(&mut self, target: &str, paths: &[PathBuf]) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Upload(paths.into()));
        self.intend("uploading to");
        run!(self, async {
            let target = self.target(target).await?;
            let paths: Vec<String> = paths.iter().map(|path| path.to_string_lossy().into()).collect();
            // Checked first, so that no chooser is opened in vain.
            act::checked_files(self.page.browser(), &paths)?;
            act!(self, |action| action.set(&target, Wish::new(Intent::Upload, &paths)))
        })
    }

    /// Sets text fields, checkboxes, radios, selects and file inputs in order, and reports each.
    ///
    /// If one cannot be set, the others still are, the form is not submitted, and the call is an error.
    pub async fn fill_form(&mut self, fields: &[Field], then: Then) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Fill { fields: fields.into(), set: Vec::new(), then });
        self.intend("filling in");
        run!(self, async {
            if fields.is_empty() || fields.len() > MAX_FIELDS {
                return Err(invalid(ErrorKind::Argument, format!("give 1 to {MAX_FIELDS} fields.")));
            }
            let mut targets = Vec::new();
            for field in fields {
                targets.push(self.target(&field.target).await?);
            }
            let form = Form { fields, targets: &targets };
            act!(self, |action| async {
                let were_set = form.fill(&mut action).await?;
                let failed = were_set.iter().filter(|was_set| !**was_set).count();
                self.recording.set_fields(were_set);
                if failed > 0 {
                    return Err(
                        Problem::FieldsFailed { failed, total: fields.len(), unsent: then == Then::Submit }.into()
                    );
                }
                let how = form.end(&mut action, then).await?;
                form.check_numbers(&mut action).await?;
                let Some(how) = how else { return Ok(()) };
                if let Submit::Button(button) = &how {
                    self.recording.add_target(action.page(), button).await;
                }
                how.perform(&mut action).await
            })
        })
    }

    /// Scrolls by most of a screen, or to an end, and shows the new view. With a target, scrolls the box that holds it.
    pub async fn scroll(&mut self, direction: Direction, target: Option<&str>) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Scroll(direction));
        run!(self, async {
            self.page.browser_mut().wait_for_commit().await?;
            let target = match target {
                Some(written) => Some(self.target(written).await?),
                None => None,
            };
            act!(self, |action| act::scroll(&mut action, direction, target.as_ref()))
        })
    }

    /// Waits until a text or a locator shows or is gone, for a pause, or else until pending work and downloads end, and says what changed.
    pub async fn wait(&mut self, options: &WaitOptions) -> Result<Reply> {
        let deadline = self.settings().deadline;
        let time = options.timeout.unwrap_or(DEFAULT_WAIT.min(deadline / 2));
        self.recording.next(|| RecordedCall::Wait(options.clone()));
        let pause = options.pause.unwrap_or_default();
        let is_for_work = options.text.is_none() && options.gone.is_none() && options.pause.is_none();
        run!(self, time.saturating_add(pause).min(MAX_WAIT) + deadline, async {
            let began = tokio::time::Instant::now();
            let download = if is_for_work && time <= MAX_WAIT { finish_downloads(self, time).await } else { None };
            let left = if is_for_work { time.saturating_sub(began.elapsed()) } else { time };
            let mut ended = act::wait(&mut self.page, options, left).await?;
            ended.notes.extend(download.map(|name| Note::Busy(Busy::Download(name))));
            conclude(&mut self.page, ended).await
        })
    }

    /// Lists, opens, switches or closes tabs.
    pub async fn tabs(&mut self, action: TabAction) -> Result<Reply> {
        self.recording.next(|| RecordedCall::Tabs(action.clone()));
        run!(self, async {
            let done = match action {
                TabAction::List => return self.writer()?.tabs(),
                TabAction::Open(None) => act::open_tab(&mut self.page).await?,
                TabAction::Open(Some(url)) => {
                    let url = act::checked_url(self.page.browser(), &url)?;
                    let ended = act::open_tab_at(&mut self.page, url).await?;
                    return conclude(&mut self.page, ended).await;
                }
                TabAction::Switch(number) => {
                    let tabs = self.page.browser().tabs()?;
                    tabs.switch_to(tabs.numbered(number)?);
                    privacy::focus_masks(self.page.browser_mut());
                    Done::SwitchedTab(number)
                }
                TabAction::Close(number) => act::close_tab(&mut self.page, number).await?,
            };
            self.view(&[done], Format::Tree, self.settings().budget(None)?).await
        })
    }

    /// Evaluates JavaScript in the page's own world, and awaits a promise.
    pub async fn evaluate(&mut self, expression: &str) -> Result<Evaluated> {
        if !self.settings().expressions {
            let message = "not done: expressions are turned off by a setting. Use the other tools.";
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        self.recording.next(|| RecordedCall::Remark("an expression was evaluated here, and is not replayed"));
        self.intend("running JavaScript");
        run!(self, async {
            Ok(match act::evaluate(self.page.browser_mut(), expression).await? {
                Some(value) => self.writer()?.value(value),
                None => {
                    let reply = self.writer()?.after(&[Done::ExpressionOpenedDialog]).dialog(Format::Tree);
                    Evaluated { value: serde_json::Value::Null, reply }
                }
            })
        })
    }
}
