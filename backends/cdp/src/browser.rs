//! One browser and the connection to it, from start to end.

use std::sync::{Arc, Weak};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{CloseParams, GetVersionParams};
use futures_util::future::join_all;
use tabhand_backend::{Error, Result, SessionOptions};
use tabhand_rpc::{Connection, Event, Handler, Transport};
use tokio::time::timeout;

use crate::host::Host;
use crate::link::Link;
use crate::process::{Launched, Process};
use crate::setup::{Place, Setup};
use crate::state::{Shared, State};
use crate::{CdpOptions, Proxy, endpoint};

/// A browser process that is silent for this long is taken for dead. Its answer involves no page.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
/// Well below the idle limits of load balancers (often 60 s) and of Browserbase (10 minutes).
const HEARTBEAT: Duration = Duration::from_secs(30);
/// How long a close waits for the browser's last answers.
pub(crate) const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

/// Held by the connector and by each session. Dropping it closes the connection.
pub(crate) struct Browser {
    pub setup: Arc<Setup>,
    pub shared: Arc<Shared>,
}

impl Browser {
    pub async fn launch(options: &CdpOptions, session: &SessionOptions) -> Result<Arc<Self>> {
        let proxy = options.proxy.as_deref().map(Proxy::parse).transpose()?;
        let Launched { process, transport, error_output } = Process::launch(options, proxy.as_ref(), session)?;
        let browser = Self::over(transport, Place::Launched(process), options, proxy);
        if browser.answers().await {
            return Ok(browser);
        }
        browser.shutdown().await;
        let said = timeout(CLOSE_TIMEOUT, error_output).await.ok().and_then(Result::ok).unwrap_or_default();
        let advice = if options.headed && said.contains("DISPLAY") {
            "A headed browser needs a display: set DISPLAY, or run headless."
        } else if said.to_lowercase().contains("sandbox") || said.contains("namespace") {
            tabhand_rpc::SANDBOX_ADVICE
        } else if options.profile_dir.is_some() {
            "Close any other browser that uses the profile folder, or choose another folder."
        } else {
            "Check that it is Chromium, Chrome or Edge, and that it starts by hand with your extra arguments."
        };
        let said = if said.is_empty() { said } else { format!(" Its error output: {said}") };
        Err(Error::Start(format!("the browser did not start. {advice}{said}")))
    }

    pub async fn attach(url: &str, options: &CdpOptions) -> Result<Arc<Self>> {
        let proxy = options.proxy.as_deref().map(Proxy::parse).transpose()?;
        if options.profile_dir.is_some() || (options.default_context && proxy.is_some()) {
            let advice = "Start the browser with it instead, or remove the setting.";
            return Err(Error::Start(format!(
                "a running browser's profile folder or proxy cannot be changed. {advice}"
            )));
        }
        if options.first_tab && !options.default_context {
            return Err(Error::Start("cdp.first_tab needs cdp.default_context, where that tab is. Set both.".into()));
        }
        let transport = endpoint::dial(url, &options.headers).await.map_err(|error| {
            let advice = match options.url.as_deref().is_some_and(crate::discover::is_auto) {
                true => "Try again, and click Allow when the browser asks.",
                false => {
                    "Check the URL and its headers, and that the browser runs with --remote-debugging-port. For \
                    the Chrome that you use yourself, set cdp.url to auto."
                }
            };
            Error::Start(format!("could not attach to the browser: {error}. {advice}"))
        })?;
        let place = Place::Attached { loopback: endpoint::is_loopback(url), port: endpoint::loopback_port(url) };
        Ok(Self::over(transport, place, options, proxy))
    }

    pub fn over(transport: Transport, place: Place, options: &CdpOptions, proxy: Option<Proxy>) -> Arc<Self> {
        let setup = Arc::new(Setup::new(place, options.clone(), proxy));
        let shared = Shared::new(setup.clone(), |shared| start(transport, shared));
        tokio::spawn(keep_alive(Arc::downgrade(&shared)));
        Arc::new(Self { setup, shared })
    }

    pub fn is_alive(&self) -> bool {
        self.shared.lock().lost.is_none()
    }

    async fn answers(&self) -> bool {
        let version = self.shared.lock().link.send(GetVersionParams::default());
        matches!(timeout(ANSWER_TIMEOUT, version).await, Ok(Ok(_)))
    }

    /// Ends every session, and the process if it is ours.
    pub async fn shutdown(&self) {
        let (link, closes) = self.shared.change(|state| {
            let mut closes = Vec::new();
            match self.setup.place {
                Place::Launched(_) if self.setup.isolates() => {}
                Place::Launched(_) => closes.push(state.link.send(CloseParams::default())),
                _ => closes = state.session_keys().into_iter().flat_map(|key| state.dispose(key)).collect(),
            }
            state.lose("it was shut down");
            (state.link.clone(), closes)
        });
        let _ = timeout(CLOSE_TIMEOUT, join_all(closes)).await;
        link.connection.close();
        if let Place::Launched(process) = &self.setup.place {
            process.clone().end().await;
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.shared.change(|state| {
            state.lose("it was shut down");
            state.link.connection.close();
        });
    }
}

fn start(transport: Transport, shared: Weak<Shared>) -> Link {
    Link::browser(&Connection::start(transport, Listener(shared)))
}

struct Listener(Weak<Shared>);

impl Handler for Listener {
    fn event(&mut self, _: &Connection, event: Event<'_>) {
        if let Some(shared) = self.0.upgrade()
            && let Err(error) = shared.change(|state| state.handle(event))
        {
            tracing::debug!(event.method, %error, "skipped an event");
        }
    }

    fn closed(&mut self, reason: &str) {
        let Some(shared) = self.0.upgrade() else { return };
        let place = shared.change(|state| {
            match state.setup.place {
                // A new connection that drops before its first answer is not worth a third.
                Place::Hosted(_) if !state.reconnecting => state.suspend(),
                Place::Launched(_) => state.lose("its process ended"),
                _ => state.lose(reason),
            }
            state.setup.place.clone()
        });
        match place {
            Place::Launched(process) => drop(tokio::spawn(process.end())),
            Place::Hosted(host) => drop(tokio::spawn(reconnect(shared, host, reason.to_owned()))),
            Place::Attached { .. } => {}
        }
    }
}

/// Calls wait meanwhile. The tabs keep their ids, so the session goes on where it was.
async fn reconnect(shared: Arc<Shared>, host: Arc<dyn Host>, reason: String) {
    let wanted = shared.lock().lost.is_none();
    if wanted && let Some(transport) = host.reconnect().await {
        let mut state = shared.lock();
        if state.lost.is_none() {
            return state.resume(start(transport, Arc::downgrade(&shared)));
        }
    }
    let reason = host.advice_on_loss().unwrap_or(reason);
    shared.change(|state| state.lose(&reason));
    if let Err(error) = host.release().await {
        tracing::warn!(%error, "a leased browser was not released");
    }
}

/// Keeps an idle socket open, and notices a frozen browser or a connection that died without a word.
async fn keep_alive(shared: Weak<Shared>) {
    let living = |state: &State| state.lost.is_none().then(|| state.link.clone());
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let Some(link) = shared.upgrade().and_then(|shared| living(&shared.lock())) else { return };
        if timeout(ANSWER_TIMEOUT, link.send(GetVersionParams::default())).await.is_err() {
            link.connection.close();
        }
    }
}
