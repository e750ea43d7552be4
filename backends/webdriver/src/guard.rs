//! A program of our own, which cannot outlive this process.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::ChildStdout;

/// Runs the program, and kills its whole process group, a browser included, when the program ends or when standard
/// input closes. The system closes it however tabhand ends, SIGKILL included.
const GUARD: &str = r#"{ "$@" </dev/null 2>&1; kill -s KILL 0; } & read -r _; kill -s KILL 0"#;

/// Dropping it ends the program and all that it started.
pub(crate) struct Guarded(Child);

impl Guarded {
    pub fn spawn(program: &Path, adjust: impl FnOnce(&mut Command)) -> std::io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        adjust(command.args(["-c", GUARD, "tabhand-guard"]).arg(program));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0).spawn().map(Self)
    }

    /// Reads the output until `parse` accepts a line. If the program ends first, the error is its last line.
    ///
    /// The output is read to its end whether or not this is awaited, since a full pipe would block the program.
    pub fn announcement<T: Send + 'static>(
        &mut self,
        parse: fn(&str) -> Option<T>,
    ) -> impl Future<Output = Result<T, String>> + use<T> {
        let output = self.0.stdout.take().and_then(|output| ChildStdout::from_std(output).ok());
        let (sender, receiver) = tokio::sync::oneshot::channel();
        tokio::spawn(async move {
            let (mut lines, mut sender, mut last) = (BufReader::new(output?).split(b'\n'), Some(sender), String::new());
            while let Ok(Some(line)) = lines.next_segment().await {
                last = String::from_utf8_lossy(&line).into_owned();
                tracing::trace!(line = last, "driver");
                if let Some((found, sender)) = parse(&last).and_then(|found| Some((found, sender.take()?))) {
                    let _caller_is_gone = sender.send(Ok(found));
                }
            }
            sender?.send(Err(last)).ok()
        });
        async { receiver.await.unwrap_or_else(|_| Err("its output cannot be read".into())) }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // Waiting closes the guard's input first.
        let _ = self.0.wait();
    }
}
