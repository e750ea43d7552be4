//! A page's requests as they are logged, and responses that stand in for a server's.

use std::fmt;
use std::sync::Arc;

/// A larger body is neither kept nor given out.
pub const MAX_BODY_BYTES: usize = 1 << 20;

/// Names and values, in their order.
pub type Headers = Vec<(String, String)>;

/// How far a request has come. A redirect is answered, and then sent again under the same id.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// It began.
    Sent(HttpRequest),
    /// Its status and headers have come.
    Answered(HttpResponse),
    /// The `Cookie` header that went with it, where the browser tells that apart. It may come before [`Sent`](Self::Sent).
    SentCookies(Option<String>),
    /// The same for the answer's `Set-Cookie` headers, one on each line.
    GotCookies(Option<String>),
    /// Its body has come.
    Finished,
    /// It ended with the browser's reason, such as `net::ERR_CONNECTION_REFUSED`.
    Failed(String),
    /// Its document went first. The browser may or may not tell how it ended.
    Abandoned,
}

/// What a page asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpRequest {
    /// Such as `POST`.
    pub method: String,
    /// An `http`, `https`, `ws` or `wss` URL. No other is reported.
    pub url: String,
    /// `document`, `fetch` (also for `XMLHttpRequest`), `script`, `style`, `image`, `font`, `socket` or `other`.
    pub kind: &'static str,
    /// The browser may leave out those that it adds itself.
    pub headers: Headers,
    /// If the browser tells it unasked.
    pub body: Option<String>,
}

/// The head of a server's answer.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HttpResponse {
    /// Such as 422.
    pub status: u16,
    /// Such as `http/1.1`.
    pub protocol: String,
    /// The browser may leave out `set-cookie`.
    pub headers: Headers,
}

/// One of a request's two bodies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BodyOf {
    /// What the page sent.
    Request,
    /// What the server answered.
    Response,
}

/// A response that is given in place of asking a server.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct FixedResponse {
    /// Such as 200.
    pub status: u16,
    /// With the content type.
    pub headers: Headers,
    /// The content.
    pub body: Arc<[u8]>,
}

impl FixedResponse {
    /// A response with one header.
    pub fn new(status: u16, content_type: &str, body: &[u8]) -> Self {
        Self { status, headers: vec![("content-type".into(), content_type.into())], body: body.into() }
    }
}

/// Decides which requests get a [`FixedResponse`].
#[derive(Clone)]
pub struct Responder(Arc<Choose>);

type Choose = dyn Fn(&str) -> Option<FixedResponse> + Send + Sync;

impl Responder {
    /// `choose` gets the URL of every request.
    pub fn new(choose: impl Fn(&str) -> Option<FixedResponse> + Send + Sync + 'static) -> Self {
        Self(Arc::new(choose))
    }

    /// The response to send, if any. It is never cached, and any origin may read it:
    /// <https://fetch.spec.whatwg.org/#http-responses>
    pub fn answer(&self, url: &str, headers: &[(String, String)]) -> Option<FixedResponse> {
        let mut response = self.0(url)?;
        let asked = |name: &str| headers.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, it)| it.clone());
        let method = asked("access-control-request-method");
        if method.is_some() {
            (response.status, response.body) = (204, Arc::default());
        }
        let more = [
            ("cache-control", Some("no-cache".into())),
            ("access-control-allow-credentials", asked("origin").map(|_| "true".into())),
            ("access-control-allow-origin", asked("origin")),
            ("access-control-allow-methods", method),
            ("access-control-allow-headers", asked("access-control-request-headers")),
        ];
        response.headers.extend(more.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
        Some(response)
    }
}

impl fmt::Debug for Responder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Responder")
    }
}
