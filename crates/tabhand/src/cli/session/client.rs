//! The command's side of a session. It is synchronous, because starting a runtime would slow every command.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nix::unistd::geteuid;
use tabhand::Browser;

use super::{DAEMON_WORD, Envelope, GREETING, LAUNCH_VARIABLE, Launch, PATIENCE, Request, Response};
use crate::invocation::{ConfigFlags, Invocation};
use crate::outcome::Failure;

/// A session, running or not.
pub struct Session {
    socket: PathBuf,
    flags: ConfigFlags,
}

type Connection = BufReader<UnixStream>;

impl Session {
    pub fn new(folder: Option<PathBuf>, name: &str, flags: ConfigFlags) -> Result<Self, Failure> {
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
            return Err(Failure::usage(format!("{name:?} cannot name a session. Use letters, digits, - and _.")));
        }
        let socket = private_folder(folder)?.join(format!("{name}.sock"));
        // The limit of macOS, which is the lower one.
        if socket.as_os_str().len() > 103 {
            let advice = "Use a shorter session name, or set XDG_RUNTIME_DIR to a short path.";
            return Err(Failure::usage(format!("{} is too long for a socket. {advice}", socket.display())));
        }
        Ok(Self { socket, flags })
    }

    /// The session that the command line names, with the command line's config.
    pub fn chosen(invocation: &Invocation) -> Result<Self, Failure> {
        Ok(Self { flags: invocation.config_flags()?, ..Self::named(invocation)? })
    }

    pub fn named(invocation: &Invocation) -> Result<Self, Failure> {
        Self::new(None, invocation.text("session").unwrap_or_default(), ConfigFlags::default())
    }

    pub fn running() -> Result<Vec<Self>, Failure> {
        let files = fs::read_dir(private_folder(None)?).map_err(Failure::broken)?.flatten().map(|entry| entry.path());
        let mut sockets: Vec<_> = files.filter(|file| UnixStream::connect(file).is_ok()).collect();
        sockets.sort();
        Ok(sockets.into_iter().map(|socket| Self { socket, flags: ConfigFlags::default() }).collect())
    }

    pub fn name(&self) -> String {
        self.socket.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Sends a request, starting the session if need be.
    pub fn send(&self, request: Request) -> Response {
        let config = self.flags.load()?;
        let connection = match self.connect(&request)? {
            Some(connection) => connection,
            None => {
                // What would stop the background process is better reported from here.
                Browser::new(&config)?;
                self.start().map_err(|error| self.failure(&format!("could not start: {error}")))?;
                self.connect(&request)?.ok_or_else(|| self.failure("ended as it started"))?
            }
        };
        // A later command need not repeat the first one's flags, so what it merely finds in the file is no request.
        let names_profile = self.flags.profile.is_some() || std::env::var_os("TABHAND_PROFILE").is_some();
        let is_asked = |source: &String| {
            let is_of_profile = names_profile && source.contains(", profile ");
            source == "override" || source.starts_with("TABHAND_") || is_of_profile || self.flags.file.is_some()
        };
        let given = config.entries().into_iter().filter(|entry| entry.source.as_ref().is_some_and(is_asked));
        self.exchange(
            connection,
            &Envelope { settings: given.map(|entry| (entry.key, entry.value)).collect(), request },
        )
    }

    pub fn send_if_running(&self, request: Request) -> Result<Option<serde_json::Value>, Failure> {
        let Some(connection) = self.connect(&request)? else { return Ok(None) };
        self.exchange(connection, &Envelope { settings: Vec::new(), request }).map(Some)
    }

    /// A connection that the session has accepted, or none if it is not running or is just ending.
    fn connect(&self, request: &Request) -> Result<Option<Connection>, Failure> {
        let Ok(stream) = UnixStream::connect(&self.socket) else { return Ok(None) };
        let _ = stream.set_read_timeout(Some(PATIENCE));
        let (mut connection, mut greeting) = (BufReader::new(stream), String::new());
        match connection.read_line(&mut greeting) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(self.failure("does not answer")),
            Err(_) | Ok(0) => Ok(None),
            Ok(_) if greeting == GREETING || matches!(request, Request::Close) => Ok(Some(connection)),
            Ok(_) => Err(Failure::usage("another version of tabhand runs this session. Run `tabhand close` first.")),
        }
    }

    fn exchange(&self, mut connection: Connection, envelope: &Envelope) -> Response {
        let mut line = serde_json::to_string(envelope).map_err(Failure::usage)? + "\n";
        // The session ends every call by its own deadlines.
        let _ = connection.get_ref().set_read_timeout(None);
        let sent = connection.get_mut().write_all(line.as_bytes());
        line.clear();
        let _ = sent.and_then(|()| connection.read_line(&mut line));
        let response =
            serde_json::from_str(&line).map_err(|_| self.failure("ended during the command, done or not"))?;
        if matches!(envelope.request, Request::Close) {
            // The socket closes when the process ends, which is after its browser has.
            let _ = connection.get_ref().set_read_timeout(Some(PATIENCE));
            let _ = connection.read_line(&mut line);
        }
        response
    }

    /// Binds the socket here and hands it over, so that commands can connect before the process is even up.
    fn start(&self) -> io::Result<()> {
        let lock = File::open(self.socket.parent().unwrap_or(Path::new(".")))?;
        lock.lock()?;
        if UnixStream::connect(&self.socket).is_ok() {
            return Ok(());
        }
        let _ = fs::remove_file(&self.socket);
        let listener = UnixListener::bind(&self.socket)?;
        fs::set_permissions(&self.socket, fs::Permissions::from_mode(0o600))?;
        let launch = Launch { socket: self.socket.clone(), flags: self.flags.clone() };
        Command::new(std::env::current_exe()?)
            // Hermes sweeps up only processes that bear the name under which it ran them.
            .arg0(std::env::args_os().next().unwrap_or_default())
            .args([DAEMON_WORD, &self.name()])
            .env(LAUNCH_VARIABLE, serde_json::to_string(&launch)?)
            .stdin(OwnedFd::from(listener))
            .stdout(Stdio::null())
            .stderr(File::create(self.socket.with_extension("log"))?)
            .spawn()
            .map(drop)
    }

    fn failure(&self, what: &str) -> Failure {
        let log = self.socket.with_extension("log");
        Failure::broken(format!("session {} {what}. See {}, or run `tabhand doctor`.", self.name(), log.display()))
    }
}

/// The folder for sockets. Another user who owned it, or could write to it, could pose as a session.
fn private_folder(given: Option<PathBuf>) -> Result<PathBuf, Failure> {
    let runtime = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from).filter(|folder| folder.is_dir());
    let usual = || runtime.unwrap_or_else(std::env::temp_dir).join(format!("tabhand-{}", geteuid()));
    let folder = given.unwrap_or_else(usual);
    let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder).and_then(|()| folder.symlink_metadata());
    match made {
        Ok(found) if found.uid() == geteuid().as_raw() && found.mode() & 0o022 == 0 => Ok(folder),
        Ok(_) => {
            Err(Failure::usage(format!("others can write to {}. Remove it, or chmod it to 700.", folder.display())))
        }
        Err(error) => {
            Err(Failure::broken(format!("{} cannot be made: {error}. Set XDG_RUNTIME_DIR.", folder.display())))
        }
    }
}
