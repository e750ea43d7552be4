//! Cookies, to and from BiDi's form.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tabhand_backend::{Cookie, SameSite};

use super::text;

pub(super) fn from_bidi(stored: &Value) -> Cookie {
    let mut cookie = Cookie::default();
    cookie.name = text(&stored["name"]);
    cookie.value = text(&stored["value"]["value"]);
    if stored["value"]["type"] == "base64" {
        cookie.value = String::from_utf8_lossy(&BASE64_STANDARD.decode(&cookie.value).unwrap_or_default()).into_owned();
    }
    cookie.domain = text(&stored["domain"]);
    cookie.path = text(&stored["path"]);
    cookie.expires = stored["expiry"].as_f64().unwrap_or(-1.0);
    cookie.http_only = stored["httpOnly"] == true;
    cookie.secure = stored["secure"] == true;
    // A cookie that names no rule may be reported as `none`, which no browser takes back unless it is secure.
    cookie.same_site = match stored["sameSite"].as_str() {
        Some("strict") => SameSite::Strict,
        Some("none") if cookie.secure => SameSite::None,
        _ => SameSite::Lax,
    };
    cookie.partition_key = stored["goog:partitionKey"]["topLevelSite"].as_str().map(str::to_owned);
    cookie.has_cross_site_ancestor = stored["goog:partitionKey"]["hasCrossSiteAncestor"].as_bool();
    cookie
}

/// The parameters of `storage.setCookie`.
pub(super) fn to_bidi(cookie: &Cookie) -> Value {
    let same_site = match cookie.same_site {
        SameSite::Strict => "strict",
        SameSite::Lax => "lax",
        SameSite::None => "none",
    };
    let mut params = json!({"cookie": {
        "name": cookie.name,
        "value": {"type": "string", "value": cookie.value},
        "domain": cookie.domain,
        "path": cookie.path,
        "httpOnly": cookie.http_only,
        "secure": cookie.secure,
        "sameSite": same_site,
    }});
    if cookie.expires > 0.0 {
        params["cookie"]["expiry"] = (cookie.expires as u64).into();
    }
    if let Some(site) = &cookie.partition_key {
        params["partition"] = json!({"type": "storageKey", "sourceOrigin": site});
    }
    params
}
