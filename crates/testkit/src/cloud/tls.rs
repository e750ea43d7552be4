//! TLS for the stand-in, under an authority that is made for the occasion.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

pub struct Listener(TcpListener, TlsAcceptor);

impl Listener {
    /// Writes the authority's certificate to `authority_file`.
    pub fn new(listener: TcpListener, authority_file: &Path) -> Self {
        let new_key = || KeyPair::generate().expect("a key");
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "stand-in authority");
        let authority = CertifiedIssuer::self_signed(authority, new_key()).expect("an authority");
        std::fs::write(authority_file, authority.pem()).expect("the certificate is written");

        let key = new_key();
        let names = CertificateParams::new(["127.0.0.1".into()]).expect("a valid name");
        let certificate = names.signed_by(&key, &authority).expect("a certificate");
        let config = ServerConfig::builder_with_provider(tabhand_rpc::tls_provider())
            .with_safe_default_protocol_versions()
            .expect("TLS versions")
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], PrivateKeyDer::Pkcs8(key.serialize_der().into()))
            .expect("the key fits");
        Self(listener, Arc::new(config).into())
    }
}

impl axum::serve::Listener for Listener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (socket, address) = axum::serve::Listener::accept(&mut self.0).await;
            let _ = socket.set_nodelay(true);
            if let Ok(stream) = self.1.accept(socket).await {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
