//! Emulation, fixed responses and permissions. The task keeps them, so that a new session gets them too.

use tabhand_backend::{BrowserBackend, Emulation, Viewport};

use super::Browser;
use super::privacy::Kept;
use crate::emulate::{self, EmulateOptions};
use crate::error::ErrorKind;
use crate::facts::{Step, invalid};
use crate::mock::{Mock, responder};

const MAX_MOCKS: usize = 100;

/// What a task pretends.
#[derive(Debug, Clone)]
pub struct Overrides {
    /// The one that the task was set up with.
    own_viewport: Viewport,
    emulation: Option<Emulation>,
    mocks: Vec<Mock>,
    /// What must stay from the agent in a task that takes these over, with the same logins.
    kept: Option<Kept>,
}

impl Overrides {
    pub(super) fn new(own_viewport: Viewport) -> Self {
        Self { own_viewport, emulation: None, mocks: Vec::new(), kept: None }
    }

    /// Whether it pretends nothing.
    pub fn is_empty(&self) -> bool {
        self.emulation.is_none() && self.mocks.is_empty()
    }
}

impl Browser {
    pub fn emulation(&self) -> Emulation {
        let mut emulation = self.overrides.emulation.clone().unwrap_or_default();
        emulation.viewport = self.settings.viewport;
        emulation
    }

    pub async fn emulate(&mut self, options: &EmulateOptions) -> Step<()> {
        let emulation = options.applied_to(self.emulation(), self.overrides.own_viewport);
        emulate::check(&emulation, self.capabilities()?)?;
        let (session, tab) = (self.session()?, self.page()?);
        self.counted(session.watched(&tab, &tab.frame(), session.backend.emulate(&emulation))).await?;
        (self.settings.viewport, self.overrides.emulation) = (emulation.viewport, Some(emulation));
        Ok(())
    }

    /// With `None`, removes them all.
    pub async fn mock(&mut self, mock: Option<Mock>) -> Step<()> {
        let mut mocks = self.overrides.mocks.clone();
        mocks.retain(|earlier| mock.as_ref().is_some_and(|mock| mock.pattern != earlier.pattern));
        mocks.extend(mock);
        if mocks.len() > MAX_MOCKS {
            return Err(invalid(
                ErrorKind::Limit,
                format!("not done: a task has at most {MAX_MOCKS} fixed responses."),
            ));
        }
        self.session()?.backend.respond(responder(&mocks)).await?;
        self.overrides.mocks = mocks;
        Ok(())
    }

    /// Has the policy learn where a URL's host is, if the browser is going to ask the same resolver.
    pub async fn look_up(&self, url: &str) {
        let is_fixed = || {
            let mocks = &self.overrides.mocks;
            url.parse().is_ok_and(|url| mocks.iter().any(|mock| mock.matches(&url)))
        };
        let is_sent = self.capabilities().is_ok_and(|can| can.plain_names) && !self.emulation().offline && !is_fixed();
        if let Some(look_up) = is_sent.then(|| self.settings.policy.look_up(url)).flatten() {
            look_up.await;
        }
    }

    pub fn overrides(&self) -> Overrides {
        Overrides { kept: Some(self.kept()), ..self.overrides.clone() }
    }

    /// Takes over another task's emulation, before any session is open. Returns its fixed responses.
    pub fn adopt_emulation(&mut self, earlier: &Overrides) -> Vec<Mock> {
        self.overrides.emulation.clone_from(&earlier.emulation);
        self.settings.viewport = earlier.emulation.as_ref().map_or(self.settings.viewport, |it| it.viewport);
        earlier.kept.iter().for_each(|kept| self.adopt_kept(kept));
        earlier.mocks.clone()
    }

    /// Ends emulation and fixed responses, for a task that starts afresh.
    pub(super) fn forget_overrides(&mut self) {
        self.settings.viewport = self.overrides.own_viewport;
        self.overrides = Overrides::new(self.settings.viewport);
    }

    pub(super) async fn apply_overrides(&self, backend: &dyn BrowserBackend) -> Step<()> {
        for (permission, origin) in &self.settings.permissions {
            backend.grant(origin, *permission).await.map_err(|error| {
                let what = format!("the permission {} for {origin}", permission.descriptor());
                invalid(
                    ErrorKind::Unsupported,
                    format!("{what} cannot be granted: {error}. Remove it, or use Chromium."),
                )
            })?;
        }
        if let Some(emulation) = &self.overrides.emulation {
            backend.emulate(emulation).await?;
        }
        if let Some(responder) = responder(&self.overrides.mocks) {
            backend.respond(Some(responder)).await?;
        }
        Ok(())
    }
}
