//! Storage-state files, as Playwright reads and writes them.

use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use tabhand_core::{Error, ErrorKind, Result, StorageState};

/// Reads cookies and local storage from a file that tabhand or Playwright wrote.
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

/// No message quotes the file, which holds credentials.
fn parse(text: &str) -> Result<StorageState, String> {
    let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    if file.get("cookies").is_none() && file.get("origins").is_none() {
        return Err("it has neither \"cookies\" nor \"origins\"".into());
    }
    let list = |key: &str| match &file[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => Ok(items.clone()),
        _ => Err(format!("{key:?} is not a list")),
    };
    let mut state = StorageState::default();
    for (number, cookie) in (1..).zip(list("cookies")?) {
        let cookie = completed(cookie).and_then(|cookie| serde_json::from_value(cookie).ok());
        let needs = "needs a name, a value, a domain or url, and a sameSite of Strict, Lax or None if any";
        state.cookies.push(cookie.ok_or_else(|| format!("cookie {number} {needs}"))?);
    }
    for (number, origin) in (1..).zip(list("origins")?) {
        let needs = "needs \"origin\" and a \"localStorage\" list of names and values";
        state.origins.push(serde_json::from_value(origin).map_err(|_| format!("origin {number} {needs}"))?);
    }
    Ok(state)
}

/// Fills in what Playwright lets a cookie leave out.
fn completed(cookie: Value) -> Option<Value> {
    let mut whole = json!({"path": "/", "expires": -1, "httpOnly": false, "secure": false, "sameSite": "Lax"});
    if let Some(url) = cookie.get("url") {
        let url = url::Url::parse(url.as_str()?).ok()?;
        whole["domain"] = url.host_str()?.into();
        whole["path"] = url.path()[..=url.path().rfind('/')?].into();
        whole["secure"] = (url.scheme() == "https").into();
    }
    whole.as_object_mut()?.extend(cookie.as_object()?.clone());
    Some(whole)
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
    fn another_kind_of_file_is_refused_without_quoting_it() {
        for text in ["", "[]", r#"{"token":"hunter2"}"#, r#"{"cookies":["hunter2"]}"#, r#"{"origins":"hunter2"}"#] {
            assert!(!parse(text).unwrap_err().contains("hunter2"));
        }
    }
}
