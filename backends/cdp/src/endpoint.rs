//! Reaches a running browser by its URL, which may hold a key and so is never quoted.

use std::time::Duration;

use serde::Deserialize;
use tabhand_rpc::{Error, Result, Transport};
use url::Url;

const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(15);

/// Opens a browser's WebSocket. An `http` or `https` URL is first asked for it, at `/json/version`.
pub async fn dial(url: &str, headers: &[(String, String)]) -> Result<Transport> {
    let url = parse(url)?;
    let socket = if url.scheme().starts_with("http") { discover(url, headers).await? } else { url };
    Transport::websocket(socket.as_str(), headers).await
}

/// Whether the browser is likely to share our file system.
pub(crate) fn is_loopback(url: &str) -> bool {
    parse(url).is_ok_and(|url| tabhand_rpc::is_loopback(&url))
}

pub(crate) fn loopback_port(url: &str) -> Option<u16> {
    tabhand_rpc::loopback_port(&parse(url).ok()?)
}

/// Also takes `host:port`, and a bare port on this machine.
fn parse(text: &str) -> Result<Url> {
    let text = match text.trim() {
        port if port.parse::<u16>().is_ok() => format!("http://127.0.0.1:{port}"),
        address if !address.contains("://") => format!("http://{address}"),
        url => url.to_owned(),
    };
    let url = Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "ws" | "wss" | "http" | "https"));
    url.ok_or_else(|| Error::Connect("the address is not a ws, wss, http or https URL".into()))
}

async fn discover(base: Url, headers: &[(String, String)]) -> Result<Url> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }

    let mut address = base.clone();
    address.set_path(&format!("{}/json/version", base.path().trim_end_matches('/').trim_end_matches("/json/version")));
    // The socket takes no proxy either.
    let client = tabhand_rpc::http_client(&base).no_proxy().build();
    let request = client.map_err(explain)?.get(address).timeout(DISCOVERY_TIMEOUT);
    let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
    let response = request.send().await.map_err(explain)?;
    if !response.status().is_success() {
        return Err(Error::Refused {
            status: response.status().as_u16(),
            headers: Box::new(response.headers().clone()),
        });
    }
    let version = response.json::<Version>().await.ok();
    let told = version
        .and_then(|version| Url::parse(&version.web_socket_debugger_url).ok())
        .ok_or_else(|| Error::Connect("the server is not a browser's debugging port".into()))?;
    // Behind a tunnel or in a container the browser names an address that only it can reach, so ours is kept.
    let mut socket = base;
    let _ = socket.set_scheme(&socket.scheme().replace("http", "ws"));
    socket.set_path(told.path());
    if told.query().is_some() {
        socket.set_query(told.query());
    }
    Ok(socket)
}

fn explain(error: reqwest::Error) -> Error {
    Error::Connect(tabhand_rpc::root_cause(&error.without_url()))
}
