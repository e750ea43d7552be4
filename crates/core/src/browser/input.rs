//! Everything that can change a page. Each counts itself, so that a failed call knows whether it sent anything.

use std::path::PathBuf;

use tabhand_backend::{Evaluation, FrameId, Input, Navigation, TabId};

use super::Browser;
use crate::facts::{Fault, Step};
use crate::script;

impl Browser {
    pub async fn input(&self, tab: &TabId, frame: &FrameId, events: &[Input]) -> Step<()> {
        let session = self.session()?;
        self.turn.counted(session.watched(tab, frame, session.backend.input(tab, frame, events))).await
    }

    /// Starts a navigation. Returns the browser's reason if it failed at once.
    pub async fn navigate(&self, tab: &TabId, to: Navigation) -> Step<Option<String>> {
        let session = self.session()?;
        if let Navigation::Url(url) = &to {
            session.state().exposure.send_to(tab, self.vault().is_known_to(url));
        }
        let mut start = std::pin::pin!(async {
            match session.backend.navigate(tab, to).await {
                Err(tabhand_backend::Error::Navigation(reason)) => Ok(Some(reason)),
                outcome => outcome.map(|()| None),
            }
        });
        self.turn
            .counted(async {
                loop {
                    // The old page must answer before it can be left.
                    match session.watched(tab, &tab.frame(), &mut start).await {
                        Err(Fault::Blocked) if session.backend.capabilities().interrupt => {
                            _ = session.backend.interrupt(tab).await
                        }
                        outcome => return outcome,
                    }
                }
            })
            .await
    }

    pub async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Step<()> {
        let session = self.session()?;
        // Cleared first, so that a dialog which opens at once is not lost.
        session.state().tab_mut(tab).into_iter().for_each(|tab| tab.dialog = None);
        self.turn.counted(async { Ok(session.backend.answer_dialog(tab, accept, text).await?) }).await
    }

    pub async fn set_files(&self, tab: &TabId, frame: &FrameId, files: &[PathBuf]) -> Step<()> {
        let session = self.session()?;
        self.turn.counted(session.interruptible(tab, session.backend.set_files(frame, files))).await
    }

    pub async fn evaluate(&self, expression: &str) -> Step<Evaluation> {
        let (session, tab) = (self.session()?, self.page()?);
        let frame = tab.frame();
        let value = session.watched(&tab, &frame, session.backend.evaluate(&frame, expression, &script::FORMAT));
        session.unless_forbidden(&tab, &frame, self.turn.counted(value).await?)
    }
}
