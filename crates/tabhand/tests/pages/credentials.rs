//! A site's own tokens and passwords stay out of replies and files, unless a setting shows them.

use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use serde_json::json;
use tabhand::{Browser, Config};
use tabhand_testkit::backends::connector;
use tabhand_testkit::site::Site;

use crate::support::*;

/// Each credential holds `zq`, and nothing else does.
const APP: &str = "<button onclick='logIn()'>Log in</button><a href='/reset?token=zq1link'>Reset</a>
    <input type=password aria-label=Pin><button onclick='prompt(`Your password?`)'>Ask</button><script>
    async function logIn() {
      const body = new URLSearchParams({ user: 'ada', password: 'z' + 'qform' });
      const { access_token } = await (await fetch('/login', { method: 'POST', body })).json();
      localStorage.authToken = access_token;
      console.log('got', access_token);
      await fetch('/refused?access_token=' + access_token, { headers: { authorization: 'Bearer ' + access_token } });
      location.hash = 'id_token=z' + 'qfragment';
    }</script>";

/// All the replies and files of a run.
async fn told(shows: bool) -> String {
    let tokens = async || {
        let body = json!({"access_token": "zq7access91token", "refresh_token": "zqrefresh", "token_type": "Bearer"});
        ([(header::SET_COOKIE, "sid=zq4cookie82value")], axum::Json(body))
    };
    let routes = Router::new()
        .route("/app", get(async || axum::response::Html(APP)))
        .route("/login", post(tokens).get(tokens))
        .route("/reset", get(async |uri: axum::http::Uri| format!("{} characters", uri.query().unwrap().len())))
        .route("/refused", get(async || StatusCode::FORBIDDEN));
    let (site, folder) = (Site::with(routes).await, tempfile::tempdir().unwrap());
    let (mut config, kept) = (Config::default(), folder.path().to_str().unwrap());
    for (key, value) in
        [("journal.dir", kept), ("record.dir", kept), ("journal.pictures", "never"), ("timeouts.call", "60s")]
    {
        config.set(key, value).unwrap();
    }
    config.set("policy.show_credentials", &shows.to_string()).unwrap();
    let browser = Browser::with_connector(connector().await, &config).unwrap();
    let call = async |tool: &str, arguments| match browser.registry().dispatch(tool, arguments, "").await {
        Ok(output) => serde_json::to_string(&output).unwrap(),
        Err(error) => error.to_string(),
    };
    let mut told = call("navigate", json!({"url": site.url("/app?api_key=zqgiven")})).await;
    told += &call("click", json!({"ref": "button \"Log in\""})).await;
    told +=
        &call("console", json!({"expression": "[document.cookie, localStorage.authToken, { ...localStorage }]"})).await;
    for tool in ["console", "network", "tabs", "read"] {
        told += &call(tool, json!({})).await;
    }
    for (tool, arguments) in [
        ("click", json!({"ref": "textbox \"Pin\""})),
        ("press", json!({"key": "ж"})),
        ("click", json!({"ref": "button \"Ask\""})),
        ("dialog", json!({"action": "accept", "prompt_text": "zqprompt"})),
    ] {
        told += &call(tool, arguments).await;
    }
    let har = tabhand::tools::har(&mut browser.registry().task("").await.unwrap()).await.unwrap().to_string();
    has(&har, "user=ada");
    told += &har;
    if !shows {
        has(call("navigate", json!({"url": site.url("/reset?token=***")})).await, "13 characters");
        has(call("navigate", json!({"url": site.other_url("/reset?token=***")})).await, "stands for a masked token");
    }
    told += &call("navigate", json!({"url": site.url("/login").replace("//", "//ada:zquser@")})).await;
    told += &call("script", json!({"code": "await click('button \"None\"'); await type('e1', 'zqscript')"})).await;
    browser.shutdown().await;
    told.extend(folder.path().read_dir().unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()));
    told
}

#[tokio::test]
async fn none_is_in_a_reply_the_log_a_recording_or_the_journal() {
    let told = told(false).await;
    let leak = told.find("zq").map(|at| &told[told.floor_char_boundary(at.saturating_sub(200))..at + 8]);
    assert_eq!(leak, None);
    lacks(&told, "ж");
    for kept in ["/refused?access_token=***", "#id_token=***", "password=***", "Bearer", "api_key=${password}"] {
        has(&told, kept);
    }
}

#[tokio::test]
async fn a_setting_shows_them() {
    let told = told(true).await;
    for value in ["Bearer zq7access91token", "id_token=zqfragment", "sid=zq4cookie82value", "token=zq1link"] {
        has(&told, value);
    }
}
