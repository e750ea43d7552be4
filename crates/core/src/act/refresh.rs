//! A page that goes on by itself: <https://html.spec.whatwg.org/#shared-declarative-refresh-steps>

use std::time::Duration;

use url::Url;

/// What a `Refresh` header or its `<meta>` orders.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Refresh {
    pub after: Duration,
    /// `None` if the page only loads itself again.
    pub to: Option<String>,
}

impl Refresh {
    /// `None` if the browser would ignore the order, or it leaves the document as it is.
    pub fn parse(order: &str, here: &str) -> Option<Self> {
        let order = order.trim();
        let (time, rest) = order.split_at(order.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(order.len()));
        if time.is_empty() || !(rest.is_empty() || rest.starts_with([';', ',', ' ', '\t'])) {
            return None;
        }
        let seconds = time.split('.').next().filter(|it| !it.is_empty()).map_or(Some(0), |it| it.parse().ok())?;
        let rest = rest.trim_start().trim_start_matches([';', ',']).trim_start();
        let named = rest.get(..3).filter(|word| word.eq_ignore_ascii_case("url"));
        let rest = named.and_then(|_| rest[3..].trim_start().strip_prefix('=')).unwrap_or(rest).trim_start();
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''));
        let address = quote.and_then(|quote| rest[1..].split(quote).next()).unwrap_or(rest);
        let here = Url::parse(here).ok()?;
        let to = here.join(address).ok()?;
        let is_here = to[..url::Position::AfterQuery] == here[..url::Position::AfterQuery];
        let refresh = Self { after: Duration::from_secs(seconds), to: (!is_here).then(|| to.to_string()) };
        (!is_here || to.fragment().is_none()).then_some(refresh)
    }
}

#[test]
fn an_order_is_read_as_a_browser_reads_it() {
    let next = Some("http://a.test/next");
    for (order, expected) in [
        ("2;url=/next", Some((2, next))),
        (" 0.5 , URL = 'next' junk", Some((0, next))),
        ("3 next", Some((3, next))),
        ("30", Some((30, None))),
        ("5; url=/page", Some((5, None))),
        ("1;url=#part", None),
        ("soon", None),
        ("2é", None),
        ("99999999999999999999999", None),
        ("", None),
    ] {
        let parsed = Refresh::parse(order, "http://a.test/page");
        assert_eq!(parsed.as_ref().map(|it| (it.after.as_secs(), it.to.as_deref())), expected, "{order}");
    }
}
