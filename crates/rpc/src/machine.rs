//! What a browser needs from the machine that it is started on: desktops with snaps, and containers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, Instant};

/// What to do about a Chromium whose sandbox cannot start.
pub const SANDBOX_ADVICE: &str = "Chromium's sandbox needs user namespaces, which a container or Ubuntu's AppArmor may \
    forbid. Allow them or use your distribution's own package; failing that, set args = [\"--no-sandbox\"].";
/// Chromium crashes on a heavy page when shared memory runs out. A container has 64 MB by default.
const ENOUGH_SHARED_MEMORY: u128 = 2 << 30;
/// Ubuntu's `chromium-browser` and `firefox` are scripts of a few kilobytes.
const MAX_WRAPPER_BYTES: u64 = 16 << 10;

/// The flags that Chromium needs on this machine.
pub fn machine_flags<'a>() -> impl Iterator<Item = &'a str> {
    let is_memory_small =
        tabhand_platform::files::free_bytes(Path::new("/dev/shm")).is_some_and(|free| free < ENOUGH_SHARED_MEMORY);
    let is_root = tabhand_platform::process::is_root();
    if is_root {
        static SAID: Once = Once::new();
        SAID.call_once(|| tracing::info!("Chromium has no sandbox as root. Run tabhand as another user."));
    }
    [(is_root, "--no-sandbox"), (is_memory_small, "--disable-dev-shm-usage")]
        .into_iter()
        .filter_map(|(is_needed, flag)| is_needed.then_some(flag))
}

/// How much of a processor a busy thread gets on this machine now, from 0 to 1. It keeps one busy for a moment.
pub async fn processor_share() -> f64 {
    /// Several of the scheduler's turns, since a thread that has just woken is favoured.
    const TRIAL: Duration = Duration::from_millis(150);
    /// Between two looks at the clock, this long means that another thread ran.
    const GAP: Duration = Duration::from_micros(200);
    let trial = || {
        let start = Instant::now();
        let (mut last, mut ran) = (start, Duration::ZERO);
        while last - start < TRIAL {
            let step = last.elapsed();
            last += step;
            ran += if step < GAP { step } else { Duration::ZERO };
        }
        ran.div_duration_f64(last - start)
    };
    tokio::task::spawn_blocking(trial).await.unwrap_or_default()
}

/// The first of these programs that is installed. A snap comes last, since files must be copied for it.
pub fn find_program(names: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let mut installed = names.into_iter().filter_map(|name| which::which(name).ok());
    let first = installed.next()?;
    [first.clone()].into_iter().chain(installed).find(|program| snap_name(program).is_none()).or(Some(first))
}

/// How to get a Chromium on this system, as the end of a sentence.
pub fn install_advice() -> String {
    let command = tabhand_platform::browsers::install_command();
    command.map_or_else(|| "install Chromium with your package manager".into(), |it| format!("install one: `{it}`"))
}

/// For a snap, a folder that both it and we can reach. It has its own `/tmp`, and sees little of the rest.
pub fn snap_folder(program: &Path) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join("snap").join(snap_name(program)?).join("common"))
}

/// The program is in a snap's folder, or is a script that runs one.
fn snap_name(program: &Path) -> Option<String> {
    let name_in = |text: &str| {
        let (_, rest) = text.split_once("/snap/bin/")?;
        Some(rest.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '-').collect())
            .filter(|name: &String| !name.is_empty())
    };
    let script = || {
        program
            .metadata()
            .ok()
            .filter(|file| file.len() <= MAX_WRAPPER_BYTES)
            .and_then(|_| std::fs::read_to_string(program).ok())
    };
    name_in(program.to_str()?).or_else(|| name_in(&script()?))
}

/// Copies a file to a new folder inside this one, under its own name.
pub async fn copy_into(folder: &Path, file: &Path) -> io::Result<PathBuf> {
    let copy = tempfile::tempdir_in(folder)?.keep().join(file.file_name().unwrap_or_default());
    tokio::fs::copy(file, &copy).await.map(|_| copy)
}
