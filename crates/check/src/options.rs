//! How a suite is run.

use crate::{ReplayOptions, Severity};

/// Which baselines a check may write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Baselines {
    /// None: a missing baseline is a change. For CI.
    #[default]
    Keep,
    /// Those that are missing.
    AddMissing,
    /// Those that are missing, damaged or different.
    Update,
    /// Those of an older format or older snapshot rules, whether or not they differ.
    Upgrade,
}

/// How a suite is run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Which baselines may be written.
    pub baselines: Baselines,
    /// How many pages are open at once. Flows change data, so they run one at a time, after the pages.
    pub jobs: usize,
    /// Whether to take the screenshots that the HTML report shows.
    pub screenshots: bool,
    /// Whether to keep a picture beside each baseline, which a later report shows as the page before.
    pub keeps_pictures: bool,
    /// The shell's command for this check, to which reports add `--update`. With none, they name no command.
    pub command: String,
    /// Whether to draw a progress bar, if standard error is a terminal.
    pub progress: bool,
    /// How flows are replayed.
    pub replay: ReplayOptions,
    /// The least severity that fails, in place of the suite's `fail_on`.
    pub fail_on: Option<Severity>,
    /// Whether to remove the baselines that no entry of the suite's file has.
    pub prune: bool,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            baselines: Baselines::Keep,
            jobs: 4,
            screenshots: false,
            keeps_pictures: false,
            command: String::new(),
            progress: false,
            replay: ReplayOptions::default(),
            fail_on: None,
            prune: false,
        }
    }
}
