//! An extension for Firefox, for what its BiDi misses: any request that belongs to no frame, such as that of a shared
//! or service worker, of an `<object>` or of a frame that is being removed.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Weak};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tabhand_backend::Outgoing;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::link::Link;
use super::requests::Verdict;
use super::text;

const MAX_HEAD_BYTES: u64 = 1 << 20;

/// The parameters of `webExtension.install`. The extension asks for its verdicts at this listener, if there is one.
pub(super) fn package(listener: Option<&TcpListener>, is_strict: bool, holds: bool) -> io::Result<Value> {
    let address = listener.map(TcpListener::local_addr).transpose()?.map(|address| format!("ws://{address}/"));
    let manifest = json!({
        "manifest_version": 2,
        "name": "tabhand URL policy",
        "version": "1",
        "permissions": ["proxy", "webRequest", "webRequestBlocking", "<all_urls>"],
        "background": {"scripts": ["filter.js"]},
    });
    let script = format!(
        "const FILTER_URL = {};\nconst IS_STRICT = {is_strict};\nconst HOLDS = {holds};\n{}",
        json!(address),
        include_str!("extension.js")
    );
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("manifest.json", manifest.to_string()), ("filter.js", script)] {
        archive.start_file(name, SimpleFileOptions::default())?;
        archive.write_all(text.as_bytes())?;
    }
    Ok(json!({"extensionData": {"type": "base64", "value": BASE64_STANDARD.encode(archive.finish()?.into_inner())}}))
}

/// Returns once the extension is filtering. No page has been opened yet, so no page can pose as it.
pub(super) async fn accept(listener: TcpListener, link: &Arc<Link>) -> io::Result<()> {
    let (stream, _) = listener.accept().await?;
    stream.set_nodelay(true)?;
    let socket = tokio_tungstenite::accept_async(stream).await.map_err(io::Error::other)?;
    let link = Arc::downgrade(link);
    tokio::spawn(async move {
        let serve = async {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve_fixed(stream, link.clone()));
            }
        };
        tokio::select! { _ = answer(socket, link.clone()) => {}, () = serve => {} }
    });
    Ok(())
}

async fn answer(socket: WebSocketStream<TcpStream>, link: Weak<Link>) -> Option<()> {
    let ((mut sink, mut questions), (sender, mut answers)) = (socket.split(), tokio::sync::mpsc::unbounded_channel());
    loop {
        tokio::select! {
            question = questions.next() => {
                let question: Value = serde_json::from_str(question?.ok()?.to_text().ok()?).ok()?;
                let (sender, outgoing) = (sender.clone(), outgoing(&question));
                link.upgrade()?.judge(text(&question["url"]), &[], None, outgoing, move |verdict| {
                    _ = sender.send(json!({"id": question["id"], "order": order(verdict, &question)}));
                });
            }
            answer = answers.recv() => sink.send(answer?.to_string().into()).await.ok()?,
        }
    }
}

fn outgoing(question: &Value) -> Option<Outgoing> {
    let (request, mut outgoing) = (question.get("request")?, Outgoing::default());
    (outgoing.id, outgoing.method, outgoing.url) =
        (text(&request["id"]), text(&request["method"]), text(&question["url"]));
    outgoing.is_navigation = text(&request["type"]).ends_with("_frame");
    outgoing.is_beacon = matches!(request["type"].as_str(), Some("beacon" | "ping" | "csp_report"));
    (outgoing.body, outgoing.is_cut) = (text(&request["body"]).into_bytes(), request["isCut"] == true);
    Some(outgoing).filter(|outgoing| outgoing.url.starts_with("http"))
}

/// Acts as the proxy for one request, to which it gives the fixed response or none.
async fn serve_fixed(stream: TcpStream, link: Weak<Link>) -> Option<()> {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader.take(MAX_HEAD_BYTES)).lines();
    let (url, mut headers) = (lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned(), Vec::new());
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(':') {
        headers.push((name.to_owned(), value.trim().to_owned()));
    }
    let responder = link.upgrade()?.state().responder.clone()?;
    let response = responder.answer(Some(&url).filter(|url| url.starts_with("http"))?, &headers)?;
    let fields: String = response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("HTTP/1.1 {} Fixed\r\n{fields}connection: close\r\n\r\n", response.status);
    writer.write_all(&[head.as_bytes(), &response.body].concat()).await.ok()?;
    drop(writer);
    // Closing with a body unread would reset the connection.
    tokio::io::copy(&mut lines.into_inner().into_inner().into_inner(), &mut tokio::io::sink()).await.ok().map(drop)
}

/// An extension cannot answer a request. It can send a plain one through us as a proxy, and lead any other to a `data:`
/// URL, whose status is always 200.
fn order(verdict: Verdict, question: &Value) -> Value {
    let is_plain = question["isRouted"] == true && text(&question["url"]).starts_with("http:");
    match verdict {
        Verdict::Send => json!({}),
        // BiDi answers these.
        Verdict::Fixed(_) if question["hasFrame"] == true => json!({}),
        Verdict::Fixed(_) if is_plain => json!({"isFixed": true}),
        Verdict::Fixed(response) if response.status == 200 => {
            let kind = response.headers.iter().find(|(name, _)| name == "content-type").map_or("", |(_, kind)| kind);
            json!({"redirectUrl": format!("data:{kind};base64,{}", BASE64_STANDARD.encode(&response.body))})
        }
        Verdict::Fixed(_) | Verdict::Refused | Verdict::Withheld | Verdict::Offline => json!({"cancel": true}),
    }
}
