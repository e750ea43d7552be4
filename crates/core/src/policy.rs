//! Which addresses the browser may reach. Pure: nothing here resolves a name.

use std::net::Ipv4Addr;

use tabhand_backend::RequestFilter;
use url::{Host, Url};

use crate::{Error, ErrorKind, Result};

/// Allow and deny lists of addresses. Deny wins, and an allow list that is not empty admits nothing else.
///
/// A pattern is `[scheme://]host[:port][/path]`. `*.example.com` is that domain and all below it, `*` is any host, and
/// a path matches itself and all below it. Local files, browser pages and link-local addresses are refused unless
/// opened by [`allow_files`](Self::allow_files) or named in the allow list.
#[derive(Debug, Clone, Default)]
pub struct UrlPolicy {
    allow: Vec<Pattern>,
    deny: Vec<Pattern>,
    files: bool,
}

#[derive(Debug, Clone)]
struct Pattern {
    scheme: Option<String>,
    /// `None` is any host.
    host: Option<String>,
    subdomains: bool,
    port: Option<u16>,
    path: String,
}

impl UrlPolicy {
    /// A policy from two lists of patterns.
    pub fn new(allow: &[impl AsRef<str>], deny: &[impl AsRef<str>]) -> Result<Self> {
        let allow = allow.iter().map(|text| Pattern::parse(text.as_ref())).collect::<Result<_>>()?;
        let deny = deny.iter().map(|text| Pattern::parse(text.as_ref())).collect::<Result<_>>()?;
        Ok(Self { allow, deny, files: false })
    }

    /// Lets `file:` URLs through as well.
    #[must_use]
    pub fn allow_files(self) -> Self {
        Self { files: true, ..self }
    }

    /// Passes if the browser may go to this absolute URL.
    pub fn check(&self, address: &str) -> Result<()> {
        let refuse = |why: &str| Err(Error::new(ErrorKind::Forbidden, format!("not opened: {address:?} {why}")));
        let Ok(url) = Url::parse(address) else { return refuse("is not a URL.") };
        match url.scheme() {
            "http" | "https" | "ws" | "wss" => {}
            "data" | "blob" => return Ok(()),
            "about" if matches!(url.path(), "blank" | "srcdoc") => return Ok(()),
            "file" if self.files => return Ok(()),
            "file" => return refuse("is a local file. Serve it over http, or have the user set policy.allow_files."),
            _ => return refuse("is not a web page. Use an http or https URL."),
        }
        if self.deny.iter().any(|pattern| pattern.may_match(&url)) {
            return refuse("is on the deny list of the URL policy. Only the user can change that.");
        }
        let mut allowed_by = self.allow.iter().filter(|pattern| pattern.must_match(&url)).peekable();
        if !self.allow.is_empty() && allowed_by.peek().is_none() {
            return refuse("is not on the allow list of the URL policy. Only the user can change that.");
        }
        if is_link_local(&url) && !allowed_by.any(|pattern| pattern.host.is_some()) {
            return refuse("is a link-local address. Only the user can allow it, by naming it in policy.allow.");
        }
        Ok(())
    }

    pub(crate) fn filter(&self) -> RequestFilter {
        let policy = self.clone();
        // Chromium's PDF viewer is made of these. They are on no network, and the browser keeps pages away from them.
        let is_built_in = |url: &str| ["chrome-extension://", "chrome://"].iter().any(|it| url.starts_with(it));
        let mut filter = RequestFilter::new(move |url| is_built_in(url) || policy.check(url).is_ok());
        if self.allow.is_empty() && self.deny.is_empty() {
            // Pausing every request would slow every page for the sake of these few addresses.
            let suspects = ["*169.254.*", "*[fe*", "*[::ffff:a9fe:*", "*[fd00:ec2:*", "*metadata.google.internal*"];
            filter.only = Some(suspects.map(String::from).into());
        }
        filter
    }
}

/// The host in one spelling: no final dot, and an IPv4 address not wrapped in IPv6.
fn canonical_host(host: Host<&str>) -> String {
    match host {
        Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or_else(|| host.to_string(), |v4| v4.to_string()),
        Host::Ipv4(address) => address.to_string(),
    }
}

/// Link-local addresses, and the other names under which clouds serve credentials.
fn is_link_local(url: &Url) -> bool {
    let Some(host) = url.host() else { return false };
    let name = canonical_host(host.clone());
    matches!(host, Host::Ipv6(address) if address.is_unicast_link_local())
        || name.parse::<Ipv4Addr>().is_ok_and(|address| address.is_link_local())
        || name == "metadata.google.internal"
        || name == "[fd00:ec2::254]"
}

fn decoded(path: &str) -> String {
    percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// What servers may do to a decoded path before they route it, in order. Each does some of these.
const SERVER_HABITS: [fn(&str) -> String; 5] = [
    // A proxy has decoded it once already.
    decoded,
    |path| path.replace('\\', "/"),
    without_parameters,
    with_single_slashes,
    without_dot_segments,
];

/// Servlet containers read `/admin;x` as `/admin`.
fn without_parameters(path: &str) -> String {
    path.split('/').map(|segment| segment.split(';').next().unwrap_or_default()).collect::<Vec<_>>().join("/")
}

fn with_single_slashes(path: &str) -> String {
    path.split('/').filter(|segment| !segment.is_empty()).flat_map(|segment| ["/", segment]).collect()
}

/// The browser has resolved the plain ones, but not those in `..%2f` or `..;/`.
fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = kept.pop(),
            name => kept.push(name),
        }
    }
    kept.into_iter().flat_map(|segment| ["/", segment]).collect()
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Pattern {
    fn parse(text: &str) -> Result<Self> {
        let wrong = || {
            let forms = "example.com, *.example.com, localhost:3000 or https://example.com/docs";
            Error::new(ErrorKind::Argument, format!("{text:?} is not a URL pattern. Write one like {forms}."))
        };
        let (scheme, rest) = match text.trim().split_once("://") {
            Some(("*", rest)) => (None, rest),
            Some((scheme, rest)) => (Some(scheme.to_ascii_lowercase()), rest),
            None => (None, text.trim()),
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let path = path.strip_suffix("/*").unwrap_or(path).trim_end_matches('/');
        let (name, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            Some((name, "*")) => (name, None),
            Some((name, port)) => (name, Some(port.parse().map_err(|_| wrong())?)),
            None => (authority, None),
        };
        let (subdomains, name) = name.strip_prefix("*.").map_or((false, name), |name| (true, name));
        let known_scheme = scheme.as_deref().is_none_or(|scheme| matches!(scheme, "http" | "https"));
        if !known_scheme
            || path.contains(['*', '?', '#'])
            || (name != "*" && name.contains(['*', ',']))
            || name.starts_with('.')
        {
            return Err(wrong());
        }
        let host = match name {
            "*" => None,
            _ => Url::parse(&format!("http://{name}/"))
                .ok()
                .filter(|url| url.username().is_empty() && url.path() == "/" && url.port().is_none())
                .and_then(|url| url.host().map(canonical_host))
                .map(Some)
                .ok_or_else(wrong)?,
        };
        Ok(Self { scheme, host, subdomains, port, path: path.into() })
    }

    /// For a deny rule: some server would take the URL for this path. Many ignore letter case.
    fn may_match(&self, url: &Url) -> bool {
        self.matches_origin(url)
            && self.readings(url).any(|(path, own)| is_within(&path.to_lowercase(), &own.to_lowercase()))
    }

    /// For an allow rule: every server would.
    fn must_match(&self, url: &Url) -> bool {
        self.matches_origin(url) && self.readings(url).all(|(path, own)| is_within(&path, &own))
    }

    /// The URL's path and the pattern's own, as each kind of server reads them.
    fn readings(&self, url: &Url) -> impl Iterator<Item = (String, String)> {
        let kinds = if self.path.is_empty() { 1 } else { 1 << SERVER_HABITS.len() };
        (0..kinds).map(move |kind: usize| {
            let habits = || SERVER_HABITS.iter().enumerate().filter(move |(index, _)| kind >> index & 1 == 1);
            let read = |path: &str| habits().fold(decoded(path), |path, (_, habit)| habit(&path));
            (read(url.path()), read(&self.path))
        })
    }

    fn matches_origin(&self, url: &Url) -> bool {
        let host = url.host().map(canonical_host).unwrap_or_default();
        let host_matches = self.host.as_ref().is_none_or(|wanted| {
            host.strip_suffix(wanted.as_str())
                .is_some_and(|rest| rest.is_empty() || (self.subdomains && rest.ends_with('.')))
        });
        host_matches
            && self.scheme.as_ref().is_none_or(|scheme| *scheme == url.scheme().replace("ws", "http"))
            && self.port.is_none_or(|port| Some(port) == url.port_or_known_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::address::complete_url;

    const NONE: &[&str] = &[];

    fn passes(policy: &UrlPolicy, url: &str) -> bool {
        policy.check(url).is_ok()
    }

    #[test]
    fn the_default_refuses_files_browser_pages_and_link_local_addresses() {
        let policy = UrlPolicy::default();
        for url in [
            "file:///etc/passwd",
            "chrome://settings",
            "about:config",
            "view-source:https://a.test",
            "javascript:alert(1)",
            "http://169.254.1.2/",
            "http://2851995906/",
            "http://0xa9.0xfe.1.2/",
            "http://[fe80::1]/",
            "http://[::ffff:169.254.1.2]/",
        ] {
            assert!(!passes(&policy, url), "{url}");
        }
        for url in ["https://a.test/", "http://127.0.0.1:8000/", "about:blank", "data:text/html,hi"] {
            assert!(passes(&policy, url), "{url}");
        }
        assert!(passes(&policy.allow_files(), "file:///tmp/a.html"));
        assert!(passes(&UrlPolicy::new(&["169.254.1.2"], NONE).unwrap(), "http://169.254.1.2/"));
        assert!(!passes(&UrlPolicy::new(&["*"], NONE).unwrap(), "http://169.254.1.2/"));
    }

    #[test]
    fn patterns_match_whole_labels_ports_and_segments() {
        let policy =
            UrlPolicy::new(&["*.Shop.test", "https://docs.test:443/a/"], &["admin.shop.test", "*/secret"]).unwrap();
        for url in ["http://shop.test", "wss://a.b.shop.test:9/x", "https://docs.test/a", "https://docs.test/a/b"] {
            assert!(passes(&policy, url), "{url}");
        }
        for url in [
            "http://evilshop.test",
            "http://shop.test.evil.test",
            "http://shop.test@evil.test",
            "http://ADMIN.shop.test./",
            "http://shop.test/%73ecret/x",
            "http://docs.test/a",
            "https://docs.test/ab",
            "https://docs.test/a/../b",
        ] {
            assert!(!passes(&policy, url), "{url}");
        }
    }

    #[test]
    fn a_path_is_judged_as_any_server_may_read_it() {
        let (denying, allowing) =
            (UrlPolicy::new(NONE, &["a.test/admin"]).unwrap(), UrlPolicy::new(&["a.test/docs"], NONE).unwrap());
        for path in [
            "//admin/x",
            "/admin;x",
            "/;x/admin",
            "/ADMIN",
            "/%2fadmin",
            "/%2561dmin",
            "/admin%5cx",
            "/docs/..;/admin",
            "/docs/..%2fadmin",
            "/docs/%2e%2e%5cadmin",
            "/docs/%252e%252e/admin",
            "/docs/x%2f%2f..%2f..%2fadmin",
        ] {
            let url = format!("http://a.test{path}");
            assert!(!passes(&denying, &url) && !passes(&allowing, &url), "{path}");
        }
        for path in ["/docs", "/docs/admin", "/docs//a;v=1", "/docs/a%2fb", "/docs/100%25", "/docs/?to=/admin"] {
            let url = format!("http://a.test{path}");
            assert!(passes(&denying, &url) && passes(&allowing, &url), "{path}");
        }
        assert!(passes(&denying, "http://a.test/administer") && !passes(&allowing, "http://a.test/DOCS"));
    }

    #[test]
    fn a_pattern_that_would_never_match_is_an_error() {
        for pattern in ["", "a*.test", "ftp://a.test", "a.test:http", "a.test/*/b", "a b", "a.test,b.test", ".a.test"] {
            assert!(UrlPolicy::new(NONE, &[pattern]).is_err(), "{pattern}");
        }
    }

    #[test]
    fn a_random_pattern_is_refused_or_denies_its_own_address() {
        let parts = ["a", "b.test", ".", "*", "*.", ":", "80", "/", "https://", "[::1]", "é", "%", "@", " "];
        let mut random = fastrand::Rng::with_seed(7);
        let mut checked = 0;
        for _ in 0..20_000 {
            let pattern: String = (0..random.usize(1..5)).map(|_| parts[random.usize(..parts.len())]).collect();
            if let (Ok(policy), Ok(url)) = (UrlPolicy::new(NONE, &[&pattern]), complete_url(&pattern))
                && url.starts_with("http")
                && !pattern.contains(['*', ' ', '@'])
                && !pattern.contains("/.")
            {
                checked += 1;
                assert!(!passes(&policy, &url), "{pattern:?} lets {url} through");
            }
        }
        assert!(checked > 500);
    }
}
