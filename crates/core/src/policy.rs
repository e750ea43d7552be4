//! Which addresses the browser may reach.

mod names;
mod pattern;
mod reads;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tabhand_backend::{Door, Doors, LookUp, RequestFilter};
use url::{Host, Url};

use self::names::Names;
use self::pattern::{Pattern, canonical_host};
pub(crate) use self::reads::ReadRule;
use crate::{Error, ErrorKind, Result};

/// What becomes of a request whose method is not `GET`, `HEAD` or `OPTIONS`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Writes {
    /// It is sent.
    #[default]
    Allow,
    /// It is held until a person answers.
    Ask,
    /// It is not sent.
    Deny,
}

/// Whether a task has had to do with a private origin. Clones share it.
#[doc(hidden)]
#[derive(Debug, Clone, Default)]
pub struct PrivateMark(Arc<AtomicBool>);

impl PrivateMark {
    /// Whether it has.
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// Nothing takes it back.
    pub fn set(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// Allow and deny lists of addresses. Deny wins, and an allow list that is not empty admits nothing else.
///
/// A pattern is `[scheme://]host[:port][/path]`. `*.example.com` is that domain and all below it, `*` is any host, and
/// a path matches itself and all below it. Local files, browser pages and link-local addresses are refused unless
/// opened by [`allow_files`](Self::allow_files) or named in the allow list. So is a name that leads to a link-local
/// address. Nothing opens the addresses at which a browser is driven, such as that of a hand-over.
#[derive(Debug, Clone, Default)]
pub struct UrlPolicy {
    allow: Vec<Pattern>,
    deny: Vec<Pattern>,
    files: bool,
    pub(crate) writes: Writes,
    pub(crate) reads: Vec<ReadRule>,
    private: Vec<Pattern>,
    /// With the private ones.
    approved: Vec<Pattern>,
    pub(crate) mark: PrivateMark,
    names: Names,
    doors: Doors,
    /// Counts as link-local, so that a test needs no address that really is.
    stand_in: Option<IpAddr>,
}

impl UrlPolicy {
    /// A policy from two lists of patterns.
    pub fn new(allow: &[impl AsRef<str>], deny: &[impl AsRef<str>]) -> Result<Self> {
        let allow = allow.iter().map(|text| Pattern::parse(text.as_ref())).collect::<Result<_>>()?;
        let deny = deny.iter().map(|text| Pattern::parse(text.as_ref())).collect::<Result<_>>()?;
        Ok(Self { allow, deny, ..Self::default() })
    }

    /// Lets `file:` URLs through as well.
    #[must_use]
    pub fn allow_files(self) -> Self {
        Self { files: true, ..self }
    }

    /// Holds or refuses writes and WebSockets, but for those that a rule such as `POST shop.example/search` names.
    pub fn guard_writes(self, writes: Writes, reads: &[impl AsRef<str>]) -> Result<Self> {
        Ok(Self {
            writes,
            reads: reads.iter().map(|text| ReadRule::parse(text.as_ref())).collect::<Result<_>>()?,
            ..self
        })
    }

    /// Once a task has sent a request to a private address, it reaches only those and the approved ones.
    pub fn keep_private(self, private: &[impl AsRef<str>], approved: &[impl AsRef<str>]) -> Result<Self> {
        let private: Vec<_> = private.iter().map(|text| Pattern::parse(text.as_ref())).collect::<Result<_>>()?;
        let approved = approved.iter().map(|text| Pattern::parse(text.as_ref())).chain(private.iter().cloned().map(Ok));
        Ok(Self { approved: approved.collect::<Result<_>>()?, private, ..self })
    }

    /// This policy, held to another as well. The caller has seen to it that this one admits the other's allow list.
    ///
    /// `None` if both name private addresses, since the other's could then be reached from this one's.
    #[doc(hidden)]
    pub fn narrowed(mut self, by: Self) -> Option<Self> {
        if !by.private.is_empty() {
            self.private.is_empty().then_some(())?;
            (self.private, self.approved) = (by.private, by.approved);
        }
        if !by.allow.is_empty() {
            self.allow = by.allow;
        }
        self.deny.extend(by.deny);
        self.writes = self.writes.max(by.writes);
        Some(self)
    }

    /// What becomes of writes.
    #[doc(hidden)]
    pub fn writes(&self) -> Writes {
        self.writes
    }

    /// Closes to this policy's tasks all that is closed to another's, now and later, and the other way round.
    #[doc(hidden)]
    pub fn share_doors(&mut self, other: &Self) {
        self.doors = other.doors.clone();
    }

    /// Takes note of an address that the browser goes to.
    pub(crate) fn note_contact(&self, address: &str) {
        if !self.private.is_empty()
            && Url::parse(address).is_ok_and(|url| self.private.iter().any(|it| it.may_match(&url)))
        {
            self.mark.set();
        }
    }

    pub(crate) fn is_marked(&self) -> bool {
        self.mark.is_set()
    }

    /// The lists that a WebSocket must be on, beyond the allow list. An open one cannot be held or called back.
    fn socket_lists(&self) -> Vec<Vec<Pattern>> {
        let named = self.reads.iter().filter(|rule| rule.is_for_sockets()).map(|rule| rule.site.clone());
        let guarded = (self.writes != Writes::Allow).then(|| named.collect());
        guarded.into_iter().chain((!self.private.is_empty()).then(|| self.approved.clone())).collect()
    }

    /// For tests: resolves names in another way, and takes one more address for link-local.
    #[doc(hidden)]
    #[must_use]
    pub fn resolving(self, resolver: impl Fn(&str) -> Vec<IpAddr> + Send + Sync + 'static, stand_in: IpAddr) -> Self {
        let names = Names::new(move |name| Box::pin(std::future::ready(resolver(&name))));
        Self { names, stand_in: Some(stand_in), ..self }
    }

    /// What is closed to every task that has this policy or a clone of it.
    #[doc(hidden)]
    pub fn doors(&self) -> &Doors {
        &self.doors
    }

    /// Gives a future if [`check`](Self::check) has yet to learn where this URL's host is.
    pub(crate) fn look_up(&self, address: &str) -> Option<LookUp> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))?;
        self.names.look_up(url.domain().filter(|name| !is_localhost(name))?)
    }

    /// Where a URL's host is, as far as that is known.
    fn addresses(&self, url: &Url) -> Vec<IpAddr> {
        let addresses = match url.host() {
            Some(Host::Ipv4(address)) => vec![address.into()],
            Some(Host::Ipv6(address)) => vec![address.into()],
            Some(Host::Domain(name)) => {
                let is_loopback = is_localhost(name) || name.trim_end_matches('.').ends_with(".localhost");
                self.names.known(name).into_iter().chain(is_loopback.then_some(Ipv4Addr::LOCALHOST.into())).collect()
            }
            None => Vec::new(),
        };
        addresses.iter().map(IpAddr::to_canonical).collect()
    }

    /// Passes if the browser may go to this absolute URL. It resolves no name, but knows those that a task has looked up.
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
        let addresses = self.addresses(&url);
        match self.doors.all().iter().find(|door| leads_to(door, &url, &addresses)) {
            Some(Door::Driver(_)) => return refuse("is where a browser is driven, which no task may reach."),
            Some(_) => {
                return refuse("is the page for a person, which no task may reach. Give the link to the person.");
            }
            None => {}
        }
        if self.deny.iter().any(|pattern| pattern.may_match(&url)) {
            return refuse("is on the deny list of the URL policy. Only the user can change that.");
        }
        let mut allowed_by = self.allow.iter().filter(|pattern| pattern.must_match(&url)).peekable();
        if !self.allow.is_empty() && allowed_by.peek().is_none() {
            return refuse("is not on the allow list of the URL policy. Only the user can change that.");
        }
        let is_on = |list: &[Pattern]| list.iter().any(|pattern| pattern.must_match(&url));
        if self.is_marked() && !is_on(&self.approved) {
            return refuse(
                "is not approved, and this task has been on a private site. Only the user can approve it, in policy.approved.",
            );
        }
        if url.scheme().starts_with("ws") && !self.socket_lists().iter().all(|list| is_on(list)) {
            return refuse("is a WebSocket that no rule of the guard names.");
        }
        // A name in the list opens no address: whoever runs its name server chooses that.
        let is_named = |host: &str| allowed_by.clone().any(|pattern| pattern.host.as_deref() == Some(host));
        let is_open = |address: &IpAddr| {
            let mut direct = url.clone();
            direct.set_ip_host(*address).is_ok()
                && self.allow.iter().any(|pattern| pattern.host.is_some() && pattern.must_match(&direct))
        };
        // Machines on a local network announce an IPv6 one beside their usual address, and no browser can use it.
        let is_idle = |it: &IpAddr| matches!(it, IpAddr::V6(it) if it.is_unicast_link_local());
        let has_others = !addresses.iter().all(is_idle);
        let is_guarded =
            |it: &&IpAddr| (is_link_local(**it) || self.stand_in == Some(**it)) && !(has_others && is_idle(it));
        let is_refused = match url.host().map(canonical_host) {
            Some(host) if host == "metadata.google.internal" => !is_named(&host),
            _ => !addresses.iter().filter(is_guarded).all(is_open),
        };
        if is_refused {
            let verb = if url.domain().is_some() { "leads to" } else { "is" };
            let advice = "Only the user can allow it, by naming that address in policy.allow.";
            return refuse(&format!("{verb} a link-local address. {advice}"));
        }
        Ok(())
    }

    pub(crate) fn filter(&self) -> RequestFilter {
        let policy = self.clone();
        // Chromium's PDF viewer is made of these. They are on no network, and the browser keeps pages away from them.
        let is_built_in = |url: &str| ["chrome-extension://", "chrome://"].iter().any(|it| url.starts_with(it));
        let mut filter = RequestFilter::new(move |url| {
            is_built_in(url) || policy.check(url).inspect(|()| policy.note_contact(url)).is_ok()
        });
        let policy = self.clone();
        (filter.look_up, filter.doors) = (Arc::new(move |url: &str| policy.look_up(url)), self.doors.clone());
        if self.allow.is_empty() && self.deny.is_empty() && self.socket_lists().is_empty() {
            // Pausing every request would slow every page for the sake of these few addresses.
            let suspects = ["*169.254.*", "*100.100.100.200*", "*[f*", "*[::ffff:*", "*metadata.google.internal*"];
            filter.only = Some(suspects.map(String::from).into());
        } else {
            filter.sockets = self.socket_rules();
        }
        filter
    }

    /// The lists as URL patterns, in the order in which [`check`](Self::check) reads them.
    fn socket_rules(&self) -> Vec<(String, bool)> {
        let both = |one: Vec<Pattern>, other: Vec<Pattern>| -> Vec<Pattern> {
            let within = |inner: &[Pattern], outer: &[Pattern]| {
                Vec::from_iter(inner.iter().filter(|it| outer.iter().any(|o| o.covers(it))).cloned())
            };
            [within(&one, &other), within(&other, &one)].concat()
        };
        let allowed =
            self.socket_lists().into_iter().chain((!self.allow.is_empty()).then(|| self.allow.clone())).reduce(both);
        let (named, any_host): (Vec<_>, Vec<_>) = allowed.iter().flatten().partition(|pattern| pattern.host.is_some());
        let rules = |patterns: Vec<&Pattern>, admits| {
            patterns.into_iter().flat_map(Pattern::for_sockets).map(|text| (text, admits)).collect::<Vec<_>>()
        };
        let on_host = |host: &str, admits| (format!("ws{{s}}?://{host}:*/*"), admits);
        let link_local = ["169.254.*", "100.100.100.200", "metadata.google.internal"].map(|host| on_host(host, false));
        let rest = vec![on_host("*", allowed.is_none())];
        [rules(self.deny.iter().collect(), false), rules(named, true), link_local.into(), rules(any_host, true), rest]
            .concat()
    }
}

fn is_localhost(name: &str) -> bool {
    name.trim_end_matches('.') == "localhost"
}

/// Link-local addresses, and the others at which clouds serve credentials.
fn is_link_local(address: IpAddr) -> bool {
    const ALIBABA: Ipv4Addr = Ipv4Addr::new(100, 100, 100, 200);
    const AMAZON: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);
    const GOOGLE: Ipv6Addr = Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254);
    match address {
        IpAddr::V4(address) => address.is_link_local() || address == ALIBABA,
        IpAddr::V6(address) => address.is_unicast_link_local() || [AMAZON, GOOGLE].contains(&address),
    }
}

/// Whether a URL, whose host has these addresses, may arrive at a door.
fn leads_to(door: &Door, url: &Url, addresses: &[IpAddr]) -> bool {
    let (port, is_loopback) = (url.port_or_known_default(), |it: &IpAddr| it.is_loopback() || it.is_unspecified());
    match door {
        Door::Driver(own) => port == Some(*own) && addresses.iter().any(is_loopback),
        Door::Server(own) => {
            // Only an address of this machine can be bound.
            let is_heard =
                |it: &IpAddr| *it == own.ip() || (own.ip().is_unspecified() && UdpSocket::bind((*it, 0)).is_ok());
            port == Some(own.port()) && addresses.iter().any(|it| is_loopback(it) || is_heard(it))
        }
        Door::Public { host, port: own, path } => {
            let is_usual = |port| matches!(port, Some(80 | 443));
            let place = Pattern::place(host, path);
            (port == Some(*own) || (is_usual(port) && is_usual(Some(*own)))) && place.may_match(url)
        }
        _ => false,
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
    fn a_door_is_closed_under_every_spelling_whatever_is_allowed() {
        let policy = UrlPolicy::new(&["*", "127.0.0.1:4000", "help.test"], NONE).unwrap();
        let doors = [
            Door::Server("127.0.0.1:4000".parse().unwrap()),
            Door::Public { host: "help.test".into(), port: 443, path: "/desk".into() },
        ];
        let closed = doors.map(|door| policy.clone().doors().close(door));
        let hosts = ["127.0.0.1", "127.1", "0x7f000001", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]", "a.LOCALHOST."];
        let public = ["https://help.test./desk/x", "wss://help.test//desk/x/live", "http://help.test/DESK/x"];
        let urls: Vec<_> = hosts.iter().map(|it| format!("http://{it}:4000/x")).chain(public.map(Into::into)).collect();
        urls.iter().for_each(|url| assert!(!passes(&policy, url), "{url}"));
        for url in ["http://127.0.0.1:4001/", "http://a.test:4000/", "https://help.test/desktop"] {
            assert!(passes(&policy, url), "{url}");
        }
        drop(closed);
        urls.iter().for_each(|url| assert!(passes(&policy, url), "{url}"));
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
