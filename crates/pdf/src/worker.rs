//! Where a file is read: in a process of its own if the program allows that, and else on a thread.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock};

use tabhand_platform::process::{limit_memory, this_program};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::extract::extract;
use crate::{Excerpt, Unreadable, Wanted};

const WORKER_WORD: &str = "__read-pdf";
const MAX_MEMORY_BYTES: u64 = 1 << 30;
/// The parser follows objects that are nested 512 deep by recursion.
const STACK_BYTES: usize = 32 << 20;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// Has each PDF read by a short-lived copy of this program, with a limit on its memory. Call it first in `main`: in
/// that copy, it does not return.
///
/// Without it, PDFs are read on a thread, where a file that unpacks to gigabytes takes that much memory.
pub fn isolate_pdfs() {
    if std::env::args_os().nth(1).is_some_and(|word| word == WORKER_WORD) {
        std::process::exit(serve().map_or(1, |()| 0));
    }
    _ = this_program().map(|program| PROGRAM.set(program));
}

/// Reads pages of a file.
pub async fn read(file: Arc<Vec<u8>>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    let reading = async {
        match PROGRAM.get() {
            Some(program) => in_process(program, &file, wanted).await.unwrap_or(Err(Unreadable::NoWorker)),
            None => {
                tokio::task::spawn_blocking(move || on_thread(file, wanted)).await.unwrap_or(Err(Unreadable::NoWorker))
            }
        }
    };
    tokio::time::timeout(wanted.time, reading).await.unwrap_or(Err(Unreadable::OverLimit))
}

async fn in_process(program: &Path, file: &[u8], wanted: Wanted) -> io::Result<Result<Excerpt, Unreadable>> {
    let mut command = Command::new(program);
    command.arg(WORKER_WORD).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut worker = command.kill_on_drop(true).spawn()?;
    if let Some(mut input) = worker.stdin.take() {
        input.write_all(format!("{}\n", serde_json::to_string(&wanted)?).as_bytes()).await?;
        input.write_all(file).await?;
    }
    // A worker with no answer ran out of memory or stack.
    Ok(serde_json::from_slice(&worker.wait_with_output().await?.stdout).unwrap_or(Err(Unreadable::OverLimit)))
}

fn serve() -> io::Result<()> {
    limit_memory(MAX_MEMORY_BYTES);
    let (mut input, mut line, mut file) = (io::stdin().lock(), String::new(), Vec::new());
    input.read_line(&mut line)?;
    input.read_to_end(&mut file)?;
    let outcome = on_thread(Arc::new(file), serde_json::from_str(&line)?);
    io::Write::write_all(&mut io::stdout(), format!("{}\n", serde_json::to_string(&outcome)?).as_bytes())
}

fn on_thread(file: Arc<Vec<u8>>, wanted: Wanted) -> Result<Excerpt, Unreadable> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || extract(file, wanted));
    let outcome = thread.map_err(|_| Unreadable::NoWorker)?.join();
    outcome.unwrap_or_else(|cause| Err(cause.downcast().map_or(Unreadable::Damaged, |why| *why)))
}
