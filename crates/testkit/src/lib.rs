//! Loopback servers and stand-ins that the tests of tabhand share.

pub mod site;
