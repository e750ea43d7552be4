//! What the hand-over asks of a task. None of it is part of the library's promised surface.

use super::Task;
use crate::act;
pub use crate::browser::{Glance, LatestCall, Remote};
use crate::error::Result;
use crate::facts::Done;
use crate::output::Reply;
use crate::record::RecordedCall;
use crate::reply::conclude;

/// The way to see this task's tab, in this session and later ones.
pub fn remote(task: &Task) -> Remote {
    task.page.browser().remote()
}

/// Gives the task to a person. Make no call on it before [`take_back`].
pub async fn give(task: &mut Task) -> Result<()> {
    task.recording.next(|| RecordedCall::Remark("a person took over here, and what they did is not replayed"));
    run!(task, async { task.page.browser().privacy.admit_person(&*task.page.browser().state()?) })?;
    task.page.browser_mut().set_handed_over(true);
    // The guard stays on, or an agent could open it by asking for a hand-over.
    task.page.browser().guard.begin(Some("handing over to a person"));
    Ok(())
}

/// Ends when the browser is lost or the current page crashes.
pub fn loss(task: &Task) -> impl Future<Output = ()> + Send + use<> {
    task.page.browser().loss()
}

/// Ends the person's turn.
pub fn take_back(task: &mut Task) {
    task.page.browser_mut().set_handed_over(false);
}

/// This line, and the page as the person left it. It saves their login for a recovery.
pub async fn show(task: &mut Task, line: String) -> Result<Reply> {
    run!(task, async {
        let ended = act::look_again(&mut task.page, Done::Worded(line)).await?;
        conclude(&mut task.page, ended).await
    })
}
