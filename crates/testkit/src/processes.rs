//! Finds, measures and kills the processes that a test started. Linux only.

use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

/// A running process.
#[derive(Debug, Clone)]
pub struct Process {
    /// Its id.
    pub id: i32,
    /// Its parent's id.
    pub parent: i32,
    /// Its arguments, joined by spaces.
    pub command: String,
}

impl Process {
    /// The process with this id, unless it has ended.
    pub fn with_id(id: i32) -> Option<Self> {
        let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let mut fields = status.rsplit_once(") ")?.1.split(' ');
        fields.next().filter(|state| *state != "Z")?;
        let command = String::from_utf8_lossy(&fs::read(format!("/proc/{id}/cmdline")).ok()?).replace('\0', " ");
        Some(Self { id, parent: fields.next()?.parse().ok()?, command })
    }

    /// Whether it is a Chromium's main process.
    pub fn is_browser(&self) -> bool {
        self.command.contains("--remote-debugging") && !self.command.contains("--type=")
    }

    /// Whether it is one of a Chromium's renderers.
    pub fn is_renderer(&self) -> bool {
        self.command.contains("--type=renderer")
    }

    /// A figure of `/proc/ID/smaps_rollup`, such as `Rss` or `Pss`, in megabytes.
    pub fn megabytes(&self, field: &str) -> f64 {
        let figures = fs::read_to_string(format!("/proc/{}/smaps_rollup", self.id)).unwrap_or_default();
        let kilobytes = figures
            .lines()
            .find_map(|line| line.strip_prefix(field)?.strip_prefix(':')?.split_whitespace().next()?.parse().ok());
        kilobytes.unwrap_or(0.0) / 1024.0
    }

    /// Ends it as a crash would.
    pub fn kill(&self) {
        _ = kill(Pid::from_raw(self.id), Signal::SIGKILL);
    }
}

/// Every process below the one with this id.
pub fn descendants(root: i32) -> Vec<Process> {
    let ids =
        fs::read_dir("/proc").expect("/proc").flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let all: Vec<Process> = ids.filter_map(Process::with_id).collect();
    let (mut found, mut parents) = (Vec::new(), vec![root]);
    while let Some(parent) = parents.pop() {
        for child in all.iter().filter(|process| process.parent == parent) {
            parents.push(child.id);
            found.push(child.clone());
        }
    }
    found
}
