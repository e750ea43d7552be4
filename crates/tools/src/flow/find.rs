//! Finds a step's element, by its locator or by a fallback that can be trusted.

use std::time::Duration;

use tabhand_core::inspect::{self, Matches};
use tabhand_core::{Error, ErrorKind, Result, Task};
use tabhand_flow::Element;
use tabhand_snapshot::{Locator, Node, Part, Selector, fold_case, is_field_role, mention};
use tokio::time::Instant;

use super::replay::Player;

/// Looks until the matches pass a test or the patience ends, and returns the last ones.
pub(super) async fn look_until(
    task: &mut Task,
    locator: &Locator,
    patience: Duration,
    is_met: impl Fn(&Matches) -> bool,
) -> Result<Matches> {
    let limit = Instant::now() + patience;
    loop {
        let matches = inspect::matches(task, locator).await?;
        if is_met(&matches) || Instant::now() >= limit {
            return Ok(matches);
        }
        inspect::next_change(task).await?;
    }
}

impl Player<'_, '_> {
    /// The ref of a step's element.
    pub(super) async fn find(&mut self, element: &Element) -> Result<String> {
        let Some((first, fallbacks)) = element.split_first() else { return Ok(String::new()) };
        let mut found = look_until(self.driver.task, first, self.patience, |matches| matches.sole.is_ok()).await?;
        if found.count == 0 && inspect::scroll_to(self.driver.task, first).await? {
            found = inspect::matches(self.driver.task, first).await?;
        }
        let mut others = Vec::new();
        for fallback in fallbacks {
            // Words that a person gave as an alternative may well name something else beside the first.
            if found.sole.is_err() || matches!(fallback.subject, Part::Selector(_)) {
                others
                    .extend(inspect::matches(self.driver.task, fallback).await?.sole.ok().map(|sole| (fallback, sole)));
            }
        }
        let (chosen, (node, reference)) = match (&found.sole, others.first()) {
            (Ok(sole), _) => (first, sole),
            (Err(_), Some((fallback, sole))) => (*fallback, sole),
            (Err(error), None) => return Err(error.clone()),
        };
        if let Some((other, (rival, _))) = others.iter().find(|(_, (_, other))| other != reference) {
            let (one, rival) = (mention(node), mention(rival));
            let message =
                format!("not done: the locators disagree. {chosen} finds {one}, and {other} finds another, {rival}.");
            return Err(Error::new(ErrorKind::Ambiguous, message));
        }
        if let Err(error) = &found.sole {
            if !could_be(first, chosen, node, self.sites.is_some()) {
                let message =
                    format!("{error}\nThe fallback {chosen} finds {}, which is not taken for it.", mention(node));
                return Err(Error::new(error.kind(), message));
            }
            let problem = if found.count == 0 { "nothing matches" } else { "no one element matches" };
            self.told.fallbacks.push(format!("{problem} {first}; the fallback {chosen} found {}", mention(node)));
        }
        Ok(reference.clone())
    }
}

/// Whether what a selector found can be the element that the first locator described.
///
/// A redesign may hand an id to another control. So the kind must be the same and, unless a test id or a field's own
/// attribute or a link's address vouches for it, one name must begin with the other, or the new one be gone.
/// In a job a test id does not vouch: on another record, "Close" may have become "Reopen" under the same one.
fn could_be(first: &Locator, fallback: &Locator, found: &Node, is_job: bool) -> bool {
    let (Part::Line(was), Part::Selector(selector)) = (&first.subject, &fallback.subject) else { return true };
    let kind = |role: &str| match role {
        "checkbox" | "radio" | "switch" => "toggle",
        _ if role == "label" || is_field_role(role) => "field",
        _ => "other",
    };
    let words = |text: &str| {
        let text = fold_case(text);
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let (old, new) = (words(was.name.as_ref().map_or("", |name| &name.text)), words(&found.name));
    let is_related = old.starts_with(&new) || new.starts_with(&old);
    let is_same_link = was.role == found.role && matches!(selector, Selector::Css(css) if css.starts_with("a[href="));
    let is_vouched =
        (matches!(selector, Selector::TestId(_)) && !is_job) || kind(found.role) == "field" || is_same_link;
    (kind(was.role) == kind(found.role) || (was.role == "label" && is_field_role(found.role)))
        && (is_vouched || is_related)
}
