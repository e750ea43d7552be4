//! Where the browser runs, as its server tells before any session is opened.

use std::time::Duration;

use serde_json::Value;
use tabhand_backend::{Error, Result};
use tabhand_rpc::root_cause;
use url::Url;

use crate::browser::Browser;

/// `/status` does no work, so a server that takes longer is not there.
const STATUS_TIMEOUT: Duration = Duration::from_secs(15);

/// Where the browser runs, which decides how files reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// On this machine, with our files.
    Here,
    /// Behind a plain driver on another machine.
    Elsewhere,
    /// On a Selenium Grid node, which may keep downloads for us to fetch.
    Grid { downloads: bool },
}

/// Asks the server what it is. A Grid would hold a request that no node can serve in its queue for minutes.
pub(crate) async fn place_of(url: &Url, browser: &Browser) -> Result<Place> {
    let status = status(url).await.map_err(|error| {
        let error = error.without_url();
        let why = if error.is_timeout() { "it did not answer".into() } else { root_cause(&error) };
        Error::Start(format!("the WebDriver server cannot be used: {why}. Check its URL, and that it is running."))
    })?;
    let Some(nodes) = status["value"]["nodes"].as_array() else {
        return Ok(if tabhand_rpc::is_loopback(url) { Place::Here } else { Place::Elsewhere });
    };
    let slots = nodes.iter().filter_map(|node| node["slots"].as_array()).flatten().map(|slot| &slot["stereotype"]);
    let (fitting, others): (Vec<_>, Vec<_>) = slots
        .partition(|slot| slot["browserName"].as_str().is_some_and(|name| name.eq_ignore_ascii_case(&browser.name)));
    if let (None, Some(other)) = (fitting.first(), others.first()) {
        return Err(Error::Start(format!(
            "no node of the Grid offers {}. Add one, or ask for a browser that it has, such as {}.",
            browser.name, other["browserName"]
        )));
    }
    // Asking for downloads rules out the nodes that do not keep them.
    let downloads = !fitting.is_empty() && fitting.iter().all(|slot| slot["se:downloadsEnabled"] == true);
    Ok(Place::Grid { downloads })
}

async fn status(url: &Url) -> reqwest::Result<Value> {
    let mut url = url.clone();
    url.set_path(&format!("{}status", url.path()));
    let client = tabhand_rpc::http_client(&url).no_proxy().timeout(STATUS_TIMEOUT);
    client.build()?.get(url).send().await?.error_for_status()?.json().await
}
