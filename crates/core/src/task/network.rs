//! A task's requests, and what it pretends: fixed responses and another device.

use tabhand_flow::{MockBody, Step as FlowStep};

use super::Task;
use crate::act::{self};
use crate::browser::{logs, overrides};
use crate::emulate::EmulateOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::facts::Done;
use crate::mock::Mock;
use crate::output::{NetworkEntry, Reply};
use crate::record::RecordedCall;
use crate::reply::conclude;

impl Task {
    /// The latest 1,000 requests of the task's pages, oldest first, without headers and bodies.
    pub fn requests(&mut self) -> Result<Vec<NetworkEntry>> {
        if self.page.browser().capabilities().is_ok_and(|can| !can.log_network) {
            let message = "this backend does not report requests. Use cdp, or WebDriver with BiDi.";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(logs::requests_after(self.page.browser_mut(), 0))
    }

    /// How many of the oldest requests [`requests`](Self::requests) no longer has.
    pub fn requests_dropped(&mut self) -> u64 {
        self.page.browser_mut().history().log.dropped()
    }

    /// One request, such as `r12`, with its headers and bodies. Credentials and secrets are masked.
    pub async fn request(&mut self, id: &str) -> Result<NetworkEntry> {
        let browser = self.page.browser_mut();
        let number = id.trim().trim_start_matches(['r', 'R']).parse().unwrap_or_default();
        let is_known = (1..=browser.history().log.count).contains(&number);
        logs::request(browser, number).await.ok_or_else(|| {
            let cause = if is_known { "is too old to be kept" } else { "does not exist" };
            let id = tabhand_snapshot::shorten(id, 20);
            Error::new(ErrorKind::NotFound, format!("the request {id:?} {cause}. browser_network lists the ids."))
        })
    }

    /// From now on, answers the requests that match in place of their server. It replaces one of the same pattern.
    pub async fn mock(&mut self, mock: Mock) -> Result<()> {
        // A page or a script of one's own can do all that an expression can.
        if !self.settings().expressions {
            let message = "not done: fixed responses are turned off with expressions, by a setting.";
            return Err(Error::new(ErrorKind::Forbidden, message));
        }
        self.recording.next(|| match std::str::from_utf8(&mock.response.body) {
            Ok(text) => RecordedCall::Literal(vec![FlowStep::Mock(
                mock.pattern.clone(),
                mock.response.status,
                MockBody::Text(text.into()),
            )]),
            Err(_) => RecordedCall::Remark("a response was fixed here, and is not replayed"),
        });
        run!(self, overrides::mock(self.page.browser_mut(), Some(mock)))
    }

    /// Lets every request reach its server again.
    pub async fn unmock(&mut self) -> Result<()> {
        self.recording.next(|| RecordedCall::Plain(FlowStep::Unmock));
        run!(self, overrides::mock(self.page.browser_mut(), None))?;
        self.page.browser_mut().history().log.forget_answered();
        Ok(())
    }

    /// Changes the device that this task's pages find, and says what changed.
    pub async fn emulate(&mut self, options: &EmulateOptions) -> Result<Reply> {
        let step = |(name, value): &(String, String)| FlowStep::Emulate(name.clone(), value.clone());
        let mut given = options.given.clone();
        // A device brings a viewport, which one that is given beside it replaces.
        given.sort_by_key(|(name, _)| name != "device");
        self.recording.next(|| RecordedCall::Literal(given.iter().map(step).collect()));
        run!(self, async {
            if self.page.browser().about_tab(|tab| tab.url == "about:blank") == Some(true) {
                overrides::emulate(self.page.browser_mut(), options).await?;
                let done = Done::Emulating(self.page.browser().emulation());
                return Ok(self.writer()?.after(&[done]).alone());
            }
            let ended = act::emulate(&mut self.page, options).await?;
            conclude(&mut self.page, ended).await
        })
    }
}
