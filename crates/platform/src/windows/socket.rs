//! A connection to a background process, named by a path, that only its owner can make.
//!
//! The server listens on loopback. The path is a private file with its port and a token, which a caller sends first.
//! The server keeps that file open, so a port that has passed to another program is never called. Unlike a named
//! pipe, this has timeouts, and takes connections while the server is stuck.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Ipv4Addr;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use subtle::ConstantTimeEq;
use tokio::io::AsyncReadExt;
use windows_sys::Win32::Storage::FileSystem::{FILE_SHARE_DELETE, FILE_SHARE_READ};
use windows_sys::Win32::System::Threading::{CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW};

use super::{files, win32};

/// `MAX_PATH`, less room for the longer endings of the files beside it.
pub const MAX_PATH_BYTES: usize = 250;
/// A virus scanner may hold up a program's first start.
const START_LIMIT: Duration = Duration::from_secs(30);
const START_POLL: Duration = Duration::from_millis(5);
const TOKEN_LIMIT: Duration = Duration::from_secs(5);

type Token = [u8; 16];
/// The caller's end.
pub type Stream = std::net::TcpStream;
/// The server's end.
pub type Accepted = tokio::net::TcpStream;

/// Connects, if the server's process is alive.
pub fn connect(path: &Path) -> io::Result<Stream> {
    let mut file = File::open(path)?;
    // Opening it without sharing writes works only once the server's own handle is closed.
    if File::options().read(true).share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE).open(path).is_ok() {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    let (mut port, mut token) = ([0; 2], Token::default());
    file.read_exact(&mut port).and_then(|()| file.read_exact(&mut token))?;
    let mut stream = Stream::connect((Ipv4Addr::LOCALHOST, u16::from_be_bytes(port)))?;
    stream.set_nodelay(true)?;
    stream.write_all(&token).map(|()| stream)
}

/// Starts a process that calls [`Listener::inherit`], and returns its id once [`connect`] works.
pub fn spawn_server(mut command: Command, path: &Path) -> io::Result<u32> {
    // If the server inherited these, whoever reads our output would wait for the server to end.
    for handle in [io::stdin().as_handle(), io::stdout().as_handle(), io::stderr().as_handle()] {
        _ = win32::set_inherited(handle, false);
    }
    // An agent's shell may end its job after each command. A job can also forbid leaving it.
    let apart = command.stdin(Stdio::null()).creation_flags(CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB).spawn();
    let (mut server, start) = (apart.or_else(|_| command.creation_flags(CREATE_NO_WINDOW).spawn())?, Instant::now());
    while connect(path).is_err() {
        if server.try_wait()?.is_some() || start.elapsed() > START_LIMIT {
            _ = server.kill();
            return Err(io::Error::other("its process never listened"));
        }
        std::thread::sleep(START_POLL);
    }
    Ok(server.id())
}

/// The server's socket. It is made within a Tokio runtime.
pub struct Listener {
    _held: File,
    socket: tokio::net::TcpListener,
    token: Token,
}

impl Listener {
    /// Listens at a path where nothing is.
    pub fn bind(path: &Path) -> io::Result<Self> {
        let (socket, token) = (std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, uuid::Uuid::new_v4());
        socket.set_nonblocking(true)?;
        let mut file = files::create_private(path)?;
        file.write_all(&[&socket.local_addr()?.port().to_be_bytes()[..], token.as_bytes()].concat())?;
        Ok(Self { _held: file, socket: tokio::net::TcpListener::from_std(socket)?, token: token.into_bytes() })
    }

    /// Listens at the path that [`spawn_server`] waits on.
    pub fn inherit(path: &Path) -> io::Result<Self> {
        Self::bind(path)
    }

    /// Waits for a caller.
    pub async fn accept(&self) -> io::Result<Caller> {
        loop {
            match self.socket.accept().await {
                // A caller that only looked whether we run has left already.
                Err(error) if error.kind() == io::ErrorKind::ConnectionReset => {}
                accepted => return Ok(Caller(accepted?.0, self.token)),
            }
        }
    }
}

/// Somebody who has connected.
pub struct Caller(Accepted, Token);

impl Caller {
    /// The connection, if the caller is this user.
    pub async fn admit(self) -> io::Result<Accepted> {
        let (Self(mut stream, token), mut given) = (self, Token::default());
        stream.set_nodelay(true)?;
        tokio::time::timeout(TOKEN_LIMIT, stream.read_exact(&mut given)).await??;
        if given[..].ct_eq(&token[..]).into() { Ok(stream) } else { Err(io::ErrorKind::PermissionDenied.into()) }
    }
}
