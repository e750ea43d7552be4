//! What one task may have of its own.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use tabhand_backend::Connector;
use tabhand_core::{Result, Settings, StorageState};

/// A task's own settings, secrets and login. The settings can narrow the browser's policy, and never widen it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskOptions {
    /// Each by its name in the config, such as `locale` or `policy.allow`, and written as in an environment variable.
    pub settings: BTreeMap<String, String>,
    /// By their names, beside the browser's.
    pub secrets: BTreeMap<String, TaskSecret>,
    /// The logins that it starts with, in place of the browser's.
    #[serde(deserialize_with = "as_saved", skip_serializing)]
    pub state: Option<StorageState>,
}

/// A value that the agent types as `{{name}}`, and never sees.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskSecret {
    /// The value, or the seed of one-time codes.
    pub value: String,
    /// Where it may be typed, such as `https://shop.example`.
    pub origins: Vec<String>,
    /// Whether the value is such a seed.
    #[serde(default)]
    pub totp: bool,
}

impl TaskSecret {
    /// A plain secret.
    pub fn new(value: &str, origins: &[&str]) -> Self {
        Self { value: value.into(), origins: origins.iter().map(ToString::to_string).collect(), totp: false }
    }
}

/// Only names, since a proxy's address may hold a password too.
impl fmt::Debug for TaskOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("TaskOptions");
        fields.field("settings", &self.settings.keys()).field("secrets", &self.secrets.keys()).finish_non_exhaustive()
    }
}

fn as_saved<'de, D: Deserializer<'de>>(given: D) -> Result<Option<StorageState>, D::Error> {
    let state = Option::deserialize(given)?.map(crate::state::from_json).transpose();
    state.map_err(|why| serde::de::Error::custom(format!("the state is no storage state: {why}")))
}

/// What a task with options of its own is made of.
pub struct Tailored {
    /// The browser's, with the task's over them.
    pub settings: Settings,
    /// A browser for it alone, where a setting is one that a browser starts with.
    pub connector: Option<Arc<dyn Connector>>,
}

/// Lays a task's options over a browser's settings.
pub type Tailor = Arc<dyn Fn(&Settings, &TaskOptions) -> Result<Tailored> + Send + Sync>;
