//! The flags that every command takes, and the config that they choose.

use std::io::Write;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use serde::{Deserialize, Serialize};
use tabhand::Config;

use crate::outcome::Failure;

/// One parsed command line.
pub struct Invocation {
    pub matches: ArgMatches,
}

/// What the flags say about the config, in a form that a background process can be handed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ConfigFlags {
    pub file: Option<PathBuf>,
    pub profile: Option<String>,
    pub overrides: Vec<(String, String)>,
}

pub fn flags() -> impl Iterator<Item = Arg> {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    let flags = [
        flag("session", "Which background browser to use")
            .env("TABHAND_SESSION")
            .value_name("NAME")
            .default_value("default"),
        flag("json", "Print one JSON object, for errors too").action(ArgAction::SetTrue),
        flag("config", "Read this file instead of tabhand.toml")
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf)),
        flag("profile", "Use this profile of the config").value_name("NAME"),
        flag("backend", "cdp, webdriver or cloud").value_name("NAME"),
        flag("browser", "The browser's executable").value_name("PATH"),
        flag("headed", "Show the browser's window").action(ArgAction::SetTrue),
        flag("set", "Override any setting, such as viewport=800x600").value_name("KEY=VALUE").action(ArgAction::Append),
    ];
    flags.into_iter().map(|flag| flag.global(true).help_heading("Options of every command"))
}

pub fn task_flag() -> Arg {
    Arg::new("task_id").long("task").value_name("NAME").help("A task of the session, with its own logins and tabs")
}

impl Invocation {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.matches.get_one::<String>(name).map(String::as_str)
    }

    pub fn wants_json(&self) -> bool {
        self.matches.get_flag("json")
    }

    pub fn config(&self) -> Result<Config, Failure> {
        self.config_flags()?.load().inspect(tell_distrust)
    }

    pub fn config_flags(&self) -> Result<ConfigFlags, Failure> {
        let mut overrides = Vec::new();
        for setting in self.matches.get_many::<String>("set").into_iter().flatten() {
            let wrong = || Failure::usage("--set takes KEY=VALUE, such as --set viewport=800x600.");
            overrides.push(setting.split_once('=').ok_or_else(wrong)?);
        }
        overrides.extend(["backend", "browser"].into_iter().filter_map(|key| Some((key, self.text(key)?))));
        overrides.extend(self.matches.get_flag("headed").then_some(("headed", "true")));
        Ok(ConfigFlags {
            file: self.matches.get_one("config").cloned(),
            profile: self.text("profile").map(Into::into),
            overrides: overrides.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
        })
    }
}

/// On standard error, since a program may read the output.
pub fn tell_distrust(config: &Config) {
    if let Some(line) = config.distrust() {
        _ = writeln!(std::io::stderr(), "tabhand: {line}");
    }
}

impl ConfigFlags {
    pub fn load(&self) -> Result<Config, Failure> {
        let mut config = Config::load_from(self.file.as_deref(), self.profile.as_deref())?;
        for (key, value) in &self.overrides {
            config.set(key, value)?;
        }
        Ok(config)
    }
}
