//! What every backend does with addresses, errors, locales and a page's text.

use url::{Host, Url};

/// Whether a server is on this machine, and so is likely to share its files.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// The port of a server on this machine. One on its scheme's own port is likely to share that with a site.
pub fn loopback_port(url: &Url) -> Option<u16> {
    url.port().filter(|_| is_loopback(url))
}

/// The words of an error's innermost source, such as "Connection refused".
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Cuts untrusted text to a number of characters, and marks the cut.
pub fn bounded(mut text: String, limit: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(limit) {
        text.truncate(end);
        text.push('…');
        text.shrink_to_fit();
    }
    text
}

/// The variable to give a browser, if its locale would not be UTF-8. Chromium 156 then silently drops an upload whose
/// name is beyond ASCII (`uploads_keep_their_names_in_any_locale`).
pub fn utf8_locale() -> Option<(&'static str, &'static str)> {
    let set = |name| Some((name, std::env::var(name).ok().filter(|value| !value.is_empty())?));
    match ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(set) {
        Some((_, locale)) if locale.to_lowercase().replace('-', "").contains("utf8") => None,
        Some(("LC_ALL", _)) => Some(("LC_ALL", "C.UTF-8")),
        _ => Some(("LC_CTYPE", "C.UTF-8")),
    }
}
