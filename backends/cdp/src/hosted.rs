//! Drives a browser that a service leases out for one session.

use std::sync::Arc;

use tabhand_backend::{BrowserBackend, Result, SessionOptions};
use tabhand_rpc::Transport;

use crate::CdpOptions;
use crate::browser::Browser;
pub use crate::endpoint::dial;
pub use crate::host::{Files, Host};
use crate::session::Session;
use crate::setup::Place;

/// Opens the one session of a leased browser, in its default context, where the service keeps cookies and proxies.
///
/// Of `options`, only the locale, the time zone and the user agent apply.
pub async fn connect(
    transport: Transport,
    host: Arc<dyn Host>,
    options: &CdpOptions,
    session: SessionOptions,
) -> Result<Arc<dyn BrowserBackend>> {
    let browser = Browser::over(transport, Place::Hosted(host), options, None);
    Ok(Session::open(browser, session).await?)
}
