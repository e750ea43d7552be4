//! A suite: the pages and flows to check, and what to leave out of each.

mod file;
mod names;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tabhand_core::{Result, inspect};
use tabhand_flow::Step;
use tabhand_snapshot::Locator;
use url::{Position, Url};

use self::names::{page_name, stem};
use crate::source::{Mistakes, suggestion};
use crate::{Flow, StableOptions, Variables};

const DEFAULT_BASELINES: &str = "baselines";

/// Pages and flows, each with a baseline of its own.
#[derive(Debug, Clone)]
pub struct Suite {
    pub(crate) items: Vec<Item>,
    pub(crate) baselines: PathBuf,
    /// Every locator outside a flow, with where it was written.
    pub(crate) locators: Vec<(String, Locator)>,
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
}

#[derive(Debug, Clone)]
pub(crate) enum Subject {
    Page(String),
    Flow(Flow),
}

impl Suite {
    /// A suite of URLs, and of flows by the paths of their `.flow` files, with its baselines in `baselines`.
    pub fn of(subjects: &[impl AsRef<str>], variables: &Variables) -> Result<Self> {
        let (mut items, mut mistakes) = (Vec::new(), Mistakes::default());
        for written in subjects.iter().map(AsRef::as_ref) {
            let found = if written.to_lowercase().ends_with(".flow") {
                Flow::load(written, variables).map(|flow| (stem(Path::new(written)), Subject::Flow(flow)))
            } else {
                inspect::complete_url(written).map(|url| (page_name(&url, true), Subject::Page(url)))
            };
            let (options, place) = (StableOptions::default(), shown(written));
            items.extend(mistakes.keep(found).map(|(name, subject)| Item {
                name,
                place,
                subject,
                options,
                max_tokens: None,
                ready: None,
            }));
        }
        for name in variables.keys() {
            unused(name, &items).into_iter().for_each(|why| mistakes.add("--var", why));
        }
        Self { items, baselines: DEFAULT_BASELINES.into(), locators: Vec::new() }.checked(mistakes)
    }

    /// Keeps the baselines in this folder.
    #[must_use]
    pub fn with_baselines(self, folder: impl Into<PathBuf>) -> Self {
        Self { baselines: folder.into(), ..self }
    }

    /// Adds these masks and ignored regions to every page and flow.
    #[must_use]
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
    pub fn opens_files(&self) -> bool {
        self.items.iter().any(|item| matches!(&item.subject, Subject::Page(url) if url.starts_with("file:")))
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
    /// The name of each baseline, with how many steps of the flow come before it.
    pub fn checkpoints(&self) -> Vec<(String, usize)> {
        let Subject::Flow(flow) = &self.subject else { return vec![(self.name.clone(), 0)] };
        let named = flow.steps.iter().zip(1..).filter_map(|(step, done)| match &step.step {
            Step::Snapshot(name) => Some((format!("{}.{name}", self.name), done)),
            _ => None,
        });
        let mut all: Vec<_> = named.collect();
        if all.last().is_none_or(|(_, done)| *done < flow.steps.len()) {
            all.push((self.name.clone(), flow.steps.len()));
        }
        all
    }
}

fn unused(name: &str, items: &[Item]) -> Option<String> {
    let flows = items.iter().filter_map(|item| if let Subject::Flow(flow) = &item.subject { Some(flow) } else { None });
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
