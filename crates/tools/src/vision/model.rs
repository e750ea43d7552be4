//! Asks a vision model about an image, over each provider's HTTP API.

use std::fmt;
use std::time::Duration;

use base64::Engine;
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tabhand_core::{Error, ErrorKind, Result, quote};
use tabhand_rpc::Retries;

use super::picture::Limit;

/// Enough for a model that thinks before it answers.
const MAX_ANSWER_TOKENS: u32 = 4096;

/// Whose API a [`VisionModel`] speaks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Provider {
    /// The Messages API.
    Anthropic,
    /// `generateContent`.
    Gemini,
    /// Chat Completions, from OpenAI or any server that copies it.
    OpenAi,
}

/// A model that answers questions about screenshots.
#[derive(Clone)]
#[non_exhaustive]
pub struct VisionModel {
    /// Whose API it speaks.
    pub provider: Provider,
    /// The model's name.
    pub model: String,
    /// Where the API is, in the form that the provider's own SDK takes. Unset, the provider's service.
    pub base_url: Option<String>,
    /// The API key. A local server needs none.
    pub api_key: Option<String>,
    /// How long an answer may take, retries included.
    pub timeout: Duration,
}

impl fmt::Debug for VisionModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = formatter.debug_struct("VisionModel");
        shown.field("provider", &self.provider).field("model", &self.model).finish_non_exhaustive()
    }
}

impl VisionModel {
    /// A model at the provider's own service, still without a key.
    pub fn new(provider: Provider, model: impl Into<String>) -> Self {
        Self { provider, model: model.into(), base_url: None, api_key: None, timeout: Duration::from_secs(60) }
    }

    pub(crate) fn limit(&self) -> Limit {
        match self.provider {
            Provider::Anthropic => Limit::ANTHROPIC,
            Provider::Gemini => Limit::GEMINI,
            Provider::OpenAi => Limit::OPENAI,
        }
    }

    /// The model's answer to a question about a PNG. Retries follow the rules of the provider's own SDK.
    pub async fn ask(&self, question: &str, png: &[u8]) -> Result<String> {
        tokio::time::timeout(self.timeout, self.ask_with_retries(question, png)).await.unwrap_or_else(|_| {
            let advice = "Use browser_snapshot, or have the user raise vision.timeout.";
            Err(Error::new(
                ErrorKind::Timeout,
                format!("the vision model gave no answer in {:?}. {advice}", self.timeout),
            ))
        })
    }

    async fn ask_with_retries(&self, question: &str, png: &[u8]) -> Result<String> {
        let malformed = || failed("has a malformed vision.base_url or key");
        let client = tabhand_rpc::http_client(&self.base().parse().map_err(|_| malformed())?).build();
        let client = client.map_err(|error| failed(&format!("cannot be called: {error}")))?;
        let data = base64::engine::general_purpose::STANDARD.encode(png);
        let mut attempt = 0;
        loop {
            attempt += 1;
            let (error, pause) = match self.request(&client, question, &data).send().await {
                Ok(response) => {
                    let (status, headers) = (response.status(), response.headers().clone());
                    let body = response.json().await.unwrap_or(Value::Null);
                    if status.is_success() {
                        return self.answer(&body);
                    }
                    (self.refusal(status, &body), self.retries().wait(attempt, Some(status.as_u16()), &headers))
                }
                Err(error) if error.is_builder() => return Err(malformed()),
                Err(_) => (
                    failed("cannot be reached at vision.base_url"),
                    self.retries().wait(attempt, None, &HeaderMap::new()),
                ),
            };
            match pause.filter(|pause| *pause < self.timeout) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return Err(error),
            }
        }
    }

    fn base(&self) -> &str {
        let own = match self.provider {
            Provider::Anthropic => "https://api.anthropic.com",
            Provider::Gemini => "https://generativelanguage.googleapis.com",
            Provider::OpenAi => "https://api.openai.com/v1",
        };
        self.base_url.as_deref().unwrap_or(own).trim_end_matches('/')
    }

    fn request(&self, client: &Client, question: &str, data: &str) -> RequestBuilder {
        let (model, text) = (&self.model, json!({"type": "text", "text": question}));
        let request = match self.provider {
            Provider::Anthropic => {
                let image =
                    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}});
                let messages = json!([{"role": "user", "content": [image, text]}]);
                let body = json!({"model": model, "max_tokens": MAX_ANSWER_TOKENS, "messages": messages});
                let url = format!("{}/v1/messages", self.base().trim_end_matches("/v1"));
                client.post(url).header("anthropic-version", "2026-10-21").json(&body)
            }
            Provider::Gemini => {
                let parts = json!([{"inlineData": {"mimeType": "image/png", "data": data}}, {"text": question}]);
                let base = self.base().trim_end_matches("/v1beta");
                let url = format!("{base}/v1beta/models/{}:generateContent", model.trim_start_matches("models/"));
                client.post(url).json(&json!({"contents": [{"role": "user", "parts": parts}]}))
            }
            Provider::OpenAi => {
                let image = json!({"url": format!("data:image/png;base64,{data}"), "detail": "high"});
                let content = json!([{"type": "image_url", "image_url": image}, text]);
                let body = json!({"model": model, "messages": [{"role": "user", "content": content}]});
                client.post(format!("{}/chat/completions", self.base())).json(&body)
            }
        };
        match (self.provider, &self.api_key) {
            (_, None) => request,
            (Provider::Anthropic, Some(key)) => request.header("x-api-key", key),
            (Provider::Gemini, Some(key)) => request.header("x-goog-api-key", key),
            (Provider::OpenAi, Some(key)) => request.bearer_auth(key),
        }
    }

    fn answer(&self, body: &Value) -> Result<String> {
        let joined = |parts: &Value| -> String {
            let spoken = parts.as_array().into_iter().flatten().filter(|part| part["thought"] != true);
            spoken.filter_map(|part| part["text"].as_str()).collect()
        };
        let (text, ending) = match self.provider {
            Provider::Anthropic => (joined(&body["content"]), &body["stop_reason"]),
            Provider::Gemini => {
                let candidate = &body["candidates"][0];
                let ending = body["promptFeedback"].get("blockReason").unwrap_or(&candidate["finishReason"]);
                (joined(&candidate["content"]["parts"]), ending)
            }
            Provider::OpenAi => {
                let choice = &body["choices"][0];
                let content = &choice["message"]["content"];
                if let Some(words) = choice["message"]["refusal"].as_str().filter(|words| !words.is_empty()) {
                    return Err(failed(&format!("refused to answer ({})", quote(&crate::text::cut(words, 300)))));
                }
                (content.as_str().map_or_else(|| joined(content), Into::into), &choice["finish_reason"])
            }
        };
        match ending.as_str().unwrap_or("no reason given") {
            ending if text.trim().is_empty() || ending == "refusal" => {
                Err(failed(&format!("gave no answer ({})", quote(ending))))
            }
            "max_tokens" | "MAX_TOKENS" | "length" => Ok(text + " [cut short]"),
            _ => Ok(text),
        }
    }

    fn refusal(&self, status: StatusCode, body: &Value) -> Error {
        let mut message = body["error"]["message"].as_str().unwrap_or_default().to_owned();
        if let Some(key) = self.api_key.as_ref().filter(|key| !key.is_empty()) {
            message = message.replace(key, "***");
        }
        let cause = match status.as_u16() {
            401 | 403 => "refused the API key",
            404 => "is unknown under this vision.model or vision.base_url",
            429 => "is over its rate limit",
            _ => "failed",
        };
        failed(&format!("{cause} (HTTP {} {})", status.as_u16(), quote(&crate::text::cut(&message, 300))))
    }

    fn retries(&self) -> Retries {
        let may_pass = |status| matches!(status, 408 | 429 | 500 | 502..=504);
        match self.provider {
            Provider::Gemini => Retries { attempts: 5, first_wait: Duration::from_secs(1), may_pass },
            _ => Retries::USUAL,
        }
    }
}

fn failed(what: &str) -> Error {
    Error::new(ErrorKind::Browser, format!("the vision model {what}. Use browser_snapshot, and tell the user."))
}
