//! Where browsers and their profiles are, and how one is installed.

use std::path::PathBuf;

use crate::Brand;

/// Whether shortcuts are made with the Command key.
pub const IS_MAC: bool = cfg!(target_os = "macos");

/// Names on `PATH` and whole paths, the likeliest first.
pub fn programs(brand: Brand) -> Vec<PathBuf> {
    let (names, app, inner): (&[&str], _, _) = match brand {
        Brand::Chromium => (&["chromium", "chromium-browser"], "Chromium", "Chromium"),
        Brand::Chrome => (
            &["google-chrome", "google-chrome-stable", "chrome", "/opt/google/chrome/chrome"],
            "Google Chrome",
            "Google Chrome",
        ),
        Brand::Edge => (
            &["microsoft-edge", "microsoft-edge-stable", "/opt/microsoft/msedge/msedge"],
            "Microsoft Edge",
            "Microsoft Edge",
        ),
        // Debian's `firefox` is a wrapper script, which geckodriver refuses.
        Brand::Firefox => (&["firefox-esr", "firefox"], "Firefox", "firefox"),
    };
    let roots = [Some("/".into()), std::env::home_dir()].into_iter().flatten().filter(|_| IS_MAC);
    let apps = roots.map(|root| root.join(format!("Applications/{app}.app/Contents/MacOS/{inner}")));
    names.iter().map(PathBuf::from).chain(apps).collect()
}

/// The [profile folders](https://chromium.googlesource.com/chromium/src/+/main/docs/user_data_dir.md) of a person's
/// Chrome, Edge and Chromium.
pub fn profile_folders() -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    if IS_MAC {
        let names = ["Google/Chrome", "Microsoft Edge", "Chromium", "Google/Chrome Beta"];
        return names.map(|name| home.join("Library/Application Support").join(name)).into();
    }
    let variable = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let base = variable("CHROME_CONFIG_HOME").or(variable("XDG_CONFIG_HOME")).unwrap_or(home.join(".config"));
    let packaged = ["snap/chromium/common/chromium", ".var/app/com.google.Chrome/config/google-chrome"];
    let names = ["google-chrome", "microsoft-edge", "chromium", "google-chrome-beta"];
    names.map(|name| base.join(name)).into_iter().chain(packaged.map(|path| home.join(path))).collect()
}

/// The command that installs a Chromium, if this system is a known one.
pub fn install_command() -> Option<&'static str> {
    if IS_MAC {
        return Some("brew install --cask google-chrome");
    }
    command_for(&std::fs::read_to_string("/etc/os-release").ok()?)
}

/// A distribution names itself, and then those that it is like, the nearest first.
fn command_for(release: &str) -> Option<&'static str> {
    let values = ["ID=", "ID_LIKE="].into_iter().filter_map(|key| release.lines().find_map(|it| it.strip_prefix(key)));
    values.flat_map(|value| value.trim_matches(['"', '\'']).split(' ')).find_map(|name| match name {
        "debian" | "linuxmint" => Some("sudo apt install chromium"),
        "ubuntu" => Some("sudo snap install chromium"),
        "fedora" => Some("sudo dnf install chromium"),
        "arch" => Some("sudo pacman -S chromium"),
        "suse" => Some("sudo zypper install chromium"),
        "alpine" => Some("sudo apk add chromium"),
        _ => None,
    })
}

#[test]
fn a_distribution_gets_its_own_command_or_that_of_the_nearest() {
    for (release, command) in [
        ("VERSION_ID=\"12\"\nID=debian\n", Some("sudo apt install chromium")),
        ("ID_LIKE=debian\nID=ubuntu\n", Some("sudo snap install chromium")),
        ("ID=\"opensuse-leap\"\nID_LIKE=\"suse opensuse\"\n", Some("sudo zypper install chromium")),
        ("ID=nixos\n", None),
    ] {
        assert_eq!(command_for(release), command);
    }
}
