//! Reads, keeps and restores what logs a task in: its cookies and local storage.

use serde_json::json;
use tabhand_backend::Navigation;
use tokio::time::timeout;

use crate::fault::Step;
use crate::recovery::CLEAN_UP;
use crate::session::{Session, decode};
use crate::{OriginStorage, Result, StorageState, Task};

impl Task {
    /// The cookies, and the local storage of every origin that the task has visited.
    pub async fn storage_state(&mut self) -> Result<StorageState> {
        if self.session.is_none() {
            return Ok(self.saved.clone());
        }
        run!(self, async {
            let session = self.session()?;
            let origins: Vec<String> = session.inbox().history.origins.iter().cloned().collect();
            let visits = origins.iter().map(|origin| (origin.as_str(), json!({"always": true})));
            let stored: Vec<Option<OriginStorage>> = visit_origins(&session, "readStorage", visits.collect()).await?;
            let origins = stored.into_iter().flatten().filter(|stored| !stored.local_storage.is_empty()).collect();
            self.saved = StorageState { cookies: session.backend.cookies().await?, origins };
            Ok(self.saved.clone())
        })
    }

    /// Adds cookies and local storage to the task, without any request to their sites.
    pub async fn load_storage_state(&mut self, state: &StorageState) -> Result<()> {
        run!(self, async {
            let session = self.session()?;
            restore(&session, state).await?;
            for stored in &state.origins {
                session.inbox().history.origins.insert(stored.origin.clone());
                self.remember(stored.clone());
            }
            self.saved.cookies = session.backend.cookies().await?;
            Ok(())
        })
    }

    fn remember(&mut self, stored: OriginStorage) {
        self.saved.origins.retain(|known| known.origin != stored.origin);
        self.saved.origins.extend((!stored.local_storage.is_empty()).then_some(stored));
    }

    /// Saves what a recovery needs. It is awaited, so that a login that was reported is never lost.
    pub(crate) async fn checkpoint(&mut self) {
        let Ok(session) = self.session() else { return };
        let storage = async {
            let (_, tab) = self.page().ok()?;
            session.call::<Option<OriginStorage>>(&tab, &tab.frame(), "readStorage", &json!({})).await.ok()?
        };
        let (cookies, storage) = tokio::join!(timeout(CLEAN_UP, session.backend.cookies()), timeout(CLEAN_UP, storage));
        if let Ok(Ok(cookies)) = cookies {
            self.saved.cookies = cookies;
        }
        if let Ok(Some(stored)) = storage {
            self.remember(stored);
        }
    }
}

pub(crate) async fn restore(session: &Session, state: &StorageState) -> Step<()> {
    if !state.cookies.is_empty() {
        session.backend.set_cookies(&state.cookies).await?;
    }
    let visits = state.origins.iter().map(|stored| (stored.origin.as_str(), json!({"items": stored.local_storage})));
    visit_origins::<()>(session, "writeStorage", visits.collect()).await.map(drop)
}

/// Calls the page script in an empty document of each origin, in a tab that the agent never sees.
async fn visit_origins<T: serde::de::DeserializeOwned>(
    session: &Session,
    method: &str,
    visits: Vec<(&str, serde_json::Value)>,
) -> Step<Vec<T>> {
    if visits.is_empty() {
        return Ok(Vec::new());
    }
    let tab = session.backend.open_tab().await?;
    let answers = async {
        let mut answers = Vec::new();
        for (origin, request) in visits {
            session.backend.navigate(&tab, Navigation::EmptyAt(origin.into())).await?;
            answers.push(decode(&session.backend.call(&tab.frame(), method, &request.to_string()).await?)?);
        }
        Ok(answers)
    }
    .await;
    session.backend.close_tab(&tab).await?;
    let current = session.inbox().current.clone();
    if let Some(current) = current {
        session.backend.activate_tab(&current).await?;
    }
    answers
}
