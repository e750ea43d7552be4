//! Changing the device under an open page.

use super::{Action, Ended, Show};
use crate::boxed;
use crate::browser::overrides;
use crate::emulate::EmulateOptions;
use crate::facts::{Done, Step};
use crate::observe::Observer;

#[boxed]
pub(crate) async fn emulate(page: &mut Observer, options: &EmulateOptions) -> Step<Ended> {
    let mut action = Action::begin(page)?;
    let before = action.browser().emulation();
    overrides::emulate(action.page.browser_mut(), options).await?;
    let now = action.browser().emulation();
    action.show = if now.viewport == before.viewport { Show::AnyChange } else { Show::View };
    let has_new_agent = now.user_agent != before.user_agent;
    action.did(Done::Emulating(now));
    action.steps.extend(has_new_agent.then_some(Done::NewUserAgent));
    action.finish(Ok(())).await
}
