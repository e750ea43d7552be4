//! The places in a stack trace, and where they stand in the sources that a script was built from.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use sourcemap::DecodedMap;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::Browser;
use crate::address::origin_of;
use crate::boxed;
use crate::output::ConsoleEntry;
use crate::protocol::ReadSource;

const MAX_FRAMES: usize = 5;
/// Each costs the site up to two requests.
const MAX_SCRIPTS: usize = 6;
const PATIENCE: Duration = Duration::from_secs(2);
const FRAME: &str = "\n    at ";

/// The address, line and column of a place.
fn parts(place: &str) -> Option<(&str, u32, u32)> {
    let (rest, column) = place.rsplit_once(':')?;
    let (url, line) = rest.rsplit_once(':')?;
    Some((url, line.parse().ok()?, column.parse().ok()?))
}

/// Frames with no address are our own hooks, or the browser's.
fn places(text: &str) -> impl Iterator<Item = &str> {
    let frames = text.split(FRAME).skip(1).filter_map(|frame| frame.lines().next()?.rsplit(' ').next());
    let places = frames.map(|word| word.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(word));
    places.filter(|place| parts(place).is_some_and(|(url, ..)| url.contains("://")))
}

/// What was thrown, and the first places of its stack.
pub(super) fn split(text: &str) -> (&str, Vec<&str>) {
    (text.split(FRAME).next().unwrap_or_default(), places(text).take(MAX_FRAMES).collect())
}

fn places_of(entry: &ConsoleEntry) -> Vec<String> {
    entry.stack.iter().cloned().chain(places(&entry.text).map(Into::into)).collect()
}

/// Rewrites the console's places by the source maps of the current page's own scripts. The others stay as they are.
#[boxed]
pub async fn map(browser: &mut Browser) {
    let Some(origin) = browser.about_tab(|tab| origin_of(&tab.url)).flatten() else { return };
    let is_due = |entry: &ConsoleEntry| !entry.is_mapped && origin_of(&entry.url).as_ref() == Some(&origin);
    let scripts: BTreeSet<String> = {
        let history = browser.history();
        // A page could name any address in a stack, and a second GET of a document may do something.
        let was_script =
            |url: &str| history.log.after(0).any(|it| it.request.kind == "script" && it.request.url == url);
        let places = history.console.iter().rev().filter(|entry| is_due(entry)).flat_map(places_of);
        let urls: BTreeSet<String> = places.filter_map(|place| Some(parts(&place)?.0.into())).collect();
        urls.into_iter().filter(|url| was_script(url)).take(MAX_SCRIPTS).collect()
    };
    let (mut maps, limit) = (HashMap::new(), Instant::now() + PATIENCE);
    for script in scripts {
        if let Ok(Some(map)) = timeout_at(limit, map_of(browser, &script, &origin)).await {
            maps.insert(script, map);
        }
    }
    let vault = browser.privacy.vault.clone();
    let original = |place: &str| {
        let (url, line, column) = parts(place)?;
        let (base, map) = maps.get(url)?;
        let token = map.lookup_token(line.checked_sub(1)?, column.saturating_sub(1))?;
        let file = base.join(token.get_source()?).ok().filter(|_| token.get_dst_line() + 1 == line)?;
        let place = format!("{file}:{}:{}", token.get_src_line().checked_add(1)?, token.get_src_col().checked_add(1)?);
        Some(vault.masked(&place)).filter(|place| place.len() < 500)
    };
    for entry in browser.history().console.iter_mut().filter(|entry| is_due(entry)) {
        entry.stack.iter_mut().for_each(|place| *place = original(place).unwrap_or_else(|| place.clone()));
        let frames = entry.text.split(FRAME).enumerate().map(|(at, frame)| {
            let line = format!("{FRAME}{frame}");
            let place = places(&line).next().filter(|_| at > 0);
            place.and_then(|place| Some(frame.replacen(place, &original(place)?, 1))).unwrap_or_else(|| frame.into())
        });
        (entry.text, entry.is_mapped) = (frames.collect::<Vec<_>>().join(FRAME), true);
    }
}

/// With the address that its sources count from.
async fn map_of(browser: &mut Browser, script: &str, origin: &str) -> Option<(Url, DecodedMap)> {
    let mut read = async |url: &Url, is_script| {
        (url.origin().ascii_serialization() == origin).then_some(())?;
        browser.history().log.own.push(url.to_string());
        browser.call_top(&ReadSource { url: url.to_string(), is_script }).await.ok()?
    };
    let script = Url::parse(script).ok()?;
    let link = read(&script, true).await?;
    let (base, bytes) = match link.strip_prefix("data:") {
        Some(inline) => (script, BASE64_STANDARD.decode(inline.split_once(";base64,")?.1).ok()?),
        None => {
            let url = script.join(&link).ok()?;
            (url.clone(), read(&url, false).await?.into_bytes())
        }
    };
    Some((base, sourcemap::decode_slice(&bytes).ok()?))
}

#[test]
fn a_stack_gives_the_places_that_have_an_address() {
    let text = "TypeError: at fault\n    at sum (http://a.test/m.js?v=1:4:49)\n    at <anonymous>:1:9\n    at http://a.test/:6:2";
    assert_eq!(split(text), ("TypeError: at fault", vec!["http://a.test/m.js?v=1:4:49", "http://a.test/:6:2"]));
}
