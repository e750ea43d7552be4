//! Where a script runs: in a process of its own if the program allows that, and else on a thread.
//!
//! QuickJS looks at its limits between instructions, so one call of a built-in, such as `Array(2 ** 32 - 1).join()`, can
//! compute for hours. Only a process can be ended then.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use tabhand_platform::process::{limit_memory, this_program};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::Failure;
use crate::engine::{self, Caller, Job, Message};

const WORKER_WORD: &str = "__run-script";
/// The exit code of a process that has computed for too long.
const OUT_OF_TIME: i32 = 24;
/// What a process needs beside the script's heap: stacks, and copies of messages.
const SPARE_BYTES: u64 = 1 << 30;
/// How often a process looks at its own computing time.
const WATCH: Duration = Duration::from_millis(50);
/// Another thread's computing time cannot be read, so a thread that is silent for this many times its limit is given up.
const SILENCE_FACTOR: u32 = 6;
/// Far more than a thread that can be interrupted takes to end.
const END_OF_THREAD: Duration = Duration::from_secs(10);

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
/// Threads that were told to end, and when.
static ENDING: Mutex<Vec<(JoinHandle<()>, Instant)>> = Mutex::new(Vec::new());

/// Has each script run by a short-lived copy of this program, which can always be ended. Call it first in `main`: in
/// that copy, it does not return.
///
/// Without it, scripts run on a thread. One that hangs in a built-in function keeps a core busy, and no other script
/// is run until it ends.
pub fn isolate_scripts() {
    if std::env::args_os().nth(1).is_some_and(|word| word == WORKER_WORD) {
        std::process::exit(serve().unwrap_or(1));
    }
    _ = this_program().map(|program| PROGRAM.set(program));
}

/// A running engine. Dropping it ends the engine.
#[derive(Debug)]
pub(crate) enum Worker {
    Process { child: Box<Child>, input: ChildStdin, output: Box<Lines<BufReader<ChildStdout>>>, unsent: String },
    Thread { messages: UnboundedReceiver<Message>, answers: mpsc::Sender<String>, silence: Duration, _own: Owned },
}

/// A thread that is remembered until it has ended.
#[derive(Debug)]
pub(crate) struct Owned(Option<JoinHandle<()>>);

impl Drop for Owned {
    fn drop(&mut self) {
        ending_threads().extend(self.0.take().map(|thread| (thread, Instant::now())));
    }
}

fn ending_threads() -> MutexGuard<'static, Vec<(JoinHandle<()>, Instant)>> {
    let mut threads = ENDING.lock().unwrap_or_else(PoisonError::into_inner);
    threads.retain(|(thread, _)| !thread.is_finished());
    threads
}

impl Worker {
    pub fn start(job: Job) -> io::Result<Self> {
        let Some(program) = PROGRAM.get() else { return Self::on_thread(job) };
        let mut command = Command::new(program);
        command.arg(WORKER_WORD).env_clear().envs(std::env::var_os("TZ").map(|zone| ("TZ", zone)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = Box::new(command.kill_on_drop(true).spawn()?);
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (output, unsent) = (Box::new(BufReader::new(output).lines()), serde_json::to_string(&job)? + "\n");
        Ok(Self::Process { child, input, output, unsent })
    }

    fn on_thread(job: Job) -> io::Result<Self> {
        if ending_threads().iter().any(|(_, since)| since.elapsed() > END_OF_THREAD) {
            return Err(io::Error::other(
                "an earlier script still computes, and only a program that calls tabhand::isolate_scripts can end it",
            ));
        }
        let ((sender, messages), (answers, receiver)) = (unbounded_channel(), mpsc::channel());
        let silence = job.limits.compute * SILENCE_FACTOR;
        let thread = engine_thread(move || {
            let ending = engine::run(job, Channels(sender.clone(), receiver));
            _ = sender.send(Message::End(ending));
        })?;
        Ok(Self::Thread { messages, answers, silence, _own: Owned(Some(thread)) })
    }

    /// Answers the last call, with JSON on one line.
    pub fn answer(&mut self, answer: String) {
        match self {
            Self::Process { unsent, .. } => *unsent = answer + "\n",
            Self::Thread { answers, .. } => _ = answers.send(answer),
        }
    }

    pub async fn next(&mut self) -> Message {
        let message = match self {
            Self::Process { child, input, output, unsent } => {
                _ = input.write_all(std::mem::take(unsent).as_bytes()).await;
                let line = output.next_line().await.ok().flatten();
                match line.and_then(|line| serde_json::from_str(&line).ok()) {
                    Some(message) => Ok(message),
                    None => match child.wait().await {
                        Ok(status) if status.code() == Some(OUT_OF_TIME) => Err(Failure::Time),
                        _ => Err(Failure::Engine("its process ended".into())),
                    },
                }
            }
            Self::Thread { messages, silence, .. } => match tokio::time::timeout(*silence, messages.recv()).await {
                Ok(message) => message.ok_or_else(|| Failure::Engine("its thread ended".into())),
                Err(_) => Err(Failure::Time),
            },
        };
        message.unwrap_or_else(|failure| Message::End(Err(failure)))
    }
}

fn engine_thread(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    std::thread::Builder::new().name("tabhand-script".into()).stack_size(engine::THREAD_STACK).spawn(work)
}

struct Channels(UnboundedSender<Message>, mpsc::Receiver<String>);

impl Caller for Channels {
    fn ask(&self, request: String) -> Option<String> {
        self.0.send(Message::Call(request)).ok()?;
        self.1.recv().ok()
    }

    fn has_left(&self) -> bool {
        self.0.is_closed()
    }
}

struct Pipes;

impl Caller for Pipes {
    fn ask(&self, request: String) -> Option<String> {
        tell(&Message::Call(request)).ok()?;
        io::stdin().lines().next()?.ok()
    }

    /// A caller that leaves kills this process. If it cannot, the limit on time ends it.
    fn has_left(&self) -> bool {
        false
    }
}

fn tell(message: &Message) -> io::Result<()> {
    io::stdout().write_all((serde_json::to_string(message)? + "\n").as_bytes())
}

/// Returns the exit code.
fn serve() -> io::Result<i32> {
    let job: Job = serde_json::from_str(&io::stdin().lines().next().ok_or(io::ErrorKind::UnexpectedEof)??)?;
    let (limits, began) = (job.limits, ProcessTime::now());
    limit_memory(limits.memory as u64 + SPARE_BYTES);
    let engine = engine_thread(move || _ = tell(&Message::End(engine::run(job, Pipes))))?;
    while !engine.is_finished() {
        if began.elapsed() > limits.compute {
            return Ok(OUT_OF_TIME);
        }
        std::thread::sleep(WATCH);
    }
    Ok(0)
}
