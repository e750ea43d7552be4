//! Loopback servers and stand-ins that the tests of tabhand share.

pub mod apps;
pub mod backends;
pub mod bundle;
pub mod chromium;
pub mod cloud;
pub mod delay;
pub mod pdf;
pub mod probe;
pub mod processes;
pub mod replies;
mod shared;
pub mod site;
pub mod ways;

/// The first, or the second with `TABHAND_TEST_THOROUGH`. It chooses how much a long test tries.
pub fn quick_or_thorough<T>(quick: T, thorough: T) -> T {
    if std::env::var_os("TABHAND_TEST_THOROUGH").is_some() { thorough } else { quick }
}
