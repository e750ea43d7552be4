//! The tools as an MCP server, on stdio or over Streamable HTTP, for every version of the protocol.

mod answer;
mod connections;
mod elicit;
mod files;
#[cfg(feature = "check")]
mod flow;
mod handles;
mod http;
mod server;
mod sessions;
mod tenant;

use std::io;

pub use http::HttpServer;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use server::Server;
use tabhand_core::TabAction;

use crate::{Browser, Config};

/// Serves one client on standard input and output, until the input ends.
///
/// A local headless browser starts at once, while the client is still shaking hands. Calls on one task run in the order
/// sent if the runtime has one thread.
pub async fn serve_stdio(browser: &Browser, config: &Config) -> io::Result<()> {
    let registry = browser.registry().clone();
    let starting = config.is_free_to_start().then(|| {
        let registry = registry.clone();
        // If this fails, so does the first call, which then says why.
        tokio::spawn(async move { registry.task("").await.ok()?.tabs(TabAction::List).await.ok() })
    });
    let served = match Server::new(registry, None).serve(rmcp::transport::io::stdio_pipes()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    };
    starting.inspect(|starting| starting.abort());
    served
}
