//! Finds the browser that a person is using, by the file in which it announces its debugging socket.

use std::path::{Path, PathBuf};

use tabhand_backend::{Error, Result};

/// The value of [`CdpOptions::url`](crate::CdpOptions::url) that asks for this.
pub(crate) fn is_auto(url: &str) -> bool {
    url.trim().eq_ignore_ascii_case("auto")
}

/// <https://chromium.googlesource.com/chromium/src/+/main/docs/user_data_dir.md>
fn usual_folders() -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let variable = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    if cfg!(windows) {
        let base = variable("LOCALAPPDATA").unwrap_or_default();
        let names = [r"Google\Chrome", r"Microsoft\Edge", "Chromium", r"Google\Chrome Beta"];
        return names.map(|name| base.join(name).join("User Data")).into();
    }
    if cfg!(target_os = "macos") {
        let names = ["Google/Chrome", "Microsoft Edge", "Chromium", "Google/Chrome Beta"];
        return names.map(|name| home.join("Library/Application Support").join(name)).into();
    }
    let base = variable("CHROME_CONFIG_HOME").or(variable("XDG_CONFIG_HOME")).unwrap_or(home.join(".config"));
    let packaged = ["snap/chromium/common/chromium", ".var/app/com.google.Chrome/config/google-chrome"];
    let names = ["google-chrome", "microsoft-edge", "chromium", "google-chrome-beta"];
    names.map(|name| base.join(name)).into_iter().chain(packaged.map(|path| home.join(path))).collect()
}

/// The socket's URL. A browser that was killed leaves its file behind, so the port is tried, which asks nobody.
pub(crate) async fn running_browser(profile: Option<&Path>) -> Result<String> {
    for folder in profile.map_or_else(usual_folders, |folder| vec![folder.into()]) {
        let announced = tokio::fs::read_to_string(folder.join("DevToolsActivePort")).await.unwrap_or_default();
        let mut lines = announced.lines().map(str::trim);
        let (port, path) = (lines.next().and_then(|port| port.parse::<u16>().ok()), lines.next());
        if let Some((port, path)) = port.zip(path.filter(|path| path.starts_with('/')))
            && tokio::net::TcpStream::connect(("127.0.0.1", port)).await.is_ok()
        {
            return Ok(format!("ws://127.0.0.1:{port}{path}"));
        }
    }
    Err(Error::Start(
        "no running Chrome, Edge or Chromium allows debugging. In version 144 or later, open \
         chrome://inspect/#remote-debugging and turn it on; then click Allow when it asks. For a browser that was \
         started with --user-data-dir and --remote-debugging-port=0, set cdp.profile_dir to that folder."
            .into(),
    ))
}
