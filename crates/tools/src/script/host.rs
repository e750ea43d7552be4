//! What a script's own globals ask of the host: its inputs, and the parsing of addresses. None of it is a step.

use serde_json::{Value, json};
use url::{Url, form_urlencoded, quirks};

pub(super) const NAMES: [&str; 3] = ["host.inputs", "host.url", "host.query"];

/// `None` for any other function. A wrong argument gives null.
pub(super) fn answer(name: &str, arguments: &[Value], inputs: &str) -> Option<Value> {
    let text = |at: usize| arguments.get(at).and_then(Value::as_str);
    Some(match name {
        "host.inputs" => serde_json::from_str(inputs).unwrap_or_else(|_| json!({})),
        "host.url" => text(0).and_then(|address| parts(address, text(1), text(2).zip(text(3)))).unwrap_or_default(),
        "host.query" => match text(0) {
            Some(query) => {
                let query = query.strip_prefix('?').unwrap_or(query);
                form_urlencoded::parse(query.as_bytes()).map(|(name, value)| json!([name, value])).collect()
            }
            None => {
                let pairs = arguments.first().cloned().and_then(|pairs| serde_json::from_value(pairs).ok());
                let pairs: Vec<(String, String)> = pairs.unwrap_or_default();
                form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().into()
            }
        },
        _ => return None,
    })
}

/// The parts of an address as <https://url.spec.whatwg.org/#api> names them, after a change to one.
fn parts(address: &str, base: Option<&str>, change: Option<(&str, &str)>) -> Option<Value> {
    let base = base.map(Url::parse).transpose().ok()?;
    let mut url = Url::options().base_url(base.as_ref()).parse(address).ok()?;
    match change {
        Some(("href", value)) => quirks::set_href(&mut url, value).ok()?,
        Some(("protocol", value)) => quirks::set_protocol(&mut url, value).ok()?,
        Some(("username", value)) => quirks::set_username(&mut url, value).ok()?,
        Some(("password", value)) => quirks::set_password(&mut url, value).ok()?,
        Some(("host", value)) => quirks::set_host(&mut url, value).ok()?,
        Some(("hostname", value)) => quirks::set_hostname(&mut url, value).ok()?,
        Some(("port", value)) => quirks::set_port(&mut url, value).ok()?,
        Some(("pathname", value)) => quirks::set_pathname(&mut url, value),
        Some(("search", value)) => quirks::set_search(&mut url, value),
        Some(("hash", value)) => quirks::set_hash(&mut url, value),
        _ => {}
    }
    Some(json!({
        "href": quirks::href(&url), "origin": quirks::origin(&url), "protocol": quirks::protocol(&url),
        "username": quirks::username(&url), "password": quirks::password(&url), "host": quirks::host(&url),
        "hostname": quirks::hostname(&url), "port": quirks::port(&url), "pathname": quirks::pathname(&url),
        "search": quirks::search(&url), "hash": quirks::hash(&url),
    }))
}
