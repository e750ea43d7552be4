//! `tabhand check`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, ValueHint, value_parser};
use serde_json::json;
use tabhand::check::{Baselines, CheckOptions, Colour, Report, StableOptions, Suite};
use tabhand::{Config, ErrorKind};

use crate::flows::{replay_flags, replay_options, variables};
use crate::invocation::Invocation;
use crate::outcome::{Failure, Outcome, finish, print};
use crate::runtime::with_browsers;

const DEFAULT_SUITE: &str = "tabhand-check.toml";
const COULD_NOT_RUN: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  tabhand check                                        Run tabhand-check.toml
  tabhand check localhost:3000 login.flow --baselines baselines
  tabhand check --update                               Accept the changes
  tabhand check --html report.html --junit report.xml
  tabhand check --against cloud                        Compare two backends

Exit codes:
  0 same, 1 changed, 2 could not run";

pub fn command() -> Command {
    let flag = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let path = |name, value, help| flag(name, value, help).value_parser(value_parser!(PathBuf));
    let subjects = Arg::new("subjects").value_name("SUITE|URL|FILE|FLOW").value_hint(ValueHint::FilePath);
    let update = Arg::new("update").long("update").action(ArgAction::SetTrue);
    let upgrade = Arg::new("upgrade").long("upgrade").action(ArgAction::SetTrue).conflicts_with("update");
    Command::new("check")
        .about("Compare what an agent sees with stored baselines")
        .args([
            subjects.action(ArgAction::Append).help("One .toml suite, or any number of pages and .flow files"),
            path("baselines", "DIR", "Where the baselines are [default: baselines]"),
            update.help("Accept the changes, and write the baselines"),
            upgrade.help("Write again only the baselines of older snapshot rules"),
            flag("mask", "TEXT", "Mask what fits, such as 'Updated {date}'").action(ArgAction::Append),
            flag("ignore", "LOCATOR", "Leave out a region, such as css=.advert").action(ArgAction::Append),
            flag("max-tokens", "N", "Fail a page that costs more").value_parser(value_parser!(usize)),
            flag("against", "PROFILE|BACKEND|BROWSER", "Compare with this, instead of with baselines")
                .conflicts_with_all(["update", "upgrade", "baselines"]),
            path("html", "FILE", "Write a report with screenshots"),
            path("junit", "FILE", "Write JUnit XML"),
            flag("jobs", "N", "Pages open at once").default_value("4").value_parser(value_parser!(u16).range(1..=64)),
            flag("color", "WHEN", "Colour the diff").default_value("auto").value_parser(["auto", "always", "never"]),
        ])
        .args(replay_flags())
        .after_help(EXAMPLES)
}

pub fn run(invocation: &Invocation) -> Outcome {
    check(invocation).or_else(|failure| {
        finish(Err(failure), invocation.wants_json());
        Ok(COULD_NOT_RUN.into())
    })
}

fn check(invocation: &Invocation) -> Outcome {
    let suite = suite(invocation)?;
    let mut configs = vec![invocation.config()?];
    configs.extend(invocation.text("against").map(|other| other_config(invocation, other)).transpose()?);
    for config in configs.iter_mut().filter(|_| suite.opens_files()) {
        config.set("policy.allow_files", "true")?;
    }
    let is_ci = std::env::var("CI").is_ok_and(|ci| !matches!(ci.to_lowercase().as_str(), "" | "0" | "false"));
    let mut options = CheckOptions::default();
    options.baselines = match (invocation.matches.get_flag("update"), is_ci) {
        _ if invocation.matches.get_flag("upgrade") => Baselines::Upgrade,
        (true, _) => Baselines::Update,
        (false, true) => Baselines::Keep,
        (false, false) => Baselines::AddMissing,
    };
    options.jobs = invocation.matches.get_one::<u16>("jobs").map_or(options.jobs, |jobs| (*jobs).into());
    options.screenshots = invocation.matches.contains_id("html");
    options.progress = true;
    options.replay = replay_options(invocation);
    with_browsers(&configs.iter().collect::<Vec<_>>(), async |browsers| {
        let report = match browsers {
            [first, second] => suite.compare(|| first.task(), || second.task(), &options).await?,
            _ => suite.check(|| browsers[0].task(), &options).await?,
        };
        tell(&report, invocation)
    })
}

fn suite(invocation: &Invocation) -> Result<Suite, Failure> {
    let many = |name: &str| invocation.matches.get_many::<String>(name).into_iter().flatten().map(String::as_str);
    let (subjects, variables): (Vec<_>, _) = (many("subjects").collect(), variables(invocation)?);
    let ends_with = |subject: &str, ending: &str| subject.to_lowercase().ends_with(ending);
    let mut suite = match subjects[..] {
        [] if !Path::new(DEFAULT_SUITE).exists() => {
            return Err(Failure::usage(format!("there is no {DEFAULT_SUITE} here. Give a suite, or URLs and files.")));
        }
        [] => Suite::load(DEFAULT_SUITE, &variables)?,
        [file] if ends_with(file, ".toml") => Suite::load(file, &variables)?,
        _ if subjects.iter().any(|subject| ends_with(subject, ".toml")) => {
            return Err(Failure::usage("a suite is checked alone. Put the other pages in it."));
        }
        _ => {
            let address =
                |it: &&str| if ends_with(it, ".flow") { Ok((*it).into()) } else { crate::tools::page_url(it) };
            Suite::of(&subjects.iter().map(address).collect::<Result<Vec<String>, _>>()?, &variables)?
        }
    };
    let masked = many("mask").try_fold(StableOptions::default(), StableOptions::mask)?;
    suite = suite.leaving_out(&many("ignore").try_fold(masked, StableOptions::ignore)?);
    if let Some(folder) = invocation.matches.get_one::<PathBuf>("baselines") {
        suite = suite.with_baselines(folder);
    }
    if let Some(tokens) = invocation.matches.get_one("max-tokens") {
        suite = suite.with_max_tokens(*tokens);
    }
    Ok(suite)
}

/// The config with another profile, or else with another backend or browser.
fn other_config(invocation: &Invocation, other: &str) -> Result<Config, Failure> {
    let flags = invocation.config_flags()?;
    let (first, mut second) =
        (invocation.config()?, Config::other_side(flags.file.as_deref(), flags.profile.as_deref(), other)?);
    let chooses_browser = |key: &str| ["backend", "browser", "webdriver.browser_name"].contains(&key);
    for (key, value) in flags.overrides.iter().filter(|(key, _)| !chooses_browser(key)) {
        second.set(key, value)?;
    }
    let values = |config: &Config| config.entries().into_iter().map(|entry| entry.value).collect::<Vec<_>>();
    if values(&first) == values(&second) {
        return Err(Failure::usage(format!(
            "--against {other} would compare a backend with itself. It is in use already."
        )));
    }
    Ok(second)
}

fn tell(report: &Report, invocation: &Invocation) -> Outcome {
    let wants_colour = match invocation.text("color") {
        Some("auto") => std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()),
        when => when == Some("always"),
    };
    if !invocation.wants_json() {
        print(report.text(if wants_colour { Colour::Always } else { Colour::Never }));
    }
    for (flag, write) in [("html", Report::html as fn(&Report) -> String), ("junit", Report::junit)] {
        if let Some(file) = invocation.matches.get_one::<PathBuf>(flag) {
            let failed = |error: std::io::Error| format!("{} cannot be written: {}.", file.display(), error.kind());
            tabhand_core::inspect::write_whole(file, write(report).as_bytes())
                .map_err(|error| Failure::new(ErrorKind::File, failed(error)))?;
        }
    }
    if invocation.wants_json() {
        print(json!({"ok": report.exit_code() == 0, "text": report.text(Colour::Never), "results": report.json()}));
    }
    Ok(ExitCode::from(report.exit_code()))
}
