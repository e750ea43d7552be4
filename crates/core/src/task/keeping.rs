//! What a server asks of a task, to store it and to pass files in. None of it is part of the library's promised surface.

use std::path::PathBuf;

use super::Task;
pub use crate::browser::privacy::Cautions;
use crate::browser::{logins, stacks};
use crate::error::Result;

/// Differs whenever the logins do that the last action left.
pub fn revision(task: &Task) -> u64 {
    task.page.browser().saved.revision
}

/// Brings those logins up to date with what the page has done by itself since.
pub async fn refresh_logins(task: &mut Task) {
    logins::checkpoint(task.page.browser_mut()).await;
}

/// What must stay from the agent in any task that has these logins.
pub fn cautions(task: &Task) -> Cautions {
    task.page.browser().privacy.cautions()
}

/// For a task that has had no call.
pub fn heed(task: &mut Task, cautions: Cautions) {
    task.page.browser_mut().privacy.heed(cautions);
}

/// The highest ref that it has given.
pub fn last_ref(task: &Task) -> u32 {
    task.page.refs().last_number
}

/// For a task that has had no call. The refs of the one before it are then refused, and name no other element.
pub fn give_refs_after(task: &mut Task, last: u32) {
    task.page.refs_mut().last_number = last;
}

/// Puts a client's file among the task's downloads, from where it can be uploaded and read.
pub async fn receive(task: &mut Task, name: &str, bytes: &[u8]) -> Result<PathBuf> {
    run!(task, async { task.page.browser_mut().receive(name, bytes) })
}

/// Has the console's stack traces name the sources, where the page has maps to them.
pub async fn map_stacks(task: &mut Task) {
    if task.page.browser().dialog().is_none() {
        stacks::map(task.page.browser_mut()).await;
    }
}
