//! Addresses as people type them, and their origins.

use url::Url;

use crate::error::{Error, ErrorKind, Result};

/// Such as `https://shop.example`. `None` for an address that has no host.
pub(crate) fn origin_of(url: &str) -> Option<String> {
    Url::parse(url).ok().map(|url| url.origin()).filter(url::Origin::is_tuple).map(|it| it.ascii_serialization())
}

/// Whether two addresses have one domain, as a site and its API mostly do. It is a guess, and guards nothing.
pub(crate) fn is_same_site(one: &str, other: &str) -> bool {
    let domain = |address: &str| {
        let url = Url::parse(address).ok()?;
        let labels = url.host_str()?.rsplit('.').take(if url.domain().is_some() { 2 } else { 4 });
        Some(labels.collect::<Vec<_>>().join("."))
    };
    domain(one).is_some() && domain(one) == domain(other)
}

/// Completes what a person would type: `example.com` gets https, and a local host or a bare address gets http.
pub(crate) fn complete_url(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let wrong =
        || Error::new(ErrorKind::Argument, format!("{typed:?} is not a URL. Give one like https://example.com/page."));
    let is_host_and_port = typed.split_once(':').is_some_and(|(_, rest)| {
        let port = rest.split(['/', '?', '#']).next().unwrap_or_default();
        port.parse::<u16>().is_ok()
    });
    if !is_host_and_port && let Ok(url) = Url::parse(typed) {
        return Ok(url.into());
    }
    let bare = typed.strip_prefix("//").unwrap_or(typed);
    if bare.starts_with(['/', '.']) || bare.split(['/', '?']).next().is_some_and(|host| host.ends_with(':')) {
        return Err(wrong());
    }
    let plain = Url::parse(&format!("http://{bare}")).map_err(|_| wrong())?;
    let is_public = plain.domain().is_some_and(|name| name.contains('.') && !name.ends_with(".localhost"));
    if plain.port() == Some(443) || (is_public && !is_host_and_port) {
        return Url::parse(&format!("https://{bare}")).map(Into::into).map_err(|_| wrong());
    }
    Ok(plain.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_without_a_scheme_is_completed() {
        for (typed, url) in [
            (" example.com/a?b=1 ", "https://example.com/a?b=1"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("127.0.0.1:81", "http://127.0.0.1:81/"),
            ("[::1]:81", "http://[::1]:81/"),
            ("HTTP://Example.com", "http://example.com/"),
            ("about:blank", "about:blank"),
        ] {
            assert_eq!(complete_url(typed).unwrap(), url);
        }
        for typed in ["", "two words", "/tmp/a.html", "http://"] {
            assert!(complete_url(typed).is_err(), "{typed}");
        }
    }
}
