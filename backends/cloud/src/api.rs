//! A provider's HTTP API. Keys and connect URLs stop here: no failure holds one.

use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use tabhand_backend::{Error, Result};
use tabhand_cdp::Proxy;
use url::Url;

use crate::retry::Failure;
use crate::{CloudOptions, Provider};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The SDKs' own limit for a request.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_QUOTED_CHARS: usize = 300;

/// Where a provider's API is, and how it takes the key.
pub(crate) struct Access {
    pub key_variable: &'static str,
    pub url_variable: &'static str,
    pub hosted_url: &'static str,
    /// The header that carries the key, and what precedes the key in it. Without one, the API is a WebSocket.
    pub key_header: Option<(&'static str, &'static str)>,
    /// It can be run by its user, and then needs no key.
    pub can_self_host: bool,
}

#[derive(Clone)]
pub(crate) struct Api {
    pub provider: Provider,
    access: &'static Access,
    pub base: Url,
    pub key: String,
    client: Client,
    secrets: Vec<String>,
}

/// The given value, or else the variable's. Space around it, as a pasted key often has, is dropped.
pub(crate) fn setting(given: Option<&String>, variable: &str) -> Option<String> {
    let value = given.cloned().or_else(|| std::env::var(variable).ok())?;
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Api {
    pub fn new(access: &'static Access, options: &CloudOptions) -> Result<Self> {
        let provider = options.provider;
        let Access { key_variable, url_variable, hosted_url: hosted, key_header: header, can_self_host } = *access;
        let own_url = setting(options.base_url.as_ref(), url_variable);
        let keyless = own_url.is_some() && can_self_host;
        let key = setting(options.api_key.as_ref(), key_variable).or(keyless.then(String::new));
        let key = key.ok_or_else(|| Error::Start(format!("{provider} needs a key. Set {key_variable}.")))?;
        let base = Url::parse(own_url.as_deref().unwrap_or(hosted))
            .ok()
            .filter(|url| url.scheme().starts_with("http") || (header.is_none() && url.scheme().starts_with("ws")))
            .ok_or_else(|| {
                Error::Start(format!("the address of {provider} is not a URL like {hosted}. Check {url_variable}."))
            })?;

        let mut headers = HeaderMap::new();
        if let Some((header, prefix)) = header.filter(|_| !key.is_empty()) {
            let mut value = HeaderValue::try_from(format!("{prefix}{key}")).map_err(|_| {
                Error::Start(format!("the key holds a character that no key has. Check {key_variable}."))
            })?;
            value.set_sensitive(true);
            headers.insert(header, value);
        }
        let client = tabhand_rpc::http_client(&base)
            .default_headers(headers)
            .user_agent(concat!("tabhand/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT)
            .build()
            .map_err(|error| Error::Start(format!("no HTTPS client could be made: {}.", cause(error))))?;
        let proxy = options.proxy.as_deref().map(Proxy::parse).transpose()?;
        let password = proxy.and_then(|proxy| proxy.credentials).map(|(_, password)| password);
        let secrets = password.into_iter().chain([key.clone()]).filter(|secret| !secret.is_empty()).collect();
        Ok(Self { provider, access, base, key, client, secrets })
    }

    pub fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        self.client.request(method, url)
    }

    /// One attempt.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = request.send().await.map_err(unanswered)?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Err(Failure::answered(status, headers, self.quote(&response.text().await.unwrap_or_default())))
    }

    pub async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, Failure> {
        let body = self.send(request).await?.bytes().await.map_err(unanswered)?;
        // serde's message may quote a value.
        serde_json::from_slice(&body)
            .map_err(|_| Failure::unanswered("its answer is not what its API documents".into(), true))
    }

    /// The provider's own words, less anything that could be a secret.
    fn quote(&self, body: &str) -> String {
        let json: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
        let message = ["message", "detail", "error"].iter().find_map(|field| json[field].as_str()).unwrap_or(body);
        let message = self.secrets.iter().fold(message.to_owned(), |text, secret| text.replace(secret, "[hidden]"));
        let words = message
            .split_whitespace()
            .map(|word| if word.contains([':', '?']) && word.contains('/') { "[URL]" } else { word });
        words.collect::<Vec<_>>().join(" ").chars().take(MAX_QUOTED_CHARS).collect()
    }

    /// Names the cause and the next step.
    pub fn explain(&self, action: &str, failure: &Failure) -> String {
        if failure.is_ours {
            return failure.text.clone();
        }
        let provider = self.provider;
        let advice = match failure.status {
            Some(401 | 403) => format!("Check {}.", self.access.key_variable),
            Some(402) => "The plan does not cover it: check the account, or turn off keep-alive and proxies.".into(),
            Some(429) => "Too many sessions are open or were opened lately: close a task, or try again later.".into(),
            Some(400 | 422) => "Check the cloud settings.".into(),
            Some(500..) => "Try again later.".into(),
            Some(_) => format!("Check the cloud settings and {}.", self.access.url_variable),
            None => format!("Check the network and {}.", self.access.url_variable),
        };
        let cause = match (failure.status, failure.text.as_str()) {
            (Some(status), "") => format!("HTTP {status}"),
            (Some(status), text) => format!("HTTP {status}, {text:?}"),
            (None, text) => text.to_owned(),
        };
        format!("{provider} could not {action}: {cause}. {advice}")
    }
}

/// Adds a parameter to the query, unless its value is empty or it is there already.
pub(crate) fn with_parameter(mut url: Url, name: &str, value: &str) -> Url {
    if !value.is_empty() && !url.query_pairs().any(|(present, _)| present == name) {
        url.query_pairs_mut().append_pair(name, value);
    }
    url
}

pub(crate) fn unanswered(error: reqwest::Error) -> Failure {
    let uncertain = !error.is_connect();
    Failure::unanswered(cause(error), uncertain)
}

fn cause(error: reqwest::Error) -> String {
    tabhand_rpc::root_cause(&error.without_url())
}
