//! A suite: the pages and flows to check, and what to leave out of each.

mod file;
mod names;

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use tabhand_backend::Viewport;
use tabhand_core::{Error, ErrorKind, Mock, Result, inspect};
use tabhand_flow::Step;
use tabhand_snapshot::Locator;
use url::{Position, Url};

pub(crate) use self::names::page_name;
use self::names::stem;
use crate::server::Server;
use crate::source::{Mistakes, suggestion};
use crate::{Flow, Severity, StableOptions, Variables};

const DEFAULT_BASELINES: &str = "baselines";

/// Pages and flows, each with a baseline of its own.
#[derive(Debug, Clone)]
pub struct Suite {
    pub(crate) items: Vec<Item>,
    pub(crate) baselines: PathBuf,
    /// Every locator outside a flow, with where it was written.
    pub(crate) locators: Vec<(String, Locator)>,
    /// Runs once, and leaves its cookies and local storage to the entries.
    pub(crate) login: Option<Flow>,
    pub(crate) server: Option<Server>,
    pub(crate) fail_on: Option<Severity>,
    pub(crate) is_from_file: bool,
    /// The names of the baselines to check, if not all.
    pub(crate) only: Option<HashSet<String>>,
}

#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub name: String,
    /// Where it was written.
    place: String,
    pub subject: Subject,
    pub options: StableOptions,
    pub max_tokens: Option<usize>,
    /// What must show before the page is read.
    pub ready: Option<Locator>,
    /// The error status that is right for it.
    pub status: Option<u16>,
    pub viewport: Option<Viewport>,
    pub mocks: Vec<Mock>,
    /// Whether it starts from the suite's login.
    pub logs_in: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Subject {
    Page(String),
    Flow(Flow),
}

impl Suite {
    /// A suite of URLs, and of flows by the paths of their `.flow` files, with its baselines in `baselines`.
    #[doc(hidden)]
    pub fn of(subjects: &[impl AsRef<str>], variables: &Variables) -> Result<Self> {
        let (mut items, mut mistakes) = (Vec::new(), Mistakes::default());
        for written in subjects.iter().map(AsRef::as_ref) {
            let found = if written.to_lowercase().ends_with(".flow") {
                Flow::load(written, variables).map(|flow| (stem(Path::new(written)), Subject::Flow(flow)))
            } else {
                inspect::complete_url(written).map(|url| (page_name(&url, true), Subject::Page(url)))
            };
            items.extend(mistakes.keep(found).map(|(name, subject)| Item::new(name, shown(written), subject)));
        }
        for name in variables.keys() {
            unused(name, items.iter().filter_map(Item::flow)).into_iter().for_each(|why| mistakes.add("--var", why));
        }
        Self::new(items).checked(mistakes)
    }

    fn new(items: Vec<Item>) -> Self {
        let (baselines, locators) = (DEFAULT_BASELINES.into(), Vec::new());
        Self { items, baselines, locators, login: None, server: None, fail_on: None, is_from_file: false, only: None }
    }

    /// Checks, or updates, only the entries and baselines of these names.
    pub fn only(self, names: &[impl AsRef<str>]) -> Result<Self> {
        let mut all = Vec::new();
        for item in &self.items {
            for (name, _) in item.checkpoints() {
                let on_any_viewport = name.split('@').next().unwrap_or_default().to_owned();
                all.push([name, on_any_viewport, item.name.clone() + &item.suffix(), item.name.clone()]);
            }
        }
        let mut only = HashSet::new();
        for name in names.iter().map(|name| name.as_ref().trim().trim_end_matches(".txt")) {
            let is_named = |names: &&[String; 4]| names.iter().any(|it| it.to_lowercase() == name.to_lowercase());
            let found: Vec<_> = all.iter().filter(is_named).map(|[name, ..]| name.clone()).collect();
            if found.is_empty() {
                let advice = suggestion(name, &all.iter().map(|[name, ..]| name.as_str()).collect::<Vec<_>>());
                return Err(Error::new(ErrorKind::Argument, format!("the suite has no entry {name:?}. {advice}")));
            }
            only.extend(found);
        }
        Ok(Self { only: Some(only), ..self })
    }

    /// The items that have a baseline to check.
    pub(crate) fn selected(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !self.checkpoints_of(item).is_empty())
    }

    /// Those of [`Item::checkpoints`] that are to be checked.
    pub(crate) fn checkpoints_of(&self, item: &Item) -> Vec<(String, usize)> {
        let mut checkpoints = item.checkpoints();
        checkpoints.retain(|(name, _)| self.only.as_ref().is_none_or(|only| only.contains(name)));
        checkpoints
    }

    /// Keeps the baselines in this folder.
    #[must_use]
    pub fn with_baselines(self, folder: impl Into<PathBuf>) -> Self {
        Self { baselines: folder.into(), ..self }
    }

    /// Adds these masks and ignored regions to every page and flow.
    #[must_use]
    #[doc(hidden)]
    pub fn leaving_out(mut self, more: &StableOptions) -> Self {
        self.locators.extend(more.ignored.iter().map(|locator| ("an ignored region".into(), locator.clone())));
        for item in &mut self.items {
            item.options.masks.extend(more.masks.iter().cloned());
            item.options.ignored.extend(more.ignored.iter().cloned());
        }
        self
    }

    /// Sets the most tokens that any whole page may cost.
    #[must_use]
    pub fn with_max_tokens(mut self, tokens: usize) -> Self {
        self.items.iter_mut().for_each(|item| item.max_tokens = Some(tokens));
        self
    }

    /// Whether a page is a local file, which the task's policy must then allow.
    #[doc(hidden)]
    pub fn opens_files(&self) -> bool {
        self.items.iter().any(|item| matches!(&item.subject, Subject::Page(url) if url.starts_with("file:")))
    }

    /// What it does beyond opening web pages and keeping baselines in the working directory, such as `runs a command`.
    #[doc(hidden)]
    pub fn beyond_looking(&self) -> Option<&'static str> {
        // Links are followed, as a write would.
        let real = |path: &Path| Path::new(".").join(path).ancestors().find_map(|place| place.canonicalize().ok());
        let is_here = |path: PathBuf| {
            let is_plain = path.components().all(|part| part != Component::ParentDir);
            is_plain && real(&path).zip(real(Path::new("."))).is_some_and(|(path, here)| path.starts_with(here))
        };
        let baselines = self.items.iter().flat_map(Item::checkpoints).map(|(name, _)| self.path_of(&name));
        let mut baselines = baselines.flat_map(|path| [crate::before::path_beside(&path), path]);
        let powers = [
            (self.server.is_some(), "runs a command"),
            (self.login.is_some() || self.items.iter().any(|item| item.flow().is_some()), "replays flows"),
            (self.opens_files(), "opens files"),
            (self.items.iter().any(|item| !item.mocks.is_empty()), "fixes responses"),
            (!baselines.all(is_here), "keeps baselines outside this folder"),
        ];
        powers.into_iter().find_map(|(has, what)| has.then_some(what))
    }

    /// Some file systems are blind to case, so names must differ in more than that.
    fn checked(self, mut mistakes: Mistakes) -> Result<Self> {
        let mut places = HashMap::new();
        for item in &self.items {
            for (name, _) in item.checkpoints() {
                if let Some(other) = places.insert(name.to_lowercase(), &item.place) {
                    let why = format!(
                        "its baseline {name}.txt is also that of {other}. Give one another name, in a suite or a flow"
                    );
                    mistakes.add(&item.place, why);
                }
            }
        }
        mistakes.finish(self)
    }
}

impl Item {
    fn new(name: String, place: String, subject: Subject) -> Self {
        let (options, max_tokens, ready, status, viewport, mocks) = Default::default();
        Self { name, place, subject, options, max_tokens, ready, status, viewport, mocks, logs_in: true }
    }

    pub fn flow(&self) -> Option<&Flow> {
        if let Subject::Flow(flow) = &self.subject { Some(flow) } else { None }
    }

    fn suffix(&self) -> String {
        self.viewport.map(|Viewport { width, height }| format!("@{width}x{height}")).unwrap_or_default()
    }

    /// The name of each baseline, with how many steps of the flow come before it.
    pub fn checkpoints(&self) -> Vec<(String, usize)> {
        let (steps, suffix) = (self.flow().map_or(&[][..], |flow| &flow.steps), self.suffix());
        let named = steps.iter().zip(1..).filter_map(|(step, done)| match &step.step {
            Step::Snapshot(name) => Some((format!("{}.{name}{suffix}", self.name), done)),
            _ => None,
        });
        let mut all: Vec<_> = named.collect();
        if all.last().is_none_or(|(_, done)| *done < steps.len()) {
            all.push((format!("{}{suffix}", self.name), steps.len()));
        }
        all
    }
}

fn unused<'a>(name: &str, flows: impl Iterator<Item = &'a Flow>) -> Option<String> {
    let mut known: Vec<_> = flows.flat_map(Flow::variables).chain(["base"]).collect();
    known.sort_unstable();
    known.dedup();
    (!known.contains(&name)).then(|| format!("no flow declares the variable {name:?}. {}", suggestion(name, &known)))
}

/// An address without its credentials.
fn shown(address: &str) -> String {
    let url = Url::parse(address).ok().filter(|url| url.password().is_some());
    url.map_or(address.into(), |url| format!("{}://{}", url.scheme(), &url[Position::BeforeHost..]))
}
