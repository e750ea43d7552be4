//! What must hold for a flow to go on.

use std::time::Duration;

use tabhand_core::{Error, ErrorKind, NetworkEntry, Reply, Result, SnapshotOptions, Task, inspect};
use tabhand_flow::{Expectation, Request};
use tabhand_snapshot::{Locator, Wanted, quote};
use tokio::time::Instant;

use super::find::look_until;
use super::replay::Player;

/// Waits until something matches.
pub async fn expect_shown(task: &mut Task, locator: &Locator, patience: Duration) -> Result<()> {
    let matches = look_until(task, locator, patience, |matches| matches.count > 0).await?;
    if matches.count > 0 { Ok(()) } else { matches.sole.map(|_| ()) }
}

impl Player<'_, '_> {
    pub(super) async fn expect(&mut self, expectation: &Expectation) -> Result<()> {
        match expectation {
            Expectation::Shown(locator) => expect_shown(self.driver.task, locator, self.patience).await,
            Expectation::Gone(locator) => {
                match look_until(self.driver.task, locator, self.patience, |it| it.count == 0).await?.count {
                    0 => Ok(()),
                    _ => Err(Error::new(ErrorKind::NotApplied, format!("{locator} still shows."))),
                }
            }
            Expectation::Sent(request) => self.expect_sent(request).await,
            Expectation::Url(wanted) => self.expect_of_page("address", wanted, |reply| reply.url).await,
            Expectation::Title(wanted) => self.expect_of_page("title", wanted, |reply| reply.title).await,
        }
    }

    async fn expect_of_page(&mut self, what: &str, wanted: &Wanted, read: fn(Reply) -> String) -> Result<()> {
        let limit = Instant::now() + self.patience;
        loop {
            let reply = self.driver.task.snapshot(&SnapshotOptions::default()).await?;
            self.told.add(&reply);
            let now = read(reply);
            if wanted.fits(&now) {
                return Ok(());
            }
            if Instant::now() >= limit {
                return Err(Error::new(ErrorKind::NotApplied, format!("the page's {what} is {}.", quote(&now))));
            }
            inspect::next_change(self.driver.task).await?;
        }
    }

    /// Each request counts for one expectation.
    async fn expect_sent(&mut self, wanted: &Request) -> Result<()> {
        if !inspect::has_requests(self.driver.task) {
            self.told.fallbacks.push("this backend lists no requests, so the write was not checked".into());
            return Ok(());
        }
        let limit = Instant::now() + self.patience;
        let fits = |wanted: &Request, sent: &NetworkEntry, status: u16| {
            url::Url::parse(&sent.url).is_ok_and(|url| wanted.fits(&sent.method, url.path(), status))
        };
        loop {
            let mut writes = inspect::writes(self.driver.task, &self.writes.since);
            writes.retain(|sent| !self.writes.counted.contains(&sent.id));
            if let Some(sent) = writes.iter().find(|sent| sent.status.is_some_and(|status| fits(wanted, sent, status)))
            {
                self.writes.counted.push(sent.id.clone());
                return Ok(());
            }
            if Instant::now() >= limit {
                let any = Request { status: None, ..wanted.clone() };
                let why = match writes.iter().rfind(|sent| fits(&any, sent, 200)).map(|sent| sent.status) {
                    Some(Some(status)) => {
                        format!("that request got status {status}, so the site may not have taken it.")
                    }
                    Some(None) => "that request has had no answer.".into(),
                    None => "the page sent no such request.".into(),
                };
                return Err(Error::new(ErrorKind::NotApplied, why));
            }
            inspect::next_change(self.driver.task).await?;
        }
    }
}
