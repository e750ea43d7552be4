//! Where a browser runs, and what follows from that.

use std::path::Path;
use std::sync::Arc;

use crate::host::Host;
use crate::process::Process;
use crate::{CdpOptions, Proxy};

/// Where the browser runs.
#[derive(Clone)]
pub(crate) enum Place {
    Launched(Process),
    Attached { loopback: bool, port: Option<u16> },
    Hosted(Arc<dyn Host>),
}

/// What does not change while the browser runs.
pub(crate) struct Setup {
    pub place: Place,
    pub options: CdpOptions,
    pub proxy: Option<Proxy>,
    /// Whether no proxy and no rule of the browser's own is known to decide where a name leads.
    pub plain_names: bool,
}

impl Setup {
    pub fn new(place: Place, options: CdpOptions, proxy: Option<Proxy>) -> Self {
        let plain_names = proxy.is_none() && options.proxy.is_none() && tabhand_rpc::Gate::fits(&options.args);
        Self { place, options, proxy, plain_names }
    }

    /// Whether each session gets a context of its own, rather than one session the default context.
    pub fn isolates(&self) -> bool {
        match self.place {
            Place::Launched(_) => self.options.profile_dir.is_none(),
            Place::Attached { .. } => !self.options.default_context,
            Place::Hosted(ref host) => host.reuses_profile(),
        }
    }

    /// Whether a session's context may also hold a person's own tabs.
    pub fn is_users_context(&self) -> bool {
        matches!(self.place, Place::Attached { .. }) && self.options.default_context
    }

    /// Whether a person is at this browser, so that no tab of ours may come to the front.
    pub fn is_in_use(&self) -> bool {
        self.options.url.as_deref().is_some_and(crate::discover::is_auto)
    }

    /// The gate takes the place of a context's proxy, and the browser must be able to reach it.
    pub fn can_have_gate(&self) -> bool {
        matches!(self.place, Place::Launched(_)) && self.isolates() && self.plain_names
    }

    /// Whether a name leads where it does for us. Asking about each request of a remote browser would cost a round trip.
    pub fn shares_our_names(&self) -> bool {
        self.plain_names && matches!(self.place, Place::Launched(_) | Place::Attached { loopback: true, .. })
    }

    /// The loopback port at which the browser takes commands, if it has one.
    pub async fn debugging_port(&self) -> Option<u16> {
        match &self.place {
            Place::Launched(process) => {
                let given =
                    self.options.args.iter().rev().find_map(|it| it.strip_prefix("--remote-debugging-port="))?;
                let announced = tokio::fs::read_to_string(process.profile.join("DevToolsActivePort")).await;
                let port = if given == "0" { announced.as_deref().ok()?.lines().next()? } else { given };
                port.parse().ok()
            }
            Place::Attached { port, .. } => *port,
            Place::Hosted(_) => None,
        }
    }

    /// A context's proxy does not inherit the hosts that the command line exempts.
    pub fn proxy_bypass(&self) -> Option<String> {
        self.options.args.iter().rev().find_map(|flag| flag.strip_prefix("--proxy-bypass-list=")).map(String::from)
    }

    /// Where files must pass through, if the browser is on this machine and cannot reach ours.
    pub fn shared_folder(&self) -> Option<&Path> {
        if let Place::Launched(process) = &self.place { process.shared_folder.as_deref() } else { None }
    }

    pub fn host(&self) -> Option<&Arc<dyn Host>> {
        if let Place::Hosted(host) = &self.place { Some(host) } else { None }
    }

    pub fn can_download(&self) -> bool {
        match &self.place {
            Place::Launched(_) => true,
            // Redirecting the default context would take a person's own downloads away.
            Place::Attached { loopback, .. } => *loopback && !self.is_users_context(),
            Place::Hosted(host) => host.files().is_some(),
        }
    }
}
