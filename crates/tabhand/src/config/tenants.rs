//! The config of each tenant of an HTTP server.

use std::path::Path;

use tabhand_core::Result;

use super::{Config, OVERRIDE, Value, variables, wrong};

/// Where tasks leave files. Each tenant gets a folder of its name in one that is not its alone.
const FOLDERS: &[&str] = &["jobs.dir", "journal.dir", "record.dir", "downloads.dir", "vision.dir", "cdp.profile_dir"];
/// A shorter token could be guessed.
const MIN_TOKEN_CHARS: usize = 16;

pub(crate) struct Tenant {
    pub name: String,
    pub token: String,
    pub config: Config,
}

impl Config {
    /// What names a browser profile that outlasts its tasks, and that cannot be split by tenant.
    fn lasting_profile(&self) -> Option<String> {
        let is_persons =
            self.flag("cdp.default_context") || self.text("cdp.url").is_some_and(|it| it.eq_ignore_ascii_case("auto"));
        match self.text("backend")?.as_str() {
            "cdp" => self.text("cdp.url").filter(|_| is_persons),
            "cloud" => self.text("cloud.context_id"),
            _ => None,
        }
    }

    pub(crate) fn tenants(&self) -> Result<Vec<Tenant>> {
        let (variables, mut tenants) = (variables(), Vec::<Tenant>::new());
        for (name, entry) in &self.tenants {
            let wrong = |why: &str| wrong(format!("tenants.{name}: {why}"));
            let token =
                variables.get(&entry.variable).map(|it| it.trim().to_owned()).filter(|it| it.len() >= MIN_TOKEN_CHARS);
            // The variable goes unnamed, in case the user wrote the token in its place.
            let token = token.ok_or_else(|| {
                wrong("export the variable that token_env names, with a random token of 16 or more characters.")
            })?;
            if tenants.iter().any(|other| other.token == token) || self.text("mcp.token").as_ref() == Some(&token) {
                return Err(wrong("its token is another's too. Give each its own."));
            }
            let profile = entry.profile.as_deref().or(self.chosen.1.as_deref());
            let resolved = Self::resolve(self.chosen.0.as_deref(), profile, &variables, Path::new(""));
            let mut config = resolved.map_err(|error| wrong(&error.to_string()))?;
            config.values.extend(self.values.clone().into_iter().filter(|(_, (_, source))| source == OVERRIDE));
            config
                .values
                .extend(entry.max_tasks.map(|count| ("max_tasks", (Value::Count(count), format!("tenants.{name}")))));
            let others = tenants.iter().map(|other| &other.config).chain(self.text("mcp.token").map(|_| self));
            if config.lasting_profile().is_some_and(|own| others.filter_map(Self::lasting_profile).any(|it| it == own))
            {
                return Err(wrong(
                    "it would share a browser's logins with another, by cdp.url or cloud.context_id. Give each its own.",
                ));
            }
            tenants.push(Tenant { name: name.clone(), token, config });
        }
        for key in FOLDERS {
            let all: Vec<_> = tenants.iter().map(|it| &it.config).chain([self]).filter_map(|it| it.path(key)).collect();
            for Tenant { name, config, .. } in &mut tenants {
                let shared = config.path(key).filter(|own| all.iter().filter(|it| *it == own).count() > 1);
                if let Some((folder, (value, _))) = shared.zip(config.values.get_mut(key)) {
                    *value = Value::Text(folder.join(name).to_string_lossy().into());
                }
            }
        }
        Ok(tenants)
    }

    /// All that another tenant must not upload from.
    pub(crate) fn private_paths(&self) -> Vec<std::path::PathBuf> {
        self.own_paths().into_iter().chain(FOLDERS.iter().filter_map(|key| self.path(key))).collect()
    }
}
