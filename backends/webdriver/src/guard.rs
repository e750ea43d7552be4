//! A program of our own, which cannot outlive this process.

use std::path::Path;
use std::process::Command;

use tabhand_platform::process::{Reader, Tethered};
use tokio::io::{AsyncBufReadExt, BufReader};

/// Dropping it ends the program and all that it started.
pub(crate) struct Guarded {
    pub process: Tethered,
    output: Option<Reader>,
}

impl Guarded {
    pub fn spawn(program: &Path, adjust: impl FnOnce(&mut Command)) -> std::io::Result<Self> {
        Tethered::spawn(program, adjust).map(|(process, output)| Self { process, output: Some(output) })
    }

    /// Reads the output until `parse` accepts a line. If the program ends first, the error is its last line.
    ///
    /// The output is read to its end whether or not this is awaited, since a full pipe would block the program.
    pub fn announcement<T: Send + 'static>(
        &mut self,
        parse: fn(&str) -> Option<T>,
    ) -> impl Future<Output = Result<T, String>> + use<T> {
        let output = self.output.take();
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
