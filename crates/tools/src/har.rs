//! A task's requests as an HTTP Archive: <https://w3c.github.io/web-performance/specs/HAR/Overview.html>

use serde_json::{Value, json};
use tabhand_core::{NetworkEntry, Result, Task};

use crate::network::{dropped, mark};

/// Every request that the task has kept, with headers and bodies, masked as in `browser_network`.
pub async fn har(task: &mut Task) -> Result<Value> {
    let (mut entries, comment) = (Vec::new(), dropped(task.requests_dropped()).unwrap_or_default());
    for listed in task.requests()? {
        // It may have left the log while the earlier ones were read.
        entries.push(entry(&task.request(&listed.id).await.unwrap_or(listed)));
    }
    let creator = json!({"name": "tabhand", "version": env!("CARGO_PKG_VERSION")});
    Ok(json!({"log": {"version": "1.2", "creator": creator, "entries": entries, "comment": comment}}))
}

fn pairs<T: AsRef<str>>(pairs: impl IntoIterator<Item = (T, T)>) -> Value {
    pairs.into_iter().map(|(name, value)| json!({"name": name.as_ref(), "value": value.as_ref()})).collect()
}

fn header<'a>(headers: &'a [(String, String)], wanted: &str) -> &'a str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map_or("", |(_, value)| value)
}

fn entry(it: &NetworkEntry) -> Value {
    let query = url::Url::parse(&it.url).map_or(json!([]), |url| pairs(url.query_pairs()));
    // A browser leaves some marks in a URL as they are, and the format wants a strict URI.
    let url = ['{', '}', '|', '^', '`', '\\', '*']
        .iter()
        .fold(it.url.clone(), |url, mark| url.replace(*mark, &format!("%{:02X}", *mark as u8)));
    let (version, millis) = (it.protocol.to_uppercase(), it.millis.unwrap_or_default());
    let mut request = json!({
        "method": it.method, "url": url.replace('…', "..."), "httpVersion": version, "cookies": [],
        "headers": pairs(it.request_headers.clone()), "queryString": query, "headersSize": -1, "bodySize": -1,
    });
    if let Some(text) = &it.request_body {
        request["postData"] = json!({"mimeType": header(&it.request_headers, "content-type"), "text": text});
    }
    let size = it.response_body.as_ref().map_or(0, String::len);
    let mut content = json!({"size": size, "mimeType": header(&it.response_headers, "content-type")});
    match &it.response_body {
        Some(text) => content["text"] = text.as_str().into(),
        None => content["comment"] = "The body is not text or was not kept, so its size is unknown.".into(),
    }
    let response = json!({
        "status": it.status.unwrap_or(0), "statusText": "", "httpVersion": version, "cookies": [],
        "headers": pairs(it.response_headers.clone()), "content": content,
        "redirectURL": header(&it.response_headers, "location"), "headersSize": -1, "bodySize": -1,
        "comment": it.error.clone().unwrap_or_default(),
    });
    let comment = mark(it).map_or_else(|| it.id.clone(), |mark| format!("{}, {mark}", it.id));
    json!({
        "startedDateTime": humantime::format_rfc3339_millis(it.started).to_string(), "time": millis,
        "request": request, "response": response, "cache": {}, "timings": {"send": 0, "wait": millis, "receive": 0},
        "comment": comment,
    })
}
