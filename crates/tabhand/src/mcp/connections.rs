//! Accepts HTTP connections, and closes those that fall silent, so that they cannot use up the descriptors.

use std::io;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::middleware::map_request;
use futures_util::{StreamExt, stream};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

/// How long a client may take over a request's headers, or pause in its body. It holds between requests too, and is
/// twice what Node's and Python's clients keep an idle connection for. A reply may take any time.
const SILENCE: Duration = Duration::from_secs(10);
/// The wait after a failed accept, which would otherwise fail again at once.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(super) async fn serve(listener: TcpListener, routes: Router) -> io::Result<()> {
    let service = TowerToHyperService::new(routes.layer(map_request(async |request: Request| request.map(timed))));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(SILENCE);
    let mut was_failing = false;
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                was_failing = false;
                // A reply is several small writes, which Nagle's algorithm would hold back.
                _ = stream.set_nodelay(true);
                tokio::spawn(http.serve_connection(TokioIo::new(stream), service.clone()));
            }
            Err(error) => {
                if !std::mem::replace(&mut was_failing, true) {
                    tracing::warn!("no connection can be accepted until others close: {error}");
                }
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }
}

fn timed(body: Body) -> Body {
    Body::from_stream(stream::try_unfold(body.into_data_stream(), async |mut chunks| {
        let chunk = timeout(SILENCE, chunks.next()).await.map_err(axum::Error::new)?;
        Ok::<_, axum::Error>(chunk.transpose()?.map(|chunk| (chunk, chunks)))
    }))
}
