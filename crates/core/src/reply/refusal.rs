//! Why the page script would not act, in words that say what to do next.

use super::{Writer, label};
use crate::error::{ErrorFacts, ErrorKind};
use crate::facts::Target;
use crate::protocol::{Mention, Refusal};

/// Enough to choose from; `browser_find` searches a longer list.
const MAX_LISTED_OPTIONS: usize = 30;

pub(super) fn left_behind(target: &Target) -> (ErrorKind, String) {
    if (target.id, target.number) == (0, 0) {
        return (ErrorKind::Stale, "another page came while this one was read. Try again.".into());
    }
    let advice = "Take a new snapshot, and use its refs.";
    (ErrorKind::Stale, format!("{} belongs to a page that is no longer shown. {advice}", label(target)))
}

impl Writer<'_> {
    pub(super) fn word_refusal(
        &mut self,
        refusal: &Refusal,
        at: &Target,
        facts: &mut ErrorFacts,
    ) -> (ErrorKind, String) {
        let named = |writer: &Self, target: &Option<Mention>| target.as_ref().map_or(label(at), |it| writer.name(it));
        let why = match refusal {
            Refusal::OtherDocument => return left_behind(at),
            Refusal::Stale { was, now, moved } => {
                let before = was.as_ref().map_or_else(String::new, |was| format!(" was {} and", self.name_in_row(was)));
                let after = match now {
                    Some(now) => {
                        format!("now shows {}, which is {}", self.name_in_row(now), self.shown(now, at).reference)
                    }
                    None => "is gone".into(),
                };
                facts.replacement = moved.as_ref().map(|moved| self.shown(moved, at));
                let next = match moved.as_ref().zip(facts.replacement.as_ref()) {
                    Some((moved, shown)) => format!("{} is now {}.", self.name_in_row(moved), shown.reference),
                    None => "Take a new snapshot, or use browser_find.".into(),
                };
                return (ErrorKind::Stale, format!("{}{before} {after}. {next}", label(at)));
            }
            Refusal::NoOption { target, value, several, options } => {
                return self.no_option(target, value, *several, options);
            }
            Refusal::NotForSecret => return (ErrorKind::Forbidden, "a secret goes only into a text field.".into()),
            Refusal::NoPhrase { target, phrase, count } => {
                let (field, phrase) = (self.name(target), self.quoted(phrase, 80));
                return match count {
                    0 => (
                        ErrorKind::NotFound,
                        format!("{field} does not hold {phrase}. Give it exactly as it is there."),
                    ),
                    1 => {
                        (ErrorKind::Refused, format!("{field} would not select {phrase}. Use the editor's own search."))
                    }
                    _ => (
                        ErrorKind::Ambiguous,
                        format!("{field} holds {phrase} {count} times. Add the words around it."),
                    ),
                };
            }
            Refusal::NoDay { target, date, has_calendar: true } => {
                let why = format!("the calendar of {} does not offer {}.", self.name(target), self.quoted(date, 40));
                return (ErrorKind::NotFound, why);
            }
            Refusal::NoDay { target, .. } => {
                format!("{} takes no text, and opened no calendar. Click it, and look.", self.name(target))
            }
            Refusal::Hidden { target } => {
                format!("{} is not visible now. Open what holds it, or take a new snapshot.", named(self, target))
            }
            Refusal::Covered { target, cover } => {
                let cover = self.name_cover(cover, at, facts);
                format!("{} is covered by {cover}. Close that or answer it first.", named(self, target))
            }
            Refusal::ShowsOnHover { target, trigger } => {
                format!(
                    "{} shows only while the pointer is on {}, and did not.",
                    self.name(target),
                    self.name_cover(trigger, at, facts)
                )
            }
            Refusal::OptionDisabled { target, value } => {
                format!("the option {} of {} is disabled. Choose another.", self.quoted(value, 60), self.name(target))
            }
            Refusal::NotList { target } => format!("{} has no options. Use browser_click.", self.name(target)),
            Refusal::Disabled { target } => format!("{} is disabled. Do what enables it first.", self.name(target)),
            Refusal::ReadOnly { target } => {
                format!(
                    "{} is read-only. If it opens a calendar, type a date like 2031-04-23; if a list, use browser_select.",
                    self.name(target)
                )
            }
            Refusal::Outside { target, size: (width, height) } => {
                format!("the point is outside {}, which is {width}x{height}.", self.name(target))
            }
            Refusal::NotField { target } => {
                format!("{} takes no text. Use browser_click, browser_select or browser_upload.", self.name(target))
            }
            Refusal::NoCaret => "nothing that takes text has the focus. Click a field first, or give its ref.".into(),
            Refusal::Unfocusable { target, cover } => {
                let cover = self.name_cover(cover, at, facts);
                format!("{} does not keep the focus, which is on {cover}. No key was sent.", self.name(target))
            }
            Refusal::TooLong { target, room } => {
                format!("{} takes at most {room} characters. Shorten the text.", self.name(target))
            }
            Refusal::BadValue { target, example } => format!("{} takes {example}.", self.name(target)),
            Refusal::Sealed { target } => format!(
                "{} holds a secret, which cannot be edited or copied. browser_type replaces it whole.",
                self.name(target)
            ),
            Refusal::NotForPassword { target } => format!(
                "{} is no password field, so the site could keep the password and show it. Use the password field, or \
                have the user set expressions = true for that secret.",
                self.name(target)
            ),
            Refusal::NotPlain { target } => format!(
                "{} is an editor or a terminal, which could give a secret away. Use a plain field, or have the user \
                set expressions = true for that secret.",
                self.name(target)
            ),
            Refusal::OneValue { target } => format!("{} takes exactly one value.", self.name(target)),

            Refusal::Reverted { target, value } => {
                format!("the page set {} back to {}.", self.name(target), self.quoted(value, 80))
            }
            Refusal::KeysStopped { target, stray, holds } => {
                let (field, stray) = (self.name(target), self.name_cover(stray, at, facts));
                let holds = holds.as_ref().map(|now| format!(" It holds {}.", self.quoted(now, 300)));
                let why = format!("the page moved the focus from {field} to {stray}, so the other keys were stopped.");
                why + &holds.unwrap_or_default()
            }
            Refusal::NotTaken { target, holds } => {
                let is_empty = holds.as_ref().is_some_and(String::is_empty);
                let holds = if is_empty { "is empty".into() } else { format!("still holds {}", self.holding(holds)) };
                format!("{} did not take the text, and {holds}.", self.name(target))
            }
            Refusal::OtherValue { target, wanted, holds } => {
                let (field, holds, wanted) = (self.name(target), self.quoted(holds, 80), self.quoted(wanted, 80));
                let advice = "Nothing was submitted. Try the form in which the field writes its values.";
                format!("{field} holds {holds}, which is not {wanted}. {advice}")
            }
            Refusal::NotReached { target, wanted, nearest, holds } => {
                let (field, wanted, holds) = (self.name(target), self.quoted(wanted, 40), self.quoted(holds, 40));
                let why = nearest.map_or("its keys do not change it".into(), |nearest| {
                    format!("the nearest that it takes is {nearest}")
                });
                format!("{field} did not take {wanted}: {why}. It holds {holds}.")
            }
            Refusal::ClickIgnored { target } => format!("{} was clicked, and nothing changed.", self.name(target)),
            Refusal::BesideShape { target, shape } => {
                let shape = facts.replacement.insert(self.shown(shape, at)).reference.clone();
                let label = self.name(target);
                format!("{label} was clicked, and nothing changed. To click the shape beside it, use [ref={shape}].")
            }
            Refusal::ToggleIgnored { target } => format!("{} was clicked, and did not change.", self.name(target)),
        };
        (if refusal.follows_input() { ErrorKind::NotApplied } else { ErrorKind::Refused }, why)
    }

    /// Names, with a ref, what stands between the input and its target.
    pub(super) fn name_cover(&mut self, cover: &Mention, beside: &Target, facts: &mut ErrorFacts) -> String {
        let shown = facts.cover.insert(self.shown(cover, beside));
        format!("{} [ref={}]", self.name(cover), shown.reference)
    }

    fn name_in_row(&self, element: &Mention) -> String {
        if element.row.is_empty() {
            self.name(element)
        } else {
            format!("{} in {}", self.name(element), self.quoted(&element.row, 60))
        }
    }

    fn no_option(&self, target: &Mention, value: &str, several: bool, options: &[String]) -> (ErrorKind, String) {
        let mut listed: Vec<String> =
            options.iter().take(MAX_LISTED_OPTIONS).map(|option| self.quoted(option, 60)).collect();
        listed.extend(
            (options.len() > MAX_LISTED_OPTIONS).then(|| format!("and {} more", options.len() - MAX_LISTED_OPTIONS)),
        );
        let (target, value, listed) = (self.name(target), self.quoted(value, 60), listed.join(", "));
        match (several, options.len()) {
            (true, _) => (
                ErrorKind::Ambiguous,
                format!("several options of {target} match {value}. Give one of {listed}, or click the option."),
            ),
            (_, 0) => (
                ErrorKind::NotFound,
                format!(
                    "{target} showed no options. For free text use browser_type; or click it, and look at what opens."
                ),
            ),
            _ => (ErrorKind::NotFound, format!("{target} has no option {value}. Its options: {listed}.")),
        }
    }
}
