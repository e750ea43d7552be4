//! Every setting: its name, type and default, and how far an untrusted file may change it.

use self::Found::{Adds, Fewer, FewerAddresses, FewerTools, First, Free, Later, Lower, Never, Only};
use super::value::Kind::{
    self, Address, Arguments, Choice, Count, Flag, List, Path, Paths, Place, Program, Size, Span, Table, Text, Token,
};
use super::value::{Value, squeezed};

/// How far a file that was only found in the working directory may change a setting.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Found {
    /// Any value is harmless.
    Free,
    /// It names a program, a file, a server or an account, or can cost money or data.
    Never,
    /// Only to this value.
    Only(bool),
    /// Only to a smaller number.
    Lower,
    /// Only to a later one of its choices.
    Later,
    /// Only where the user has not set it.
    First,
    /// Its items are added to the user's.
    Adds,
    /// Only to some of the user's items.
    Fewer,
    /// Only to some of the user's tools. No list is all of them.
    FewerTools,
    /// Only to addresses that the user's list admits.
    FewerAddresses,
}

pub(super) struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// As a user would write it. Empty means unset.
    pub default: &'static str,
    pub found: Found,
}

impl Key {
    pub fn default_value(&self) -> Option<Value> {
        self.kind.read(&self.default.into(), std::path::Path::new("")).ok()?
    }

    pub fn variable(&self) -> String {
        format!("TABHAND_{}", self.name.replace('.', "_").to_uppercase())
    }
}

const fn key(name: &'static str, kind: Kind, default: &'static str, found: Found) -> Key {
    Key { name, kind, default, found }
}

pub(super) static KEYS: &[Key] = &[
    key("backend", Choice(&["cdp", "webdriver", "cloud"]), "cdp", Never),
    key("browser", Program, "", Never),
    key("headed", Flag, "false", Free),
    key("viewport", Size, "1280x720", Free),
    key("locale", Text, "", Free),
    key("timezone", Text, "", Free),
    key("user_agent", Text, "", Free),
    key("proxy", Address, "", Never),
    key("args", Arguments, "", Never),
    key("budget", Count(0), "2000", Free),
    key("tools", List, "", FewerTools),
    key("max_tasks", Count(1), "64", Lower),
    key("storage_state", Path, "", Never),
    key("page_hooks", Flag, "true", Only(true)),
    key("trace", Flag, "false", Only(false)),
    key("timeouts.call", Span, "20s", Free),
    key("timeouts.settle", Span, "5s", Free),
    key("timeouts.target", Span, "2s", Free),
    key("timeouts.start", Span, "2m", Free),
    key("timeouts.idle", Span, "15m", Never),
    key("timeouts.queue", Span, "10s", Never),
    key("timeouts.drain", Span, "30s", Never),
    key("timeouts.approval", Span, "5m", Free),
    key("downloads.dir", Path, "", Never),
    key("downloads.max_megabytes", Count(0), "1024", Lower),
    key("record.dir", Path, "", Never),
    key("jobs.dir", Path, "", Never),
    key("jobs.read_only", Flag, "false", Only(true)),
    key("handover.listen", Text, "127.0.0.1:0", Never),
    key("handover.url", Text, "", Never),
    key("handover.timeout", Span, "10m", Never),
    key("tls.authorities", Paths, "", Fewer),
    key("tls.accept", List, "", Fewer),
    key("journal.dir", Path, "", Never),
    key("journal.pictures", Choice(&["failure", "always", "never"]), "failure", Never),
    key("journal.max_megabytes", Count(1), "500", Never),
    key("permissions.location", List, "", Fewer),
    key("permissions.clipboard", List, "", Fewer),
    key("permissions.notifications", List, "", Fewer),
    key("permissions.camera", List, "", Fewer),
    key("permissions.microphone", List, "", Fewer),
    key("permissions.local_network", List, "", Fewer),
    key("policy.allow", List, "", FewerAddresses),
    key("policy.deny", List, "", Adds),
    key("policy.writes", Choice(&["allow", "ask", "deny"]), "allow", Later),
    key("policy.reads", List, "", Fewer),
    key("policy.private", List, "", First),
    key("policy.approved", List, "", Fewer),
    key("policy.allow_files", Flag, "false", Only(false)),
    key("policy.upload_dirs", Paths, "", Fewer),
    key("policy.expressions", Flag, "true", Only(false)),
    key("policy.show_credentials", Flag, "false", Only(false)),
    key("cdp.url", Address, "", Never),
    key("cdp.headers", Token, "", Never),
    key("cdp.default_context", Flag, "false", Only(false)),
    key("cdp.first_tab", Flag, "false", Only(false)),
    key("cdp.profile_dir", Path, "", Never),
    key("webdriver.url", Address, "", Never),
    key("webdriver.driver", Program, "", Never),
    key("webdriver.browser_name", Text, "", Never),
    key("webdriver.capabilities", Table, "", Never),
    key(
        "cloud.provider",
        Choice(&["browserbase", "steel", "kernel", "browser-use", "browserless"]),
        "browserbase",
        Never,
    ),
    key("cloud.api_key", Token, "", Never),
    key("cloud.base_url", Address, "", Never),
    key("cloud.project_id", Text, "", Never),
    key("cloud.region", Text, "", Never),
    key("cloud.context_id", Text, "", Never),
    key("cloud.proxies", Flag, "false", Never),
    key("cloud.proxy_country", Text, "", Never),
    key("cloud.keep_alive", Flag, "false", Never),
    key("cloud.session_timeout", Span, "", Never),
    key("vision.provider", Choice(&["anthropic", "gemini", "openai"]), "", Never),
    key("vision.model", Text, "", Never),
    key("vision.base_url", Address, "", Never),
    key("vision.api_key", Token, "", Never),
    key("vision.timeout", Span, "1m", Free),
    key("vision.auto", Flag, "false", Only(false)),
    key("vision.dir", Path, "", Never),
    key("mcp.token", Token, "", Never),
    key("mcp.allowed_origins", List, "", Fewer),
    key("mcp.replica", Text, "", Never),
    key("mcp.max_file_megabytes", Count(1), "32", Lower),
    key("mcp.give_logins", Flag, "false", Only(false)),
    key("state.store", Place, "", Never),
    key("state.key", Token, "", Never),
    key("state.expiry", Span, "24h", Never),
];

/// The key of this name, or a sentence that says there is none.
pub(super) fn find(name: &str) -> Result<&'static Key, String> {
    let wanted = squeezed(name);
    KEYS.iter().find(|key| squeezed(key.name) == wanted).ok_or_else(|| {
        let last_part = |name: &str| squeezed(name.rsplit('.').next().unwrap_or_default());
        let names = KEYS.iter().map(|key| key.name);
        let close = names.clone().find(|known| strsim::osa_distance(&squeezed(known), &wanted) <= 2);
        let misplaced = || names.clone().find(|known| last_part(known) == last_part(name));
        let advice = match close.or_else(misplaced).or_else(|| tabhand_tools::nearest(name, names.clone())) {
            Some(near) if near.contains('.') || !name.contains('.') => format!("Did you mean {near}?"),
            Some(near) => format!("Did you mean {near}? In a file, it goes above the first [section]."),
            None => "`tabhand config` lists them all.".into(),
        };
        format!("there is no setting {name:?}. {advice}")
    })
}
