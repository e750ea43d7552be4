//! The Chrome DevTools Protocol backend of tabhand.

mod options;

pub use options::CdpOptions;
