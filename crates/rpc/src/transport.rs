//! The two ways in which messages travel.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Sink, SinkExt, Stream, StreamExt, future, sink, stream};
use http::{HeaderName, HeaderValue};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio_tungstenite::Connector;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use crate::{Error, Result, tls_config};

/// Far above any screenshot, and above the 256 MiB that Chromium itself will send.
const MAX_MESSAGE_BYTES: usize = 512 << 20;
/// A cloud provider may start the browser during the handshake.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(60);
/// What a pipe holds on Linux.
const PIPE_BYTES: usize = 64 << 10;

/// An open channel of messages, ready for [`Connection::start`](crate::Connection::start).
pub struct Transport {
    pub(crate) incoming: Pin<Box<dyn Stream<Item = Result<Vec<u8>, String>> + Send>>,
    pub(crate) outgoing: Pin<Box<dyn Sink<String, Error = String> + Send>>,
}

impl Transport {
    /// Messages that each end with a zero byte, as Chromium's `--remote-debugging-pipe` has them.
    pub fn pipe(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let incoming = stream::try_unfold(BufReader::with_capacity(PIPE_BYTES, reader), async |mut reader| {
            let mut message = Vec::new();
            reader.read_until(0, &mut message).await.map_err(|error| error.to_string())?;
            Ok((message.pop() == Some(0)).then_some((message, reader)))
        });
        let outgoing = sink::unfold(writer, async |mut writer, mut message: String| {
            message.push('\0');
            writer.write_all(message.as_bytes()).await.map_err(|error| error.to_string())?;
            Ok(writer)
        });
        Self { incoming: Box::pin(incoming), outgoing: Box::pin(outgoing) }
    }

    /// Opens a `ws` or `wss` URL. Certificates are checked against the system's roots, or those of `SSL_CERT_FILE`.
    pub async fn websocket(url: &str, headers: &[(String, String)]) -> Result<Self> {
        // tungstenite writes the request line as given, and `ws://host?token=x` has no path.
        let url = url::Url::parse(url).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"));
        let tls = url.as_ref().map(|url| Connector::Rustls(Arc::new(tls_config(url))));
        let mut request = url
            .and_then(|url| url.as_str().into_client_request().ok())
            .ok_or_else(|| Error::Connect("the address is not a ws or wss URL".into()))?;
        for (name, value) in headers {
            let (Ok(header), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
                return Err(Error::Connect(format!("the header {name:?} has a character that HTTP does not allow")));
            };
            value.set_sensitive(true);
            request.headers_mut().insert(header, value);
        }
        let limit = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
        // With Nagle's algorithm on, the second of two pipelined commands waits 40 ms.
        let disable_nagle = true;
        let handshake = tokio_tungstenite::connect_async_tls_with_config(request, Some(config), disable_nagle, tls);
        let (socket, _) = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake)
            .await
            .map_err(|_| Error::Connect("the server did not answer the WebSocket handshake".into()))?
            .map_err(handshake_error)?;
        let (outgoing, incoming) = socket.split();
        let incoming = incoming.filter_map(|message| {
            future::ready(match message {
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => Some(Ok(message.into_data().into())),
                Ok(_) => None,
                Err(error) => Some(Err(error.to_string())),
            })
        });
        let outgoing =
            outgoing.sink_map_err(|error| error.to_string()).with(|text: String| future::ok(Message::text(text)));
        Ok(Self { incoming: Box::pin(incoming), outgoing: Box::pin(outgoing) })
    }
}

fn handshake_error(error: tungstenite::Error) -> Error {
    match error {
        tungstenite::Error::Http(response) => {
            Error::Refused { status: response.status().as_u16(), headers: Box::new(response.headers().clone()) }
        }
        // These quote the URL, which may hold a key.
        tungstenite::Error::Url(_) => Error::Connect("the server cannot be reached".into()),
        other => Error::Connect(other.to_string()),
    }
}
