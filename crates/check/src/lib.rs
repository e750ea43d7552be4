//! Regression tests of what an agent sees.
//!
//! A [`Flow`] replays recorded steps with no model. A [`Suite`] compares pages and flows with their baselines, and
//! gives a [`Report`]. [`stable_text`] is a page without what differs from run to run, for a snapshot test of your own.

mod baseline;
mod before;
mod check;
mod compare;
mod describe;
mod finding;
mod init;
mod judge;
mod line;
mod mask;
mod options;
mod picture;
mod report;
mod requests;
mod server;
mod stable;
mod styles;
mod suite;
mod upkeep;
mod visit;

pub use finding::Severity;
#[doc(hidden)]
pub use init::{Draft, DraftOptions};
pub use options::{Baselines, CheckOptions};
pub use report::{Checked, Colour, Report, Verdict};
pub use stable::{StableOptions, stable_text};
pub use suite::Suite;
pub use tabhand_tools::flow::{Flow, Played, ReplayOptions, Variables};
use tabhand_tools::{flow, source};
