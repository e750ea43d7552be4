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
    Attached { loopback: bool },
    Hosted(Arc<dyn Host>),
}

/// What does not change while the browser runs.
pub(crate) struct Setup {
    pub place: Place,
    pub options: CdpOptions,
    pub proxy: Option<Proxy>,
}

impl Setup {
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
        let has_proxy = self.proxy.is_some() || !tabhand_rpc::Gate::fits(&self.options.args);
        matches!(self.place, Place::Launched(_)) && self.isolates() && !has_proxy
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
            Place::Attached { loopback } => *loopback && !self.is_users_context(),
            Place::Hosted(host) => host.files().is_some(),
        }
    }
}
