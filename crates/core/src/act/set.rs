//! The one loop that sets any widget: ask the page script for a move, make it, and ask again until it has judged.

use tabhand_backend::{Input, Key};

use super::aim::Purpose;
use super::upload::Files;
use super::{Action, Show};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::keys::{holding, parse_chord, tap};
use crate::options::Then;
use crate::protocol::{FirstTurn, Held, Intent, MakeMove, Mention, Move, NextMove, Place, Secrecy, Turn, Wish};
use crate::secrets::Filled;

const MAX_TEXT_BYTES: usize = 1_000_000;

impl Wish {
    pub fn new(intent: Intent, values: &[String]) -> Self {
        let (place, values) = (Place::Whole, values.into());
        Self { intent, values, place, phrase: None, secret: None, can_insert: false, clicks_to_focus: false }
    }
}

/// A widget that is being set.
struct Setting<'a> {
    target: Target,
    name: Mention,
    wish: &'a Wish,
    /// What it has been given, if it takes files.
    files: Option<Files>,
}

impl Setting<'_> {
    fn part(&self, id: u32) -> Target {
        if id == self.target.id { self.target } else { self.target.beside(id) }
    }

    /// Returns what the widget holds at the end, or held when the page went on.
    async fn play(&mut self, action: &mut Action<'_>, mut turn: Turn) -> Step<Option<Held>> {
        // The widget gets to tidy up after a move that failed, or to try another way.
        let mut failure = None;
        loop {
            let next = match turn.r#move {
                Move::End { refusal, has_changed } => {
                    action.changed_values += u32::from(has_changed);
                    let refusal = refusal.map(|refusal| Problem::Refused(*refusal, self.target).into());
                    return refusal.or(failure.filter(|_| turn.held.is_none())).map_or(Ok(turn.held), Err);
                }
                Move::Script => action.page.call_on(&self.part(0), &MakeMove {}).await,
                other => match self.make(action, other).await {
                    Ok(()) => action.page.call_on(&self.part(0), &NextMove { has_failed: false }).await,
                    Err(fault @ Fault::Failed(_)) => {
                        failure.get_or_insert(fault);
                        action.page.call_on(&self.part(0), &NextMove { has_failed: true }).await
                    }
                    Err(fault) => Err(fault),
                },
            };
            let is_left = matches!(&next, Err(Fault::Failed(problem)) if problem.is_page_gone());
            let next = if is_left && action.browser().sent() > 0 { Err(Fault::Moved) } else { next };
            match action.unless_interrupted(next).await? {
                Some(next) => turn = next,
                None => {
                    action.changed_values += 1;
                    return failure.map_or(Ok(turn.held), Err);
                }
            }
        }
    }

    async fn make(&mut self, action: &mut Action<'_>, next: Move) -> Step<()> {
        match next {
            Move::Keys { chords, text } => {
                let mut events = Vec::new();
                for chord in chords {
                    let (modifiers, key) = parse_chord(&chord)?;
                    events.extend(holding(&modifiers, tap(key)));
                }
                events.extend(text.chars().flat_map(|c| tap(Key::Char(c))));
                action.input(&events).await
            }
            Move::Insert { text } => action.input(&[Input::Text(text)]).await,
            Move::Click { id } => action.click_on(&self.part(id), 1).await,
            Move::DoubleClick { id } => action.click_on(&self.part(id), 2).await,
            Move::Hover { id } => {
                let (_, points) = action.aim(&self.part(id), None, Purpose::Point).await?;
                action.input(&[Input::Move(points)]).await?;
                action.await_work().await
            }
            Move::Wheel { point, pixels } => {
                let points = action.carry_up(&self.target, point, Purpose::Point).await?;
                action.input(&[Input::Move(points), Input::Wheel(0.0, pixels)]).await
            }
            // A text that was meant to be typed is never read as a path.
            Move::Files { chooser } if matches!(self.wish.intent, Intent::Upload | Intent::Fill) => {
                action.work.opened_chooser = false;
                let files = Files::for_chooser(action.browser(), &self.wish.values, &chooser, &self.name)?;
                action.browser().set_files(&action.tab, &action.frame, &self.files.insert(files).paths).await
            }
            Move::Settle => action.await_work().await,
            Move::Files { .. } | Move::Script | Move::End { .. } => Err(Fault::Moved),
        }
    }

    fn done(self, held: Option<Held>) -> Step<Done> {
        Ok(match held.ok_or_else(|| Problem::ChoiceInterrupted(self.name.clone()))? {
            Held::Typed { read } => Done::Typed { field: self.name, read },
            Held::Chosen { labels } => Done::Selected { control: self.name, labels },
            Held::Phrase { text } => Done::SelectedPhrase { field: self.name, phrase: text },
            Held::Toggled { is_on } => Done::Toggled { control: self.name, is_on },
            Held::Files { taken } => match self.files {
                Some(files) => files.taken_by(self.name, taken)?,
                None => return Err(Problem::NoChooser(self.name).into()),
            },
        })
    }
}

impl Action<'_> {
    #[boxed]
    pub async fn type_text(&mut self, target: &Target, wish: Wish, then: Then) -> Step<()> {
        self.show = Show::AnyChange;
        self.set(target, wish).await?;
        if then == Then::Submit && self.browser().page().is_ok() {
            self.press_enter().await?;
        }
        Ok(())
    }

    /// Sets one widget by whatever it takes, and notes what it holds.
    #[boxed]
    pub async fn set(&mut self, target: &Target, mut wish: Wish) -> Step<()> {
        let frame = self.frame_of(target)?;
        let capabilities = self.browser().capabilities()?;
        wish.can_insert = capabilities.insert_text;
        wish.clicks_to_focus = !capabilities.focus_across_origins && frame != self.tab.frame();
        let filled = put_in_secrets(self, target, &mut wish)?;
        if wish.place != Place::Whole || wish.phrase.is_some() || wish.intent == Intent::Select {
            self.page.seal_fields(&self.tab, &frame).await?;
        }
        let (aimed, first) = self.ready(target, &wish).await?;
        if let Some((written, filled)) = filled {
            learn_secrets(self, &written, filled, &first);
        }
        let target = Target { id: aimed.target.id, ..*target };
        let mut setting = Setting { target, name: aimed.target, wish: &wish, files: None };
        let held = setting.play(self, first.turn).await?;
        if matches!(held, Some(Held::Phrase { .. })) {
            self.show = Show::AnyChange;
        }
        self.did(setting.done(held)?);
        Ok(())
    }
}

/// Replaces the placeholders in a text. Returns it as it was written, and what was put in.
fn put_in_secrets(action: &mut Action<'_>, target: &Target, wish: &mut Wish) -> Step<Option<(String, Filled)>> {
    let (Intent::Type | Intent::Fill, [written]) = (wish.intent, &mut wish.values[..]) else { return Ok(None) };
    if written.len() > MAX_TEXT_BYTES {
        let message = format!("not done: a text has at most {MAX_TEXT_BYTES} bytes. Upload it as a file.");
        return Err(invalid(ErrorKind::Limit, message));
    }
    let origin = action.page.refs().document(target.document).map(|it| it.origin.clone()).unwrap_or_default();
    let filled = action.page.browser_mut().privacy.fill(written, &origin)?;
    let written = std::mem::replace(written, filled.text.replace("\r\n", "\n"));
    if !filled.values.is_empty() {
        let (is_guarded, is_password) =
            (filled.guarded.is_some(), action.browser().privacy.holds_password(&filled.lasting));
        // A secret is no option's label, and no path.
        (wish.intent, wish.secret) = (Intent::Type, Some(Secrecy { mask: written.clone(), is_guarded, is_password }));
    }
    Ok(Some((written, filled)))
}

/// What the kind of field tells of the text that is about to go into it.
fn learn_secrets(action: &mut Action<'_>, written: &str, filled: Filled, field: &FirstTurn) {
    if field.is_secret && filled.values.is_empty() {
        action.page.browser_mut().privacy.remember_password(written);
    }
    let vault = action.browser().vault();
    if field.is_password {
        return vault.mark_passwords(filled.lasting);
    }
    // A site shows a user's name or a search in the case that it likes.
    for (value, placeholder) in &filled.values {
        [value.to_lowercase(), value.to_uppercase()].iter().for_each(|it| vault.hide(it, placeholder));
    }
}
