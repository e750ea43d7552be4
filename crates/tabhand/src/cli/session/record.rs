//! The file that a session leaves behind unless it is closed, so that the next one is no silent or weaker stand-in.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tabhand::{Config, ErrorKind};
use toml::Value;

use crate::outcome::Failure;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// Each value in force as TOML, with credentials masked.
    settings: BTreeMap<String, String>,
    pub was_idle: bool,
    /// In full, since a later command may run in another folder.
    #[serde(default)]
    pub journal_dir: Option<PathBuf>,
}

pub fn path(socket: &Path) -> PathBuf {
    socket.with_extension("session")
}

impl Record {
    pub fn of(config: &Config) -> Self {
        let settings = config.entries().into_iter().filter_map(|entry| Some((entry.key, entry.value?))).collect();
        let journal_dir = config.journal_dir().and_then(|folder| std::path::absolute(folder).ok());
        Self {
            version: VERSION,
            settings,
            was_idle: false,
            journal_dir: journal_dir.filter(|it| it.to_str().is_some()),
        }
    }

    pub fn read(socket: &Path) -> Option<Self> {
        serde_json::from_slice::<Self>(&std::fs::read(path(socket)).ok()?).ok().filter(|it| it.version == VERSION)
    }

    pub fn write(&self, socket: &Path) -> io::Result<()> {
        tabhand_core::inspect::write_whole(&path(socket), &serde_json::to_vec(self)?)
    }

    /// Decides whether this session may follow the last one of its name. If there was one, returns what to tell of it.
    pub fn succeed(&self, socket: &Path, name: &str) -> Result<Option<String>, Failure> {
        let refuse = |why: String| Failure::new(ErrorKind::Forbidden, format!("not done: session {name} {why}"));
        let afresh = "run `tabhand close` to start afresh.";
        let last = match std::fs::read(path(socket)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok()),
        };
        let Some(last) = last.filter(|last| last.version == VERSION) else {
            return Err(refuse(format!("has ended, and its policy cannot be read. To go on, {afresh}")));
        };
        let ended = if last.was_idle { "ended because it was idle" } else { "ended without being closed" };
        let added = self.settings.keys().filter(|key| !last.settings.contains_key(*key));
        let changed = last.settings.keys().filter(|key| last.settings.get(*key) != self.settings.get(*key));
        let changed: Vec<_> = changed.chain(added).map(String::as_str).collect();
        let value = |record: &Self, key: &str| record.settings.get(key).and_then(|value| value.parse().ok());
        let weaker = changed.iter().filter(|key| is_weaker(key, value(&last, key), value(self, key)));
        let had = |key: &&str| last.settings.get(*key).map_or(format!("no {key}"), |value| format!("{key} = {value}"));
        let weaker: Vec<_> = weaker.map(had).collect();
        if !weaker.is_empty() {
            let had = weaker.join(" and ");
            return Err(refuse(format!(
                "{ended}. It had {had}, and this command would start one that allows more. Give the same settings, or {afresh}"
            )));
        }
        let others = if changed.is_empty() { String::new() } else { format!(", with another {}", changed.join(", ")) };
        Ok(Some(format!("session {name} {ended}, so its tabs, refs and logins are gone. This is a new one{others}.")))
    }
}

/// Whether a changed setting may let an agent do what it could not.
fn is_weaker(key: &str, old: Option<Value>, new: Option<Value>) -> bool {
    let items = |list: &Option<Value>| list.as_ref().and_then(Value::as_array).cloned().unwrap_or_default();
    let is_within =
        |part: &Option<Value>, whole: &Option<Value>| items(part).iter().all(|it| items(whole).contains(it));
    match key {
        // An empty one admits everything.
        "policy.allow" | "tools" => !items(&old).is_empty() && (items(&new).is_empty() || !is_within(&new, &old)),
        "policy.deny" => !is_within(&old, &new),
        "policy.upload_dirs" => new.is_none() || !is_within(&new, &old),
        _ if key.starts_with("permissions.") || key.starts_with("tls.") => !is_within(&new, &old),
        "policy.allow_files" | "policy.expressions" | "policy.show_credentials" => new == Some(Value::Boolean(true)),
        _ if key.starts_with("secrets.") => {
            let allows = |secret: &Option<Value>| secret.as_ref().is_some_and(|it| it.get("expressions").is_some());
            old.is_some() && allows(&new) && !allows(&old)
        }
        // Without it, traffic would leave by another way.
        "proxy" => old.is_some(),
        _ => key.starts_with("policy."),
    }
}

#[test]
fn only_a_policy_that_allows_more_is_weaker() {
    for (key, old, new, expected) in [
        ("policy.allow", "['a', 'b']", "['a']", false),
        ("policy.allow", "", "['a']", false),
        ("policy.allow", "['a']", "['a', 'b']", true),
        ("policy.allow", "['a']", "[]", true),
        ("tools", "['click']", "", true),
        ("policy.deny", "['a']", "['a', 'b']", false),
        ("policy.deny", "['a']", "", true),
        ("policy.upload_dirs", "[]", "", true),
        ("policy.upload_dirs", "", "[]", false),
        ("policy.expressions", "false", "true", true),
        ("policy.allow_files", "true", "false", false),
        ("secrets.pw", "{ env = 'A' }", "{ env = 'A', expressions = true }", true),
        ("proxy", "'http://a'", "", true),
        ("viewport", "'800x600'", "'900x600'", false),
    ] {
        assert_eq!(is_weaker(key, old.parse().ok(), new.parse().ok()), expected, "{key}: {old} to {new}");
    }
}
