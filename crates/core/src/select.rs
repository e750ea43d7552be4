//! Choosing options, on native selects and on home-made drop-downs.

use serde::Deserialize;
use serde_json::json;
use tabhand_backend::Key;
use tabhand_snapshot::fold_case;

use crate::action::Action;
use crate::fault::{Step, fail};
use crate::keys::tap;
use crate::refs::Target;
use crate::refusal::Mention;
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Reply, Result, Task};

/// A list that draws only what is in sight is scrolled at most this many times.
const MAX_LIST_SCROLLS: usize = 100;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    is_open: bool,
    /// The labels that a native select is about to get.
    chosen: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
struct Listed {
    option: Option<Mention>,
    selected: bool,
    several: bool,
    /// A field that filters the list.
    search: Option<u32>,
    scrolled: bool,
    options: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    is_open: bool,
    /// What closes it, where a click does.
    toggle: Option<u32>,
}

impl Task {
    /// Chooses options by their labels or values, opening the list if need be. A wrong value lists the options.
    pub async fn select(&mut self, target: &str, values: &[String]) -> Result<Reply> {
        self.intend(|| RecordedCall::Select(values.into()));
        run!(self, async {
            let (target, mut action) = (self.target(target).await?, self.action()?);
            let said = self.choose(&mut action, &target, values).await?;
            action.said.extend(said);
            self.conclude(action).await
        })
    }

    /// Returns the sentence that says what was chosen, unless the action has failed.
    pub(crate) async fn choose(
        &mut self,
        action: &mut Action,
        target: &Target,
        values: &[String],
    ) -> Step<Option<String>> {
        let (aimed, choice) = self.ready::<Choice>(action, target, "readyChoice", json!({"values": values})).await?;
        let control = Target { id: aimed.target.id, ..*target };
        let labels = match choice.chosen {
            Some(labels) => {
                self.has_acted = true;
                let committed = self.call_on::<()>(&control, "commitChange", json!({})).await;
                self.tolerate(action, committed).await?;
                labels
            }
            None if values.is_empty() => return Err(fail(ErrorKind::Argument, "give at least one value.")),
            None => {
                let picked = self.pick_all(action, &control, &aimed.target, values, choice.is_open).await;
                self.tolerate(action, picked).await?.unwrap_or_default()
            }
        };
        self.has_acted = true;
        if labels.len() < values.len() {
            action.fail(
                ErrorKind::NotApplied,
                format!("not done: the page changed before the choice in {} was complete.", self.say(&aimed.target)),
            );
        }
        let labels: Vec<String> = labels.iter().map(|label| self.quoted(label, 80)).collect();
        let labels = if labels.is_empty() { "nothing".into() } else { labels.join(", ") };
        Ok(action.failure.is_none().then(|| format!("selected {labels} in {}", self.say(&aimed.target))))
    }

    async fn pick_all(
        &mut self,
        action: &mut Action,
        control: &Target,
        name: &Mention,
        values: &[String],
        was_open: bool,
    ) -> Step<Vec<String>> {
        let (mut labels, mut is_open) = (Vec::new(), was_open);
        for value in values {
            if !is_open && !self.open_list(action, control).await? {
                return Ok(labels);
            }
            let Some((option, is_selected)) = self.search_list(action, control, name, value).await? else { break };
            let had_changed = std::mem::take(&mut action.changed);
            let goes_on = is_selected || self.click_step(action, &control.beside(option.id)).await?;
            labels.push(option.name.clone());
            if !goes_on {
                return Ok(labels);
            }
            let is_still = !is_selected && !action.changed;
            action.changed |= had_changed;
            if is_still && self.call_on::<bool>(&control.beside(option.id), "isIgnored", json!({})).await? {
                action.fail(
                    ErrorKind::NotApplied,
                    format!("not done: {} was clicked, and nothing changed.", self.say(&option)),
                );
                return Ok(labels);
            }
            is_open = was_open && values.len() > labels.len()
                || self.call_on::<State>(control, "choiceState", json!({})).await?.is_open;
        }
        let state: State = self.call_on(control, "choiceState", json!({})).await?;
        // Some lists stay open for more, and apply the choice when they close.
        if state.is_open && !was_open {
            match state.toggle {
                Some(toggle) => _ = self.click_step(action, &control.beside(toggle)).await,
                None => _ = self.call_on::<()>(control, "leaveChoice", json!({})).await,
            }
        }
        Ok(labels)
    }

    async fn open_list(&mut self, action: &mut Action, control: &Target) -> Step<bool> {
        let opener: u32 = self.call_on(control, "choiceOpener", json!({})).await?;
        if !self.click_step(action, &control.beside(opener)).await? {
            return Ok(false);
        }
        let listed: Listed = self.call_on(control, "findOption", json!({"value": null})).await?;
        // Some open only for the keyboard.
        if listed.options.is_empty() && listed.search.is_none() {
            return Ok(self.send(action, &tap(Key::Named("ArrowDown"))).await? && self.pause(action).await?);
        }
        Ok(true)
    }

    /// The option for a value, and whether it is chosen already. `None` if the action has failed.
    async fn search_list(
        &mut self,
        action: &mut Action,
        control: &Target,
        name: &Mention,
        value: &str,
    ) -> Step<Option<(Mention, bool)>> {
        let (mut seen, mut filter) = (Vec::new(), None);
        for _ in 0..MAX_LIST_SCROLLS {
            let listed: Listed = self.call_on(control, "findOption", json!({"value": value})).await?;
            if let Some(option) = listed.option {
                return Ok(Some((option, listed.selected)));
            }
            if listed.several {
                action.fail(ErrorKind::Ambiguous, self.no_option(name, value, true, &listed.options));
                return Ok(None);
            }
            // A filtered list may hold a message, such as that nothing was found, in place of options.
            let is_option = |option: &String| filter.is_none() || fold_case(option).contains(&fold_case(value));
            seen.extend(
                listed
                    .options
                    .into_iter()
                    .filter(is_option)
                    .filter(|option| !seen.contains(option))
                    .collect::<Vec<_>>(),
            );
            match listed.search.filter(|_| filter.is_none()) {
                Some(search) => {
                    filter = Some(control.beside(search));
                    self.fill(action, &control.beside(search), value).await?;
                }
                None if listed.scrolled => {}
                None => break,
            }
            if !self.pause(action).await? {
                return Ok(None);
            }
        }
        if let Some(filter) = filter {
            self.fill(action, &filter, "").await.ok();
        }
        seen.sort_by_key(|option| !fold_case(option).contains(&fold_case(value)));
        action.fail(ErrorKind::NotFound, self.no_option(name, value, false, &seen));
        Ok(None)
    }
}
