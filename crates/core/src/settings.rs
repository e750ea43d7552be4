//! What a task can be set up with.

use std::path::PathBuf;
use std::time::Duration;

use tabhand_backend::{Permission, Viewport};

use crate::error::{Error, ErrorKind, Result};
use crate::guard::{Approver, Watched};
use crate::policy::{PrivateMark, UrlPolicy};
use crate::secrets::Secret;
use crate::uploads::UploadGuard;

/// The limits and rules of a task.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The size of every tab.
    pub viewport: Viewport,
    /// The most tokens in a reply; 0 lifts the budget.
    pub budget: usize,
    /// Every call ends within this time.
    pub deadline: Duration,
    /// How long an action waits for the work that it caused before it answers `still busy`.
    pub settle: Duration,
    /// How long a target that is hidden, disabled, covered or not there yet is waited for before it is refused.
    pub target_wait: Duration,
    /// How long a browser may take to start, which includes a place in a queue. Not part of the deadline.
    pub start: Duration,
    /// Where downloads are saved. Unset, each task makes a temporary folder.
    pub download_dir: Option<PathBuf>,
    /// A larger download is refused.
    pub max_download_bytes: u64,
    /// The folders that uploads may come from. Unset, a program may upload any file, and a model's tools take the task's
    /// downloads and the working directory.
    pub upload_dirs: Option<Vec<PathBuf>>,
    /// Set where a model chooses the files.
    #[doc(hidden)]
    pub upload_guard: Option<UploadGuard>,
    /// Which addresses the browser may reach.
    pub policy: UrlPolicy,
    /// Who is asked about writes, where the policy says so.
    pub approver: Option<Approver>,
    /// How long a person has to answer. Not part of the deadline.
    pub approval: Duration,
    #[doc(hidden)]
    pub is_watched: Watched,
    /// Set for tasks that one model moves between.
    #[doc(hidden)]
    pub private_mark: Option<PrivateMark>,
    /// Values that the agent types as `{{name}}` and never sees.
    pub secrets: Vec<Secret>,
    /// Whether expressions may be evaluated.
    pub expressions: bool,
    /// Whether tokens and passwords in addresses, bodies and cookies are shown, for debugging a login.
    pub show_credentials: bool,
    /// Whether listeners, timers and requests are watched from inside the page, which the page can detect.
    pub page_hooks: bool,
    /// Whether an action's error ends with what the action decided, step by step.
    pub trace: bool,
    /// Where each task is recorded, as a flow in a file of its own.
    pub record_dir: Option<PathBuf>,
    /// Whether each task keeps its steps, so that they can be saved as a job.
    #[doc(hidden)]
    pub keeps_trail: bool,
    /// What pages may have, each for an origin such as `https://maps.example`.
    pub permissions: Vec<(Permission, String)>,
    /// More certificate authorities to trust, in DER.
    pub authorities: Vec<Vec<u8>>,
    /// The origins whose certificates are accepted unchecked, such as `https://printer.example`.
    pub unchecked_origins: Vec<String>,
}

impl Settings {
    /// Makes these the settings of a model's tasks, unless they are already. It cannot upload from the `own` paths.
    #[doc(hidden)]
    pub fn guard_uploads(&mut self, own: impl IntoIterator<Item = PathBuf>) -> &UploadGuard {
        let own = own.into_iter().chain(self.download_dir.clone()).collect();
        self.upload_guard.get_or_insert_with(|| UploadGuard::new(own))
    }

    /// Whether there is a permission of this name, and the origin lacks it.
    pub(crate) fn denies(&self, name: &str, origin: &str) -> bool {
        let permission = Permission::ALL.iter().find(|(known, _)| *known == name);
        permission.is_some_and(|(_, permission)| !self.permissions.contains(&(*permission, origin.into())))
    }

    /// The token budget of a reply.
    pub(crate) fn budget(&self, asked: Option<usize>) -> Result<usize> {
        let least = tabhand_snapshot::MIN_BUDGET;
        match asked.unwrap_or(self.budget) {
            0 => Ok(usize::MAX),
            tokens if tokens < least => Err(Error::new(
                ErrorKind::Argument,
                format!("a budget of {tokens} tokens holds no page. Give at least {least}, or 0 for no limit."),
            )),
            tokens => Ok(tokens),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            viewport: Viewport::default(),
            budget: 2000,
            deadline: Duration::from_secs(20),
            settle: Duration::from_secs(5),
            target_wait: Duration::from_secs(2),
            start: Duration::from_secs(120),
            download_dir: None,
            max_download_bytes: 1 << 30,
            upload_dirs: None,
            upload_guard: None,
            policy: UrlPolicy::default(),
            approver: None,
            approval: Duration::from_secs(300),
            is_watched: Watched::default(),
            private_mark: None,
            secrets: Vec::new(),
            expressions: true,
            show_credentials: false,
            page_hooks: true,
            trace: false,
            record_dir: None,
            keeps_trail: false,
            permissions: Vec::new(),
            authorities: Vec::new(),
            unchecked_origins: Vec::new(),
        }
    }
}
