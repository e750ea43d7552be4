//! `browser_handover`: gives a task to a person, refuses the agent's calls meanwhile, and takes it back.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;
use tabhand_backend::{ClosedDoor, Door, Doors};
use tabhand_core::{Error, ErrorKind, Reply, Result, handover};
use tabhand_handover::{Ending, Link, Offer, Server, Tasks};
use tokio::sync::OnceCell;

use crate::Output;
use crate::registry::Call;
use crate::tasks::Open;

/// Most clients give a call a minute.
const DEFAULT_WAIT: Duration = Duration::from_secs(50);
const WATCH_LIFETIME: Duration = Duration::from_secs(12 * 3600);
const MAX_REASON_CHARS: usize = 300;

/// Where people reach the page on which they watch a task or take it over.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HandoverOptions {
    /// By default a free port on loopback.
    pub listen: SocketAddr,
    /// What links begin with, if people reach the page by another address, as through a proxy.
    pub url: Option<url::Url>,
    /// How long a link to take over works.
    pub timeout: Duration,
}

impl Default for HandoverOptions {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::LOCALHOST, 0).into(), url: None, timeout: Duration::from_secs(600) }
    }
}

/// The server, which starts at the first link.
pub(crate) struct Desk {
    options: HandoverOptions,
    server: OnceCell<(Server, ClosedDoor)>,
    doors: Doors,
    /// The addresses that are known before it starts. A page that was opened at one then would have its origin.
    _closed: Vec<ClosedDoor>,
    watching: Mutex<Option<Link>>,
}

impl Desk {
    pub fn new(options: HandoverOptions, doors: Doors) -> Self {
        let public = options.url.as_ref().and_then(|url| {
            let (host, path) = (url.host_str()?.trim_end_matches('.').into(), url.path().trim_end_matches('/').into());
            Some(Door::Public { host, port: url.port_or_known_default()?, path })
        });
        let fixed = (options.listen.port() != 0).then_some(Door::Server(options.listen));
        let closed = public.into_iter().chain(fixed).map(|door| doors.close(door)).collect();
        Self { options, server: OnceCell::new(), doors, _closed: closed, watching: Mutex::default() }
    }

    async fn server(&self) -> Result<&Server> {
        let HandoverOptions { listen, url, .. } = &self.options;
        let start = async || {
            let server = Server::bind(*listen, url.clone()).await?;
            let door = self.doors.close(Door::Server(server.address()));
            Ok((server, door))
        };
        self.server.get_or_try_init(start).await.map(|(server, _)| server).map_err(|error: std::io::Error| {
            Error::new(
                ErrorKind::Argument,
                format!("not done: cannot listen on {listen}: {error}. Change handover.listen."),
            )
        })
    }

    /// The same link until it expires.
    pub async fn watch(&self, tasks: Tasks) -> Result<String> {
        let server = self.server().await?;
        let mut link = self.watching.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        link.take_if(|link| link.ending().is_some());
        Ok(link.get_or_insert_with(|| server.offer(Offer::Watch(tasks), WATCH_LIFETIME)).url().into())
    }
}

pub(crate) async fn begin(call: Call<'_>) -> Result<Output> {
    let (task, desk) = (&mut call.open.task, &call.open.desk);
    let reason = crate::lists::cut(&task.mask(call.arguments.text("reason").trim()), MAX_REASON_CHARS);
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
    link.end_at(handover::loss(task));
    call.open.handover = Some(link);
    let text = format!(
        "give the person this link, which works for {minutes} minutes:\n{url}\n\
         Then call browser_wait, which returns when they are done. Other calls are refused until then."
    );
    Ok(Output { data: Some(json!({"url": url})), ..Output::text(text) })
}

/// Stands before every call. `None` lets the call run.
pub(crate) async fn intercept(call: &mut Call<'_>) -> Option<Result<Output>> {
    let (link, given) = (call.open.handover.as_ref()?, call.arguments);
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
    let shown = take_back(call.open, is_withdrawn).await?;
    Some(shown.and_then(|reply| match call.tool.name {
        "browser_wait" | "browser_handover" | "browser_snapshot" if is_done => Ok(reply.into()),
        _ => Err(too_late(&reply)),
    }))
}

/// Stands before every use of a task that is not a tool's call.
pub(crate) async fn admit(open: &mut Open) -> Result<()> {
    take_back(open, false).await.map_or(Ok(()), |shown| Err(too_late(&shown?)))
}

/// The call was meant for the page as it was.
fn too_late(reply: &Reply) -> Error {
    Error::new(ErrorKind::Refused, format!("not done: {reply}"))
}

/// The one way from a person's turn to the agent's: the page as they left it, or a refusal while they have it.
///
/// `None` if there is no hand-over.
async fn take_back(open: &mut Open, is_withdrawn: bool) -> Option<Result<Reply>> {
    let line = match open.handover.as_ref()?.ending() {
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
    open.handover = None;
    handover::take_back(&mut open.task);
    Some(handover::show(&mut open.task, line.into()).await)
}
