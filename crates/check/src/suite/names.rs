//! The name of a baseline that was given none.

use std::path::Path;

use url::{Position, Url};

fn slug(text: &str) -> String {
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    if slug.is_empty() { "index".into() } else { slug[..slug.floor_char_boundary(100)].into() }
}

pub(super) fn stem(path: &Path) -> String {
    slug(&path.file_stem().unwrap_or_default().to_string_lossy())
}

/// A name that holds no port, nor the host of this machine.
pub(crate) fn page_name(url: &str, with_host: bool) -> String {
    let Ok(url) = Url::parse(url) else { return slug(url) };
    if let Some(path) = url.to_file_path().ok().filter(|_| url.scheme() == "file") {
        return stem(&path);
    }
    let host = url.domain().filter(|host| with_host && *host != "localhost").unwrap_or_default();
    slug(&format!("{host} {} {}", url.path().trim_end_matches(".html"), &url[Position::AfterPath..]))
}
