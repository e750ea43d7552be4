//! Starting and ending processes, with all that they start.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::win32::{self, Job};

/// A child inherits every inheritable handle, so those that are meant for one child exist only under this lock.
static SPAWNING: Mutex<()> = Mutex::new(());

/// Our end of a pipe that a child writes to. An anonymous pipe can only block, as a file does.
pub type Reader = tokio::fs::File;
/// Our end of a pipe that a child reads.
pub type Writer = tokio::fs::File;

/// A child and all that it starts: a job. The system ends it with this process, however that ends.
pub struct Group {
    leader: Child,
    job: Job,
}

impl Group {
    /// Starts the command as the first of a new group.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::spawn_with(command, Vec::new())
    }

    fn spawn_with(command: &mut Command, inherited: Vec<OwnedHandle>) -> io::Result<Self> {
        let job = Job::new(None)?;
        let lock = SPAWNING.lock().unwrap_or_else(PoisonError::into_inner);
        let marked = inherited.iter().try_for_each(|handle| win32::set_inherited(handle.as_handle(), true));
        // With a console of its own, it does not get the Ctrl+C that is meant for us.
        let spawned = marked.and_then(|()| command.creation_flags(CREATE_NO_WINDOW).spawn());
        drop((inherited, lock));
        let mut leader = spawned?;
        // A program takes far longer to load than this takes, so it has started nothing yet.
        job.add(leader.as_handle()).inspect_err(|_| _ = leader.kill())?;
        Ok(Self { leader, job })
    }

    /// Starts a Chromium with its debugging pipe, whose handles it is told as chromedriver tells them.
    pub fn chromium(program: &Path, adjust: impl FnOnce(&mut Command)) -> io::Result<(Self, Reader, Writer)> {
        let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
        let (reads, writes) = (its_input.as_raw_handle().addr(), its_output.as_raw_handle().addr());
        let mut command = Command::new(program);
        adjust(command.stdin(Stdio::null()).stdout(Stdio::null()));
        command.arg(format!("--remote-debugging-io-pipes={reads},{writes}"));
        let group = Self::spawn_with(&mut command, vec![its_input.into(), its_output.into()])?;
        Ok((group, as_file(output), as_file(input)))
    }

    /// The first process.
    pub fn leader(&mut self) -> &mut Child {
        &mut self.leader
    }

    /// Does nothing, since a process with no console of ours cannot be sent a Ctrl+C.
    pub fn interrupt(&self) {}

    /// Ends them all, since they cannot be asked to.
    pub fn terminate(&self) {
        self.job.terminate();
    }

    /// Ends them all, and waits for the first.
    pub fn kill(&mut self) {
        self.job.terminate();
        _ = self.leader.wait();
    }
}

fn as_file(pipe: impl Into<OwnedHandle>) -> tokio::fs::File {
    File::from(pipe.into()).into()
}

/// A program that cannot outlive this process. Dropping it ends the program and all that it started.
pub struct Tethered(Group);

impl Tethered {
    /// Starts it. The reader has both its output and its errors.
    pub fn spawn(program: &Path, adjust: impl FnOnce(&mut Command)) -> io::Result<(Self, Reader)> {
        let ((output, its_output), mut command) = (io::pipe()?, Command::new(program));
        adjust(command.stdin(Stdio::null()).stdout(its_output.try_clone()?).stderr(its_output));
        Ok((Self(Group::spawn(&mut command)?), as_file(output)))
    }

    /// That of its first process.
    pub fn id(&self) -> u32 {
        self.0.leader.id()
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        self.0.kill();
    }
}

/// The bytes of memory that these groups' processes take. Only Linux tells.
pub fn memory_of_groups(_leaders: &[u32]) -> Option<u64> {
    None
}

/// The command that runs a line in the system's shell.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    // cmd has quoting rules of its own: with /S it removes the outer pair and keeps the rest.
    command.args(["/D", "/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

/// Forces a process to end, since it cannot be asked to.
pub fn end(id: u32, _is_forced: bool) {
    _ = win32::terminate(id);
}

/// Listens for requests to end this process. The future gives the exit code for the first one.
pub fn end_requested() -> io::Result<impl Future<Output = u8>> {
    let (mut hangup, mut interrupt, mut terminate) = (ctrl_close()?, ctrl_c()?, ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = hangup.recv() => 129,
            _ = interrupt.recv() => 130,
            _ = terminate.recv() => 143,
        }
    })
}

/// Limits this process's memory.
pub fn limit_memory(bytes: u64) {
    if let Ok(job) = Job::new(usize::try_from(bytes).ok()) {
        _ = job.add(win32::this_process());
        // Closing it would end this process.
        std::mem::forget(job);
    }
}

/// Whether this process runs as root.
pub fn is_root() -> bool {
    false
}

/// The running program.
pub fn this_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}
