//! Jobs: flows and scripts with a name, a sentence and inputs. Everything here is a pure function, and
//! `tabhand-tools` keeps and runs them.

mod detours;
mod file;
mod inputs;
mod make;
mod records;
mod repair;

pub use file::{Body, Input, Job};
pub use make::{Draft, from_code, from_trail};
pub use repair::repaired;

/// A job's inputs, each with its value.
pub type Inputs = std::collections::BTreeMap<String, String>;
