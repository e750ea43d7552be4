//! The TLS settings of every client. Nothing here changes the process's own.

use std::sync::{Arc, LazyLock};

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_provider_is_installed_for_the_process() {
        tls_config(&"https://browser.test".parse().unwrap());
        assert!(CryptoProvider::get_default().is_none());
    }
}
