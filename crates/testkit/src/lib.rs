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
