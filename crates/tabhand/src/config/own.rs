//! A task's own settings, which may narrow its browser's and never widen them.

use tabhand_core::{Error, ErrorKind, Result, Secret, Settings};
use tabhand_tools::TaskOptions;

use super::found::is_admitted_by;
use super::{Config, keys, wrong};

/// A browser starts with these, so a task that sets one gets a browser to itself.
const AT_START: &[&str] = &["locale", "timezone", "user_agent", "proxy"];
const OTHERS: &[&str] = &[
    "viewport",
    "budget",
    "timeouts.call",
    "timeouts.settle",
    "timeouts.target",
    "policy.allow",
    "policy.deny",
    "policy.writes",
    "policy.private",
    "policy.approved",
    "policy.expressions",
];

fn wider(key: &str) -> Error {
    let message = format!("not done: a task's {key} may only narrow what its browser or its tenant allows.");
    Error::new(ErrorKind::Forbidden, message)
}

impl Config {
    /// `base` is what the browser was built with, which may be narrower than this config. Also returns the config of
    /// the task's own browser, if it needs one.
    pub(crate) fn for_task(&self, base: &Settings, options: &TaskOptions) -> Result<(Settings, Option<Self>)> {
        let (mut given, mut at_start, mut names) = (Self::default(), None, Vec::new());
        for (name, value) in &options.settings {
            let key = keys::find(name).map_err(wrong)?.name;
            if AT_START.contains(&key) {
                at_start.get_or_insert_with(|| self.clone()).set(key, value)?;
            } else if OTHERS.contains(&key) {
                given.set(key, value)?;
            } else {
                return Err(wrong(format!(
                    "a task cannot set {key}. It can set {}.",
                    [AT_START, OTHERS].concat().join(", ")
                )));
            }
            names.push(key);
        }
        let (own, mut settings) = (given.settings()?, base.clone());
        for key in names {
            let is_wider = match key {
                "proxy" => {
                    self.value(key).is_some() && at_start.as_ref().and_then(|it| it.value(key)) != self.value(key)
                }
                "policy.allow" => !given.list(key).iter().all(|pattern| is_admitted_by(&base.policy, pattern)),
                "policy.writes" => own.policy.writes() < base.policy.writes(),
                "policy.approved" => given.list("policy.private").is_empty(),
                "policy.expressions" => own.expressions && !base.expressions,
                _ => false,
            };
            match key {
                _ if is_wider => return Err(wider(key)),
                "viewport" => settings.viewport = own.viewport,
                "budget" => settings.budget = own.budget,
                "timeouts.call" => settings.deadline = own.deadline,
                "timeouts.settle" => settings.settle = own.settle,
                "timeouts.target" => settings.target_wait = own.target_wait,
                _ => {}
            }
        }
        settings.expressions &= own.expressions;
        settings.policy = settings.policy.narrowed(own.policy).ok_or_else(|| wider("policy.private"))?;
        for (name, secret) in &options.secrets {
            let made = match secret.totp {
                true => Secret::totp(name, &secret.value, &secret.origins)?,
                false => Secret::new(name, &secret.value, &secret.origins)?,
            };
            // Dropping the browser's would unmask its value.
            if base.secrets.iter().any(|known| known.name() == name) {
                return Err(wrong(format!(
                    "the config has a secret named {name:?} already. Give the task's another name."
                )));
            }
            settings.secrets.push(made);
        }
        Ok((settings, at_start))
    }
}
