//! `tabhand check`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, ValueHint, value_parser};
use serde_json::json;
use tabhand::check::{
    Baselines, CheckOptions, Colour, DraftOptions, Report, Severity, StableOptions, Suite, Variables,
};
use tabhand::{Config, ErrorKind, Trust};

use crate::flows::{replay_flags, replay_options, variables};
use crate::invocation::{Invocation, tell_distrust};
use crate::outcome::{Failure, Outcome, finish, print, report};
use crate::paths::path_from;
use crate::runtime::{with_browser, with_browsers};

pub const DEFAULT_SUITE: &str = "tabhand-check.toml";
const DEFAULT_LIMIT: usize = 20;
const COULD_NOT_RUN: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  tabhand check --init localhost:3000                  Write a first tabhand-check.toml
  tabhand check --init localhost:3000 --login login.flow
  tabhand check                                        Run tabhand-check.toml
  tabhand check localhost:3000 login.flow --baselines baselines
  tabhand check --update                               Accept the changes
  tabhand check --update --only orders                 Accept those of one entry
  tabhand check --html report.html --junit report.xml
  tabhand check --against firefox                      Compare two backends

Exit codes:
  0 same, 1 changed, 2 could not run";

pub fn command() -> Command {
    let flag = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let path = |name, value, help| flag(name, value, help).value_parser(value_parser!(PathBuf));
    let subjects = Arg::new("subjects").value_name("SUITE|URL|FILE|FLOW").value_hint(ValueHint::FilePath);
    let switch =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    Command::new("check")
        .about("Compare what an agent sees with stored baselines")
        .args([
            subjects.action(ArgAction::Append).help("One .toml suite, or any number of pages and .flow files"),
            path("baselines", "DIR", "Where the baselines are [default: baselines]"),
            switch("update", "Accept the changes, and write the baselines"),
            flag("only", "NAME", "Check or update only this entry or baseline").action(ArgAction::Append),
            switch("prune", "Remove the baselines that no entry of the suite has"),
            flag("fail-on", "SEVERITY", "The least that fails: error, warning or notice [default: notice]"),
            flag("init", "URL", "Write a first suite from the site's sitemap and links")
                .conflicts_with_all(["update", "upgrade", "only", "prune", "against", "html", "junit", "markdown"]),
            flag("limit", "N", "The most pages that --init takes [default: 20]")
                .value_parser(value_parser!(usize))
                .requires("init"),
            path("login", "FLOW", "The flow that logs in, for --init").requires("init"),
            switch("upgrade", "Write again only the baselines that an older tabhand wrote").conflicts_with("update"),
            flag("mask", "TEXT", "Mask what fits, such as 'Updated {date}'").action(ArgAction::Append),
            flag("ignore", "LOCATOR", "Leave out a region, such as css=.advert").action(ArgAction::Append),
            flag("max-tokens", "N", "Fail a page that costs more").value_parser(value_parser!(usize)),
            flag("against", "PROFILE|BACKEND|BROWSER", "Compare with this, instead of with baselines")
                .conflicts_with_all(["update", "upgrade", "baselines", "prune"]),
            path("html", "FILE", "Write a report with screenshots"),
            switch("no-pictures", "Keep no picture beside a baseline, for a later report"),
            path("junit", "FILE", "Write JUnit XML"),
            path("markdown", "FILE", "Write a summary for a pull request"),
            switch("full", "Print every result, finding and diff"),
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

fn init(url: &str, invocation: &Invocation) -> Outcome {
    let file = invocation.text("subjects").unwrap_or(DEFAULT_SUITE);
    if !is_suite(file) {
        return Err(Failure::usage("--init takes one URL, and perhaps a .toml file to write."));
    }
    if Path::new(file).exists() {
        return Err(Failure::usage(format!("{file} exists. Remove it, or name another .toml file to write.")));
    }
    let limit = invocation.matches.get_one("limit").copied().unwrap_or(DEFAULT_LIMIT);
    let folder = Path::new(file).parent().unwrap_or(Path::new(""));
    let login = invocation.matches.get_one::<PathBuf>("login").map(|path| (path.clone(), path_from(folder, path)));
    let (config, variables) = (invocation.config()?, variables(invocation)?);
    if login.is_none() && !variables.is_empty() {
        return Err(Failure::usage("with --init, --var is for the flow of --login. Give that too."));
    }
    let has_stored_logins = config.entries().iter().any(|entry| entry.key == "storage_state" && entry.value.is_some());
    with_browser(&config, async |browser| {
        let replay = replay_options(invocation, browser, "check");
        let options = DraftOptions { limit, login, variables, has_stored_logins, replay };
        let draft = Suite::draft(url, &options, || browser.task()).await?;
        write(Path::new(file), &draft.text)?;
        let pages = draft.text.lines().filter(|line| *line == "[[page]]").count();
        // A suite that replays a flow must be named, or trusted.
        let first = format!(
            "wrote {file}, with {pages} of the site's pages. Read it; `tabhand check {}` then writes their baselines.",
            shell_word(file)
        );
        let lines: Vec<_> = [first].into_iter().chain(draft.notes.iter().map(|note| format!("note: {note}"))).collect();
        report(
            json!({"text": lines.join("\n"), "file": file, "pages": pages, "notes": draft.notes}),
            invocation.wants_json(),
        )
    })
}

fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:=@,+".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// This command line with only what decides the baselines. Reports are shared, so what may be a credential is `***`.
fn own_command(invocation: &Invocation, conceal: impl Fn(&str) -> String) -> String {
    let given = |name: &str| invocation.matches.get_raw(name).into_iter().flatten().map(|it| it.to_string_lossy());
    let mut words: Vec<_> = given("subjects").map(|subject| shell_word(&conceal(&subject))).collect();
    for name in ["baselines", "mask", "ignore", "config", "profile", "backend", "browser", "var", "set"] {
        for value in given(name) {
            let value = match value.split_once('=').filter(|_| matches!(name, "var" | "set")) {
                Some(("base" | "viewport" | "storage_state", _)) | None => conceal(&value),
                Some((key, _)) => format!("{key}=***"),
            };
            words.push(format!("--{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(&value)));
        }
    }
    words.extend(invocation.matches.get_flag("no-pictures").then(|| "--no-pictures".into()));
    ["tabhand check".into()].into_iter().chain(words).collect::<Vec<_>>().join(" ")
}

fn is_suite(subject: &str) -> bool {
    subject.to_lowercase().ends_with(".toml")
}

fn write(file: &Path, text: &str) -> Result<(), Failure> {
    tabhand_core::inspect::write_whole(file, text.as_bytes()).map_err(|error| {
        Failure::new(ErrorKind::File, format!("{} cannot be written: {}.", file.display(), error.kind()))
    })
}

fn check(invocation: &Invocation) -> Outcome {
    if let Some(url) = invocation.text("init") {
        return init(url, invocation);
    }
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
    options.keeps_pictures = !invocation.matches.get_flag("no-pictures");
    options.progress = true;
    options.prune = invocation.matches.get_flag("prune");
    options.fail_on = invocation.text("fail-on").map(str::parse::<Severity>).transpose()?;
    with_browsers(&configs.iter().collect::<Vec<_>>(), async |browsers| {
        options.replay = replay_options(invocation, &browsers[0], "check");
        let mut blank = browsers[0].task().await?;
        options.command = own_command(invocation, |text| tabhand_core::inspect::conceal(&blank, text));
        _ = blank.close().await;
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
    let is_entry = |name: &str| {
        let is_other = Path::new(name).is_file() || name.contains([':', '/']);
        !is_other && Suite::load(DEFAULT_SUITE, &variables).and_then(|suite| suite.only(&[name])).is_ok()
    };
    let mut suite = match subjects[..] {
        [] if !Path::new(DEFAULT_SUITE).exists() => {
            return Err(Failure::usage(format!("there is no {DEFAULT_SUITE} here. Give a suite, or URLs and files.")));
        }
        [] => found_suite(&variables)?,
        [file] if is_suite(file) => Suite::load(file, &variables)?,
        _ if subjects.iter().any(|subject| is_suite(subject)) => {
            return Err(Failure::usage("a suite is checked alone. Put the other pages in it."));
        }
        _ if invocation.matches.get_flag("prune") => {
            return Err(Failure::usage("--prune needs a suite, which says what is stale."));
        }
        [name] if is_entry(name) => {
            return Err(Failure::usage(format!("{name} is a name in {DEFAULT_SUITE}. Give it as --only {name}.")));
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
    let only: Vec<_> = many("only").collect();
    Ok(if only.is_empty() { suite } else { suite.only(&only)? })
}

/// The working directory's suite, which may be a stranger's.
fn found_suite(variables: &Variables) -> Result<Suite, Failure> {
    let suite = Suite::load(DEFAULT_SUITE, variables)?;
    let is_trusted =
        || std::fs::read(DEFAULT_SUITE).is_ok_and(|text| Trust::of_user().covers(DEFAULT_SUITE.as_ref(), &text));
    match suite.beyond_looking().filter(|_| !is_trusted()) {
        None => Ok(suite),
        Some(what) => Err(Failure::new(
            ErrorKind::Forbidden,
            format!(
                "the {DEFAULT_SUITE} in this folder is not trusted, and it {what}. Read it, then run `tabhand trust {DEFAULT_SUITE}` or `tabhand check {DEFAULT_SUITE}`."
            ),
        )),
    }
}

/// The config with another profile, or else with another backend or browser.
fn other_config(invocation: &Invocation, other: &str) -> Result<Config, Failure> {
    let flags = invocation.config_flags()?;
    let (first, mut second) =
        (flags.load()?, Config::other_side(flags.file.as_deref(), flags.profile.as_deref(), other)?);
    let chooses_browser = |key: &str| ["backend", "browser", "webdriver.browser_name"].contains(&key);
    for (key, value) in flags.overrides.iter().filter(|(key, _)| !chooses_browser(key)) {
        second.set(key, value)?;
    }
    if second.distrust() != first.distrust() {
        tell_distrust(&second);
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
    let text = if invocation.matches.get_flag("full") { Report::full_text } else { Report::text };
    if !invocation.wants_json() {
        print(text(report, if wants_colour { Colour::Always } else { Colour::Never }));
    }
    let forms =
        [("html", Report::html as fn(&Report) -> String), ("junit", Report::junit), ("markdown", Report::markdown)];
    for (flag, form) in forms {
        invocation.matches.get_one::<PathBuf>(flag).map(|file| write(file, &form(report))).transpose()?;
    }
    if invocation.wants_json() {
        print(json!({
            "ok": report.exit_code() == 0, "text": text(report, Colour::Never), "results": report.json(),
            "findings": report.grouped_json(), "notes": report.notes,
        }));
    }
    Ok(ExitCode::from(report.exit_code()))
}
