//! The cloud browser backend of tabhand.
//!
//! It leases one browser for each session, drives it through the CDP backend, and gives it back.

mod api;
mod connector;
mod lease;
mod options;
mod providers;
mod retry;
mod service;

pub use connector::CloudConnector;
pub use options::{CloudOptions, Provider};
