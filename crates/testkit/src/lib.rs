//! Loopback servers and stand-ins that the tests of tabhand share.

pub mod backends;
pub mod site;
