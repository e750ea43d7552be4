//! Writes a first suite for a site.

mod crawl;
mod masks;
mod spread;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use tabhand_core::{Error, ErrorKind, Result, Task, inspect};
use url::{Position, Url};

use self::masks::suggest;
use crate::line::FAILED;
use crate::suite::page_name;
use crate::visit::logins_of;
use crate::{Flow, ReplayOptions, Suite, Variables};

/// How a first suite is made.
#[derive(Debug, Clone, Default)]
pub struct DraftOptions {
    /// The most pages.
    pub limit: usize,
    /// The flow that logs in: its path from here, and from the suite's folder.
    pub login: Option<(PathBuf, String)>,
    /// Values for that flow's variables.
    pub variables: Variables,
    /// Whether tasks start with the logins of the setting `storage_state`.
    pub has_stored_logins: bool,
    /// How pages are opened, and the login is replayed.
    pub replay: ReplayOptions,
}

/// A first suite.
#[derive(Debug, Clone)]
pub struct Draft {
    /// Its file.
    pub text: String,
    /// What its owner must know. The file has them as comments.
    pub notes: Vec<String>,
}

impl Suite {
    /// The most pages in a [`draft`](Self::draft).
    #[doc(hidden)]
    pub const MAX_DRAFT_PAGES: usize = 200;

    /// A first suite for a site: pages at or below `url`, from its sitemap and its links.
    ///
    /// Each page is loaded twice, and masks are suggested for what differs.
    #[doc(hidden)]
    pub async fn draft(url: &str, options: &DraftOptions, new_task: impl AsyncFn() -> Result<Task>) -> Result<Draft> {
        let (limit, dispatcher) = (options.limit, &options.replay.dispatcher);
        let wrong = |why: String| Error::new(ErrorKind::Argument, why);
        if !(1..=Self::MAX_DRAFT_PAGES).contains(&limit) {
            return Err(wrong(format!("a first suite has from 1 to {} pages.", Self::MAX_DRAFT_PAGES)));
        }
        let start = Url::parse(&inspect::complete_url(url)?).ok().filter(|url| url.scheme().starts_with("http"));
        let start = start.ok_or_else(|| wrong("a first suite needs the http or https address of a site.".into()))?;
        let login = options.login.as_ref().map(|(path, _)| login_flow(path, &start, &options.variables)).transpose()?;
        // As in a check, the pages get only what the login leaves behind.
        let visitor = async || {
            let Some(login) = &login else { return new_task().await };
            let (logins, mut task) = (logins_of(login, &new_task, &options.replay).await?, new_task().await?);
            task.load_storage_state(&logins).await?;
            Ok(task)
        };
        let mut task = visitor().await?;
        let site = crawl::crawl(dispatcher, &mut task, start, limit).await;
        _ = task.close().await;
        let site = site?;

        // Another task, so that what belongs to one visitor differs too.
        let (mut task, mut entries) = (visitor().await?, Vec::new());
        for (url, first) in &site.pages {
            let second = crawl::look_at(dispatcher, &mut task, url).await;
            entries.push((url, second.map(|second| suggest(first, &second.lines)).unwrap_or_default()));
        }
        _ = task.close().await;

        let is_shared = |mask: &&String| entries.iter().filter(|(_, it)| it.masks.contains(*mask)).count() > 1;
        let shared: BTreeSet<_> = entries.iter().flat_map(|(_, it)| &it.masks).filter(is_shared).collect();
        let mut text = format!("version = 1\nbase = {}\n{}", string(&site.origin), masks_line(shared.iter().copied()));
        options.login.iter().for_each(|(_, path)| _ = writeln!(text, "login = {}", string(path)));
        let notes = notes(&site, options);
        notes.iter().for_each(|note| _ = writeln!(text, "# {note}"));
        if site.left_out > 0 {
            _ = writeln!(text, "# At least {} more pages were found. --limit takes more than {limit}.", site.left_out);
        }
        let mut names = BTreeSet::new();
        for (url, suggested) in &entries {
            _ = writeln!(text, "\n[[page]]\nurl = {}", string(&url[Position::BeforePath..]));
            let name = page_name(url.as_str(), false).to_lowercase();
            if !names.insert(name.clone()) {
                _ = writeln!(text, "name = \"{}-{}\"", &name[..name.floor_char_boundary(90)], text.len());
            }
            text += &masks_line(suggested.masks.iter().filter(|mask| !shared.contains(mask)));
            for line in &suggested.unsteady {
                _ = writeln!(text, "# This differs between two loads, and needs an `ignore`: {line}");
            }
        }
        Ok(Draft { text, notes })
    }
}

/// A suite gives its flows `base`, so the login gets it here too.
fn login_flow(path: &std::path::Path, start: &Url, given: &Variables) -> Result<Flow> {
    let mut variables = given.clone();
    variables.entry("base".into()).or_insert(start.origin().ascii_serialization());
    let flow = Flow::load(path, &variables)?;
    if let Some(unknown) = given.keys().find(|name| *name != "base" && !flow.variables().any(|it| it == *name)) {
        return Err(Error::new(ErrorKind::Argument, format!("{} has no variable {unknown:?}.", path.display())));
    }
    Ok(flow)
}

fn notes(site: &crawl::Site, options: &DraftOptions) -> Vec<String> {
    let given = options.variables.keys().filter(|name| *name != "base");
    let given: Vec<_> = given.map(|name| format!("TABHAND_VAR_{}", name.to_uppercase())).collect();
    let asks_password =
        site.pages.iter().take(1).flat_map(|(_, lines)| lines).any(|it| it.states().contains("(password)"));
    let failing = site.pages.iter().filter(|(_, lines)| lines.iter().any(|line| line.role == FAILED)).count();
    let notes = [
        (!given.is_empty(), format!("The values of --var are not stored. Give them again, or set {}.", given.join(", "))),
        (
            options.has_stored_logins && options.login.is_none(),
            "These pages were seen with the logins of storage_state, which a suite does not hold. Give each check \
             that setting too, or add `login = \"FILE.flow\"`."
                .into(),
        ),
        (
            asks_password && options.login.is_none(),
            "The first page asks for a password. To reach the pages behind it, give --login FLOW.".into(),
        ),
        (
            asks_password && options.login.is_some(),
            "The first page asks for a password after the login. End that flow with an `expect`, to know that it worked.".into(),
        ),
        (failing > 0, format!("On {failing} of these pages a request fails. Their baselines will accept that.")),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
}

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn masks_line<'a>(masks: impl Iterator<Item = &'a String>) -> String {
    let masks: Vec<_> = masks.map(|mask| string(mask)).collect();
    if masks.is_empty() { String::new() } else { format!("masks = [{}]\n", masks.join(", ")) }
}
