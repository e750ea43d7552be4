//! Each vision provider's documented requests, errors and retries, against a stand-in that replies from a script.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tabhand::tools::Provider::{self, Anthropic, Gemini, OpenAi};
use tabhand::tools::VisionModel;
use tabhand::{ErrorKind, Result};
use tabhand_testkit::site::Site;

use crate::support::assert_has;

type Scripted = (u16, &'static [(&'static str, &'static str)], Value);
type Received = (String, HeaderMap, Value);

const AT_ONCE: &[(&str, &str)] = &[("retry-after", "0")];

pub struct StandIn {
    pub site: Site,
    pub received: Arc<Mutex<Vec<Received>>>,
}

impl StandIn {
    /// The last reply of the script repeats.
    pub async fn start(script: Vec<Scripted>) -> Self {
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let reply = async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            let mut log = log.lock().unwrap();
            let (status, sent, reply) = script[log.len().min(script.len() - 1)].clone();
            log.push((uri.to_string(), headers, body));
            let sent: HeaderMap =
                sent.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            (StatusCode::from_u16(status).unwrap(), sent, Json(reply))
        };
        Self { site: Site::with(Router::new().route("/api/{*rest}", post(reply))).await, received }
    }
}

async fn ask(provider: Provider, script: Vec<Scripted>) -> (Result<String>, Vec<Received>) {
    let stand_in = StandIn::start(script).await;
    let mut model = VisionModel::new(provider, "m-1");
    model.base_url = Some(stand_in.site.url("/api/"));
    model.api_key = Some("hunter2".into());
    let answer = model.ask("Colour?", b"PNG").await;
    (answer, stand_in.received.lock().unwrap().clone())
}

pub fn answer(provider: Provider, text: &str) -> Scripted {
    let body = match provider {
        Anthropic => {
            let content = json!([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]);
            json!({"content": content, "stop_reason": "end_turn"})
        }
        Gemini => {
            let parts = json!([{"text": "Hm.", "thought": true}, {"text": text}]);
            json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})
        }
        _ => json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}),
    };
    (200, &[], body)
}

fn error(provider: Provider, status: u16, headers: &'static [(&'static str, &'static str)]) -> Scripted {
    let message = "Bad luck with hunter2";
    let body = match provider {
        Anthropic => json!({"type": "error", "error": {"type": "api_error", "message": message}}),
        Gemini => json!({"error": {"code": status, "message": message, "status": "UNKNOWN"}}),
        _ => json!({"error": {"message": message, "type": "server_error", "code": null}}),
    };
    (status, headers, body)
}

#[tokio::test]
async fn requests_have_each_providers_form() {
    let text = json!({"type": "text", "text": "Colour?"});
    let source = json!({"type": "base64", "media_type": "image/png", "data": "UE5H"});
    let anthropic = json!([{"role": "user", "content": [{"type": "image", "source": source}, text]}]);
    let parts = json!([{"inlineData": {"mimeType": "image/png", "data": "UE5H"}}, {"text": "Colour?"}]);
    let image = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,UE5H", "detail": "high"}});
    for (provider, path, headers, body) in [
        (
            Anthropic,
            "/api/v1/messages",
            &[("x-api-key", "hunter2"), ("anthropic-version", "2026-10-21")][..],
            json!({"model": "m-1", "max_tokens": 4096, "messages": anthropic}),
        ),
        (
            Gemini,
            "/api/v1beta/models/m-1:generateContent",
            &[("x-goog-api-key", "hunter2")],
            json!({"contents": [{"role": "user", "parts": parts}]}),
        ),
        (
            OpenAi,
            "/api/chat/completions",
            &[("authorization", "Bearer hunter2")],
            json!({"model": "m-1", "messages": [{"role": "user", "content": [image, text]}]}),
        ),
    ] {
        let (said, received) = ask(provider, vec![answer(provider, "Red.")]).await;
        assert_eq!((said.unwrap().as_str(), received[0].0.as_str(), &received[0].2), ("Red.", path, &body));
        assert!(headers.iter().all(|(name, value)| received[0].1[*name] == value));
    }
}

#[tokio::test]
async fn only_passing_failures_are_retried_and_no_error_shows_the_key() {
    for (provider, status, headers, attempts) in [
        (Anthropic, 400, AT_ONCE, 1),
        (Anthropic, 401, AT_ONCE, 1),
        (Anthropic, 529, &[("retry-after-ms", "1"), ("retry-after", "3600")][..], 3),
        (Anthropic, 500, &[("x-should-retry", "false")], 1),
        (OpenAi, 400, &[("x-should-retry", "true"), ("retry-after", "0")], 3),
        (OpenAi, 409, AT_ONCE, 3),
        (OpenAi, 429, &[("retry-after", "3600")], 1),
        (OpenAi, 429, &[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")], 1),
        (OpenAi, 307, &[("location", "/api/elsewhere")], 1),
        (Gemini, 409, AT_ONCE, 1),
        (Gemini, 503, AT_ONCE, 5),
    ] {
        let (said, received) = ask(provider, vec![error(provider, status, headers)]).await;
        assert_eq!(received.len(), attempts, "{provider:?} {status}");
        assert_has(said.unwrap_err(), &format!("(HTTP {status} \"Bad luck with ***\")"));
    }
    for provider in [Anthropic, Gemini, OpenAi] {
        let (said, _) = ask(provider, vec![error(provider, 429, &[]), answer(provider, "Red.")]).await;
        assert_eq!(said.unwrap(), "Red.");
    }
}

#[tokio::test]
async fn a_refusal_or_a_cut_answer_is_not_passed_off_as_whole() {
    let text = json!([{"type": "text", "text": "It is"}]);
    let replied = async |provider, body| ask(provider, vec![(200, &[], body)]).await.0;
    assert_has(replied(Anthropic, json!({"content": text, "stop_reason": "refusal"})).await.unwrap_err(), "refusal");
    assert_has(replied(Gemini, json!({"promptFeedback": {"blockReason": "SAFETY"}})).await.unwrap_err(), "SAFETY");
    let refused = json!({"choices": [{"message": {"content": null, "refusal": "I cannot."}, "finish_reason": "stop"}]});
    assert_has(replied(OpenAi, refused).await.unwrap_err(), r#"refused to answer ("I cannot.")"#);
    assert_has(replied(OpenAi, json!("not the API")).await.unwrap_err(), "gave no answer");
    assert_has(replied(Anthropic, json!({"content": text, "stop_reason": "max_tokens"})).await.unwrap(), "[cut short]");
}

#[tokio::test]
async fn a_silent_model_times_out() {
    let site = Site::with(Router::new().route("/chat/completions", post(std::future::pending::<()>))).await;
    let mut model = VisionModel::new(OpenAi, "m-1");
    (model.base_url, model.timeout) = (Some(site.url("")), Duration::from_millis(200));
    assert_eq!(model.ask("Colour?", b"PNG").await.unwrap_err().kind(), ErrorKind::Timeout);
}
