//! What every HTTP client shares: its TLS settings, and when to try again. Nothing here changes the process's own.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use http::HeaderMap;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use url::Url;

static SYSTEM_ROOTS: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(roots)
});

/// The provider that the program has installed, or else ring.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is the provider that builds without CMake")]
pub fn tls_provider() -> Arc<CryptoProvider> {
    CryptoProvider::get_default().cloned().unwrap_or_else(|| Arc::new(rustls::crypto::ring::default_provider()))
}

/// For a client of this URL. It trusts the system's roots, or those of `SSL_CERT_FILE`; a plain URL does not load them.
pub fn tls_config(url: &Url) -> ClientConfig {
    let roots =
        if matches!(url.scheme(), "https" | "wss") { SYSTEM_ROOTS.clone() } else { RootCertStore::empty().into() };
    ClientConfig::builder_with_provider(tls_provider())
        .with_safe_default_protocol_versions()
        .expect("a TLS provider supports TLS 1.2 or 1.3")
        .with_root_certificates(roots)
        .with_no_client_auth()
}

/// A client for this URL. It follows no redirect, which would carry a key to another host.
pub fn http_client(url: &Url) -> reqwest::ClientBuilder {
    reqwest::Client::builder().tls_backend_preconfigured(tls_config(url)).redirect(reqwest::redirect::Policy::none())
}

/// When to try a request again.
#[derive(Debug, Clone, Copy)]
pub struct Retries {
    /// With the first.
    pub attempts: u32,
    /// It doubles with each attempt, unless the server names a time.
    pub first_wait: Duration,
    /// Whether an error status may pass.
    pub may_pass: fn(u16) -> bool,
}

impl Retries {
    /// The rule of the SDKs that Stainless generates, which most providers' are.
    pub const USUAL: Self = Self {
        attempts: 3,
        first_wait: Duration::from_millis(500),
        may_pass: |status| matches!(status, 408 | 409 | 429 | 500..),
    };

    /// How long to wait after this many attempts, or `None` to give up. No status means that no answer came.
    pub fn wait(&self, attempts: u32, status: Option<u16>, headers: &HeaderMap) -> Option<Duration> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let retries =
            header("x-should-retry").and_then(|it| it.parse().ok()).unwrap_or(status.is_none_or(self.may_pass));
        let span = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
        let date = || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
        let asked = span("retry-after-ms", 0.001).or_else(|| span("retry-after", 1.0)).or_else(date);
        let backoff = || (self.first_wait * (1 << (attempts - 1))).mul_f64(1.0 - fastrand::f64() / 4.0);
        (retries && attempts < self.attempts).then(|| asked.unwrap_or_else(backoff))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_provider_is_installed_for_the_process() {
        tls_config(&"https://browser.test".parse().unwrap());
        assert!(CryptoProvider::get_default().is_none());
    }
}
