//! The WebDriver backend of tabhand, for Chromium, Firefox, WebKit and Selenium Grid.
//!
//! Each task has a WebDriver session, and so a browser, of its own. fantoccini opens and ends that session and moves
//! files; scripts, input and events travel over BiDi (`session`), or over fantoccini too where the server has no
//! BiDi (`classic`).

mod actions;
mod browser;
mod classic;
mod connector;
mod driver;
mod guard;
mod login;
mod options;
mod place;
mod server;
mod session;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use connector::WebDriverConnector;
pub use options::WebDriverOptions;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
