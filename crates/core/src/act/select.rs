//! Choosing options, on native selects and on home-made drop-downs.

use tabhand_backend::Key;
use tabhand_snapshot::fold_case;

use super::Action;
use crate::error::ErrorKind;
use crate::facts::{Done, Problem, Step, Target, invalid};
use crate::keys::tap;
use crate::protocol::{
    ChoiceOpener, ChoiceState, CommitChange, FindOption, IsIgnored, LeaveChoice, Mention, ReadyChoice, Refusal,
};

/// A list that draws only what is in sight is scrolled at most this many times.
const MAX_LIST_SCROLLS: usize = 100;

impl Action<'_> {
    pub async fn select(&mut self, target: &Target, values: &[String]) -> Step<()> {
        let done = self.choose(target, values).await?;
        self.did(done);
        Ok(())
    }

    pub(super) async fn choose(&mut self, target: &Target, values: &[String]) -> Step<Done> {
        let (aimed, choice) = self.ready(target, &ReadyChoice { values: values.into() }).await?;
        let control = Target { id: aimed.target.id, ..*target };
        let labels = match choice.chosen {
            Some(labels) => {
                let committed = self.page.call_on(&control, &CommitChange {}).await;
                self.unless_interrupted(committed).await?;
                labels
            }
            None if values.is_empty() => return Err(invalid(ErrorKind::Argument, "give at least one value.")),
            None => {
                let picked = self.pick_all(&control, &aimed.target, values, choice.is_open).await;
                self.unless_interrupted(picked).await?.unwrap_or_default()
            }
        };
        self.changed_values += u32::from(!labels.is_empty());
        if labels.len() < values.len() {
            return Err(Problem::ChoiceInterrupted(aimed.target).into());
        }
        Ok(Done::Selected { control: aimed.target, labels })
    }

    async fn pick_all(
        &mut self,
        control: &Target,
        name: &Mention,
        values: &[String],
        was_open: bool,
    ) -> Step<Vec<String>> {
        let (mut labels, mut is_open) = (Vec::new(), was_open);
        for value in values {
            if !is_open && !self.open_list(control).await? {
                return Ok(labels);
            }
            let Some((option, is_selected)) = self.search_list(control, name, value).await? else { break };
            let had_changed = std::mem::take(&mut self.work.changed);
            let goes_on = is_selected || self.click_step(&control.beside(option.id)).await?;
            labels.push(option.name.clone());
            if !goes_on {
                return Ok(labels);
            }
            let is_still = !is_selected && !self.work.changed;
            self.work.changed |= had_changed;
            if is_still && self.page.call_on(&control.beside(option.id), &IsIgnored {}).await? {
                return Err(Problem::ClickIgnored(option).into());
            }
            is_open =
                was_open && values.len() > labels.len() || self.page.call_on(control, &ChoiceState {}).await?.is_open;
        }
        let state = self.page.call_on(control, &ChoiceState {}).await?;
        // Some lists stay open for more, and apply the choice when they close.
        if state.is_open && !was_open {
            match state.toggle {
                Some(toggle) => _ = self.click_step(&control.beside(toggle)).await,
                None => _ = self.page.call_on(control, &LeaveChoice {}).await,
            }
        }
        Ok(labels)
    }

    async fn open_list(&mut self, control: &Target) -> Step<bool> {
        let opener = self.page.call_on(control, &ChoiceOpener {}).await?;
        if !self.click_step(&control.beside(opener)).await? {
            return Ok(false);
        }
        let listed = self.page.call_on(control, &FindOption { value: None }).await?;
        // Some open only for the keyboard.
        if listed.options.is_empty() && listed.search.is_none() {
            return Ok(self.send(&tap(Key::Named("ArrowDown"))).await? && self.pause().await?);
        }
        Ok(true)
    }

    /// The option for a value, and whether it is chosen already. `None` if the page is no longer there.
    async fn search_list(&mut self, control: &Target, name: &Mention, value: &str) -> Step<Option<(Mention, bool)>> {
        let no_option = |several, options| {
            let refusal = Refusal::NoOption { target: name.clone(), value: value.into(), several, options };
            Problem::Refused(refusal, *control).into()
        };
        let (mut seen, mut filter) = (Vec::new(), None);
        for _ in 0..MAX_LIST_SCROLLS {
            let listed = self.page.call_on(control, &FindOption { value: Some(value.into()) }).await?;
            if let Some(option) = listed.option {
                return Ok(Some((option, listed.selected)));
            }
            if listed.several {
                return Err(no_option(true, listed.options));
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
                    self.fill(&control.beside(search), value).await?;
                }
                None if listed.scrolled => {}
                None => break,
            }
            if !self.pause().await? {
                return Ok(None);
            }
        }
        if let Some(filter) = filter {
            self.fill(&filter, "").await.ok();
        }
        seen.sort_by_key(|option| !fold_case(option).contains(&fold_case(value)));
        Err(no_option(false, seen))
    }
}
