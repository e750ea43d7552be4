//! A connection to a background process, named by a path, that only its owner can make: a Unix socket.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::unistd;

/// The limit of macOS, which is the lower one.
pub const MAX_PATH_BYTES: usize = 103;

/// The caller's end.
pub type Stream = std::os::unix::net::UnixStream;
/// The server's end.
pub type Accepted = tokio::net::UnixStream;

/// Connects, if the server's process is alive.
pub fn connect(path: &Path) -> io::Result<Stream> {
    Stream::connect(path)
}

/// Starts a process that calls [`Listener::inherit`], and returns its id once [`connect`] works.
pub fn spawn_server(mut command: Command, path: &Path) -> io::Result<u32> {
    // Hermes sweeps up only processes that bear the name under which it ran them.
    command.arg0(std::env::args_os().next().unwrap_or_default());
    // The socket is bound here and handed over, so that callers can connect before the process is even up.
    Ok(command.stdin(OwnedFd::from(bind(path)?)).spawn()?.id())
}

fn bind(path: &Path) -> io::Result<UnixListener> {
    let listener = UnixListener::bind(path)?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o600)).map(|()| listener)
}

/// The server's socket. It is made within a Tokio runtime.
pub struct Listener(tokio::net::UnixListener);

impl Listener {
    /// Listens at a path where nothing is.
    pub fn bind(path: &Path) -> io::Result<Self> {
        Self::of(bind(path)?)
    }

    /// Leaves the terminal, and takes the socket off standard input so that no child inherits it.
    pub fn inherit(_path: &Path) -> io::Result<Self> {
        unistd::setsid()?;
        let listener = io::stdin().as_fd().try_clone_to_owned()?;
        unistd::dup2_stdin(File::open("/dev/null")?)?;
        Self::of(listener.into())
    }

    fn of(listener: UnixListener) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        tokio::net::UnixListener::from_std(listener).map(Self)
    }

    /// Waits for a caller.
    pub async fn accept(&self) -> io::Result<Caller> {
        Ok(Caller(self.0.accept().await?.0))
    }
}

/// Somebody who has connected.
pub struct Caller(Accepted);

impl Caller {
    /// The connection, if the caller is this user.
    pub async fn admit(self) -> io::Result<Accepted> {
        let is_owner = self.0.peer_cred()?.uid() == unistd::geteuid().as_raw();
        if is_owner { Ok(self.0) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }
}
