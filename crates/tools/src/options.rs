//! How a registry is set up.

use std::path::PathBuf;
use std::time::Duration;

use tabhand_core::StorageState;

use crate::{Toolset, VisionModel};

/// How a [`Registry`](crate::Registry) treats its tasks.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RegistryOptions {
    /// The most tasks open at once, besides the default one.
    pub max_tasks: usize,
    /// How long a new task waits for a place when that many are open.
    pub queue: Duration,
    /// A task with no call for this long gives its browser back, and keeps only its logins, fixed responses and
    /// emulation. Zero means never.
    pub idle: Duration,
    /// The logins that every new task starts with.
    pub storage_state: Option<StorageState>,
    /// The model that answers `browser_vision`. With none, the caller gets the image.
    pub vision_model: Option<VisionModel>,
    /// Whether the view of a page that is mostly canvas or map comes with a screenshot.
    pub auto_screenshot: bool,
    /// Where screenshots are kept. Unset, the latest are in a temporary folder until the registry ends.
    pub screenshot_dir: Option<PathBuf>,
    /// The tools that may be called.
    pub tools: Toolset,
    /// Where people take a task over, or watch it.
    #[cfg(feature = "handover")]
    pub handover: crate::HandoverOptions,
    /// Where jobs are kept. Without it, none is saved.
    #[cfg(feature = "job")]
    pub jobs: Option<crate::JobOptions>,
    /// Where every call is kept.
    #[cfg(feature = "journal")]
    pub journal: Option<crate::JournalOptions>,
    #[cfg(feature = "metrics")]
    #[doc(hidden)]
    pub metrics: crate::Metrics,
}

impl Default for RegistryOptions {
    fn default() -> Self {
        Self {
            max_tasks: 64,
            queue: Duration::from_secs(10),
            idle: Duration::from_secs(15 * 60),
            storage_state: None,
            vision_model: None,
            auto_screenshot: false,
            screenshot_dir: None,
            tools: Toolset::default(),
            #[cfg(feature = "handover")]
            handover: crate::HandoverOptions::default(),
            #[cfg(feature = "job")]
            jobs: None,
            #[cfg(feature = "journal")]
            journal: None,
            #[cfg(feature = "metrics")]
            metrics: crate::Metrics::default(),
        }
    }
}
