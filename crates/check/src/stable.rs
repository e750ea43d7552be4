//! The text of a page that is the same from run to run, from port to port and from backend to backend.

use std::sync::LazyLock;

use regex::Regex;
use tabhand_core::{Error, ErrorKind, Result, Task, inspect};
use tabhand_snapshot::{Locator, Node, quote};
use url::{Position, Url};

use crate::mask::Mask;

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
}

/// The whole current page as a baseline holds it: a snapshot with no refs, ports, focus or positions.
pub async fn stable_text(task: &mut Task, options: &StableOptions) -> Result<String> {
    Ok(see(task, options, &|text| text.into()).await?.text())
}

pub(crate) struct Seen {
    /// Each with its node, unless it tells of the page as a whole.
    pub lines: Vec<(String, Option<Node>)>,
    pub tokens: usize,
}

impl Seen {
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|(line, _)| [line.as_str(), "\n"]).collect()
    }
}

pub(crate) async fn see(
    task: &mut Task,
    options: &StableOptions,
    conceal: &(dyn Fn(&str) -> String + Sync),
) -> Result<Seen> {
    static LOCAL_PORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(localhost|127\.0\.0\.1|\[::1\]):[0-9]+").expect("a fixed pattern"));
    let page = inspect::page(task, &options.ignored).await?;
    let url = Url::parse(&page.url).ok();
    let with_port = url.as_ref().filter(|url| url.port().is_some());
    let mut steady = |text: &mut String| {
        if let Some(url) = with_port {
            *text = text.replace(&url[Position::BeforeHost..Position::AfterPort], url.host_str().unwrap_or_default());
        }
        *text = conceal(&LOCAL_PORT.replace_all(text, "$1"));
        options.masks.iter().for_each(|mask| mask.apply(text));
    };
    let mut lines = Vec::new();
    for (word, mut text) in [("url", url.as_ref().map(portable).unwrap_or_default()), ("title", page.title)] {
        steady(&mut text);
        lines.push((format!("{word}: {}", quote(&text)), None));
    }
    lines.extend((page.status >= 400).then(|| (format!("status: \"{}\"", page.status), None)));
    lines.extend(page.tree.stable_lines(&mut steady).into_iter().map(|(line, node)| (line, Some(node))));
    Ok(Seen { lines, tokens: page.tokens })
}

/// An address without what depends on the machine.
fn portable(url: &Url) -> String {
    match url.scheme() {
        "http" | "https" => url[Position::BeforePath..].into(),
        "file" => format!("{}{}", url.path().rsplit('/').next().unwrap_or_default(), &url[Position::AfterPath..]),
        scheme => format!("{scheme}:"),
    }
}
