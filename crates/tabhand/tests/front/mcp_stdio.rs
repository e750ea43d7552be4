use std::process::Stdio;

use futures_util::future::join_all;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;
use rmcp::{Peer, RoleClient, ServiceExt};
use serde_json::{Value, json};
use tabhand_testkit::cloud::StandIn;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Child;

use crate::shop;
use crate::support::{BINARY, Home, assert_has, eventually, ref_of};

async fn call(client: &Peer<RoleClient>, tool: &'static str, arguments: Value) -> String {
    let request = CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
    let result = client.call_tool(request).await.unwrap();
    let text = &result.content[0].as_text().unwrap().text;
    assert_ne!(result.is_error, Some(true), "{text}");
    text.clone()
}

fn transport(home: &Home) -> TokioChildProcess {
    let mut command = home.command(BINARY);
    command.arg("mcp");
    TokioChildProcess::new(command).unwrap()
}

fn start(home: &Home) -> Child {
    home.command(BINARY).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

/// A request of the protocol that has no handshake.
pub fn sessionless(id: usize, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

#[tokio::test]
async fn a_client_logs_in_and_searches_while_another_task_stays_logged_out() {
    let (site, home) = (shop::start().await, Home::new());
    let client = ().serve(transport(&home)).await.unwrap();
    let page = call(&client, "browser_navigate", json!({"url": site.url("/shop/login")})).await;
    call(&client, "browser_type", json!({"ref": ref_of(&page, "\"User\""), "text": "ada"})).await;
    call(&client, "browser_type", json!({"ref": ref_of(&page, "\"Password\""), "text": "open sesame"})).await;
    assert_has(call(&client, "browser_click", json!({"ref": ref_of(&page, "button \"Sign in\"")})).await, "Welcome");

    let page = call(&client, "browser_navigate", json!({"url": site.url("/shop/account")})).await;
    assert_has(&page, "Hello ada");
    let search = json!({"ref": ref_of(&page, "searchbox"), "text": "lamp", "submit": true});
    let results = call(&client, "browser_type", search).await;
    assert!(results.contains("Desk lamp") && results.contains("Floor lamp") && !results.contains("Oak"), "{results}");

    let other = json!({"url": site.url("/shop/account"), "task_id": "other"});
    assert_has(call(&client, "browser_navigate", other).await, "title: \"Sign in\"");
    client.cancel().await.unwrap();
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn the_whole_tool_list_costs_at_most_2800_tokens() {
    let home = Home::new();
    let client = ().serve(transport(&home)).await.unwrap();
    let tools = client.list_all_tools().await.unwrap();
    client.cancel().await.unwrap();
    assert_eq!(tools.iter().filter(|tool| tool.annotations.is_some()).count(), tabhand::tools::TOOLS.len());
    let tokens = tiktoken_rs::o200k_base().unwrap().encode_ordinary(&serde_json::to_string(&tools).unwrap()).len();
    println!("{tokens} tokens");
    assert!(tokens <= 2800);
}

#[tokio::test]
async fn the_typescript_sdk_drives_stdio() {
    let (site, home) = (shop::start().await, Home::new());
    home.node("sdk.mjs", &[&site.url("/shop"), BINARY]).await;
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn calls_of_the_sessionless_protocol_run_in_the_order_sent() {
    let home = Home::new();
    let mut server = start(&home);
    let count = |id| {
        let arguments = json!({"expression": "'call ' + (window.calls = (window.calls ?? 0) + 1) + '.'"});
        sessionless(id, "tools/call", json!({"name": "browser_console", "arguments": arguments}))
    };
    let requests = [sessionless(0, "server/discover", json!({}))].into_iter().chain((1..=30).map(count));
    let requests: String = requests.map(|request| format!("{request}\n")).collect();
    server.stdin.as_mut().unwrap().write_all(requests.as_bytes()).await.unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    for _ in 0..=30 {
        let reply: Value = serde_json::from_str(&lines.next_line().await.unwrap().unwrap()).unwrap();
        match reply["id"].as_u64().unwrap() {
            0 => assert_has(&reply["result"]["supportedVersions"], "2026-07-28"),
            id => assert_has(&reply["result"]["content"], &format!("call {id}.")),
        }
    }
    assert!(server.wait().await.unwrap().success());
}

#[tokio::test]
async fn the_browser_starts_at_once_and_ends_with_the_input_or_a_signal() {
    let endings = [(None, 0), (Some(Signal::SIGINT), 130), (Some(Signal::SIGTERM), 143)];
    join_all(endings.map(async |(signal, code)| {
        let home = Home::new();
        let mut server = start(&home);
        eventually("a browser runs", async || home.processes().iter().any(|it| it.contains("--headless"))).await;
        let input = server.stdin.take();
        match signal {
            Some(signal) => kill(Pid::from_raw(server.id().unwrap() as i32), signal).unwrap(),
            None => drop(input),
        }
        assert_eq!(server.wait().await.unwrap().code(), Some(code));
        home.assert_nothing_runs().await;
        let left = std::fs::read_dir(home.path()).unwrap().map(|entry| entry.unwrap().file_name());
        let left: Vec<_> = left.filter(|name| name.to_string_lossy().starts_with("tabhand")).collect();
        assert!(left.is_empty(), "{left:?}");
    }))
    .await;
}

#[tokio::test]
async fn a_paid_browser_is_leased_at_the_first_call_and_released_on_a_signal() {
    let (site, cloud, home) = (shop::start().await, StandIn::start().await, Home::new());
    for (earlier, signal) in [Signal::SIGINT, Signal::SIGTERM].into_iter().enumerate() {
        let mut command = home.command(BINARY);
        // Kept alive, the session outlasts its connection: only a release ends it.
        command.args(["mcp", "--backend", "cloud", "--set", "cloud.keep_alive=true"]).envs(cloud.env());
        let server = TokioChildProcess::new(command).unwrap();
        let pid = Pid::from_raw(server.id().unwrap() as i32);
        let client = ().serve(server).await.unwrap();
        call(&client, "browser_console", json!({})).await;
        assert_eq!(cloud.creates().len(), earlier);

        call(&client, "browser_navigate", json!({"url": site.url("/shop/login")})).await;
        assert_eq!(cloud.running(), 1);
        kill(pid, signal).unwrap();
        cloud.until_running(0).await;
    }
}

#[tokio::test]
async fn a_call_that_a_signal_cuts_off_is_told_so() {
    let (home, (asked, mut was_asked)) = (Home::new(), tokio::sync::mpsc::channel(1));
    let never = async move || {
        _ = asked.send(()).await;
        std::future::pending::<()>().await
    };
    let site = tabhand_testkit::site::Site::with(axum::Router::new().route("/never", axum::routing::get(never))).await;
    let mut server = start(&home);
    let open = json!({"name": "browser_navigate", "arguments": {"url": site.url("/never")}});
    let request = format!("{}\n", sessionless(1, "tools/call", open));
    server.stdin.as_mut().unwrap().write_all(request.as_bytes()).await.unwrap();
    was_asked.recv().await;
    kill(Pid::from_raw(server.id().unwrap() as i32), Signal::SIGTERM).unwrap();
    let reply = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap();
    assert_has(reply.unwrap(), "tabhand is shutting down, so the call was cut off");
    home.assert_nothing_runs().await;
}

#[tokio::test]
async fn only_the_tools_of_the_setting_are_served() {
    let home = Home::new();
    let mut command = home.command(BINARY);
    command.args(["mcp", "--set", "tools=navigate,click"]);
    let client = ().serve(TokioChildProcess::new(command).unwrap()).await.unwrap();
    let names: Vec<_> = client.list_all_tools().await.unwrap().into_iter().map(|tool| tool.name).collect();
    assert_eq!(names, ["browser_navigate", "browser_click"]);
    assert_has(client.call_tool(CallToolRequestParams::new("browser_console")).await.unwrap_err(), "switched off");
    client.cancel().await.unwrap();
}

#[tokio::test]
async fn facts_are_structured_content_only_for_a_client_that_asks() {
    let home = Home::new();
    let client = ().serve(transport(&home)).await.unwrap();
    let script = async |code: &str, meta: Value| {
        let request = json!({"name": "browser_script", "arguments": {"code": code}, "_meta": meta});
        json!(client.call_tool(serde_json::from_value(request).unwrap()).await.unwrap())
    };
    let plain = script("await click('e9')", json!({})).await;
    assert_eq!(plain["_meta"]["tabhand/error"], json!({"kind": "not_found", "outcome": "not_done"}));
    assert_eq!(plain["structuredContent"], Value::Null);
    let asks = || json!({"tabhand/facts": true});
    assert_eq!(script("await click('e9')", asks()).await["structuredContent"]["error"]["kind"], "not_found");
    let facts = script("await navigate('data:text/html,<title>A</title>'); return [1]", asks()).await;
    assert_eq!((&facts["structuredContent"]["title"], &facts["structuredContent"]["data"]), (&json!("A"), &json!([1])));
    client.cancel().await.unwrap();
}
