//! What an action did, in words.

use tabhand_backend::{Button, Emulation};
use tabhand_snapshot::{estimate_tokens, quote};

use super::{Writer, label};
use crate::facts::Done;
use crate::options::{Direction, Mouse};
use crate::protocol::ReadAs;

impl Writer<'_> {
    /// Begins the reply with these steps.
    pub fn after(mut self, steps: &[Done]) -> Self {
        self.said = self.word_steps(steps);
        self
    }

    /// One line for each. Of a long form, the fields that were set as asked are only counted.
    pub(super) fn word_steps(&mut self, steps: &[Done]) -> Vec<String> {
        let lines: Vec<String> = steps.iter().map(|step| self.word_step(step)).collect();
        if lines.iter().map(|line| estimate_tokens(line) + 1).sum::<usize>() <= self.budget / 3 {
            return lines;
        }
        let (set, mut told): (Vec<_>, Vec<_>) =
            steps.iter().zip(lines.clone()).partition(|(step, _)| step.is_plain_field());
        let skipped = told.extract_if(.., |(step, _)| step.is_skipped_field()).collect::<Vec<_>>();
        if set.len() + skipped.len() < 2 {
            return lines;
        }
        let skipped =
            skipped.first().map(|(_, first)| format!("{first} The same goes for the {} after it.", skipped.len() - 1));
        let set = (!set.is_empty()).then(|| format!("set {} fields", set.len()));
        set.into_iter().chain(told.into_iter().map(|(_, line)| line)).chain(skipped).collect()
    }

    pub(super) fn word_step(&mut self, step: &Done) -> String {
        match step {
            Done::Clicked { on, button, count, at, hold } => {
                let verb = match (count, button) {
                    (2, _) => "double-clicked",
                    (3, _) => "triple-clicked",
                    (_, Button::Right) => "right-clicked",
                    (_, Button::Middle) => "middle-clicked",
                    _ => "clicked",
                };
                let at = at.map(|point| format!("at {:.0},{:.0}, on ", point.x, point.y)).unwrap_or_default();
                let held = hold.map(|time| format!(", holding it for {} s", time.as_secs_f64())).unwrap_or_default();
                format!("{verb} {at}{}{held}", self.name(on))
            }
            Done::Hovered(on) => format!("hovering over {}", self.name(on)),
            Done::Moused(Mouse::Down, on) => format!("pressed the button on {}, and holds it", self.name(on)),
            Done::Moused(Mouse::Up, on) => format!("released the button on {}", self.name(on)),
            Done::Moused(Mouse::Wheel(right, down), _) => format!("turned the wheel by {right},{down}"),
            Done::Revealed(element) => format!("{} is on screen", self.name(element)),
            Done::Held(keys, time) => format!("held {} for {} s", quote(keys), time.as_secs_f64()),
            Done::Dragged { from, onto: None, by: (right, down) } => {
                format!("dragged {} by {right},{down}", self.name(from))
            }
            Done::Dragged { from, onto: Some(onto), .. } => {
                format!("dragged {} onto {}", self.name(from), self.name(onto))
            }
            Done::Placed { item, side, other, is_seen } => {
                let doubt = if *is_seen { "" } else { "; the page drew them again, so check the order" };
                format!("dropped {} {} {}{doubt}", self.name(item), side.word(), self.name(other))
            }
            Done::SelectedPhrase { field, phrase } => {
                format!("selected the text {} in {}", self.quoted(phrase, 80), self.name(field))
            }
            Done::Typed { field, read } => {
                let read = match read {
                    ReadAs::Same => String::new(),
                    ReadAs::Other(now) => format!("; the page made it {}", self.holding(now)),
                    ReadAs::Consumed => "; the page took the text out of the field".into(),
                    ReadAs::Interrupted => "; the page reacted before it could be read back".into(),
                    ReadAs::Unreadable => "; it could not be read back, so check the page".into(),
                };
                format!("typed into {}{read}", self.name(field))
            }
            Done::Selected { control, labels } => format!("selected {} in {}", self.listed(labels), self.name(control)),
            Done::Toggled { control, is_on } => {
                format!("{} {}", if *is_on { "checked" } else { "unchecked" }, self.name(control))
            }
            Done::Uploaded { input, files } => {
                let names: Vec<String> =
                    files.iter().map(|file| quote(&file.file_name().unwrap_or_default().to_string_lossy())).collect();
                format!("gave {} to {}", names.join(", "), self.name(input))
            }
            Done::FieldFailed { target, problem, outcome } => {
                format!("{}: {}", label(target), self.word_problem(problem, *outcome))
            }
            Done::Submitted(button) => format!("submitted with {}", self.name(button)),
            Done::PressedEnter => "pressed Enter".into(),
            Done::Pressed { key, of: 1, .. } => format!("pressed {}", quote(key)),
            Done::Pressed { key, times, of } if times == of => format!("pressed {} {times} times", quote(key)),
            Done::Pressed { key, times, of } => {
                format!("pressed {} {times} of {of} times, and then the page went on", quote(key))
            }
            Done::Scrolled { direction, moved } => match moved {
                Some(true) => format!("scrolled {}", way(*direction)),
                Some(false) => "did not scroll: this is the end".into(),
                None => format!("nothing here has a scroll bar; turned the wheel {}", way(*direction)),
            },
            Done::Answered { accepted } => format!("{} the dialog", if *accepted { "accepted" } else { "dismissed" }),
            Done::Emulating(emulation) => word_emulation(emulation),
            Done::NewUserAgent => "the open page may notice the device only after browser_reload".into(),
            Done::Waited => "waited".into(),
            Done::Shows(text) => format!("{} shows", self.quoted(text, 80)),
            Done::Gone(text) => format!("{} is gone", self.quoted(text, 80)),
            Done::OpenedTab(number) => format!("opened tab {number}"),
            Done::SwitchedTab(number) => format!("switched to tab {number}"),
            Done::ClosedTab { number, now } => format!("closed tab {number}; on tab {now}"),
            Done::Worded(line) => line.clone(),
            Done::ExpressionOpenedDialog => "the expression opened a dialog, and has no value yet".into(),
        }
    }

    /// A field's text. `None` stands for one that must not be shown.
    pub(super) fn holding(&self, text: &Option<String>) -> String {
        text.as_ref().map_or_else(|| "something else".into(), |text| self.quoted(text, 300))
    }

    pub(super) fn listed(&self, labels: &[String]) -> String {
        let labels: Vec<String> = labels.iter().map(|label| self.quoted(label, 80)).collect();
        if labels.is_empty() { "nothing".into() } else { labels.join(", ") }
    }
}

fn word_emulation(emulation: &Emulation) -> String {
    let parts = [
        Some(format!("the screen is {}x{}", emulation.viewport.width, emulation.viewport.height)),
        emulation.touch.then(|| "touch".into()),
        emulation.color_scheme.map(Into::into),
        emulation.offline.then(|| "offline".into()),
        emulation.location.map(|(latitude, longitude)| format!("at {latitude},{longitude}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn way(direction: Direction) -> &'static str {
    match direction {
        Direction::Up => "up",
        Direction::Down => "down",
        Direction::Left => "left",
        Direction::Right => "right",
        Direction::Top => "to the top",
        Direction::Bottom => "to the bottom",
        Direction::Leftmost => "to the left end",
        Direction::Rightmost => "to the right end",
    }
}
