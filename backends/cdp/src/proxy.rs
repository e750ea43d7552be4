//! A proxy's address, apart from its credentials.

use percent_encoding::percent_decode_str;
use tabhand_backend::{Error, Result};
use url::{Position, Url};

/// A proxy as a browser needs it: Chromium takes no credentials in the address.
#[derive(Clone)]
#[non_exhaustive]
pub struct Proxy {
    /// Scheme, host and port.
    pub server: String,
    /// User name and password.
    pub credentials: Option<(String, String)>,
}

impl Proxy {
    /// Reads `[scheme://][user:password@]host[:port]`. The error does not quote the text.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") })
            .ok()
            .filter(|url| url.has_host() && matches!(url.scheme(), "http" | "https" | "socks4" | "socks5"))
            .ok_or_else(|| {
                Error::Start("the proxy is not a URL like http://host:3128 or socks5://host:1080.".into())
            })?;
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let credentials =
            (!url.username().is_empty()).then(|| (decode(url.username()), decode(url.password().unwrap_or_default())));
        if credentials.is_some() && url.scheme().starts_with("socks") {
            return Err(Error::Start("Chromium cannot log in to a SOCKS proxy. Use an http or https proxy.".into()));
        }
        Ok(Self {
            server: format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]),
            credentials,
        })
    }
}
