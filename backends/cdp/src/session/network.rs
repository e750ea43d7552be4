//! The bodies of logged requests, and permissions.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tabhand_backend::{BodyOf, Error, MAX_BODY_BYTES, Permission, Result, TabId};

use super::Session;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    #[serde(alias = "postData")]
    body: String,
    #[serde(default)]
    base64_encoded: bool,
}

impl Session {
    /// In a person's own context, a service worker or a shared worker serves their tabs too, and is left alone.
    pub(super) fn check_owns_workers(&self, is_needed: bool, what: &str) -> Result<()> {
        if is_needed && self.browser.setup.is_users_context() {
            let why = "in a running browser's own context, whose workers would still reach the server";
            return Err(Error::Unsupported(format!("{what} {why}. Use a fresh context")));
        }
        Ok(())
    }

    pub(super) async fn read_body(&self, tab: &TabId, id: &str, of: BodyOf) -> Result<Option<Vec<u8>>> {
        let method = if of == BodyOf::Request { "Network.getRequestPostData" } else { "Network.getResponseBody" };
        // Only the process that made the request knows it.
        let asked = self.with(|state| {
            self.live_tab(state, tab)?;
            let targets = state.targets.iter().filter(|(_, target)| target.is_in(tab) && !target.crashed);
            let ask = |(target, _): (&String, _)| {
                state.link.connection.call_in(Some(target), method, json!({"requestId": id}))
            };
            Ok(targets.map(|target| Box::pin(ask(target).parse::<Body>())).collect::<Vec<_>>())
        });
        let asked = asked.await?;
        if asked.is_empty() {
            return Ok(None);
        }
        let Ok((Body { body, base64_encoded }, _)) = futures_util::future::select_ok(asked).await else {
            return Ok(None);
        };
        let bytes = if base64_encoded { BASE64_STANDARD.decode(body).ok() } else { Some(body.into_bytes()) };
        Ok(bytes.filter(|bytes| bytes.len() <= MAX_BODY_BYTES))
    }

    pub(super) async fn set_permission(&self, origin: &str, permission: Permission) -> Result<()> {
        for name in permission.descriptors() {
            let mut params = json!({"permission": {"name": name}, "setting": "granted", "origin": origin});
            self.context.iter().for_each(|context| params["browserContextId"] = context.as_str().into());
            let call = self.with(|state| Ok(state.link.connection.call("Browser.setPermission", &params))).await?;
            self.done(None, call).await?;
        }
        Ok(())
    }
}
