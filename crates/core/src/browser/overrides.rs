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
}

pub async fn emulate(browser: &mut Browser, options: &EmulateOptions) -> Step<()> {
    let emulation = options.applied_to(browser.emulation(), browser.overrides.own_viewport);
    emulate::check(&emulation, browser.capabilities()?)?;
    let (session, tab) = (browser.session()?, browser.page()?);
    browser.turn.counted(session.watched(&tab, &tab.frame(), session.backend.emulate(&emulation))).await?;
    (browser.settings.viewport, browser.overrides.emulation) = (emulation.viewport, Some(emulation));
    Ok(())
}

/// With `None`, removes them all.
pub async fn mock(browser: &mut Browser, mut mock: Option<Mock>) -> Step<()> {
    if let Some(mock) = &mut mock {
        browser.privacy.admit_mock(mock)?;
        mock.answered = browser.history().log.answered.clone();
    }
    let mut mocks = browser.overrides.mocks.clone();
    mocks.retain(|earlier| mock.as_ref().is_some_and(|mock| mock.pattern != earlier.pattern));
    mocks.extend(mock);
    if mocks.len() > MAX_MOCKS {
        return Err(invalid(ErrorKind::Limit, format!("not done: a task has at most {MAX_MOCKS} fixed responses.")));
    }
    browser.session()?.backend.respond(responder(&mocks)).await?;
    browser.overrides.mocks = mocks;
    Ok(())
}

/// Has the policy learn where a URL's host is, if the browser is going to ask the same resolver.
pub async fn look_up(browser: &Browser, url: &str) {
    let is_fixed = || {
        let mocks = &browser.overrides.mocks;
        url.parse().is_ok_and(|url| mocks.iter().any(|mock| mock.matches(&url)))
    };
    let is_sent =
        browser.capabilities().is_ok_and(|can| can.plain_names) && !browser.emulation().offline && !is_fixed();
    if let Some(look_up) = is_sent.then(|| browser.settings.policy.look_up(url)).flatten() {
        look_up.await;
    }
}

pub fn kept(browser: &Browser) -> Overrides {
    Overrides { kept: Some(browser.privacy.kept()), ..browser.overrides.clone() }
}

/// Takes over another task's emulation, before any session is open. Returns its fixed responses.
pub fn adopt(browser: &mut Browser, earlier: &Overrides) -> Vec<Mock> {
    browser.overrides.emulation.clone_from(&earlier.emulation);
    browser.settings.viewport = earlier.emulation.as_ref().map_or(browser.settings.viewport, |it| it.viewport);
    earlier.kept.iter().for_each(|kept| browser.privacy.adopt(kept));
    earlier.mocks.clone()
}

/// Ends emulation and fixed responses, for a task that starts afresh.
pub(super) fn forget(browser: &mut Browser) {
    browser.settings.viewport = browser.overrides.own_viewport;
    browser.overrides = Overrides::new(browser.settings.viewport);
}

pub(super) async fn apply(browser: &Browser, backend: &dyn BrowserBackend) -> Step<()> {
    for (permission, origin) in &browser.settings.permissions {
        backend.grant(origin, *permission).await.map_err(|error| {
            let what = format!("the permission {} for {origin}", permission.descriptor());
            invalid(ErrorKind::Unsupported, format!("{what} cannot be granted: {error}. Remove it, or use Chromium."))
        })?;
    }
    if let Some(emulation) = &browser.overrides.emulation {
        backend.emulate(emulation).await?;
    }
    if let Some(responder) = responder(&browser.overrides.mocks) {
        backend.respond(Some(responder)).await?;
    }
    Ok(())
}
