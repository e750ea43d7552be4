//! Where tasks outlast a process. Each record is encrypted, has an expiry, and has at most one holder that lives.
//!
//! A holder claims its record before each call, so one that was taken for dead finds out before it acts again.

mod folder;
#[cfg(feature = "redis")]
mod redis;
mod seal;

use std::sync::Arc;
use std::time::Duration;

use seal::Seal;

/// Why the store cannot be used, as a phrase with no credential in it.
pub type Result<T> = std::result::Result<T, String>;

/// What became of a claim.
#[derive(Debug, PartialEq, Eq)]
pub enum Claim {
    /// There is no such record.
    Missing,
    /// Nobody else has had it since the caller's copy was saved.
    Kept,
    /// It is this process's now.
    Taken {
        /// What was saved last.
        data: Vec<u8>,
        /// Whether it was claimed since, so that a call may have been cut off.
        was_busy: bool,
    },
    /// Another process holds it, and lives. This is its replica's name.
    Held(String),
}

/// One process.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
struct Holder {
    id: String,
    replica: String,
}

/// Each method is atomic, and takes a record by the hash of its id.
#[async_trait::async_trait]
trait Place: Send + Sync {
    async fn claim(&self, name: &str, has_copy: bool) -> Result<Claim>;
    /// False if another holds it, or if there is neither a record nor data.
    async fn save(&self, name: &str, data: Option<Vec<u8>>, lets_go: bool) -> Result<bool>;
    async fn has(&self, name: &str) -> Result<bool>;
    async fn forget(&self, name: &str) -> Result<()>;
    async fn leave(&self);
}

/// How a [`Store`] is opened.
pub struct Options<'a> {
    /// A folder, or a `redis://` or `rediss://` address.
    pub address: &'a str,
    /// This process's name among those that share the store.
    pub replica: &'a str,
    /// Without it, a record can be read by whoever has its id.
    pub key: &'a str,
    /// How long a record outlasts its last use.
    pub expiry: Duration,
}

/// One process's way to the records of one tenant.
#[derive(Clone)]
pub struct Store {
    place: Arc<dyn Place>,
    seal: Seal,
    replica: String,
}

impl Store {
    /// A Redis that does not answer is no error, and is tried again every second.
    pub async fn open(Options { address, replica, key, expiry }: Options<'_>) -> Result<Self> {
        let me = Holder { id: seal::random_name()?, replica: replica.into() };
        let place: Arc<dyn Place> = match address.split_once("://") {
            None => Arc::new(folder::Folder::open(address.into(), me, expiry).await?),
            #[cfg(feature = "redis")]
            Some(("redis" | "rediss", _)) => redis::Redis::open(address, me, expiry).await?,
            #[cfg(not(feature = "redis"))]
            Some(("redis" | "rediss", _)) => return Err("it needs the Cargo feature `redis`".into()),
            Some(_) => return Err("it is neither a folder nor a redis:// or rediss:// address".into()),
        };
        Ok(Self { place, seal: Seal::new(key, ""), replica: replica.into() })
    }

    /// The same store, with records that no other tenant's ids lead to.
    #[must_use]
    pub fn of_tenant(&self, tenant: &str) -> Self {
        Self { seal: self.seal.of_tenant(tenant), ..self.clone() }
    }

    /// This process's name.
    pub fn replica(&self) -> &str {
        &self.replica
    }

    /// Takes a record unless a living process holds it, and marks it busy until the next [`save`](Self::save).
    pub async fn claim(&self, id: &str, has_copy: bool) -> Result<Claim> {
        self.place.claim(&self.seal.name(id), has_copy).await
    }

    /// The content of a record that was [`Taken`](Claim::Taken).
    pub fn unseal(&self, id: &str, data: Vec<u8>) -> Result<Vec<u8>> {
        self.seal.open(id, data)
    }

    /// Writes a record, or with no data only renews it. False if it is another's, or is gone and there is no data.
    pub async fn save(&self, id: &str, data: Option<Vec<u8>>) -> Result<bool> {
        self.put(id, data, false).await
    }

    /// Like [`save`](Self::save), and lets any process take it.
    pub async fn release(&self, id: &str, data: Option<Vec<u8>>) -> Result<bool> {
        self.put(id, data, true).await
    }

    async fn put(&self, id: &str, data: Option<Vec<u8>>, lets_go: bool) -> Result<bool> {
        let data = data.map(|data| self.seal.close(id, data)).transpose()?;
        self.place.save(&self.seal.name(id), data, lets_go).await
    }

    /// Whether there is such a record, whoever holds it.
    pub async fn has(&self, id: &str) -> Result<bool> {
        self.place.has(&self.seal.name(id)).await
    }

    /// Deletes a record, unless another process holds it.
    pub async fn forget(&self, id: &str) -> Result<()> {
        self.place.forget(&self.seal.name(id)).await
    }

    /// Lets go of every record of this process, of all tenants.
    pub async fn leave(&self) {
        self.place.leave().await;
    }
}
