//! Where an untrusted file is parsed: in a process of its own if the program allows that, and else on a thread.

use std::io::{self, BufRead, Read};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tabhand_platform::process::{limit_memory, this_program};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

const MAX_MEMORY_BYTES: u64 = 1 << 30;
/// The PDF parser follows objects that are nested 512 deep by recursion.
const STACK_BYTES: usize = 32 << 20;

/// Why a file gave no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unreadable {
    /// It is not of its format, or is damaged.
    Damaged,
    /// It needs a password.
    Locked,
    /// It takes more time or memory than is allowed.
    OverLimit,
    /// The process that reads it could not start.
    NoWorker,
}

/// Ends the parsing from inside a callback that cannot fail.
pub fn give_up() -> ! {
    resume_unwind(Box::new(Unreadable::OverLimit))
}

type Parse<Request, Parsed> = fn(Arc<Vec<u8>>, Request) -> Result<Parsed, Unreadable>;

/// A parser of one format.
#[derive(Debug)]
pub struct Worker<Request, Parsed> {
    /// The argument that makes a copy of the program this worker.
    word: &'static str,
    parse: Parse<Request, Parsed>,
    program: OnceLock<PathBuf>,
}

impl<Request, Parsed> Worker<Request, Parsed>
where
    Request: Serialize + DeserializeOwned + Send + Sync + 'static,
    Parsed: Serialize + DeserializeOwned + Send + 'static,
{
    /// One that parses on a thread until it is [isolated](Self::isolate).
    pub const fn new(word: &'static str, parse: Parse<Request, Parsed>) -> Self {
        Self { word, parse, program: OnceLock::new() }
    }

    /// Has each file parsed by a short-lived copy of this program, with a limit on its memory. Call it first in `main`:
    /// in that copy, it does not return.
    pub fn isolate(&self) {
        if std::env::args_os().nth(1).is_some_and(|word| word == self.word) {
            std::process::exit(self.serve().map_or(1, |()| 0));
        }
        _ = this_program().map(|program| self.program.set(program));
    }

    /// Parses a file, or fails after `time`.
    pub async fn run(&self, file: Arc<Vec<u8>>, request: Request, time: Duration) -> Result<Parsed, Unreadable> {
        let parse = self.parse;
        let parsing = async {
            match self.program.get() {
                Some(program) => self.in_process(program, &file, &request).await.ok(),
                None => tokio::task::spawn_blocking(move || on_thread(parse, file, request)).await.ok(),
            }
        };
        let outcome = tokio::time::timeout(time, parsing).await.map_err(|_| Unreadable::OverLimit)?;
        outcome.unwrap_or(Err(Unreadable::NoWorker))
    }

    async fn in_process(
        &self,
        program: &Path,
        file: &[u8],
        request: &Request,
    ) -> io::Result<Result<Parsed, Unreadable>> {
        let mut command = Command::new(program);
        command.arg(self.word).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut worker = command.kill_on_drop(true).spawn()?;
        if let Some(mut input) = worker.stdin.take() {
            input.write_all(format!("{}\n", serde_json::to_string(request)?).as_bytes()).await?;
            input.write_all(file).await?;
        }
        // A worker with no answer ran out of memory or stack.
        Ok(serde_json::from_slice(&worker.wait_with_output().await?.stdout).unwrap_or(Err(Unreadable::OverLimit)))
    }

    fn serve(&self) -> io::Result<()> {
        limit_memory(MAX_MEMORY_BYTES);
        let (mut input, mut line, mut file) = (io::stdin().lock(), String::new(), Vec::new());
        input.read_line(&mut line)?;
        input.read_to_end(&mut file)?;
        let outcome = on_thread(self.parse, Arc::new(file), serde_json::from_str(&line)?);
        io::Write::write_all(&mut io::stdout(), format!("{}\n", serde_json::to_string(&outcome)?).as_bytes())
    }
}

fn on_thread<Request: Send + 'static, Parsed: Send + 'static>(
    parse: Parse<Request, Parsed>,
    file: Arc<Vec<u8>>,
    request: Request,
) -> Result<Parsed, Unreadable> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || parse(file, request));
    let outcome = thread.map_err(|_| Unreadable::NoWorker)?.join();
    outcome.unwrap_or_else(|cause| Err(cause.downcast().map_or(Unreadable::Damaged, |why| *why)))
}
