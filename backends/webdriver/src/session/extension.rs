//! An extension for Firefox, for what its BiDi misses: any request that belongs to no frame, such as that of an
//! `<object>` or of a frame that is being removed.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Weak};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::link::Link;

/// The parameters of `webExtension.install`. The extension asks for its verdicts at this listener, if there is one.
pub(super) fn package(listener: Option<&TcpListener>) -> io::Result<Value> {
    let address = listener.map(TcpListener::local_addr).transpose()?.map(|address| format!("ws://{address}/"));
    let manifest = json!({
        "manifest_version": 2,
        "name": "tabhand URL policy",
        "version": "1",
        "permissions": ["webRequest", "webRequestBlocking", "<all_urls>"],
        "background": {"scripts": ["filter.js"]},
    });
    let script = format!("const FILTER_URL = {};\n{}", json!(address), include_str!("extension.js"));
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
    tokio::spawn(answer(socket, Arc::downgrade(link)));
    Ok(())
}

async fn answer(mut socket: WebSocketStream<TcpStream>, link: Weak<Link>) -> Option<()> {
    while let Ok(url) = socket.next().await?.ok()?.into_text() {
        let is_allowed = link.upgrade()?.admits(&url, None);
        socket.send(is_allowed.to_string().into()).await.ok()?;
    }
    None
}
