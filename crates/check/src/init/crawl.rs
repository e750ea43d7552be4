//! Finds a site's pages, by its sitemap and its links.

use std::collections::HashSet;

use tabhand_core::inspect::Bookmark;
use tabhand_core::{Error, ErrorKind, Result, Task};
use tabhand_tools::{Command, Dispatcher};
use url::Url;

use super::spread::Spread;
use crate::StableOptions;
use crate::line::Line;
use crate::stable::{Seen, see};
use crate::visit::open;

/// Following such a link may change something, even by GET.
const RISKY_WORDS: [&str; 8] = ["logout", "logoff", "signout", "signoff", "delete", "remove", "destroy", "unsubscribe"];
const PAGE_ENDINGS: [&str; 7] = ["html", "htm", "xhtml", "php", "asp", "aspx", "jsp"];
/// How many addresses may be tried for each page that is wanted, so that a site of dead links ends too.
const TRIES_A_PAGE: usize = 3;

/// The paths in the sitemap beside the page or at the root. Its host is passed over, since it is that of production.
const READ_SITEMAP: &str = "(async () => {
  const paths = [], maps = [...new Set([new URL('sitemap.xml', location).pathname, '/sitemap.xml'])];
  for (let at = 0; at < Math.min(maps.length, 10) && paths.length < 2000; at++) {
    const reply = await fetch(location.origin + maps[at]).catch(() => null);
    if (!reply?.ok) continue;
    for (const place of new DOMParser().parseFromString(await reply.text(), 'text/xml').querySelectorAll('url > loc, sitemap > loc')) {
      const url = URL.parse(place.textContent.trim(), location.href);
      if (url) (place.parentNode.localName === 'url' ? paths : maps).push(url.pathname + url.search);
    }
  }
  return paths.slice(0, 2000);
})()";

pub(super) struct Site {
    pub origin: String,
    pub pages: Vec<(Url, Vec<Line>)>,
    /// How many more addresses were known when the limit was reached.
    pub left_out: usize,
}

pub(super) async fn crawl(dispatcher: &Dispatcher, task: &mut Task, start: Url, limit: usize) -> Result<Site> {
    let (landed, lines) = load(dispatcher, task, &start).await?;
    // A site may redirect to its `www` or to https. A login page is no reason to leave the folder that was asked for.
    let folder = &start.path()[..=start.path().rfind('/').unwrap_or(0)];
    let is_candidate = |url: &Url| url.origin() == landed.origin() && url.path().starts_with(folder) && is_page(url);
    // With expressions switched off, the links alone must do.
    let read = Command::new("console", serde_json::json!({"expression": READ_SITEMAP}));
    let read = dispatcher.drive(task, None).run(read).await;
    let sitemap = read.ok().and_then(|read| serde_json::from_value(read.data?).ok());
    let mut targets: Vec<String> = sitemap.unwrap_or_default();
    targets.extend(links(&lines));

    let (mut known, mut queue) = (HashSet::from([shape(&start), shape(&landed)]), Spread::new());
    queue.note(&shape(&landed), Some(&lines));
    let mut site =
        Site { origin: landed.origin().ascii_serialization(), pages: vec![(landed.clone(), lines)], left_out: 0 };
    for _ in 0..limit * TRIES_A_PAGE {
        let found = targets.drain(..).filter_map(|target| landed.join(&target).ok()).map(without_anchor);
        for url in found.filter(|url| is_candidate(url) && known.insert(shape(url))) {
            queue.add(&shape(&url), url);
        }
        let Some(next) = (site.pages.len() < limit).then(|| queue.take()).flatten() else { break };
        let loaded = load(dispatcher, task, &next).await.ok();
        let loaded = loaded.filter(|(url, _)| *url == next || is_candidate(url) && known.insert(shape(url)));
        queue.note(&shape(&next), loaded.as_ref().map(|(_, lines)| &lines[..]));
        if let Some((url, lines)) = loaded {
            targets.extend(links(&lines));
            site.pages.push((url, lines));
        }
    }
    site.left_out = queue.waiting();
    Ok(site)
}

pub(super) async fn look_at(dispatcher: &Dispatcher, task: &mut Task, url: &Url) -> Result<Seen> {
    let mut last = Bookmark::default();
    tabhand_core::inspect::activity(task, &mut last);
    open(dispatcher, task, url.as_str()).await?;
    see(task, &StableOptions::default(), &|text| text.into(), &mut last).await
}

async fn load(dispatcher: &Dispatcher, task: &mut Task, url: &Url) -> Result<(Url, Vec<Line>)> {
    let seen = look_at(dispatcher, task, url).await?;
    match seen.url.filter(|url| url.scheme().starts_with("http")) {
        Some(url) if seen.status < 400 => Ok((without_anchor(url), seen.lines)),
        _ => {
            let advice = if matches!(seen.status, 401 | 403) { " If it needs a login, give --login FLOW." } else { "" };
            Err(Error::new(
                ErrorKind::Navigation,
                format!("that address gives no page (status {}).{advice}", seen.status),
            ))
        }
    }
}

fn links(lines: &[Line]) -> impl Iterator<Item = String> {
    let safe = lines.iter().filter(|line| line.role == "link" && !is_risky(&line.name));
    safe.filter_map(|line| line.target.clone().filter(|target| target.starts_with('/')))
}

/// A fragment such as `#/orders` is a page of its own.
fn without_anchor(mut url: Url) -> Url {
    if !url.fragment().is_some_and(|fragment| fragment.starts_with(['/', '!'])) {
        url.set_fragment(None);
    }
    url
}

fn is_risky(text: &str) -> bool {
    let letters: String = text.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    RISKY_WORDS.iter().any(|word| letters.contains(word))
}

fn is_page(url: &Url) -> bool {
    let ending = url.path().rsplit('/').next().and_then(|name| name.rsplit_once('.')).map(|(_, ending)| ending);
    let is_file =
        ending.is_some_and(|it| it.starts_with(char::is_alphabetic) && !PAGE_ENDINGS.contains(&&*it.to_lowercase()));
    !is_file && !is_risky(&url[url::Position::BeforePath..])
}

/// What the addresses of like pages share: `/orders/7?sort=1` is another `/orders/8`.
fn shape(url: &Url) -> String {
    let is_id = |part: &str| {
        part.contains(|c: char| c.is_ascii_digit()) && part.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
    };
    let path = format!("{}/{}", url.path().trim_end_matches("index.html"), url.fragment().unwrap_or_default());
    path.split('/')
        .filter(|part| !part.is_empty())
        .map(|part| if is_id(part) { "#" } else { part })
        .collect::<Vec<_>>()
        .join("/")
}
