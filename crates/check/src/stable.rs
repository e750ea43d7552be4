//! The text of a page that is the same from run to run, from port to port and from backend to backend.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use tabhand_core::inspect::{Behaviour, Bookmark, Obstacle};
use tabhand_core::{Error, ErrorKind, Result, Task, inspect};
use tabhand_snapshot::{Locator, Node, quote, shorten};
use url::{Position, Url};

use crate::line::{COVERED, EXCEPTION, FAILED, FORM_BLOCKED, Line, NO_POINTER, Unwritten};
use crate::mask::Mask;
use crate::{requests, styles};

/// Longer ones are mostly tokens and signatures.
const MAX_TARGET_CHARS: usize = 500;
const MAX_EXCEPTION_CHARS: usize = 200;
const MAX_EXCEPTIONS: usize = 20;
const MAX_FAILURES: usize = 50;

/// What to leave out of a page's stable text, because it changes by itself.
#[derive(Debug, Clone, Default)]
pub struct StableOptions {
    pub(crate) masks: Vec<Mask>,
    pub(crate) ignored: Vec<Locator>,
}

impl StableOptions {
    /// Writes whatever fits this text as the text itself, such as `Updated {date}`.
    ///
    /// The placeholders are `{date}`, `{time}`, `{number}`, `{uuid}`, `{word}` and `{any}`.
    pub fn mask(mut self, mask: &str) -> Result<Self> {
        self.masks.push(Mask::parse(mask).map_err(|why| Error::new(ErrorKind::Argument, why))?);
        Ok(self)
    }

    /// Leaves out all that a locator matches, such as `css=.advert`.
    pub fn ignore(mut self, locator: &str) -> Result<Self> {
        let wrong = |why| Error::new(ErrorKind::Argument, format!("{locator:?} is not a locator: {why}"));
        self.ignored.push(locator.parse().map_err(wrong)?);
        Ok(self)
    }

    /// What notes call each mask, and then each ignored region.
    pub(crate) fn rules(&self) -> Vec<String> {
        let masks = self.masks.iter().map(|mask| format!("the mask {:?}", mask.written));
        masks.chain(self.ignored.iter().map(|locator| format!("the ignored region {locator}"))).collect()
    }
}

/// The whole current page as a snapshot with no refs, ports, focus or positions.
///
/// A baseline holds the same lines without the marks of styles, and adds what controls do and what went wrong.
pub async fn stable_text(task: &mut Task, options: &StableOptions) -> Result<String> {
    let page = inspect::page(task, &options.ignored).await?;
    let (lines, _) = Steadier::new(&page.url, options, &|text| text.into()).lines(page);
    Ok(lines.iter().map(|line| line.written() + "\n").collect())
}

/// A page as a baseline holds it.
#[derive(Clone)]
pub(crate) struct Seen {
    pub url: Option<Url>,
    pub status: u16,
    pub lines: Vec<Line>,
    /// The node of each line that has one.
    pub nodes: Vec<Option<Node>>,
    pub tokens: usize,
    /// The texts that it draws with no ink.
    pub inkless: Vec<String>,
    /// Whether the backend tells of requests.
    pub has_requests: bool,
    /// Those of [`StableOptions::rules`] that matched something.
    pub matched: HashSet<String>,
}

type Conceal<'a> = &'a (dyn Fn(&str) -> String + Sync);

/// Reads the page, and takes its exceptions and failed requests since it was last read.
pub(crate) async fn see(
    task: &mut Task,
    options: &StableOptions,
    conceal: Conceal<'_>,
    last: &mut Bookmark,
) -> Result<Seen> {
    let page = inspect::page(task, &options.ignored).await?;
    let (status, tokens, is_ignore_used) = (page.status, page.tokens, page.has_matched.clone());
    let behaviours = inspect::behaviours(task, &page).await?;
    let looks = inspect::looks(task, &page).await?;
    let mut steadier = Steadier::new(&page.url, options, conceal);
    let (mut lines, nodes) = steadier.lines(page);
    // Those of the select whose options come next.
    let mut values: Option<&HashMap<String, String>> = None;
    for (line, node) in lines.iter_mut().zip(&nodes) {
        values = values.filter(|_| line.role == "option");
        let value = values.zip(node.as_ref()).and_then(|(values, node)| values.get(&node.name));
        line.sends = value.map(|value| steadier.steady(value));
        let Some(Behaviour { obstacle, target, former_target, sends, options }) =
            node.as_ref().and_then(|it| behaviours.get(&it.handle?))
        else {
            continue;
        };
        values = Some(options);
        // Style sheets often take the pointer from what is disabled, which the line says already.
        line.obstacle = obstacle.as_ref().filter(|_| !line.has_state("disabled")).map(|obstacle| match obstacle {
            Obstacle::Covered(cover) => {
                line.unwritten.cover = Some(conceal(cover));
                COVERED
            }
            Obstacle::NoPointer => NO_POINTER,
            Obstacle::FormBlocked => FORM_BLOCKED,
        });
        let mut steady = |text: &String| shorten(&steadier.steady(text), MAX_TARGET_CHARS).into_owned();
        line.target = target.as_ref().map(&mut steady);
        line.unwritten.former_target = former_target.as_ref().map(&mut steady);
        line.sends = (!sends.is_empty()).then(|| sends.iter().map(steady).collect::<Vec<_>>().join("&"));
    }
    styles::mark_unseen(&mut lines, &nodes, &looks.unseen);
    let plain = looks
        .marked
        .iter()
        .flat_map(|(marked, plain)| styles::as_lines(marked).into_iter().zip(styles::as_lines(plain)));
    let plain = plain.map(|(marked, plain)| (steadier.steady(&marked), steadier.steady(&plain)));
    styles::drop_marks(&mut lines, &plain.collect());

    let thrown = task.console().into_iter().filter(|entry| entry.level == "exception");
    // The stack is left out, since it names the files and lines of one build.
    let thrown: BTreeSet<_> =
        thrown.map(|entry| steadier.steady(entry.text.lines().next().unwrap_or_default())).collect();
    lines.extend(thrown.iter().take(MAX_EXCEPTIONS).map(|text| fact(EXCEPTION, &shorten(text, MAX_EXCEPTION_CHARS))));
    task.clear_console(|entry| entry.level == "exception");
    let failures = requests::failures(&inspect::activity(task, last).0, steadier.url.as_ref());
    let failures: BTreeSet<_> = failures.iter().map(|it| steadier.steady(&inspect::conceal(task, it))).collect();
    let (vital, others): (Vec<_>, Vec<_>) = failures.iter().partition(|failure| requests::is_vital(failure));
    let failures = vital.into_iter().chain(others).take(MAX_FAILURES);
    lines.extend(failures.map(|failure| fact(FAILED, &shorten(failure, MAX_TARGET_CHARS))));

    let is_used = steadier.is_mask_used.iter().chain(&is_ignore_used);
    let matched = options.rules().into_iter().zip(is_used).filter(|(_, is_used)| **is_used).map(|(rule, _)| rule);
    let (inkless, has_requests) = (looks.inkless, task.requests().is_ok());
    Ok(Seen { matched: matched.collect(), url: steadier.url, status, lines, nodes, tokens, inkless, has_requests })
}

/// The lines with their addresses concealed, since baselines are committed.
pub(crate) fn without_credentials(lines: &[Line], conceal: impl Fn(&str) -> String) -> Vec<Line> {
    let concealed = |line: &Line| match line.role {
        "url:" => fact(line.role, &conceal(&line.name)),
        _ => {
            let former_target = line.unwritten.former_target.as_deref().map(&conceal);
            let unwritten = Unwritten { former_target, ..line.unwritten.clone() };
            Line { target: line.target.as_deref().map(&conceal), unwritten, ..line.clone() }
        }
    };
    lines.iter().map(concealed).collect()
}

fn fact(role: &'static str, text: &str) -> Line {
    Line { role, name: text.into(), text: format!("{role} {}", quote(text)), ..Line::default() }
}

/// Takes out of a page's texts what differs from run to run.
struct Steadier<'a> {
    url: Option<Url>,
    masks: &'a [Mask],
    is_mask_used: Vec<bool>,
    conceal: Conceal<'a>,
}

impl<'a> Steadier<'a> {
    fn new(url: &str, options: &'a StableOptions, conceal: Conceal<'a>) -> Self {
        let masks = &options.masks;
        Self { url: Url::parse(url).ok(), masks, is_mask_used: vec![false; masks.len()], conceal }
    }

    fn steady(&mut self, text: &str) -> String {
        static LOCAL_PORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(localhost|127\.0\.0\.1|\[::1\])(?::|%3[Aa])[0-9]+").expect("a fixed pattern")
        });
        let text = match self.url.as_ref().filter(|url| url.port().is_some()) {
            Some(url) => {
                text.replace(&url[Position::BeforeHost..Position::AfterPort], url.host_str().unwrap_or_default())
            }
            None => text.into(),
        };
        let mut text = (self.conceal)(&LOCAL_PORT.replace_all(&text, "$1"));
        self.masks.iter().zip(&mut self.is_mask_used).for_each(|(mask, is_used)| *is_used |= mask.apply(&mut text));
        text
    }

    fn lines(&mut self, page: inspect::Page) -> (Vec<Line>, Vec<Option<Node>>) {
        let address = self.url.as_ref().map(portable).unwrap_or_default();
        let mut facts = vec![fact("url:", &self.steady(&address)), fact("title:", &self.steady(&page.title))];
        facts.extend((page.status >= 400).then(|| fact("status:", &page.status.to_string())));
        let unread = |text: String| Line { role: "text", name: text.clone(), text, ..Line::default() };
        let lines = page.tree.stable_lines(&mut |text| *text = self.steady(text)).into_iter();
        let lines = lines.map(|(text, node)| (Line::parse(&text).unwrap_or_else(|_| unread(text)), Some(node)));
        facts.into_iter().map(|fact| (fact, None)).chain(lines).unzip()
    }
}

/// An address without what depends on the machine.
fn portable(url: &Url) -> String {
    match url.scheme() {
        "http" | "https" => url[Position::BeforePath..].into(),
        "file" => format!("{}{}", url.path().rsplit('/').next().unwrap_or_default(), &url[Position::AfterPath..]),
        scheme => format!("{scheme}:"),
    }
}
