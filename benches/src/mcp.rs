//! An MCP client on stdio that adds as little time as it can, and takes calls from many tasks at once.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::oneshot;

/// A running MCP server.
pub struct Server {
    child: Child,
    input: tokio::sync::Mutex<ChildStdin>,
    waiting: Arc<Mutex<HashMap<u64, oneshot::Sender<Value>>>>,
    last_id: AtomicU64,
}

impl Server {
    /// Starts a server and greets it.
    pub async fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the server starts");
        let (input, output) = (child.stdin.take().expect("a pipe"), child.stdout.take().expect("a pipe"));
        let server = Self { child, input: input.into(), waiting: Arc::default(), last_id: AtomicU64::new(0) };
        let waiting = Arc::clone(&server.waiting);
        tokio::spawn(async move {
            let mut lines = BufReader::with_capacity(1 << 20, output).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                let message: Value = serde_json::from_str(&line).expect("a JSON message");
                let caller = message["id"].as_u64().and_then(|id| waiting.lock().expect("no panic").remove(&id));
                _ = caller.map(|caller| caller.send(message));
            }
            waiting.lock().expect("no panic").clear();
        });
        let client = json!({"name": "tabhand-benches", "version": "1"});
        server
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}))
            .await;
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        server
    }

    /// Its process id.
    pub fn id(&self) -> i32 {
        self.child.id().expect("a running server") as i32
    }

    async fn send(&self, message: Value) {
        self.input.lock().await.write_all(format!("{message}\n").as_bytes()).await.expect("the server reads");
    }

    async fn request(&self, method: &str, params: Value) -> Value {
        let (id, (sender, receiver)) = (self.last_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        self.waiting.lock().expect("no panic").insert(id, sender);
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await;
        receiver.await.expect("the server answers")
    }

    /// The text of a tool's reply, or of its error.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments})).await;
        let parts = reply["result"]["content"].as_array().ok_or_else(|| reply.to_string())?;
        let text = parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n");
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// Ends its input, and waits for it to exit.
    pub async fn stop(self) {
        let Self { mut child, input, .. } = self;
        drop(input);
        child.wait().await.expect("the server exits");
    }
}
