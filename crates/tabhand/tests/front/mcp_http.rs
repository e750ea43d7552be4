use std::path::Path;
use std::process::Stdio;

use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;

use crate::mcp_stdio::sessionless;
use crate::shop;
use crate::support::{BINARY, Home, assert_has, node, succeeded};

struct Server {
    url: String,
    _process: Child,
}

impl Server {
    async fn start(home: &Home, variables: &[(&str, &str)]) -> Self {
        let mut command = home.command(BINARY);
        command.args(["mcp", "--http", "0"]).envs(variables.iter().copied()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stderr.as_mut().unwrap()).read_line(&mut line).await.unwrap();
        assert_has(&line, "serving MCP at http://127.0.0.1:");
        Self { url: line.split_whitespace().last().unwrap().into(), _process: process }
    }

    fn post(&self, method: &str, params: Value) -> RequestBuilder {
        self.post_for(None, method, params)
    }

    fn post_for(&self, task: Option<&str>, method: &str, params: Value) -> RequestBuilder {
        #[allow(deprecated)]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let request = reqwest::Client::builder().no_proxy().build().unwrap().post(&self.url);
        let request = request.header("accept", "application/json, text/event-stream");
        let request = request.header("mcp-protocol-version", "2026-07-28").header("mcp-method", method);
        let request =
            params["name"].as_str().into_iter().fold(request, |request, name| request.header("mcp-name", name));
        let mut message = sessionless(1, method, params);
        task.into_iter().for_each(|task| message["params"]["_meta"]["tabhand/task"] = task.into());
        request.json(&message)
    }

    async fn call(&self, tool: &str, arguments: Value) -> String {
        let response = self.post("tools/call", json!({"name": tool, "arguments": arguments})).send().await.unwrap();
        let body = response.text().await.unwrap();
        let mut reply =
            body.lines().filter_map(|line| serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok());
        reply.next_back().expect(&body)["result"]["content"][0]["text"].as_str().expect(&body).into()
    }
}

#[tokio::test]
async fn the_typescript_sdk_drives_http_and_its_clients_stay_apart() {
    let (site, home) = (shop::start().await, Home::new());
    let server = Server::start(&home, &[]).await;
    home.node("sdk.mjs", &[&site.url("/shop"), &server.url]).await;
}

#[tokio::test]
async fn no_command_that_names_a_file_is_served() {
    let home = Home::new();
    let server = Server::start(&home, &[]).await;
    let opened = server.post("tabhand/open_task", json!({})).send().await.unwrap().text().await.unwrap();
    let task = opened.split('"').find(|word| word.starts_with("t_")).expect(&opened).to_owned();
    let record = json!({"name": "start_recording", "arguments": {"file": "a.flow"}});
    for (method, told) in [("tabhand/command", "does not exist over HTTP"), ("tools/call", "there is no tool")] {
        assert_has(
            server.post_for(Some(&task), method, record.clone()).send().await.unwrap().text().await.unwrap(),
            told,
        );
    }
    assert!(!home.path().join("a.flow").exists());
}

#[tokio::test]
async fn health_needs_no_token_and_metrics_count_calls() {
    let (home, client) = (Home::new(), tabhand_testkit::site::http_client());
    let get = async |server: &Server, path| client.get(server.url.replace("/mcp", path)).send().await.unwrap();
    let guarded = Server::start(&home, &[("TABHAND_MCP_TOKEN", "a long random secret")]).await;
    assert_eq!(get(&guarded, "/health").await.status(), StatusCode::OK);
    assert_eq!(get(&guarded, "/metrics").await.status(), StatusCode::UNAUTHORIZED);

    let server = Server::start(&home, &[]).await;
    let opened = server.call("browser_navigate", json!({"url": "data:text/html,a"})).await;
    server.call("browser_click", json!({"ref": "e99", "task_id": opened.split_whitespace().nth(1)})).await;
    let metrics = get(&server, "/metrics").await.text().await.unwrap();
    assert_has(&metrics, "tabhand_calls_total{tool=\"browser_navigate\",outcome=\"ok\"} 1\n");
    assert_has(&metrics, "tabhand_calls_total{tool=\"browser_click\",outcome=\"not_found\"} 1\n");
    assert_has(&metrics, "tabhand_call_duration_seconds_count{tool=\"browser_click\"} 1\n");
    assert_has(&metrics, "tabhand_tasks 1\n");
}

#[tokio::test]
async fn the_conformance_scenarios_for_a_tool_server_pass() {
    let home = Home::new();
    let server = Server::start(&home, &[]).await;
    let suite = "../../node_modules/@modelcontextprotocol/conformance/dist/index.js";
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join(suite);
    for scenario in
        ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
    {
        let mut command = home.command(node());
        command.arg(&suite).args(["server", "--url", &server.url, "--scenario", scenario]);
        assert_has(succeeded(command.output().await.unwrap()), " 0 failed");
    }
}

#[tokio::test]
async fn without_a_session_a_task_is_reached_only_by_its_handle() {
    let (site, home) = (shop::start().await, Home::new());
    let server = Server::start(&home, &[]).await;
    let opened = server.call("browser_navigate", json!({"url": site.page("Private"), "task_id": "mine"})).await;
    let handle = opened.strip_prefix("task_id: ").unwrap().split(' ').next().unwrap();
    for guess in [json!({}), json!({"task_id": "mine"}), json!({"task_id": "default"}), json!({"taskId": "mine"})] {
        assert_has(server.call("browser_snapshot", guess).await, "no such task");
    }
    assert_has(server.call("browser_snapshot", json!({"task_id": handle})).await, "Private");

    // Closing the stream cancels: otherwise the snapshot would queue behind ten minutes of waiting.
    let wait = json!({"name": "browser_wait", "arguments": {"text": "never", "timeout": 600, "task_id": handle}});
    let abandoned = async { server.post("tools/call", wait).send().await?.text().await };
    tokio::time::timeout(std::time::Duration::from_secs(1), abandoned).await.unwrap_err();
    let next = server.call("browser_snapshot", json!({"task_id": handle}));
    assert_has(tokio::time::timeout(std::time::Duration::from_secs(60), next).await.unwrap(), "Private");
}

#[tokio::test]
async fn foreign_origins_and_wrong_tokens_are_refused() {
    let home = Home::new();
    let variables = [("TABHAND_MCP_TOKEN", "right"), ("TABHAND_MCP_ALLOWED_ORIGINS", "https://app.test:443")];
    let server = Server::start(&home, &variables).await;
    let list = || server.post("tools/list", json!({}));
    for (request, status) in [
        (list(), StatusCode::UNAUTHORIZED),
        (list().bearer_auth("wrong"), StatusCode::UNAUTHORIZED),
        (list().bearer_auth("right"), StatusCode::OK),
        (list().bearer_auth("right").header("origin", "https://other.test"), StatusCode::FORBIDDEN),
        (list().bearer_auth("right").header("origin", "https://app.test"), StatusCode::OK),
    ] {
        assert_eq!(request.send().await.unwrap().status(), status);
    }
    for (origin, is_let_in) in [("https://app.test", true), ("https://other.test", false)] {
        let preflight = tabhand_testkit::site::http_client().request(reqwest::Method::OPTIONS, &server.url);
        let answer =
            preflight.header("origin", origin).header("access-control-request-method", "POST").send().await.unwrap();
        assert_eq!(answer.headers().contains_key("access-control-allow-origin"), is_let_in);
    }
}

#[tokio::test]
async fn silent_connections_are_closed_and_a_long_call_is_not() {
    let (site, home) = (shop::start().await, Home::new());
    let server = Server::start(&home, &[]).await;
    let address = server.url.trim_start_matches("http://").trim_end_matches("/mcp");
    let headers = format!(
        "POST /mcp HTTP/1.1\r\nhost: {address}\r\naccept: application/json, text/event-stream\r\n\
         content-type: application/json\r\ncontent-length: 9\r\n\r\n{{"
    );
    let is_closed = async |sent: &str| {
        let mut stream = tokio::net::TcpStream::connect(address).await.unwrap();
        stream.write_all(sent.as_bytes()).await.unwrap();
        tokio::time::timeout(std::time::Duration::from_secs(60), stream.read_to_end(&mut Vec::new())).await.is_ok()
    };
    let slow = server.call("browser_navigate", json!({"url": site.url("/slow?ms=11000&body=Late")}));
    let (nothing, half_headers, half_body, page) =
        tokio::join!(is_closed(""), is_closed(&headers[..30]), is_closed(&headers), slow);
    assert_eq!([nothing, half_headers, half_body], [true; 3]);
    assert_has(page, "Late");
}
