//! Writes a first suite for a site.

mod crawl;
mod masks;

use std::collections::BTreeSet;
use std::fmt::Write;

use tabhand_core::{Error, ErrorKind, Result, Task, inspect};
use tabhand_tools::Dispatcher;
use url::{Position, Url};

use self::masks::suggest;
use crate::stable::see;
use crate::suite::page_name;
use crate::visit::open;
use crate::{StableOptions, Suite};

impl Suite {
    /// The most pages in a [`draft`](Self::draft).
    #[doc(hidden)]
    pub const MAX_DRAFT_PAGES: usize = 200;

    /// The text of a first suite for a site: up to `limit` pages at or below `url`, from its sitemap and its links.
    ///
    /// Each page is loaded twice, and masks are suggested for what differs.
    #[doc(hidden)]
    pub async fn draft(
        url: &str,
        limit: usize,
        dispatcher: &Dispatcher,
        new_task: impl AsyncFn() -> Result<Task>,
    ) -> Result<String> {
        let wrong = |why: String| Error::new(ErrorKind::Argument, why);
        if !(1..=Self::MAX_DRAFT_PAGES).contains(&limit) {
            return Err(wrong(format!("a first suite has from 1 to {} pages.", Self::MAX_DRAFT_PAGES)));
        }
        let start = Url::parse(&inspect::complete_url(url)?).ok().filter(|url| url.scheme().starts_with("http"));
        let start = start.ok_or_else(|| wrong("a first suite needs the http or https address of a site.".into()))?;
        let mut task = new_task().await?;
        let site = crawl::crawl(dispatcher, &mut task, start, limit).await;
        _ = task.close().await;
        let site = site?;

        // Another task, so that what belongs to one visitor differs too.
        let (mut task, mut entries) = (new_task().await?, Vec::new());
        for (url, first) in &site.pages {
            let second = async {
                open(dispatcher, &mut task, url.as_str()).await?;
                see(&mut task, &StableOptions::default(), &|text| text.into()).await
            };
            entries.push((url, second.await.map(|second| suggest(first, &second.lines)).unwrap_or_default()));
        }
        _ = task.close().await;

        let is_shared = |mask: &&String| entries.iter().filter(|(_, it)| it.masks.contains(*mask)).count() > 1;
        let shared: BTreeSet<_> = entries.iter().flat_map(|(_, it)| &it.masks).filter(is_shared).collect();
        let mut text = format!("version = 1\nbase = {}\n{}", string(&site.origin), masks_line(shared.iter().copied()));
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
        Ok(text)
    }
}

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn masks_line<'a>(masks: impl Iterator<Item = &'a String>) -> String {
    let masks: Vec<_> = masks.map(|mask| string(mask)).collect();
    if masks.is_empty() { String::new() } else { format!("masks = [{}]\n", masks.join(", ")) }
}
