//! Where browsers and their profiles are, and how one is installed.

use std::path::PathBuf;

use crate::Brand;

/// Whether shortcuts are made with the Command key.
pub const IS_MAC: bool = false;

/// Whole paths and names on `PATH`, the likeliest first.
pub fn programs(brand: Brand) -> Vec<PathBuf> {
    let (folder, name) = match brand {
        Brand::Chromium => (r"Chromium\Application", "chrome.exe"),
        Brand::Chrome => (r"Google\Chrome\Application", "chrome.exe"),
        Brand::Edge => (r"Microsoft\Edge\Application", "msedge.exe"),
        Brand::Firefox => ("Mozilla Firefox", "firefox.exe"),
    };
    // MCP clients pass on only some variables, so the usual places stand here too.
    let variables = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(std::env::var_os);
    let roots = variables.map(PathBuf::from).chain([r"C:\Program Files".into(), r"C:\Program Files (x86)".into()]);
    roots.map(|root| root.join(folder).join(name)).chain([name.into()]).collect()
}

/// The [profile folders](https://chromium.googlesource.com/chromium/src/+/main/docs/user_data_dir.md) of a person's
/// Chrome, Edge and Chromium.
pub fn profile_folders() -> Vec<PathBuf> {
    let Some(base) = std::env::var_os("LOCALAPPDATA").map(PathBuf::from) else { return Vec::new() };
    let names = [r"Google\Chrome", r"Microsoft\Edge", "Chromium", r"Google\Chrome Beta"];
    names.map(|name| base.join(name).join("User Data")).into()
}

/// The command that installs a Chromium, if this system is a known one.
pub fn install_command() -> Option<&'static str> {
    Some("winget install Google.Chrome")
}
