//! Every setting: its name, type and default.

use super::value::Kind::{
    self, Address, Arguments, Choice, Count, Flag, List, Path, Paths, Program, Size, Span, Table, Text, Token,
};

pub(super) struct Key {
    pub name: &'static str,
    pub kind: Kind,
    /// As a user would write it. Empty means unset.
    pub default: &'static str,
}

impl Key {
    pub fn variable(&self) -> String {
        format!("TABHAND_{}", self.name.replace('.', "_").to_uppercase())
    }
}

const fn key(name: &'static str, kind: Kind, default: &'static str) -> Key {
    Key { name, kind, default }
}

pub(super) static KEYS: &[Key] = &[
    key("backend", Choice(&["cdp", "webdriver", "cloud"]), "cdp"),
    key("browser", Program, ""),
    key("headed", Flag, "false"),
    key("viewport", Size, "1280x720"),
    key("locale", Text, ""),
    key("timezone", Text, ""),
    key("user_agent", Text, ""),
    key("proxy", Address, ""),
    key("args", Arguments, ""),
    key("budget", Count(0), "2000"),
    key("tools", List, ""),
    key("max_tasks", Count(1), "64"),
    key("storage_state", Path, ""),
    key("page_hooks", Flag, "true"),
    key("timeouts.call", Span, "20s"),
    key("timeouts.settle", Span, "5s"),
    key("timeouts.target", Span, "2s"),
    key("timeouts.start", Span, "2m"),
    key("timeouts.idle", Span, "15m"),
    key("downloads.dir", Path, ""),
    key("downloads.max_megabytes", Count(0), "1024"),
    key("record.dir", Path, ""),
    key("handover.listen", Text, "127.0.0.1:0"),
    key("handover.url", Text, ""),
    key("handover.timeout", Span, "10m"),
    key("tls.authorities", Paths, ""),
    key("tls.accept", List, ""),
    key("journal.dir", Path, ""),
    key("journal.pictures", Choice(&["failure", "always", "never"]), "failure"),
    key("journal.max_megabytes", Count(1), "500"),
    key("permissions.location", List, ""),
    key("permissions.clipboard", List, ""),
    key("permissions.notifications", List, ""),
    key("permissions.camera", List, ""),
    key("permissions.microphone", List, ""),
    key("policy.allow", List, ""),
    key("policy.deny", List, ""),
    key("policy.allow_files", Flag, "false"),
    key("policy.upload_dirs", Paths, ""),
    key("policy.expressions", Flag, "true"),
    key("policy.show_credentials", Flag, "false"),
    key("cdp.url", Address, ""),
    key("cdp.headers", Token, ""),
    key("cdp.default_context", Flag, "false"),
    key("cdp.first_tab", Flag, "false"),
    key("cdp.profile_dir", Path, ""),
    key("webdriver.url", Address, ""),
    key("webdriver.driver", Program, ""),
    key("webdriver.browser_name", Text, ""),
    key("webdriver.capabilities", Table, ""),
    key("cloud.provider", Choice(&["browserbase", "steel", "kernel", "browser-use", "browserless"]), "browserbase"),
    key("cloud.api_key", Token, ""),
    key("cloud.base_url", Address, ""),
    key("cloud.project_id", Text, ""),
    key("cloud.region", Text, ""),
    key("cloud.context_id", Text, ""),
    key("cloud.proxies", Flag, "false"),
    key("cloud.proxy_country", Text, ""),
    key("cloud.keep_alive", Flag, "false"),
    key("cloud.session_timeout", Span, ""),
    key("vision.provider", Choice(&["anthropic", "gemini", "openai"]), ""),
    key("vision.model", Text, ""),
    key("vision.base_url", Address, ""),
    key("vision.api_key", Token, ""),
    key("vision.timeout", Span, "1m"),
    key("vision.auto", Flag, "false"),
    key("vision.dir", Path, ""),
    key("mcp.token", Token, ""),
    key("mcp.allowed_origins", List, ""),
];

/// A name without its letter case and its marks between words, which people vary.
pub(super) fn squeezed(name: &str) -> String {
    name.replace(['_', '-', ' '], "").to_lowercase()
}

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
