//! Reads, keeps and restores what logs a task in: its cookies, local storage and IndexedDB.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, UNIX_EPOCH};

use futures_util::future::join_all;
use tabhand_backend::{BrowserBackend, Cookie, Navigation, SameSite, TabId};
use tabhand_snapshot::shorten;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::session::{Framed, Session, decode};
use super::{Browser, CLEAN_UP};
use crate::boxed;
use crate::error::ErrorKind;
use crate::facts::{Fault, Problem, Step, invalid};
use crate::protocol::{ReadStorage, Request, WholeStorage, WriteStorage, encode};
use crate::storage::StorageState;

const UNREAD_FRAMES: &str = "frames of other sites that can no longer be read";
/// Enough for a page on a crowded machine, which itself waits no more than three seconds for its databases.
const CHECKPOINT: Duration = Duration::from_secs(8);

/// Brings what is saved up to date with every origin that was visited.
///
/// Those visited since their last reading come first. What was read is kept, so a call that runs out of time goes
/// on where it stopped.
#[boxed]
pub async fn read(browser: &mut Browser) -> Step<()> {
    let cookies = browser.session()?.backend.cookies().await?;
    browser.saved.set_cookies(cookies);
    let mut origins: Vec<(String, bool)> = browser.history().origins.clone().into_iter().collect();
    if origins.is_empty() {
        return Ok(());
    }
    if !browser.capabilities()?.storage_access {
        browser
            .saved
            .leave_out("sites that were only passed through: their cookies, which this backend cannot read".into());
    }
    let mut framed = browser.session()?.framed();
    framed.retain(|origin, _| browser.settings.policy.check(origin).is_ok());
    // A frame of the page's own site keeps its storage where a tab of its origin would.
    for (origin, _) in framed.iter().filter(|(origin, place)| may_share_site(origin, &place.within)) {
        if origins.iter().all(|(known, _)| known != origin) {
            origins.push((origin.clone(), false));
        }
    }
    origins.sort_by_key(|(_, is_unread)| !is_unread);
    browser.session()?.state().activated = None;
    let tab = HiddenTab::open(browser.session()?).await?;
    let mut left = &origins[..];
    while let [(origin, _), rest @ ..] = left
        && Instant::now() < browser.deadline()
    {
        if let Some(stored) = tab.call_at(origin, &WholeStorage {}).await? {
            browser.saved.take_in(stored, &browser.privacy.vault);
        }
        browser.history().origins.insert(origin.clone(), false);
        left = rest;
    }
    tab.close().await?;
    browser.tabs()?.activate().await?;
    note_partitioned(browser, framed).await;
    match left.iter().filter(|(_, is_unread)| *is_unread).count() {
        0 => Ok(()),
        unread => Err(Problem::OriginsLeft(unread).into()),
    }
}

/// A browser keeps the storage of another site's frame apart for each site around it, and a state has no place for that.
async fn note_partitioned(browser: &mut Browser, framed: BTreeMap<String, Framed>) {
    let limit = browser.deadline().min(Instant::now() + CHECKPOINT);
    let read = async |Framed { tab, frame, .. }: &Framed| {
        timeout_at(limit, browser.call(tab, frame, &WholeStorage {}, None)).await.ok()?.ok()?
    };
    let answers = join_all(framed.values().map(read)).await;
    let mut unknown = Vec::new();
    for ((origin, place), stored) in framed.iter().zip(answers) {
        let Some(stored) = stored.filter(|stored| stored.origin == *origin) else {
            unknown.extend((!may_share_site(origin, &place.within)).then_some(origin.as_str()));
            continue;
        };
        let saved =
            browser.saved.state().origins.iter().find(|known| known.origin == *origin).cloned().unwrap_or_default();
        let is_saved = stored.local_storage.iter().all(|item| saved.local_storage.contains(item))
            && stored.databases.iter().flatten().all(|database| saved.indexed_db.contains(database));
        if !is_saved {
            browser.saved.leave_out(format!("{origin}: what it stores as a frame within another site"));
        }
    }
    browser.saved.retract(UNREAD_FRAMES);
    if !unknown.is_empty() {
        browser
            .saved
            .leave_out(format!("{UNREAD_FRAMES} ({}): whatever they stored", shorten(&unknown.join(", "), 200)));
    }
}

/// Adds cookies and local storage, without any request to their sites. Returns the cookies that were not kept.
#[boxed]
pub async fn load(browser: &mut Browser, state: &StorageState) -> Step<Vec<String>> {
    browser.session()?.state().activated.take_if(|_| !state.origins.is_empty());
    restore(browser.session()?, state).await?;
    for stored in &state.origins {
        browser.history().origins.insert(stored.origin.clone(), true);
        browser.saved.remember(stored.clone());
    }
    let cookies = browser.session()?.backend.cookies().await?;
    browser.saved.set_cookies(cookies);
    browser.tabs()?.activate().await?;
    let dropped = |(at, cookie): (usize, &Cookie)| {
        let is_replaced = state.cookies[at + 1..].iter().any(|later| is_same(later, cookie) && flaw(later).is_none());
        let is_kept =
            browser.saved.state().cookies.iter().any(|kept| is_same(kept, cookie) && kept.value == cookie.value);
        let why = flaw(cookie).or(is_replaced.then_some("a later one has the same name"));
        let why = why.or((!is_kept).then_some("the browser refused it"))?;
        let (name, domain) = (browser.vault().quoted(&cookie.name, 60), browser.vault().quoted(&cookie.domain, 80));
        Some(format!("the cookie {name} of {domain}: {why}"))
    };
    Ok(state.cookies.iter().enumerate().filter_map(dropped).collect())
}

/// Saves what a recovery needs. It is awaited, so that a login that was reported is never lost.
pub async fn checkpoint(browser: &mut Browser) {
    let Some(session) = browser.session.as_ref().filter(|it| !it.backend.capabilities().persons_logins) else {
        return;
    };
    // Owed until the answer is here, whatever ends this call.
    let request = ReadStorage { always: session.is_checkpoint_owed.swap(true, Ordering::Relaxed) };
    let limit = browser.deadline().saturating_duration_since(Instant::now()).clamp(CLEAN_UP, CHECKPOINT);
    let (cookies, storage) =
        tokio::join!(timeout(limit, session.backend.cookies()), timeout(limit, browser.call_top(&request)));
    session.is_checkpoint_owed.store(!matches!(storage, Ok(Ok(_))), Ordering::Relaxed);
    if let Ok(Ok(cookies)) = cookies {
        browser.saved.set_cookies(cookies);
    }
    if let Ok(Ok(Some(stored))) = storage {
        browser.saved.take_in(stored, &browser.privacy.vault);
    }
}

/// Whether two addresses end in the same two labels, as those of one site do.
fn may_share_site(one: &str, other: &str) -> bool {
    let ending = |address: &str| {
        let url = Url::parse(address).ok()?;
        let labels = if url.domain().is_some() { 2 } else { usize::MAX };
        Some(url.host_str()?.rsplit('.').take(labels).map(String::from).collect::<Vec<_>>())
    };
    ending(one) == ending(other)
}

fn is_same(one: &Cookie, other: &Cookie) -> bool {
    // A browser drops the leading dot before an address or a name of one label.
    let domain = |it: &Cookie| {
        let bare = it.domain.trim_start_matches('.');
        if bare.contains('.') && bare.parse::<IpAddr>().is_err() { &it.domain } else { bare }.to_lowercase()
    };
    (&one.name, &one.path) == (&other.name, &other.path)
        && domain(one) == domain(other)
        && one.partition_key.as_ref().zip(other.partition_key.as_ref()).is_none_or(|(one, other)| one == other)
}

/// Why no browser keeps a cookie: <https://httpwg.org/http-extensions/draft-ietf-httpbis-rfc6265bis.html#name-storage-model>
fn flaw(cookie: &Cookie) -> Option<&'static str> {
    let (name, now) = (cookie.name.to_lowercase(), UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
    let is_for_host = cookie.secure && cookie.path == "/" && !cookie.domain.starts_with('.');
    match () {
        () if cookie.expires > 0.0 && cookie.expires <= now => Some("it has expired"),
        () if cookie.same_site == SameSite::None && !cookie.secure => Some("sameSite None needs secure"),
        () if name.starts_with("__secure-") && !cookie.secure => Some("that name needs secure"),
        () if name.starts_with("__host-") && !is_for_host => Some("that name needs secure, the path / and one host"),
        () if name.contains([';', '=']) || cookie.value.contains(';') => {
            Some("its name or value has a separator in it")
        }
        () if cookie.name.len() + cookie.value.len() > 4096 => Some("it has over 4,096 bytes"),
        () => None,
    }
}

pub(super) async fn restore(session: &Session, state: &StorageState) -> Step<()> {
    // Setting an expired cookie would delete its living namesake.
    let cookies: Vec<_> = state.cookies.iter().filter(|cookie| flaw(cookie).is_none()).cloned().collect();
    let mut batches = vec![&cookies[..]];
    // A browser refuses a whole batch for one cookie's sake.
    while let Some(batch) = batches.pop().filter(|batch| !batch.is_empty()) {
        match session.backend.set_cookies(batch).await {
            Err(tabhand_backend::Error::Protocol(_)) if batch.len() == 1 => {}
            Err(tabhand_backend::Error::Protocol(_)) => batches.extend(batch.rchunks(batch.len().div_ceil(2))),
            outcome => outcome?,
        }
    }
    if state.origins.is_empty() {
        return Ok(());
    }
    let tab = HiddenTab::open(session).await?;
    for stored in &state.origins {
        let request = WriteStorage { items: stored.local_storage.clone(), databases: stored.indexed_db.clone() };
        if let Some(name) = tab.call_at(&stored.origin, &request).await? {
            let what = format!("the database {name:?} of {} cannot be restored", stored.origin);
            return Err(invalid(
                ErrorKind::File,
                format!("{what}: it is not in Playwright's form. Save the state again."),
            ));
        }
    }
    tab.close().await
}

/// A tab that the agent never sees. Dropping it closes it, so that a cancelled call leaves none behind.
struct HiddenTab {
    backend: Arc<dyn BrowserBackend>,
    id: TabId,
    is_closed: bool,
}

impl HiddenTab {
    async fn open(session: &Session) -> Step<Self> {
        let backend = Arc::clone(&session.backend);
        // In a task of its own, so that the tab has an owner even if the call is dropped while it opens.
        let opening =
            tokio::spawn(async move { Ok(Self { id: backend.open_tab().await?, backend, is_closed: false }) });
        opening.await.map_err(|_| Fault::Lost)?
    }

    /// Calls the page script in an empty document of an origin.
    async fn call_at<R: Request>(&self, origin: &str, request: &R) -> Step<R::Reply> {
        self.backend.navigate(&self.id, Navigation::EmptyAt(origin.into())).await?;
        decode(&self.backend.call(&self.id.frame(), R::METHOD, &encode(request, None, Default::default())).await?)
    }

    async fn close(mut self) -> Step<()> {
        self.backend.close_tab(&self.id).await?;
        self.is_closed = true;
        Ok(())
    }
}

impl Drop for HiddenTab {
    fn drop(&mut self) {
        if let (false, Ok(runtime)) = (self.is_closed, tokio::runtime::Handle::try_current()) {
            let (backend, id) = (Arc::clone(&self.backend), self.id.clone());
            runtime.spawn(async move { backend.close_tab(&id).await });
        }
    }
}
