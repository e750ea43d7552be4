//! Fetches the decisions of a call's action, if the setting `trace` or the journal asks for them.

use std::time::Duration;

use super::Task;
use crate::error::Result;
use crate::facts::Target;
use crate::protocol::TakeTrace;
use crate::reply::Writer;

/// A page that has just failed a call may not answer at all.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Trace {
    pub is_kept: bool,
    /// Those that hold the call's targets.
    pub documents: Vec<u32>,
    pub lines: Vec<String>,
}

impl Task {
    /// Ends a call's trace. With the setting `trace`, an error tells it.
    pub(super) async fn traced<T>(&mut self, result: Result<T>) -> Result<T> {
        let (mut documents, is_told) = (std::mem::take(&mut self.trace.documents), self.settings().trace);
        documents.dedup();
        let mut lines = Vec::new();
        for document in documents.into_iter().filter(|_| is_told || self.trace.is_kept) {
            let whole = Target::whole(document);
            if let Ok(Ok(steps)) = tokio::time::timeout(PATIENCE, self.page.call_on(&whole, &TakeTrace {})).await {
                let writer = Writer::new(&mut self.page, usize::MAX);
                lines.extend(steps.iter().map(|step| writer.word_traced(step)));
            }
        }
        let result = result.map_err(|error| match is_told && !lines.is_empty() {
            true => error.clone().reworded(format!("{error}\ntrace:\n  {}", lines.join("\n  "))),
            false => error,
        });
        self.trace.lines.extend(lines.into_iter().filter(|_| self.trace.is_kept));
        result
    }
}
