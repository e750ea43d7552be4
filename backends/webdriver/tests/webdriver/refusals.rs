//! A session that cannot be opened says why.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tabhand_backend::Error;
use tabhand_testkit::site::Site;
use tabhand_webdriver::{WebDriverConnector, WebDriverOptions};

use crate::support::{Task, in_time};

async fn refusal(adjust: impl FnOnce(&mut WebDriverOptions)) -> String {
    let mut options = WebDriverOptions::default();
    adjust(&mut options);
    match in_time(Task::on(&WebDriverConnector::new(options), |_| {})).await.err() {
        Some(Error::Start(message)) => message,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

#[tokio::test]
async fn what_a_server_cannot_do_is_refused_and_its_session_ended() {
    for (version, cause) in [("156.0", "timezone needs WebDriver BiDi"), ("99.0", "needs 121 or later")] {
        let ended = Arc::new(AtomicBool::new(false));
        let end = ended.clone();
        let open = async move |Json(body): Json<Value>| {
            if body["capabilities"]["alwaysMatch"]["webSocketUrl"] == true {
                let error = json!({"error": "invalid argument", "message": "unrecognized capability: webSocketUrl", "stacktrace": ""});
                return (StatusCode::BAD_REQUEST, Json(json!({"value": error})));
            }
            (StatusCode::OK, Json(json!({"value": {"sessionId": "one", "capabilities": {"browserVersion": version}}})))
        };
        let classic_only = Router::new()
            .route("/wd/hub/status", get(Json(json!({"value": {"ready": true}}))))
            .route("/wd/hub/session", post(open))
            .route("/wd/hub/session/one", delete(async move || end.store(true, Ordering::SeqCst)));
        let server = Site::with(classic_only).await;

        let message = refusal(|options| {
            (options.url, options.timezone) = (Some(server.url("/wd/hub")), Some("Asia/Tokyo".into()))
        })
        .await;

        assert!(message.contains(cause), "{message}");
        assert!(ended.load(Ordering::SeqCst));
    }
}

#[tokio::test]
async fn a_wrong_url_is_named_without_its_password() {
    let server = Site::start().await;
    let with_password = server.url("/nothing").replace("://", "://ada:plum@");
    for (url, cause) in [(with_password.as_str(), "404"), ("ada:plum@localhost:4444", "not an http or https URL")] {
        let message = refusal(|options| options.url = Some(url.into())).await;
        assert!(message.contains(cause) && !message.contains("plum"), "{message}");
    }
}

#[tokio::test]
async fn a_missing_or_broken_program_is_named() {
    let missing = refusal(|options| options.driver = Some("/missing/chromedriver".into())).await;
    assert!(missing.contains("no driver at /missing/chromedriver"), "{missing}");
    let missing = refusal(|options| options.browser = Some("/missing/firefox".into())).await;
    assert!(missing.contains("no browser at /missing/firefox"), "{missing}");
    let broken = refusal(|options| options.driver = Some("echo".into())).await;
    assert!(broken.contains(r#"it ended, saying "--port=0""#), "{broken}");
    let broken = refusal(|options| options.browser = Some("false".into())).await;
    assert!(broken.contains("Check that the browser starts by hand"), "{broken}");
}
