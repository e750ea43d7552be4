//! What a `tabhand.toml` may set when it was only found in the working directory, which may be a stranger's.

use tabhand_core::UrlPolicy;
use tabhand_tools::same_name;

use super::file::Layer;
use super::keys::{Found, Key};
use super::value::Kind;
use super::{Config, Value};

impl Config {
    /// Takes in as much of a layer as allows no more than before. Returns the keys that were not taken whole.
    pub(super) fn narrow(&mut self, layer: Layer, source: &str) -> Vec<&'static str> {
        let mut held = Vec::new();
        for (key, value) in layer.values {
            let wanted = value.or_else(|| key.default_value());
            if wanted.as_ref() == self.value(key.name) {
                continue;
            }
            let (taken, is_whole) = self.narrowed(key, wanted);
            if let Some(taken) = taken {
                self.put(key, taken, source);
            }
            held.extend((!is_whole).then_some(key.name));
        }
        let is_users = |(name, secret): (&String, _)| self.secrets.get(name).is_some_and(|(own, _)| own == secret);
        held.extend((!layer.secrets.iter().all(is_users)).then_some("secrets"));
        held
    }

    /// The new value, if there is one, and whether it is all that was wanted.
    fn narrowed(&self, key: &Key, wanted: Option<Value>) -> (Option<Option<Value>>, bool) {
        let own = self.list(key.name);
        let list = |items: Vec<String>| Some(Some(Value::List(items)));
        match (key.found, wanted) {
            (Found::Free, wanted) => (Some(wanted), true),
            (Found::Only(safe), wanted) if wanted == Some(Value::Flag(safe)) => (Some(wanted), true),
            (Found::Lower, Some(Value::Count(count))) if (1..self.count(key.name)).contains(&count) => {
                (Some(Some(Value::Count(count))), true)
            }
            (Found::Later, Some(Value::Text(choice))) if let Kind::Choice(choices) = key.kind => {
                let place = |choice: &str| choices.iter().position(|it| *it == choice);
                let is_later = place(&choice) > self.text(key.name).as_deref().and_then(place);
                (is_later.then_some(Some(Value::Text(choice))), is_later)
            }
            (Found::First, wanted) if own.is_empty() => (Some(wanted), true),
            (Found::Adds, Some(Value::List(mut items))) => {
                items.retain(|item| !own.contains(item));
                (list([own, items].concat()), true)
            }
            (Found::Fewer, Some(Value::List(items))) => {
                let (kept, more): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| own.contains(item));
                (list(kept), more.is_empty())
            }
            (Found::FewerTools, Some(Value::List(items))) if !items.is_empty() => {
                let is_offered = |name: &String| own.is_empty() || own.iter().any(|own| same_name(own, name));
                let (kept, more): (Vec<_>, Vec<_>) = items.into_iter().partition(is_offered);
                (if kept.is_empty() { None } else { list(kept) }, more.is_empty())
            }
            (Found::FewerAddresses, Some(Value::List(items))) if !items.is_empty() => {
                let (mut kept, more): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| admits(&own, item));
                kept.extend(own.iter().filter(|item| !more.is_empty() && admits(&more, item)).cloned());
                // An empty list would admit everything.
                (if kept.is_empty() { None } else { list(kept) }, more.is_empty())
            }
            (Found::FewerAddresses, _) => (None, own.is_empty()),
            _ => (None, false),
        }
    }
}

/// Whether an allow list admits all that a pattern does. Each part that the pattern leaves open is tried twice.
fn admits(list: &[String], pattern: &str) -> bool {
    let none: &[&str] = &[];
    let (Ok(policy), Ok(_)) = (UrlPolicy::new(list, none), UrlPolicy::new(&[pattern], none)) else {
        // The mistake is reported when the settings are made.
        return true;
    };
    is_admitted_by(&policy, pattern)
}

pub(super) fn is_admitted_by(policy: &UrlPolicy, pattern: &str) -> bool {
    let (scheme, rest) = pattern.trim().split_once("://").unwrap_or(("*", pattern.trim()));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    // In an address these would end the host, and hide the port that is tried.
    if authority.contains(['#', '?', '\\']) {
        return false;
    }
    let (host, port) = authority.rsplit_once(':').filter(|_| !authority.ends_with(']')).unwrap_or((authority, "*"));
    let schemes = if scheme == "*" { ["http", "https"] } else { [scheme; 2] };
    let ports = if port == "*" { ["1", "65535"] } else { [port; 2] };
    let hosts = match host.strip_prefix("*.") {
        Some(domain) => [domain.to_owned(), format!("any-name-at-all.{domain}")],
        None => ["any-name-at-all.invalid", "any-name-at-all.test"].map(|any| host.replace('*', any)),
    };
    let path = path.trim_end_matches("/*").trim_end_matches('/');
    let is_admitted =
        |scheme: &str, host: &str, port: &str| policy.check(&format!("{scheme}://{host}:{port}{path}")).is_ok();
    schemes.iter().all(|scheme| hosts.iter().all(|host| ports.iter().all(|port| is_admitted(scheme, host, port))))
}
