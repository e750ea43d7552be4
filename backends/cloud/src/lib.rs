//! The cloud browser backend of tabhand.

mod options;

pub use options::{CloudOptions, Provider};
