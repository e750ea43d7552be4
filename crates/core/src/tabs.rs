//! Listing, opening, switching and closing tabs.

use tabhand_backend::{Navigation, TabId};
use tabhand_snapshot::{Format, Rendered, estimate_tokens, plain_url, shorten};

use crate::fault::{Fault, Step, fail};
use crate::observe::{Extent, Look};
use crate::transcript::RecordedCall;
use crate::{ErrorKind, Reply, Result, TabAction, Task};

const MAX_TABS: usize = 100;

impl Task {
    /// Lists, opens, switches or closes tabs.
    pub async fn tabs(&mut self, action: TabAction) -> Result<Reply> {
        self.intend(|| RecordedCall::Tabs(action.clone()));
        run!(self, async {
            let said = match action {
                TabAction::List => return self.list_tabs(),
                TabAction::Open(url) => {
                    let url = url.map(|url| self.checked_url(&url)).transpose()?;
                    if self.session()?.inbox().tabs.len() >= MAX_TABS {
                        return Err(fail(
                            ErrorKind::Limit,
                            format!("not done: a task has at most {MAX_TABS} tabs. Close one first."),
                        ));
                    }
                    let said = format!("opened tab {}", self.open_blank_tab().await?);
                    let Some(url) = url else { return self.show_current(said).await };
                    self.note(said);
                    return self.go(Navigation::Url(url)).await;
                }
                TabAction::Switch(number) => {
                    self.session()?.inbox().current = Some(self.tab_numbered(number)?);
                    format!("switched to tab {number}")
                }
                TabAction::Close(number) => return self.close_tab(number).await,
            };
            self.show_current(said).await
        })
    }

    async fn close_tab(&mut self, number: Option<u32>) -> Step<Reply> {
        let session = self.session()?;
        let (tab, shown) =
            (number.map_or_else(|| self.current_tab(), |number| self.tab_numbered(number))?, self.current_tab()?);
        let is_usable = session
            .inbox()
            .tab(&tab)
            .is_some_and(|tab| tab.dialog.is_none() && !tab.crashed && tab.url != "about:blank");
        if is_usable {
            // Closing asks no questions, so the page is left first: that raises its prompt about unsaved work.
            session.inbox().current = Some(tab.clone());
            self.activate().await?;
            if let Err(Fault::Failed(error)) = self.go(Navigation::Url("about:blank".into())).await
                && error.kind() == ErrorKind::Dialog
            {
                return Err(fail(ErrorKind::Dialog, format!("{error}\nAfter accepting, close the tab again.")));
            }
            session.inbox().current = Some(shown);
        }
        let number = session.inbox().remove_tab(&tab).unwrap_or_default();
        if session.inbox().current.is_none() {
            self.open_blank_tab().await?;
        }
        session.backend.close_tab(&tab).await?;
        let now = session.inbox().current_tab().map_or(0, |tab| tab.number);
        self.show_current(format!("closed tab {number}; on tab {now}")).await
    }

    async fn show_current(&mut self, said: String) -> Step<Reply> {
        let budget = self.budget(None)?;
        match self.look_calmly(&Look::of(Extent::Screen, budget), None).await {
            Err(Fault::Dialog) => Ok(self.dialog_reply(vec![said], Format::Tree, budget)),
            outcome => Ok(self.view_reply(outcome?, vec![said], Format::Tree, budget)),
        }
    }

    fn tab_numbered(&self, number: u32) -> Step<TabId> {
        let session = self.session()?;
        let inbox = session.inbox();
        let open = || inbox.tabs.iter().map(|tab| tab.number.to_string()).collect::<Vec<_>>().join(", ");
        let tab = inbox.tabs.iter().find(|tab| tab.number == number).map(|tab| tab.id.clone());
        tab.ok_or_else(|| fail(ErrorKind::NotFound, format!("there is no tab {number}. Open tabs: {}.", open())))
    }

    fn list_tabs(&mut self) -> Step<Reply> {
        let (session, budget) = (self.session()?, self.budget(None)?);
        let opening = self.opening(Vec::new(), budget);
        let (tabs, current) = {
            let inbox = session.inbox();
            (inbox.tabs.clone(), inbox.current.clone())
        };
        let (mut lines, mut room) = (Vec::new(), budget.saturating_sub(opening.cost + 10));
        for tab in &tabs {
            let marks = [(current.as_ref() == Some(&tab.id), " [current]"), (tab.dialog.is_some(), " [dialog open]")];
            let marks: String = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| *mark).collect();
            let url = shorten(&plain_url(&self.mask(&tab.url)), 120).into_owned();
            let line = format!("tab {} {} {url}{marks}", tab.number, self.quoted(&tab.title, 60));
            let Some(left) = room.checked_sub(estimate_tokens(&line) + 1) else {
                lines.push(format!("and {} more", tabs.len() - lines.len()));
                break;
            };
            room = left;
            lines.push(line);
        }
        Ok(self.reply_with(opening, Rendered { text: lines.join("\n"), refs: Vec::new() }))
    }

    /// Opens a tab, makes it the current one, and returns its number.
    pub(crate) async fn open_blank_tab(&mut self) -> Step<u32> {
        let session = self.session()?;
        let tab = session.backend.open_tab().await.map_err(|error| session.noted(&TabId(String::new()), error))?;
        let mut inbox = session.inbox();
        let opener = inbox.current.replace(tab.clone());
        Ok(inbox.add_tab(tab, opener))
    }

    /// Tells the browser to show the current tab, if it does not already.
    pub(crate) async fn activate(&mut self) -> Step<()> {
        let (session, tab) = (self.session()?, self.current_tab()?);
        if self.activated.as_ref() != Some(&tab) {
            match session.interruptible(&tab, session.backend.activate_tab(&tab)).await {
                Err(Fault::Dialog) => return Ok(()),
                outcome => outcome?,
            }
            self.activated = Some(tab);
        }
        Ok(())
    }
}
