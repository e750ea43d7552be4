//! Keeps a job, be it a flow or a script, on its own sites.

use tabhand_core::{Error, ErrorKind, Result, Task, inspect, quote};

/// Passes if an address that is to be opened, or else the current page, is on one of a job's sites.
pub(crate) fn check_site(task: &Task, address: Option<&str>, sites: &[String]) -> Result<()> {
    let origin_of =
        |address| Some(url::Url::parse(&inspect::complete_url(address).ok()?).ok()?.origin().ascii_serialization());
    let origin = address.map_or_else(|| inspect::origin(task), origin_of);
    if origin.as_ref().is_some_and(|origin| sites.contains(origin)) {
        return Ok(());
    }
    let place = origin.map_or("no site".into(), |origin| quote(&origin));
    Err(Error::new(
        ErrorKind::Forbidden,
        format!("not done: this job runs only on {}, and that is {place}.", sites.join(", ")),
    ))
}
