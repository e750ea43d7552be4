//! The login in a server's URL, as basic authentication.
//!
//! fantoccini sends it still percent-encoded, so that `k=1` arrives as `k%3D1`, and has no way to set a header. So its
//! header is replaced on the way out.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use tower_service::Service;
use url::Url;

fn encoded(url: &Url) -> String {
    format!("{}:{}", url.username(), url.password().unwrap_or_default())
}

fn basic(pair: impl AsRef<[u8]>) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(pair))
}

fn decoded(url: &Url) -> Vec<u8> {
    percent_encoding::percent_decode_str(&encoded(url)).collect()
}

pub(crate) fn headers(url: &Url) -> Vec<(String, String)> {
    Vec::from_iter((encoded(url) != ":").then(|| ("authorization".into(), basic(decoded(url)))))
}

/// A connector, or a connection that it has made.
#[derive(Clone)]
pub(crate) struct Decoding<T> {
    inner: T,
    /// The line that fantoccini writes and the right one, if they differ. No JSON body holds a line break.
    lines: Option<Arc<[String; 2]>>,
    /// How much of the right line is out.
    written: usize,
}

impl<T> Decoding<T> {
    pub fn new(inner: T, url: &Url) -> Self {
        let lines = [basic(encoded(url)), basic(decoded(url))].map(|value| format!("authorization: {value}\r\n"));
        Self { inner, lines: (lines[0] != lines[1]).then(|| lines.into()), written: 0 }
    }
}

impl<T: Service<http::Uri, Future: Send + 'static>> Service<http::Uri> for Decoding<T> {
    type Response = Decoding<T::Response>;
    type Error = T::Error;
    type Future = BoxFuture<'static, Result<Self::Response, T::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), T::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, uri: http::Uri) -> Self::Future {
        let lines = self.lines.clone();
        self.inner.call(uri).map(|made| made.map(|inner| Decoding { inner, lines, written: 0 })).boxed()
    }
}

impl<T: Connection> Connection for Decoding<T> {
    fn connected(&self) -> Connected {
        self.inner.connected()
    }
}

impl<T: Read + Unpin> Read for Decoding<T> {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_read(context, into)
    }
}

impl<T: Write + Unpin> Write for Decoding<T> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let Self { inner, lines, written } = self.get_mut();
        let Some([wrong, right]) = lines.as_deref() else { return Pin::new(inner).poll_write(context, bytes) };
        let at = bytes.windows(wrong.len()).position(|part| part == wrong.as_bytes());
        if at != Some(0) {
            return Pin::new(inner).poll_write(context, &bytes[..at.unwrap_or(bytes.len())]);
        }
        while *written < right.len() {
            match ready!(Pin::new(&mut *inner).poll_write(context, &right.as_bytes()[*written..]))? {
                0 => return Poll::Ready(Ok(0)),
                count => *written += count,
            }
        }
        *written = 0;
        Poll::Ready(Ok(wrong.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}
