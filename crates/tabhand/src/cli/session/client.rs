//! The command's side of a session. It is synchronous, because starting a runtime would slow every command.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tabhand::{Browser, Config, ErrorKind, Outcome, Settings};
use tabhand_platform::files::RUNTIME_VARIABLE;
use tabhand_platform::process;
use tabhand_platform::socket::{MAX_PATH_BYTES, Stream, connect, spawn_server};

use super::files::{self, private_folder};
use super::record::{self, Record};
use super::{DAEMON_WORD, Envelope, GREETING, LAUNCH_VARIABLE, Launch, Request, Response};
use crate::invocation::{ConfigFlags, Invocation, tell_distrust};
use crate::outcome::Failure;

/// The least silence after which a session counts as stuck: several heartbeats, and more than a start takes.
const MIN_SILENCE: Duration = Duration::from_secs(5);
/// Far more than a process takes to end its browser, even on a busy machine.
const EXIT_LIMIT: Duration = Duration::from_secs(60);

/// A session, running or not.
pub struct Session {
    socket: PathBuf,
    flags: ConfigFlags,
}

type Connection = BufReader<Stream>;

impl Session {
    pub fn new(folder: Option<PathBuf>, name: &str, flags: ConfigFlags) -> Result<Self, Failure> {
        if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
            return Err(Failure::usage(format!("{name:?} cannot name a session. Use letters, digits, - and _.")));
        }
        let socket = private_folder(folder)?.join(format!("{name}.sock"));
        if socket.as_os_str().len() > MAX_PATH_BYTES {
            let advice = format!("Use a shorter session name, or set {RUNTIME_VARIABLE} to a short path.");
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

    /// Every session that runs, or that ended without being closed.
    pub fn all() -> Result<Vec<Self>, Failure> {
        let files = fs::read_dir(private_folder(None)?).map_err(Failure::broken)?.flatten().map(|entry| entry.path());
        let files = files.filter(|file| file.extension().is_some_and(|ending| ending == "sock" || ending == "session"));
        let sockets: std::collections::BTreeSet<_> = files.map(|file| file.with_extension("sock")).collect();
        Ok(sockets.into_iter().map(|socket| Self { socket, flags: ConfigFlags::default() }).collect())
    }

    pub fn is_running(&self) -> bool {
        connect(&self.socket).is_ok()
    }

    /// Whether it runs, and yet does not greet a command.
    pub fn is_stuck(&self) -> bool {
        self.connect(&Request::Close, MIN_SILENCE).is_err()
    }

    /// Where it keeps its journal, or kept it if it ended without being closed.
    pub fn journal_dir(&self) -> Option<PathBuf> {
        Record::read(&self.socket)?.journal_dir
    }

    pub fn name(&self) -> String {
        self.socket.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Sends a request, starting the session if need be.
    pub fn send(&self, request: Request) -> Response {
        let config = self.flags.load()?;
        let (silence, mut note) = (silence_limit(&config), None);
        let connection = match self.connect(&request, silence)? {
            Some(connection) => connection,
            None => {
                // What would stop the background process is better reported from here.
                tell_distrust(&config);
                Browser::new(&config)?;
                note = self.start(&config)?;
                self.connect(&request, silence)?.ok_or_else(|| self.failure("ended as it started"))?
            }
        };
        // A later command need not repeat the first one's flags, so what it merely finds in the file is no request.
        let names_profile = self.flags.profile.is_some() || std::env::var_os("TABHAND_PROFILE").is_some();
        let is_asked = |source: &String| {
            let is_of_profile = names_profile && source.contains(", profile ");
            source == "override" || source.starts_with("TABHAND_") || is_of_profile || self.flags.file.is_some()
        };
        let given = config.entries().into_iter().filter(|entry| entry.source.as_ref().is_some_and(is_asked));
        let envelope = Envelope { settings: given.map(|entry| (entry.key, entry.value)).collect(), request };
        let response = self.exchange(connection, &envelope);
        match note {
            Some(note) => with_note(response, note, &envelope.request),
            None => response,
        }
    }

    pub fn send_if_running(&self, request: Request) -> Result<Option<Value>, Failure> {
        let silence = silence_limit(&self.flags.load().unwrap_or_default());
        let Some(connection) = self.connect(&request, silence)? else { return Ok(None) };
        self.exchange(connection, &Envelope { settings: Vec::new(), request }).map(Some)
    }

    /// Ends the session, even a stuck one, and forgets that it ran. Returns whether it was running.
    pub fn close(&self) -> Result<bool, Failure> {
        let was_running = match self.connect(&Request::Close, MIN_SILENCE) {
            Ok(None) => false,
            Ok(Some(connection)) => {
                self.exchange(connection, &Envelope { settings: Vec::new(), request: Request::Close }).is_ok()
                    || self.terminate()?
            }
            Err(_) => self.terminate()?,
        };
        let _lock = files::lock(&self.socket);
        // Another command may have started a new one meanwhile.
        if !self.is_running() {
            files::remove(&self.socket);
            _ = fs::remove_file(record::path(&self.socket));
        }
        Ok(was_running)
    }

    /// Ends the process from outside. While its socket takes connections it is alive, so its id is still its own.
    fn terminate(&self) -> Result<bool, Failure> {
        for is_forced in [false, true] {
            if let Some(id) = files::read_pid(&self.socket).filter(|_| self.is_running()) {
                process::end(id, is_forced);
            }
            let limit = Instant::now() + MIN_SILENCE;
            while self.is_running() && Instant::now() < limit {
                std::thread::sleep(Duration::from_millis(100));
            }
        }
        if self.is_running() { Err(self.failure("does not end")) } else { Ok(true) }
    }

    /// A connection that the session has accepted, or none if it is not running or is just ending.
    fn connect(&self, request: &Request, silence: Duration) -> Result<Option<Connection>, Failure> {
        let Ok(stream) = connect(&self.socket) else { return Ok(None) };
        _ = (stream.set_read_timeout(Some(silence)), stream.set_write_timeout(Some(silence)));
        let (mut connection, mut greeting) = (BufReader::new(stream), String::new());
        match connection.read_line(&mut greeting) {
            Err(error) if is_timeout(&error) => {
                Err(self.stuck("so the command was not done").with_outcome(Outcome::NotDone))
            }
            Err(_) | Ok(0) => Ok(None),
            Ok(_) if greeting == GREETING || matches!(request, Request::Close) => Ok(Some(connection)),
            Ok(_) => Err(Failure::usage("another version of tabhand runs this session. Run `tabhand close` first.")),
        }
    }

    fn exchange(&self, mut connection: Connection, envelope: &Envelope) -> Response {
        let mut line = serde_json::to_string(envelope).map_err(Failure::usage)? + "\n";
        let mut outcome = connection.get_mut().write_all(line.as_bytes());
        line = "\n".into();
        // The session ends every call by its own deadlines. Until then, each empty line shows that it still can.
        while outcome.is_ok() && line == "\n" {
            line.clear();
            outcome = connection.read_line(&mut line).map(drop);
        }
        if outcome.is_err_and(|error| is_timeout(&error)) {
            return Err(self.stuck("and the command may or may not be done").with_outcome(Outcome::PartlyDone));
        }
        let response = serde_json::from_str(&line)
            .map_err(|_| self.failure("ended during the command, done or not").with_outcome(Outcome::PartlyDone))?;
        if matches!(envelope.request, Request::Close) {
            // The socket closes when the process ends, which is after its browser has.
            let _ = connection.get_ref().set_read_timeout(Some(EXIT_LIMIT));
            let _ = connection.read_line(&mut line);
        }
        response
    }

    /// Starts the session unless another command just has. Returns what to tell of the one that it replaces.
    fn start(&self, config: &Config) -> Result<Option<String>, Failure> {
        let failed = |error: io::Error| self.failure(&format!("could not start: {error}"));
        let _lock = files::lock(&self.socket).map_err(failed)?;
        if self.is_running() {
            return Ok(None);
        }
        let record = Record::of(config);
        let note = record.succeed(&self.socket, &self.name())?;
        record.write(&self.socket).and_then(|()| self.spawn()).map_err(failed)?;
        Ok(note)
    }

    fn spawn(&self) -> io::Result<()> {
        let _ = fs::remove_file(&self.socket);
        let launch = Launch { socket: self.socket.clone(), flags: self.flags.clone() };
        let mut command = Command::new(std::env::current_exe()?);
        command.args([DAEMON_WORD, &self.name()]).env(LAUNCH_VARIABLE, serde_json::to_string(&launch)?);
        command.stdout(Stdio::null()).stderr(File::create(self.socket.with_extension("log"))?);
        files::write_pid(&self.socket, spawn_server(command, &self.socket)?)
    }

    fn stuck(&self, outcome: &str) -> Failure {
        let message = format!("session {} does not answer, {outcome}. `tabhand close` ends it.", self.name());
        Failure::new(ErrorKind::Timeout, message)
    }

    fn failure(&self, what: &str) -> Failure {
        let log = self.socket.with_extension("log");
        Failure::broken(format!("session {} {what}. See {}, or run `tabhand doctor`.", self.name(), log.display()))
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

fn silence_limit(config: &Config) -> Duration {
    let call = config.entries().into_iter().find(|entry| entry.key == "timeouts.call").and_then(|entry| entry.value);
    let seconds = call.and_then(|value| value.trim_matches(['"', 's']).parse().ok());
    seconds.map_or(Settings::default().deadline, Duration::from_secs_f64).max(MIN_SILENCE)
}

/// Puts a note where the command's reader looks, and never into text that a program parses.
fn with_note(response: Response, note: String, request: &Request) -> Response {
    let mut reply =
        response.map_err(|failure| Failure { message: format!("{note}\n{}", failure.message), ..failure })?;
    let read_by_model = match request {
        Request::Tool { command: tabhand::Command { arguments, .. }, .. } if arguments["format"] != "json" => {
            reply.get_mut("text")
        }
        Request::Hermes(_) => reply.get_mut("snapshot"),
        _ => None,
    };
    match read_by_model {
        Some(Value::String(text)) => text.insert_str(0, &format!("{note}\n")),
        _ => eprintln!("tabhand: {note}"),
    }
    if let Some(fields) = reply.as_object_mut()
        && let Value::Array(notes) = fields.entry("notes").or_insert(Value::Array(Vec::new()))
    {
        notes.insert(0, note.into());
    }
    Ok(reply)
}
