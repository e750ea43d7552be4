//! Finds a browser, and chooses its command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tabhand_backend::{Error, Result, Viewport};
use tabhand_platform::{Brand, browsers};
use tabhand_rpc::chromium::{NOISY_FEATURES, QUIET_FLAGS};

use crate::{CdpOptions, Proxy};

/// It starts sooner, but has no preferences, so it is only used where there is no other.
const HEADLESS_SHELL: &str = "chromium-headless-shell";

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // On Windows, Chrome under an administrator and Edge would start themselves again, without that pipe.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    // A first window would cost a renderer that no task uses.
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--metrics-recording-only",
    // Every task's tab runs at full speed, in front or not.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // Nothing waits for a person, and nothing navigates by itself.
    "--disable-auto-reload",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--deny-permission-prompts",
    "--password-store=basic",
    "--use-mock-keychain",
    // Otherwise Chromium drops input until a new page has painted.
    "--allow-pre-commit-input",
    "--disable-smooth-scrolling",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
];

const DISABLED_FEATURES: &[&str] = &[
    // Chromium 156 draws parts of each window as web pages: a third of a cold start, and 12 MB for each task.
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    // A spare renderer serves one context only, so with several tasks most are started in vain.
    "SpareRendererForSitePerProcess",
    // With these, each navigation builds a new frame and compositor, and keeps the old page in memory.
    "BackForwardCache",
    "RenderDocument",
    "PaintHolding",
];

/// Without a screen Chromium reports no mouse, and pages serve their touch styles.
const MOUSE: &[&str] =
    &["primaryHoverType=2", "availableHoverTypes=2", "primaryPointerType=4", "availablePointerTypes=4"];

/// Saves starting one process before the first request.
const ENABLED_FEATURES: &[&str] = &["NetworkServiceInProcess2"];

/// The executable that `wanted` names, as a path or on `PATH`; without it, the first Chromium, Chrome or Edge found.
pub fn find_browser(wanted: Option<&Path>) -> Result<PathBuf> {
    let Some(wanted) = wanted else {
        let programs = [Brand::Chromium, Brand::Chrome, Brand::Edge].into_iter().flat_map(browsers::programs);
        return tabhand_rpc::find_program(programs.chain([HEADLESS_SHELL.into()])).ok_or_else(|| {
            let advice = tabhand_rpc::install_advice();
            Error::Start(format!("no Chromium, Chrome or Edge was found. Set TABHAND_BROWSER to one, or {advice}."))
        });
    };
    let name = wanted.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["firefox", "camoufox", "minibrowser", "safari"].iter().any(|other| name.starts_with(other)) {
        return Err(Error::Start(
            "only Chromium speaks CDP. Set TABHAND_BACKEND=webdriver to use this browser.".into(),
        ));
    }
    which::which(wanted).map_err(|_| {
        Error::Start(format!(
            "the browser {wanted:?} is not an executable file. Set TABHAND_BROWSER to that of Chromium, Chrome or \
             Edge, or {}.",
            tabhand_rpc::install_advice()
        ))
    })
}

/// Turns off "Preload pages". What speculation rules fetch is seen by no request filter, and no flag stops them.
pub(crate) fn write_preferences(profile: &Path, authorities: &[Vec<u8>]) -> std::io::Result<()> {
    const NEVER: u8 = 2;
    let file = profile.join("Default/Preferences");
    let stored = std::fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let mut preferences =
        stored.filter(|it| it.is_object() && it.get("net").is_none_or(Value::is_object)).unwrap_or_default();
    if preferences["net"]["network_prediction_options"] == NEVER {
        return Ok(());
    }
    preferences["net"]["network_prediction_options"] = NEVER.into();
    if !authorities.is_empty() {
        // The preference behind https://chromeenterprise.google/policies/#CACertificates
        preferences["certificates"]["ca_certificates"] =
            authorities.iter().map(|it| BASE64_STANDARD.encode(it)).collect();
    }
    std::fs::create_dir_all(profile.join("Default"))?;
    std::fs::write(file, preferences.to_string())
}

pub(crate) fn arguments(options: &CdpOptions, proxy: Option<&Proxy>, profile: &Path, size: Viewport) -> Vec<OsString> {
    let mut flags: Vec<String> = FLAGS.iter().chain(QUIET_FLAGS).map(|&flag| flag.into()).collect();
    flags.push(format!("--window-size={},{}", size.width, size.height));
    if !options.headed {
        flags.extend(["--headless", "--mute-audio"].map(String::from));
    }
    if !options.args.iter().any(|flag| flag.starts_with("--load-extension")) {
        flags.push("--disable-extensions".into());
    }
    flags.extend(tabhand_rpc::machine_flags().map(String::from));
    flags.extend(proxy.map(|proxy| format!("--proxy-server={}", proxy.server)));
    // These two reach workers as well, which the overrides of a tab do not.
    flags.extend(options.user_agent.iter().map(|agent| format!("--user-agent={agent}")));
    flags.extend(options.locale.iter().map(|locale| format!("--accept-lang={locale}")));
    flags.extend(options.args.iter().cloned());
    // Chromium reads only the last of a repeated flag.
    let disabled = [DISABLED_FEATURES, NOISY_FEATURES].concat();
    let lists = [("--disable-features=", &disabled[..]), ("--enable-features=", ENABLED_FEATURES)];
    for (prefix, ours) in lists.into_iter().chain((!options.headed).then_some(("--blink-settings=", MOUSE))) {
        flags.retain(|flag| !flag.starts_with(prefix));
        let theirs = options.args.iter().filter_map(|flag| flag.strip_prefix(prefix));
        flags.push(format!("{prefix}{}", ours.iter().copied().chain(theirs).collect::<Vec<_>>().join(",")));
    }
    let mut profile_flag = OsString::from("--user-data-dir=");
    profile_flag.push(profile);
    flags.into_iter().map(OsString::from).chain([profile_flag]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_feature_list_adds_to_ours() {
        let options = CdpOptions { args: vec!["--disable-features=Mine".into()], ..CdpOptions::default() };
        let flags = arguments(&options, None, Path::new("/p"), Viewport::default());
        let lists: Vec<_> =
            flags.iter().filter_map(|flag| flag.to_str()?.strip_prefix("--disable-features=")).collect();
        assert_eq!(lists, [format!("{},Mine", [DISABLED_FEATURES, NOISY_FEATURES].concat().join(","))]);
    }
}
