//! Starting and ending processes, with all that they start.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgid};
use tokio::signal::unix::{SignalKind, signal};

/// Chromium wants the pipe on descriptors 3 and 4. The shell moves it there, which spares us unsafe code.
const MOVE_PIPE: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// Runs the program, and kills its whole process group when the program ends or when standard input closes. The system
/// closes it however tabhand ends, SIGKILL included.
const GUARD: &str = r#"{ "$@" </dev/null 2>&1; kill -s KILL 0; } & read -r _; kill -s KILL 0"#;

/// Our end of a pipe that a child writes to.
pub type Reader = tokio::process::ChildStdout;
/// Our end of a pipe that a child reads.
pub type Writer = tokio::process::ChildStdin;

/// A child and all that it starts: a process group.
pub struct Group(Child);

impl Group {
    /// Starts the command as the first of a new group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        command.process_group(0).spawn().map(Self)
    }

    /// Starts a Chromium with its debugging pipe. It exits when that closes, so it cannot outlive us.
    pub fn chromium(program: &Path, adjust: impl FnOnce(&mut Command)) -> io::Result<(Self, Reader, Writer)> {
        let mut command = Command::new("/bin/sh");
        adjust(command.args(["-c", MOVE_PIPE]).arg(program));
        let mut group = Self::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (output, input) = group.0.stdout.take().zip(group.0.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((group, Reader::from_std(output)?, Writer::from_std(input)?))
    }

    /// The first process.
    pub fn leader(&mut self) -> &mut Child {
        &mut self.0
    }

    /// Asks the first process to end, as Ctrl+C does.
    pub fn interrupt(&self) {
        _ = kill(self.id(), Signal::SIGINT);
    }

    /// Asks them all to end.
    pub fn terminate(&self) {
        _ = killpg(self.id(), Signal::SIGTERM);
    }

    /// Ends them all, and waits for the first.
    pub fn kill(&mut self) {
        _ = killpg(self.id(), Signal::SIGKILL);
        _ = self.0.wait();
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.0.id().cast_signed())
    }
}

/// A program that cannot outlive this process. Dropping it ends the program and all that it started.
pub struct Tethered(Child);

impl Tethered {
    /// Starts it. The reader has both its output and its errors.
    pub fn spawn(program: &Path, adjust: impl FnOnce(&mut Command)) -> io::Result<(Self, Reader)> {
        let mut command = Command::new("/bin/sh");
        adjust(command.args(["-c", GUARD, "tabhand-guard"]).arg(program));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        let mut tethered = Self(command.spawn()?);
        let output = tethered.0.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((tethered, Reader::from_std(output)?))
    }

    /// That of its first process.
    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Waiting closes the guard's input first.
        _ = self.0.wait();
    }
}

/// The command that runs a line in the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// Asks a process to end, even a stopped one, or forces it to.
pub fn end(id: u32, is_forced: bool) {
    let signals: &[_] = if is_forced { &[Signal::SIGKILL] } else { &[Signal::SIGTERM, Signal::SIGCONT] };
    // Zero and negative numbers would name groups.
    if let Some(id) = i32::try_from(id).ok().filter(|id| *id > 1) {
        signals.iter().for_each(|signal| _ = kill(Pid::from_raw(id), *signal));
    }
}

/// Listens for requests to end this process. The future gives the exit code for the first one.
pub fn end_requested() -> io::Result<impl Future<Output = u8>> {
    let (mut hangup, mut interrupt, mut terminate) =
        (signal(SignalKind::hangup())?, signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = hangup.recv() => 129,
            _ = interrupt.recv() => 130,
            _ = terminate.recv() => 143,
        }
    })
}

/// Limits this process's memory. It does nothing where a lower limit is set already, or on macOS.
pub fn limit_memory(bytes: u64) {
    _ = setrlimit(Resource::RLIMIT_DATA, bytes, bytes);
    _ = setrlimit(Resource::RLIMIT_CORE, 0, 0);
}

/// The bytes of memory that these groups' processes take, each shared page counted once. Only Linux tells.
pub fn memory_of_groups(leaders: &[u32]) -> Option<u64> {
    let of_one = |folder: PathBuf| {
        let group = getpgid(Some(Pid::from_raw(folder.file_name()?.to_str()?.parse().ok()?))).ok()?;
        leaders.contains(&group.as_raw().cast_unsigned()).then_some(())?;
        let sizes = std::fs::read_to_string(folder.join("smaps_rollup")).ok()?;
        sizes.lines().find_map(|line| line.strip_prefix("Pss:"))?.trim_end_matches("kB").trim().parse::<u64>().ok()
    };
    Some(std::fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| of_one(entry.path())).sum::<u64>() * 1024)
}

/// Whether this process runs as root.
pub fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// The running program. On Linux this still names it after an upgrade has replaced its file.
pub fn this_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
