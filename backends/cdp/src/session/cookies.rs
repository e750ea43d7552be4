//! Cookies, between the trait's form and CDP's.

use chromiumoxide_cdp::cdp::browser_protocol::network::{
    CookieParam, CookiePartitionKey, CookieSameSite, TimeSinceEpoch,
};
use chromiumoxide_cdp::cdp::browser_protocol::storage::{GetCookiesParams, SetCookiesParams};
use serde::Deserialize;
use tabhand_backend::{Cookie, Result, SameSite};

use super::Session;

#[derive(Deserialize)]
struct Jar {
    cookies: Vec<Stored>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    name: String,
    value: String,
    domain: String,
    path: String,
    expires: Option<f64>,
    http_only: bool,
    secure: bool,
    #[serde(default)]
    same_site: SameSite,
    partition_key: Option<CookiePartitionKey>,
}

impl From<Stored> for Cookie {
    fn from(stored: Stored) -> Self {
        let mut cookie = Self::default();
        (cookie.name, cookie.value, cookie.domain, cookie.path) =
            (stored.name, stored.value, stored.domain, stored.path);
        (cookie.http_only, cookie.secure, cookie.same_site) = (stored.http_only, stored.secure, stored.same_site);
        cookie.expires = stored.expires.unwrap_or(-1.0);
        (cookie.partition_key, cookie.has_cross_site_ancestor) =
            stored.partition_key.map(|key| (key.top_level_site, key.has_cross_site_ancestor)).unzip();
        cookie
    }
}

fn parameter(cookie: &Cookie) -> CookieParam {
    let partition = |site| CookiePartitionKey::new(site, cookie.has_cross_site_ancestor.unwrap_or(true));
    CookieParam {
        domain: Some(cookie.domain.clone()),
        path: Some(cookie.path.clone()),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        same_site: Some(match cookie.same_site {
            SameSite::Strict => CookieSameSite::Strict,
            SameSite::Lax => CookieSameSite::Lax,
            SameSite::None => CookieSameSite::None,
        }),
        expires: (cookie.expires > 0.0).then(|| TimeSinceEpoch::new(cookie.expires)),
        partition_key: cookie.partition_key.as_ref().map(partition),
        ..CookieParam::new(&cookie.name, &cookie.value)
    }
}

impl Session {
    pub(super) async fn read_cookies(&self) -> Result<Vec<Cookie>> {
        let link = self.with(|state| Ok(state.link.clone())).await?;
        let get = GetCookiesParams { browser_context_id: self.context.clone().map(Into::into) };
        let jar: Jar = self.answer(None, link.send(get)).await?;
        Ok(jar.cookies.into_iter().map(Cookie::from).collect())
    }

    pub(super) async fn write_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        // chromiumoxide leaves out an empty list, which Chromium requires.
        if cookies.is_empty() {
            return Ok(());
        }
        let link = self.with(|state| Ok(state.link.clone())).await?;
        let cookies = cookies.iter().map(parameter).collect();
        let set = SetCookiesParams { cookies, browser_context_id: self.context.clone().map(Into::into) };
        self.done(None, link.send(set)).await.map(drop)
    }
}
