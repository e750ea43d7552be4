//! One entry of an allow or deny list, and the URLs that fall under it.

use std::net::Ipv4Addr;

use tabhand_backend::literal;
use url::{Host, Url};

use crate::{Error, ErrorKind, Result};

#[derive(Debug, Clone)]
pub(super) struct Pattern {
    scheme: Option<String>,
    /// `None` is any host.
    pub host: Option<String>,
    subdomains: bool,
    port: Option<u16>,
    path: String,
}

/// The host in one spelling: no final dot, and an IPv4 address not wrapped in IPv6.
pub(super) fn canonical_host(host: Host<&str>) -> String {
    match host {
        Host::Domain(name) => name.trim_end_matches('.').to_owned(),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or_else(|| host.to_string(), |v4| v4.to_string()),
        Host::Ipv4(address) => address.to_string(),
    }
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
    /// A path of one host, with any scheme and port.
    pub fn place(host: &str, path: &str) -> Self {
        Self { scheme: None, host: Some(host.into()), subdomains: false, port: None, path: path.into() }
    }

    pub fn parse(text: &str) -> Result<Self> {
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

    /// Whether every URL of another falls under this one.
    pub fn covers(&self, other: &Self) -> bool {
        let has_host = self.host.as_ref().is_none_or(|own| {
            let rest = other.host.as_ref().and_then(|host| host.strip_suffix(own.as_str()));
            rest.is_some_and(|rest| {
                if self.subdomains {
                    rest.is_empty() || rest.ends_with('.')
                } else {
                    rest.is_empty() && !other.subdomains
                }
            })
        });
        has_host
            && (self.scheme.is_none() || self.scheme == other.scheme)
            && (self.port.is_none() || self.port == other.port)
            && is_within(&other.path, &self.path)
    }

    /// The same as URL patterns for WebSockets.
    pub fn for_sockets(&self) -> Vec<String> {
        let host = match &self.host {
            None => "*".into(),
            Some(host) if host.starts_with('[') || host.parse::<Ipv4Addr>().is_ok() => literal(host),
            Some(host) => format!("{}{}{{.}}?", if self.subdomains { "{*.}?" } else { "" }, literal(host)),
        };
        let path = if self.path.is_empty() { "/*".into() } else { format!("{}{{/*}}?", literal(&self.path)) };
        let schemes = [("http", "ws", 80), ("https", "wss", 443)].into_iter();
        let chosen = schemes.filter(|(own, ..)| self.scheme.as_deref().is_none_or(|scheme| scheme == *own));
        let port = |usual| match self.port {
            None => ":*".into(),
            Some(port) if port == usual => String::new(),
            Some(port) => format!(":{port}"),
        };
        chosen.map(|(_, scheme, usual)| format!("{scheme}://{host}{}{path}", port(usual))).collect()
    }

    /// For a deny rule: some server would take the URL for this path. Many ignore letter case.
    pub fn may_match(&self, url: &Url) -> bool {
        self.matches_origin(url)
            && self.readings(url).any(|(path, own)| is_within(&path.to_lowercase(), &own.to_lowercase()))
    }

    /// For an allow rule: every server would.
    pub fn must_match(&self, url: &Url) -> bool {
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
