//! The flow format: [`parse`] reads it and [`write()`] writes it. `tabhand-core` records flows and `tabhand-check`
//! replays them; programs use the `tabhand` crate.
//!
//! Everything here is a pure function. Texts are kept as the file has them, with their `${variables}`, and
//! [`template`] fills them in afterwards, so that a value is never read as syntax.
//!
//! A new step is a variant of [`Step`], an arm in `parse.rs` and in `write.rs`, and a case in the round-trip test.

pub mod export;
mod parse;
pub mod source;
mod step;
pub mod template;
pub mod trail;
mod write;

pub use parse::{MAX_PRESSES, Mistake, Parsed, Source, parse};
pub use step::{
    Click, ClickKind, Direction, Element, Expectation, Gesture, MockBody, Reading, Request, Side, Statement, Step, Wait,
};
pub use write::{write, write_statement};

/// The first line of a flow.
pub const HEADER: &str = "tabhand flow 1";
