//! Opening and closing tabs.

use tabhand_backend::Navigation;

use super::Ended;
use super::navigate::go;
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Done, Fault, Note, Problem, Step, invalid};
use crate::observe::Observer;

const MAX_TABS: usize = 100;

pub(crate) async fn open_tab(page: &mut Observer) -> Step<Done> {
    if page.browser().state()?.tabs.len() >= MAX_TABS {
        return Err(invalid(
            ErrorKind::Limit,
            format!("not done: a task has at most {MAX_TABS} tabs. Close one first."),
        ));
    }
    Ok(Done::OpenedTab(page.browser().tabs()?.open_blank().await?))
}

#[boxed]
pub(crate) async fn open_tab_at(page: &mut Observer, url: String) -> Step<Ended> {
    let opened = open_tab(page).await?;
    match go(page, Navigation::Url(url)).await {
        Ok(ended) => Ok(Ended { steps: vec![opened], ..ended }),
        Err(fault) => {
            let number = page.browser().about_tab(|tab| tab.number).unwrap_or_default();
            page.browser_mut().note(Note::TabOpened { number, is_current: true });
            Err(fault)
        }
    }
}

/// Closes a tab, or the current one.
#[boxed]
pub(crate) async fn close_tab(page: &mut Observer, number: Option<u32>) -> Step<Done> {
    let shown = page.browser().current_tab()?;
    let tab = number.map_or_else(|| Ok(shown.clone()), |number| page.browser().tabs()?.numbered(number))?;
    let is_usable = (page.browser().state()?.tab(&tab))
        .is_some_and(|tab| tab.dialog.is_none() && !tab.crashed && tab.url != "about:blank");
    if is_usable {
        // Closing asks no questions, so the page is left first: that raises its prompt about unsaved work.
        page.browser().tabs()?.switch_to(tab.clone());
        page.browser().tabs()?.activate().await?;
        if let Err(Fault::Failed(problem)) = go(page, Navigation::Url("about:blank".into())).await
            && matches!(*problem, Problem::NotLeft { .. })
        {
            return Err(Problem::NotLeft { closing: true }.into());
        }
        page.browser().tabs()?.switch_to(shown);
    }
    let number = page.browser().tabs()?.close(&tab).await?;
    Ok(Done::ClosedTab { number, now: page.browser().about_tab(|tab| tab.number).unwrap_or_default() })
}
