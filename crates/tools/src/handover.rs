//! `browser_handover`: gives a task to a person, refuses the agent's calls meanwhile, and takes it back.

use std::time::Duration;

use serde_json::json;
use tabhand_core::{Error, ErrorKind, Reply, Result, Task, handover};
use tabhand_handover::{Ending, Offer};

use crate::Output;
use crate::memory::Memory;
use crate::tool::Call;

/// Most clients give a call a minute.
const DEFAULT_WAIT: Duration = Duration::from_secs(50);
const MAX_REASON_CHARS: usize = 300;

pub(crate) async fn begin(call: Call<'_>) -> Result<Output> {
    let (task, desk) = (call.task, call.desk);
    let reason = crate::text::cut(&task.mask(call.arguments.text("reason").trim()), MAX_REASON_CHARS);
    if reason.is_empty() {
        let advice = if call.arguments.flag("cancel") {
            "no person has this task"
        } else {
            "reason is missing: say what the person must do"
        };
        return Err(Error::new(ErrorKind::Argument, format!("not done: {advice}.")));
    }
    let server = desk.server().await?;
    handover::give(task).await?;
    let link = server.offer(Offer::TakeOver(handover::remote(task), reason), desk.options.timeout);
    let (url, minutes) = (link.url().to_owned(), desk.options.timeout.as_secs().div_ceil(60));
    let unit = if minutes == 1 { "minute" } else { "minutes" };
    link.end_at(handover::loss(task));
    call.memory.handover = Some(link);
    let text = format!(
        "give the person this link, which works for {minutes} {unit}:\n{url}\n\
         Then call browser_wait, which returns when they are done. Other calls are refused until then."
    );
    Ok(Output { data: Some(json!({"url": url})), ..Output::text(text) })
}

/// Stands before every command.
pub(crate) async fn unless_a_person_has_it(mut call: Call<'_>) -> Result<Output> {
    match intercept(&mut call).await {
        Some(result) => result,
        None => call.run().await,
    }
}

/// `None` lets the call run.
async fn intercept(call: &mut Call<'_>) -> Option<Result<Output>> {
    let (link, given) = (call.memory.handover.as_ref()?, call.arguments);
    let is_withdrawn = call.tool.name == "browser_handover" && given.flag("cancel");
    if matches!(call.tool.name, "browser_wait" | "browser_handover") && !is_withdrawn {
        let time = match crate::calls::wait_options(given) {
            Ok(options) => options.timeout.unwrap_or(DEFAULT_WAIT),
            Err(error) => return Some(Err(error)),
        };
        if tokio::time::timeout(time, link.ended()).await.is_err() {
            let so_far =
                if link.was_opened() { "the person is not done yet" } else { "nobody has opened the link yet" };
            let message =
                format!("{so_far}. Call browser_wait again, or browser_handover with cancel.\n{}", link.url());
            return Some(Err(Error::new(ErrorKind::Timeout, message)));
        }
    }
    let is_done = link.ending() == Some(Ending::Done) || is_withdrawn;
    let shown = take_back(call.task, call.memory, is_withdrawn).await?;
    Some(shown.and_then(|reply| match call.tool.name {
        "browser_wait" | "browser_handover" | "browser_snapshot" if is_done => Ok(reply.into()),
        _ => Err(too_late(&reply)),
    }))
}

/// Stands before every use of a task that is not a tool's call.
pub(crate) async fn admit(task: &mut Task, memory: &mut Memory) -> Result<()> {
    take_back(task, memory, false).await.map_or(Ok(()), |shown| Err(too_late(&shown?)))
}

/// The call was meant for the page as it was.
fn too_late(reply: &Reply) -> Error {
    Error::new(ErrorKind::Refused, format!("not done: {reply}"))
}

/// The one way from a person's turn to the agent's: the page as they left it, or a refusal while they have it.
///
/// `None` if there is no hand-over.
async fn take_back(task: &mut Task, memory: &mut Memory, is_withdrawn: bool) -> Option<Result<Reply>> {
    let line = match memory.handover.as_ref()?.ending() {
        Some(Ending::Done) => "the person is done",
        Some(Ending::Cancelled) => "the person cancelled",
        Some(Ending::Expired) => "the link expired before the person was done",
        Some(Ending::Lost) => "the page was lost before the person was done, and the link has ended",
        None if is_withdrawn => "the link is withdrawn",
        None => {
            let message = "not done: a person has this task. Call browser_wait, or browser_handover with cancel.";
            return Some(Err(Error::new(ErrorKind::Refused, message)));
        }
    };
    memory.handover = None;
    memory.framing.after(true, "");
    handover::take_back(task);
    Some(handover::show(task, line.into()).await)
}
