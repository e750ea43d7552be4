//! Choosing options, on native selects and on home-made drop-downs. What is chosen already is left alone.

use tabhand_backend::{Input, Key};
use tabhand_snapshot::fold_case;

use super::Action;
use super::aim::Purpose;
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Problem, Step, Target, invalid};
use crate::keys::tap;
use crate::protocol::{
    CheckChoice, Choice, ChoiceOpener, ChoiceState, CommitChange, FindOption, LeaveChoice, Listed, Mention, Paging,
    ReadyChoice, Refusal, SearchField, Verdict,
};

/// A list that draws only what is in sight is paged at most this many times.
const MAX_PAGES: usize = 400;

/// A home-made list that is being worked.
struct List {
    control: Target,
    name: Mention,
    /// Whether it was open before the action, or never closes.
    was_open: bool,
    /// The search field that has been typed into, with the text that it had.
    search: Option<SearchField>,
}

impl List {
    fn refusal(&self, refusal: Refusal) -> Fault {
        Problem::Refused(refusal, self.control).into()
    }
}

impl Action<'_> {
    #[boxed]
    pub async fn select(&mut self, target: &Target, values: &[String]) -> Step<()> {
        let done = self.choose(target, values).await?;
        self.did(done);
        Ok(())
    }

    pub(super) async fn choose(&mut self, target: &Target, values: &[String]) -> Step<Done> {
        let (aimed, choice) = self.ready(target, &ReadyChoice { values: values.into() }).await?;
        let (control, name) = (Target { id: aimed.target.id, ..*target }, aimed.target);
        let labels = match choice {
            Choice::Native { labels, is_set: true } => labels,
            Choice::Native { labels, .. } => {
                let committed = self.page.call_on(&control, &CommitChange {}).await;
                self.unless_interrupted(committed).await?;
                self.changed_values += 1;
                labels
            }
            Choice::Text { text } => {
                // The text may be the page's, so it is not searched for placeholders.
                let entry = self.ready_entry(&control, text).await?;
                return self.set_entry(entry).await;
            }
            Choice::List { .. } if values.is_empty() => {
                return Err(invalid(ErrorKind::Argument, "give at least one value."));
            }
            Choice::List { is_open, held } => {
                let mut list = List { control, name: name.clone(), was_open: is_open, search: None };
                let mut labels = Vec::new();
                let picked = self.pick_all(&mut list, values, held, &mut labels).await;
                let is_there = !matches!(picked, Err(Fault::Dialog | Fault::Moved | Fault::Blocked | Fault::Lost));
                let closed = if is_there { self.close_list(&list).await } else { Ok(()) };
                self.unless_interrupted(picked.and(closed)).await?;
                labels
            }
        };
        if labels.len() < values.len() {
            return Err(Problem::ChoiceInterrupted(name).into());
        }
        Ok(Done::Selected { control: name, labels })
    }

    /// Adds each label to `labels` as its option is clicked, since that click may end the page.
    async fn pick_all(
        &mut self,
        list: &mut List,
        values: &[String],
        held: Vec<Option<String>>,
        labels: &mut Vec<String>,
    ) -> Step<()> {
        let mut held = held.into_iter();
        for value in values {
            if let Some(label) = held.next().flatten() {
                labels.push(label);
                continue;
            }
            // A click on an option that is chosen without saying so takes the choice back, and is then undone.
            for is_correction in [false, true] {
                let (option, is_chosen) = self.find_option(list, value).await?;
                labels.extend((!is_correction).then(|| option.name.clone()));
                if is_chosen || !self.click_option(list, option).await? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Returns whether the click took back a choice that was made already.
    async fn click_option(&mut self, list: &mut List, option: Mention) -> Step<bool> {
        let (target, had_changed) = (list.control.beside(option.id), std::mem::take(&mut self.work.changed));
        let clicked = self.click_on(&target).await;
        let is_still = !self.work.changed;
        self.work.changed |= had_changed;
        clicked?;
        match self.page.call_on(&target, &CheckChoice { label: option.name.clone() }).await? {
            Verdict::Untouched if is_still => Err(Problem::ClickIgnored(option).into()),
            Verdict::Kept { value } => Err(list.refusal(Refusal::Reverted { target: list.name.clone(), value })),
            verdict => {
                list.search = None;
                Ok(matches!(verdict, Verdict::Unchosen))
            }
        }
    }

    async fn look_in(&self, list: &List, value: Option<&str>, pages: bool) -> Step<Listed> {
        self.page.call_on(&list.control, &FindOption { value: value.map(str::to_owned), pages }).await
    }

    async fn open_list(&mut self, list: &List) -> Step<()> {
        let is_open = self.page.call_on(&list.control, &ChoiceState {}).await?.is_open;
        if is_open || (list.was_open && !self.look_in(list, None, false).await?.options.is_empty()) {
            return Ok(());
        }
        let opener = self.page.call_on(&list.control, &ChoiceOpener {}).await?;
        self.click_on(&list.control.beside(opener)).await?;
        let listed = self.look_in(list, None, false).await?;
        // Some open only for the keyboard.
        if listed.options.is_empty() && listed.search.is_none() && listed.opens_by_key {
            self.input(&tap(Key::Named("ArrowDown"))).await?;
            self.await_work().await?;
        }
        Ok(())
    }

    /// The option for a value, and whether it is chosen already. The list is searched, and paged to its end.
    async fn find_option(&mut self, list: &mut List, value: &str) -> Step<(Mention, bool)> {
        self.open_list(list).await?;
        let (target, sought) = (list.name.clone(), fold_case(value));
        let (mut seen, mut has_searched) = (Vec::<String>::new(), false);
        for _ in 0..MAX_PAGES {
            let listed = self.look_in(list, Some(value), has_searched).await?;
            match listed.option {
                Some(option) if listed.is_disabled && !listed.is_chosen => {
                    return Err(list.refusal(Refusal::OptionDisabled { target, value: option.name }));
                }
                Some(option) => return Ok((option, listed.is_chosen)),
                None if listed.several => {
                    let options = listed.options;
                    return Err(list.refusal(Refusal::NoOption {
                        target,
                        value: value.into(),
                        several: true,
                        options,
                    }));
                }
                None => {}
            }
            // A filtered list may hold a message, such as that nothing was found, in place of options.
            for option in listed.options {
                if (!has_searched || fold_case(&option).contains(&sought)) && !seen.contains(&option) {
                    seen.push(option);
                }
            }
            match (listed.search.filter(|_| !has_searched), listed.paging) {
                (Some(search), _) => {
                    self.fill_aside(&list.control.beside(search.id), value).await?;
                    (has_searched, list.search) = (true, list.search.take().or(Some(search)));
                }
                (None, Paging::Script) => {}
                (None, Paging::Wheel { point, pixels }) => {
                    let points = self.carry_up(&list.control, point, Purpose::Point).await?;
                    self.input(&[Input::Move(points), Input::Wheel(0.0, pixels)]).await?;
                }
                (None, Paging::Nothing) => break,
            }
            self.await_work().await?;
        }
        seen.sort_by_key(|option| !fold_case(option).contains(&sought));
        Err(list.refusal(Refusal::NoOption { target, value: value.into(), several: false, options: seen }))
    }

    /// Takes back a search that led to no choice, closes what the action opened, and reads the control back.
    async fn close_list(&mut self, list: &List) -> Step<()> {
        let control = &list.control;
        if let Some(search) = &list.search {
            self.fill_aside(&control.beside(search.id), &search.text).await?;
            self.await_work().await?;
        }
        let mut state = self.page.call_on(control, &ChoiceState {}).await?;
        // Escape comes last: it may cancel a choice that a list applies when it closes.
        if state.is_open && !list.was_open && (state.toggle.is_some() || state.is_field) {
            match state.toggle {
                Some(toggle) => _ = self.click_on(&control.beside(toggle)).await,
                None => self.page.call_on(control, &LeaveChoice {}).await?,
            }
            self.await_work().await?;
            state = self.page.call_on(control, &ChoiceState {}).await?;
        }
        if state.is_open && !list.was_open {
            self.input(&tap(Key::Named("Escape"))).await?;
            self.await_work().await?;
            state = self.page.call_on(control, &ChoiceState {}).await?;
        }
        self.changed_values += u32::from(state.has_changed);
        Ok(())
    }
}
