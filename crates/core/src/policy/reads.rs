//! One rule of `policy.reads`: a request that may leave with no question, though its method is one that writes.

use url::Url;

use super::pattern::Pattern;
use crate::{Error, ErrorKind, Result};

const METHODS: [&str; 6] = ["POST", "PUT", "PATCH", "DELETE", "GRAPHQL", "WS"];

/// Such as `POST shop.example/items/*/preview action=show`.
#[derive(Debug, Clone)]
pub(crate) struct ReadRule {
    method: &'static str,
    pub(super) site: Pattern,
    /// `*` is any one.
    segments: Vec<String>,
    /// What the request must say, in its query or its body.
    fields: Vec<(String, String)>,
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.trim_matches('/').split('/').filter(move |_| path.len() > 1)
}

impl ReadRule {
    pub fn parse(text: &str) -> Result<Self> {
        let wrong = || {
            let forms = "POST shop.example/search, POST shop.example/ajax action=list, GRAPHQL shop.example/api or WS shop.example";
            Error::new(ErrorKind::Argument, format!("{text:?} is no rule of policy.reads. Write one like {forms}."))
        };
        let mut words = text.split_whitespace();
        let method = words
            .next()
            .and_then(|word| METHODS.into_iter().find(|it| it.eq_ignore_ascii_case(word)))
            .ok_or_else(wrong)?;
        let address = words.next().ok_or_else(wrong)?.replacen("ws://", "http://", 1).replacen("wss://", "https://", 1);
        let host = address.find("://").map_or(0, |at| at + 3);
        let (site, path) = address.split_at(address[host..].find('/').map_or(address.len(), |at| host + at));
        let fields: Option<Vec<_>> =
            words.map(|word| word.split_once('=').map(|(name, value)| (name.into(), value.into()))).collect();
        let fields = fields.filter(|fields| fields.is_empty() || method != "WS").ok_or_else(wrong)?;
        // The path of a secure socket cannot be seen, so a rule for one could not be kept.
        let is_plain = !path.contains(['?', '#']) && segments(path).all(|it| it == "*" || !it.contains('*'));
        if !is_plain || (method == "WS" && path.len() > 1) {
            return Err(wrong());
        }
        Ok(Self {
            method,
            site: Pattern::parse(site).map_err(|_| wrong())?,
            segments: segments(path).map(Into::into).collect(),
            fields,
        })
    }

    pub(super) fn is_for_sockets(&self) -> bool {
        self.method == "WS"
    }

    /// `fields` are all that the request says, or `None` if some could not be read.
    pub fn admits(&self, method: &str, url: &Url, fields: Option<&[(String, String)]>) -> bool {
        // A server may read any of these as a step to another path.
        let is_one = |segment: &str| {
            !segment.is_empty()
                && !["%2f", "%5c", "%25", "%2e", ";", ".."].iter().any(|it| segment.to_lowercase().contains(it))
        };
        let given: Vec<&str> = segments(url.path()).collect();
        let says = |(name, value): &(String, String)| {
            let plain = |name: &str| name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
            let mut values = fields.into_iter().flatten().filter(|(own, _)| plain(own) == plain(name)).peekable();
            values.peek().is_some() && values.all(|(own, said)| own == name && said == value)
        };
        self.method == method
            && self.site.must_match(url)
            && given.len() == self.segments.len()
            && self.segments.iter().zip(given).all(|(own, given)| own == given || (own == "*" && is_one(given)))
            && self.fields.iter().all(says)
    }
}

#[test]
fn a_rule_admits_its_own_request_and_no_look_alike() {
    let rule = ReadRule::parse("post a.test/items/*/preview/ action=show").unwrap();
    let admits = |path: &str, said: &[(&str, &str)]| {
        let said: Vec<_> = said.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        rule.admits("POST", &format!("https://a.test{path}").parse().unwrap(), Some(&said))
    };
    assert!(admits("/items/7/preview", &[("action", "show"), ("id", "1")]));
    for path in ["/items/7/preview/delete", "/items/..%2f/preview", "/items/7;x/preview", "/items//preview"] {
        assert!(!admits(path, &[("action", "show")]), "{path}");
    }
    for said in [
        &[][..],
        &[("action", "drop")],
        &[("action", "show"), ("action", "drop")],
        &[("action", "show"), (" action[]", "drop")],
    ] {
        assert!(!admits("/items/7/preview", said), "{said:?}");
    }
    for text in [
        "a.test/search",
        "GET a.test",
        "POST",
        "POST a.test/a*",
        "POST a.test/a?b=1",
        "WS a.test/live",
        "POST a.test/a b",
    ] {
        assert!(ReadRule::parse(text).is_err(), "{text}");
    }
}
