//! Finds the browser that a person is using, by the file in which it announces its debugging socket.

use std::path::Path;

use tabhand_backend::{Error, Result};

/// The value of [`CdpOptions::url`](crate::CdpOptions::url) that asks for this.
pub(crate) fn is_auto(url: &str) -> bool {
    url.trim().eq_ignore_ascii_case("auto")
}

/// The socket's URL. A browser that was killed leaves its file behind, so the port is tried, which asks nobody.
pub(crate) async fn running_browser(profile: Option<&Path>) -> Result<String> {
    let mut closed = None;
    for folder in profile.map_or_else(tabhand_platform::browsers::profile_folders, |folder| vec![folder.into()]) {
        let announced = tokio::fs::read_to_string(folder.join("DevToolsActivePort")).await;
        if announced.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied) {
            closed.get_or_insert(folder);
        }
        let announced = announced.unwrap_or_default();
        let mut lines = announced.lines().map(str::trim);
        let (port, path) = (lines.next().and_then(|port| port.parse::<u16>().ok()), lines.next());
        if let Some((port, path)) = port.zip(path.filter(|path| path.starts_with('/')))
            && tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok()
        {
            return Ok(format!("ws://127.0.0.1:{port}{path}"));
        }
    }
    if let Some(folder) = closed {
        return Err(Error::Start(format!(
            "the browser's profile folder {folder:?} may not be read. On macOS, give the program that starts tabhand \
             Full Disk Access. Or set cdp.url to the browser's debugging address."
        )));
    }
    Err(Error::Start(
        "no running Chrome, Edge or Chromium allows debugging. In version 144 or later, open \
         chrome://inspect/#remote-debugging and turn it on; then click Allow when it asks. For a browser that was \
         started with --user-data-dir and --remote-debugging-port=0, set cdp.profile_dir to that folder."
            .into(),
    ))
}
