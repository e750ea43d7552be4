//! Regression tests of what an agent sees.
//!
//! A [`Flow`] replays recorded steps with no model. A [`Suite`] compares pages and flows with their baselines, and
//! gives a [`Report`]. [`stable_text`] is what a baseline holds, for a snapshot test of your own.

mod baseline;
mod check;
mod compare;
mod flow;
mod mask;
mod report;
mod source;
mod stable;
mod suite;

pub use check::{Baselines, CheckOptions};
pub use flow::{Flow, Played, ReplayOptions, Variables};
pub use report::{Checked, Colour, Report, Verdict};
pub use stable::{StableOptions, stable_text};
pub use suite::Suite;
