//! Linux and macOS.

pub mod browsers;
pub mod files;
pub mod process;
pub mod socket;
