//! Settings in layers: defaults, then each `tabhand.toml` and its profile, then `TABHAND_*` variables, then the caller.

mod apply;
mod backends;
mod file;
mod found;
mod keys;
mod layers;
mod own;
#[cfg(feature = "mcp")]
mod tenants;
#[cfg(test)]
mod tests;
mod trust;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use file::{SecretEntry, TenantEntry};
use keys::{KEYS, Key};
use tabhand_core::{Error, ErrorKind, Result};
pub use trust::Trust;
use value::Value;

const DEFAULT: &str = "default";
const OVERRIDE: &str = "override";
/// Variables that choose what to load, rather than a setting.
const CHOOSERS: &[&str] =
    &["TABHAND_CONFIG", "TABHAND_PROFILE", "TABHAND_SESSION", "TABHAND_LOG", "TABHAND_LOG_FORMAT"];

/// Which browser to use, and the rules for it. The default is a local Chromium, headless, at 1280×720.
///
/// Settings have the names that `tabhand.toml` gives them.
///
/// ```
/// let mut config = tabhand::Config::default();
/// config.set("backend", "webdriver")?.set("timeouts.call", "45s")?;
/// # Ok::<(), tabhand::Error>(())
/// ```
#[derive(Clone)]
pub struct Config {
    /// Each with its source.
    values: BTreeMap<&'static str, (Value, String)>,
    secrets: BTreeMap<String, (SecretEntry, String)>,
    /// The files that were read.
    files: Vec<PathBuf>,
    /// The keys that an untrusted file wanted more of than it got.
    held_back: BTreeSet<&'static str>,
    tenants: BTreeMap<String, TenantEntry>,
    /// The file and the profile that were asked for.
    chosen: (Option<PathBuf>, Option<String>),
}

/// One setting, as it is in force.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigEntry {
    /// Such as `timeouts.call`.
    pub key: String,
    /// Its value as TOML, with credentials masked.
    pub value: Option<String>,
    /// The file, profile or variable that gave it, or `override`. Defaults have none.
    pub source: Option<String>,
}

impl Default for Config {
    fn default() -> Self {
        let (values, secrets, files, held_back, tenants, chosen) = Default::default();
        let mut config = Self { values, secrets, files, held_back, tenants, chosen };
        for key in KEYS {
            config.put(key, None, DEFAULT);
        }
        config
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self.entries().into_iter().filter_map(|it| Some((it.key, it.value?)))).finish()
    }
}

impl Config {
    /// The defaults, under the user's `tabhand.toml`, under the working directory's, under the `TABHAND_*` variables.
    ///
    /// Until the working directory's file is trusted, it can only narrow what is allowed; see [`warnings`](Self::warnings).
    pub fn load() -> Result<Self> {
        Self::load_from(None, None)
    }

    /// Like [`load`](Self::load), with this file or profile instead of the usual one.
    pub fn load_from(file: Option<&Path>, profile: Option<&str>) -> Result<Self> {
        let config = Self::resolve(file, profile, &variables(), Path::new(""))?;
        config.distrust().inspect(|line| tracing::warn!("{line}"));
        Ok(config)
    }

    fn resolve(
        file: Option<&Path>,
        profile: Option<&str>,
        variables: &BTreeMap<String, String>,
        here: &Path,
    ) -> Result<Self> {
        let mut config = Self::default();
        let profile = profile.or(variables.get("TABHAND_PROFILE").map(String::as_str));
        config.chosen = (file.and_then(|file| std::path::absolute(file).ok()), profile.map(Into::into));
        config.add_files(layers::sources(file, variables, here)?, profile)?;
        for (variable, text) in variables.iter().filter(|(variable, _)| variable.starts_with("TABHAND_")) {
            match KEYS.iter().find(|key| key.variable() == *variable) {
                Some(key) => config.read(key, text, variable).map_err(|why| wrong(format!("{variable} {why}")))?,
                None => refuse_if_mistyped(variable)?,
            }
        }
        Ok(config)
    }

    /// Overrides one setting, with a value written as in an environment variable. Empty text restores the default.
    pub fn set(&mut self, key: &str, value: &str) -> Result<&mut Self> {
        let key = keys::find(key).map_err(wrong)?;
        self.read(key, value, OVERRIDE).map_err(|why| wrong(format!("{} {why}", key.name)))?;
        Ok(self)
    }

    /// Every setting, with where its value came from.
    pub fn entries(&self) -> Vec<ConfigEntry> {
        let settings = KEYS.iter().map(|key| {
            let found = self.values.get(key.name);
            let source = found.map(|(_, source)| source.clone()).filter(|source| source != DEFAULT);
            ConfigEntry { key: key.name.into(), value: found.map(|(value, _)| key.kind.show(value)), source }
        });
        let secrets = self.secrets.iter().map(|(name, (secret, source))| ConfigEntry {
            key: format!("secrets.{name}"),
            value: Some(format!(
                "{{ env = {:?}, origins = {:?}{}{}{} }}",
                secret.variable,
                secret.origins,
                secret.http_user.as_ref().map(|user| format!(", http_user = {user:?}")).unwrap_or_default(),
                if secret.is_totp { ", kind = \"totp\"" } else { "" },
                if secret.allows_expressions { ", expressions = true" } else { "" }
            )),
            source: Some(source.clone()),
        });
        let tenants = self.tenants.iter().map(|(name, TenantEntry { variable, profile, max_tasks })| {
            let profile = profile.as_ref().map(|it| format!(", profile = {it:?}")).unwrap_or_default();
            let quota = max_tasks.map(|it| format!(", max_tasks = {it}")).unwrap_or_default();
            let value = Some(format!("{{ token_env = {variable:?}{profile}{quota} }}"));
            ConfigEntry {
                key: format!("tenants.{name}"),
                value,
                source: self.files.last().map(|it| it.display().to_string()),
            }
        });
        settings.chain(secrets).chain(tenants).collect()
    }

    /// The names of the variables that it reads, or that its secrets are in.
    #[doc(hidden)]
    pub fn variables_in_use(&self) -> BTreeSet<String> {
        let given = self.values.values().map(|(_, source)| source.clone()).filter(|it| it.starts_with("TABHAND_"));
        given.chain(self.secrets.values().map(|(secret, _)| secret.variable.clone())).collect()
    }

    /// The files and folders that hold the config, logins, and what tasks have seen.
    pub(crate) fn own_paths(&self) -> Vec<PathBuf> {
        let kept = ["storage_state", "cdp.profile_dir", "journal.dir", "jobs.dir", "state.store"]
            .into_iter()
            .filter_map(|key| self.path(key));
        self.files.iter().cloned().chain(file::own_folder(&variables())).chain(kept).collect()
    }

    fn read(&mut self, key: &'static Key, text: &str, source: &str) -> Result<(), String> {
        let value = key.kind.read(&text.into(), &std::env::current_dir().unwrap_or_default())?;
        self.put(key, value, source);
        Ok(())
    }

    fn put(&mut self, key: &'static Key, value: Option<Value>, source: &str) {
        let default = || Some((key.default_value()?, DEFAULT.into()));
        match value.map(|value| (value, source.into())).or_else(default) {
            Some(entry) => self.values.insert(key.name, entry),
            None => self.values.remove(key.name),
        };
    }

    fn value(&self, key: &str) -> Option<&Value> {
        debug_assert!(KEYS.iter().any(|known| known.name == key), "{key} is not a setting");
        self.values.get(key).map(|(value, _)| value)
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        if let Value::Text(text) = self.value(key)? { Some(text.clone()) } else { None }
    }

    pub(crate) fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(PathBuf::from)
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        self.value(key) == Some(&Value::Flag(true))
    }

    pub(crate) fn duration(&self, key: &str) -> Option<Duration> {
        if let Value::Span(span) = self.value(key)? { Some(*span) } else { None }
    }

    pub(crate) fn list(&self, key: &str) -> Vec<String> {
        if let Some(Value::List(items)) = self.value(key) { items.clone() } else { Vec::new() }
    }

    pub(crate) fn count(&self, key: &str) -> u64 {
        if let Some(Value::Count(count)) = self.value(key) { *count } else { 0 }
    }
}

fn variables() -> BTreeMap<String, String> {
    let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
    let variables = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value)));
    variables.filter(|(_, value)| !value.trim().is_empty()).collect()
}

/// Other `TABHAND_*` variables may be the user's own, such as those that hold secrets.
fn refuse_if_mistyped(variable: &str) -> Result<()> {
    let mut known = KEYS.iter().map(Key::variable).chain(CHOOSERS.iter().map(ToString::to_string));
    let typos = if variable.len() < "TABHAND_BUDGET".len() { 1 } else { 2 };
    match known.find(|known| strsim::osa_distance(known, variable) <= typos) {
        Some(near) if !CHOOSERS.contains(&variable) => {
            Err(wrong(format!("there is no setting {variable}. Did you mean {near}?")))
        }
        _ => Ok(()),
    }
}

fn wrong(message: String) -> Error {
    Error::new(ErrorKind::Argument, message)
}
