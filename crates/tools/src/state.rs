//! Storage-state files, as Playwright reads and writes them.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use tabhand_backend::Cookie;
use tabhand_core::{Error, ErrorKind, Result, StorageState};
use url::Url;

/// The end of the year 9999. A larger expiry is in milliseconds.
const LAST_SECOND: f64 = 253_402_300_800.0;

/// Reads cookies and local storage from a file that tabhand, Playwright or a cookie extension wrote.
pub fn read_storage_state(path: &Path) -> Result<StorageState> {
    let wrong = |why: String| Error::new(ErrorKind::File, format!("{} {why}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|error| wrong(format!("cannot be read: {error}.")))?;
    parse(&text).map_err(|why| {
        wrong(format!(
            "is not a storage state: {why}. Write one with `tabhand state save` or Playwright's storageState."
        ))
    })
}

/// Writes cookies and local storage to a file that only its owner can read. A failure leaves the old file whole.
pub fn write_storage_state(path: &Path, state: &StorageState) -> Result<()> {
    write_private(path, format!("{:#}", json!(state)).as_bytes())
}

/// Writes a file that only its owner can read. A failure leaves the old file whole.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = std::path::absolute(path)?;
        let mut file = tabhand_platform::private_file_in(&tempfile::Builder::new(), path.parent().unwrap_or(&path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|error| {
        Error::new(ErrorKind::File, format!("{} cannot be written: {}.", path.display(), error.kind()))
    })
}

fn parse(text: &str) -> Result<StorageState, String> {
    from_json(serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?)
}

/// No message quotes the file, which holds credentials.
pub(crate) fn from_json(file: Value) -> Result<StorageState, String> {
    // Cookie extensions export a bare list.
    let file = if file.as_array().is_some_and(|list| !list.is_empty()) { json!({"cookies": file}) } else { file };
    if file.get("cookies").is_none() && file.get("origins").is_none() {
        return Err("it has neither \"cookies\" nor \"origins\"".into());
    }
    let list = |key: &str| match &file[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => Ok(items.clone()),
        _ => Err(format!("{key:?} is not a list")),
    };
    let mut state = StorageState::default();
    for (number, given) in (1..).zip(list("cookies")?) {
        state.cookies.push(cookie(&given).map_err(|why| format!("in cookie {number}, {why}"))?);
    }
    for (number, origin) in (1..).zip(list("origins")?) {
        let needs = "needs \"origin\" and a \"localStorage\" list of names and values";
        state.origins.push(serde_json::from_value(origin).map_err(|_| format!("origin {number} {needs}"))?);
    }
    Ok(state)
}

/// Reads one as Playwright writes it, or as <https://developer.chrome.com/docs/extensions/reference/api/cookies#type-Cookie>.
fn cookie(given: &Value) -> Result<Cookie, String> {
    let wrong = |field: &str, wanted: &str| format!("\"{field}\" must be {wanted}");
    let text = |field: &str| match given[field].as_str() {
        Some(text) if text.contains(char::is_control) || text.trim_matches(' ') != text => {
            Err(wrong(field, "text with no tab or line break, and no space at an end"))
        }
        text => text.ok_or_else(|| wrong(field, "text")),
    };
    let flag = |field: &str, usual: bool| match &given[field] {
        Value::Null => Ok(usual),
        other => other.as_bool().ok_or_else(|| wrong(field, "true or false")),
    };
    let (name, value) = (text("name")?, text("value")?);
    let url = given.get("url").map(|_| Url::parse(text("url")?).map_err(|_| wrong("url", "a URL"))).transpose()?;
    let domain = url
        .as_ref()
        .and_then(Url::host_str)
        .filter(|_| given["domain"].is_null())
        .map_or_else(|| text("domain"), Ok)?;
    let domain = match given["hostOnly"].as_bool() {
        Some(is_host_only) => format!("{}{}", if is_host_only { "" } else { "." }, domain.trim_start_matches('.')),
        None => domain.into(),
    };
    let folder = url.as_ref().and_then(|url| url.path().get(..=url.path().rfind('/')?)).unwrap_or("/");
    let expiry = if given.get("expires").is_some() { "expires" } else { "expirationDate" };
    let seconds = given[expiry].as_f64().or_else(|| given[expiry].as_str()?.trim().parse().ok());
    let seconds = seconds.filter(|it| it.is_finite() && *it < LAST_SECOND).or(given[expiry].is_null().then_some(-1.0));
    let same_site = match given["sameSite"].as_str().map(str::to_lowercase).as_deref() {
        Some("strict") => "Strict",
        None | Some("lax" | "unspecified") => "Lax",
        Some("none" | "no_restriction") => "None",
        _ => return Err(wrong("sameSite", "Strict, Lax or None")),
    };
    let partition = &given["partitionKey"];
    let cookie = json!({
        "name": name, "value": value, "domain": domain, "sameSite": same_site,
        "path": if given["path"].is_null() { folder } else { text("path")? },
        "expires": seconds.ok_or_else(|| wrong(expiry, "seconds since 1970, or -1 for a session's cookie"))?,
        "httpOnly": flag("httpOnly", false)?,
        "secure": flag("secure", url.as_ref().is_some_and(|url| url.scheme() == "https"))?,
        "partitionKey": partition.as_str().or(partition["topLevelSite"].as_str()),
        "_crHasCrossSiteAncestor": given["_crHasCrossSiteAncestor"].as_bool().or(partition["hasCrossSiteAncestor"].as_bool()),
    });
    serde_json::from_value(cookie).map_err(|_| "a field has a wrong type".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_may_give_only_its_url() {
        let state =
            parse("\u{feff}{\"cookies\":[{\"name\":\"a\",\"value\":\"b\",\"url\":\"https://shop.test:8/x/y\"}]}");
        let cookie = &state.unwrap().cookies[0];
        assert_eq!((&*cookie.domain, &*cookie.path, cookie.secure, cookie.expires), ("shop.test", "/x/", true, -1.0));
    }

    #[test]
    fn an_extensions_export_loads_and_a_wrong_field_is_named() {
        let exported = json!([{
            "name": "a", "value": "b", "domain": "shop.test", "hostOnly": false, "path": "/", "secure": true,
            "expirationDate": 2e9, "sameSite": "no_restriction", "session": false, "storeId": null,
        }]);
        let cookie = &from_json(exported.clone()).unwrap().cookies[0];
        assert_eq!(
            (&*cookie.domain, cookie.expires, cookie.same_site),
            (".shop.test", 2e9, tabhand_backend::SameSite::None)
        );
        let with = |field: &str, value: Value| {
            let mut changed = exported.clone();
            changed[0][field] = value;
            from_json(changed)
        };
        for session in [json!("-1"), Value::Null] {
            assert_eq!(with("expires", session).unwrap().cookies[0].expires, -1.0);
        }
        for (field, value) in
            [("value", json!("b ")), ("value", json!("b\tc")), ("expires", json!("May")), ("expires", json!(2e12))]
        {
            assert!(with(field, value).unwrap_err().starts_with(&format!("in cookie 1, \"{field}\" must be")));
        }
    }

    #[test]
    fn another_kind_of_file_is_refused_without_quoting_it() {
        for text in ["", "[]", r#"{"token":"hunter2"}"#, r#"{"cookies":["hunter2"]}"#, r#"{"origins":"hunter2"}"#] {
            assert!(!parse(text).unwrap_err().contains("hunter2"));
        }
    }
}
