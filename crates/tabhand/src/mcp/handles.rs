//! Task ids for clients that have no session. Nothing else tells such clients apart, so an id is a secret that the server
//! makes up: `t_REPLICA_RANDOM`, where the replica's name lets a load balancer route by it.

use tabhand_core::{Error, ErrorKind, Result};
use tabhand_tools::{Registry, TaskOptions};

const PREFIX: &str = "t_";
const RANDOM_CHARS: usize = 32;

/// An id, taken apart. The task keeps its random part when another replica takes it over.
#[derive(Clone)]
pub(super) struct Handle {
    pub replica: String,
    /// What the registry calls the task.
    pub key: String,
}

impl Handle {
    pub async fn open(registry: &Registry, replica: &str, options: TaskOptions) -> Result<Self> {
        let key = format!("{PREFIX}{}", uuid::Uuid::new_v4().simple());
        registry.open_served_task(&key, options).await?;
        Ok(Self { replica: replica.into(), key })
    }

    pub fn parse(id: &str) -> Option<Self> {
        let rest = id.trim().strip_prefix(PREFIX)?;
        let (replica, random) = rest.rsplit_once('_').unwrap_or(("", rest));
        let is_ours =
            random.len() == RANDOM_CHARS && random.chars().all(|it| it.is_ascii_hexdigit()) && is_replica(replica);
        is_ours.then(|| Self { replica: replica.into(), key: format!("{PREFIX}{random}") })
    }

    /// The id under which calls reach this replica.
    pub fn at(&self, replica: &str) -> String {
        if replica.is_empty() { self.key.clone() } else { self.key.replacen('_', &format!("_{replica}_"), 1) }
    }

    /// Fails unless the task is here now. `Ok(false)` if it was this replica's, and is gone.
    pub async fn find(&self, registry: &Registry, here: &str) -> Result<bool> {
        let is_here = registry.find_task(&self.key).await?;
        if is_here || self.replica == here {
            return Ok(is_here);
        }
        let message = format!(
            "not done: this task was made by replica {:?}, and the call has reached replica {here:?}, which does not have it. \
             Either the load balancer does not route by the task's id, or that replica has ended and took the task with it.",
            self.replica
        );
        Err(Error::new(ErrorKind::NotFound, message))
    }

    /// Adds the next step to the error of a task that another replica holds.
    pub fn advise(&self, error: Error) -> Error {
        let advice = match error.holder() {
            None => return error,
            Some(holder) if holder == self.replica => "The load balancer must route by the task's id.".into(),
            Some(holder) => format!("Call again with task_id {}, and use that from now on.", self.at(holder)),
        };
        error.clone().reworded(format!("{error} {advice}"))
    }
}

/// Whether it can be part of an id, a header and a host name.
pub(super) fn is_replica(name: &str) -> bool {
    name.len() <= 63 && name.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '-')
}

pub(super) fn gone() -> Error {
    let message =
        "no such task: it was ended, has expired, or was lost in a restart with no state.store. Begin a new one.";
    Error::new(ErrorKind::NotFound, message)
}
