//! The failed requests that a baseline holds.

use std::collections::BTreeSet;

use tabhand_core::NetworkEntry;
use url::{Position, Url};

/// The kinds that a page does not work without.
const VITAL: [&str; 4] = ["document", "fetch", "script", "style"];

/// Each as `script GET /app.js 404`. An address loses its query, which often holds a time or a version, and the
/// browser's reason is left out, since each words it in its own way.
pub(crate) fn failures(requests: &[NetworkEntry], page: Option<&Url>) -> BTreeSet<String> {
    let describe = |request: &NetworkEntry| {
        let url = Url::parse(&request.url).ok()?;
        let is_own = page.is_some_and(|page| page.host() == url.host());
        let is_page = page.is_some_and(|page| page[..Position::AfterQuery] == url[..Position::AfterQuery]);
        let counts = match request.kind.as_str() {
            // The line `status:` tells of that one.
            "document" => !is_page,
            // A browser asks for an icon by itself, and at a time of its own.
            "image" | "font" => is_own && !url.path().contains("favicon"),
            kind => VITAL.contains(&kind),
        };
        let address = match url.scheme() {
            "file" => url.path().rsplit('/').next().unwrap_or_default().into(),
            "http" | "https" if is_own => url.path().into(),
            scheme @ ("http" | "https") => format!("{scheme}://{}", &url[Position::BeforeHost..Position::AfterPath]),
            scheme => format!("{scheme}:"),
        };
        let outcome = request.status.filter(|status| *status >= 400).map_or("no answer".into(), |it| it.to_string());
        counts.then(|| format!("{} {} {address} {outcome}", request.kind, request.method))
    };
    let is_meant = |request: &&NetworkEntry| request.is_fixed || request.was_offline;
    requests.iter().filter(|request| request.has_failed && !is_meant(request)).filter_map(describe).collect()
}

/// Whether a line of [`failures`] is of the site's own page, data or code. Another site may be out of a test's reach.
pub(crate) fn is_vital(failure: &str) -> bool {
    failure.split(' ').next().is_some_and(|kind| VITAL.contains(&kind)) && !failure.contains("://")
}
