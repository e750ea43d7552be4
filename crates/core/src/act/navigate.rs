//! Going to a page, and answering the dialogs that pages raise.

use tabhand_backend::{DialogKind, Navigation};
use tokio::time::{Instant, timeout_at};

use super::settle::GRACE;
use super::{Action, Ended, Show};
use crate::address::complete_url;
use crate::boxed;
use crate::browser::{Browser, State, overrides};
use crate::error::Result;
use crate::facts::{Done, Fault, Problem, Step};
use crate::observe::Observer;
use crate::options::Answer;

/// The whole URL that a typed address means, if the policy allows it.
pub(crate) fn checked_url(browser: &Browser, typed: &str) -> Result<String> {
    let checked = browser
        .vault()
        .unmasked_address(typed.trim())
        .and_then(|typed| complete_url(&typed))
        .and_then(|url| browser.settings().policy.check(&url).map(|()| url));
    checked.map_err(|error| {
        let message = tabhand_snapshot::shorten(&browser.vault().masked(&error.to_string()), 600).into_owned();
        error.reworded(message)
    })
}

/// Navigates the current tab, and observes where that ends.
#[boxed]
pub(crate) async fn go(page: &mut Observer, to: Navigation) -> Step<Ended> {
    let tab = page.browser().page()?;
    let mut action = Action::begin(page)?;
    action.show = Show::View;
    let place = |state: &State| (state.tab(&tab).map(|tab| (tab.commits, tab.url.clone())), state.downloads_started);
    let before = place(&*action.browser().state()?);
    let url = if let Navigation::Url(url) = &to { Some(url.clone()) } else { None };
    action.work.asked_for.clone_from(&url);
    let is_shown = url.is_some() && before.0.as_ref().map(|(_, shown)| shown) == url.as_ref();
    start_navigation(&mut action, to, url.as_deref().unwrap_or("that page")).await?;
    // Going to the fragment that is shown already asks no server, so no download can follow.
    action.work.may_download = !(is_shown && url.as_ref().is_some_and(|url| url.contains('#')));
    let ended = action.finish(Ok(())).await?;
    let stayed = !is_shown && ended.failure.is_none() && place(&*page.browser().state()?) == before;
    match (page.browser().dialog(), url) {
        (Some(dialog), _) if dialog.kind == DialogKind::LeavePage => Err(Problem::NotLeft { closing: false }.into()),
        (None, Some(url)) if stayed && ended.notes.is_empty() => Err(Problem::NoPage(url).into()),
        _ => Ok(ended),
    }
}

pub(super) async fn start_navigation(action: &mut Action<'_>, to: Navigation, url: &str) -> Step<()> {
    let (browser, deadline) = (action.browser(), action.browser().deadline());
    if let Navigation::Url(url) = &to {
        let no_answer = |_| Problem::NoResponse { url: url.clone(), was_asked_for: true };
        timeout_at(deadline, overrides::look_up(browser, url)).await.map_err(no_answer)?;
        if browser.settings().policy.check(url).is_err() {
            let (url, blocked) = (url.clone(), Some(url.clone()));
            return Err(Problem::LoadFailed { url, blocked, reason: String::new() }.into());
        }
    }
    match timeout_at(deadline, browser.navigate(&action.tab, to)).await {
        Err(_) => {
            browser.tabs()?.stop_loading(&action.tab).await;
            Err(Problem::NoResponse { url: url.into(), was_asked_for: true }.into())
        }
        Ok(Ok(Some(reason))) => Err(action.load_failure(url.into(), reason)?.into()),
        Ok(Ok(None)) => {
            let has_begun =
                |state: &State| action.start.has_navigated(state, &action.tab) || action.start.has_downloaded(state);
            _ = browser.wait_for(&action.tab, (Instant::now() + GRACE).min(deadline), has_begun).await;
            Ok(())
        }
        Ok(Err(Fault::Dialog | Fault::Moved)) => Ok(()),
        Ok(Err(fault)) => Err(fault),
    }
}

#[boxed]
pub(crate) async fn answer_dialog(action: &mut Action<'_>, answer: Answer) -> Step<()> {
    let dialog = action.browser().dialog().ok_or(Problem::NoDialog)?;
    // Any frame can raise a prompt, and only that frame gets the answer.
    let url = dialog.frame_url.as_deref().unwrap_or("an unknown frame");
    let (accepted, text) = match answer {
        Answer::Accept(Some(text)) => (true, Some(action.page.browser_mut().privacy.fill(&text, url)?.text)),
        Answer::Accept(None) => (true, Some(dialog.default_text.clone())),
        Answer::Dismiss => (false, None),
    };
    let browser = action.browser();
    browser.answer_dialog(&action.tab, accepted, text.as_deref().filter(|_| dialog.kind == DialogKind::Prompt)).await?;
    if dialog.kind == DialogKind::LeavePage && accepted {
        let has_begun = |state: &State| action.start.has_navigated(state, &action.tab);
        _ = browser.wait_for(&action.tab, Instant::now() + GRACE, has_begun).await;
    } else if dialog.kind == DialogKind::LeavePage {
        browser.tabs()?.forget_navigation(&action.tab);
    }
    action.did(Done::Answered { accepted });
    Ok(())
}
