//! Cookies and local storage, in the shape of Playwright's storage state.

use serde::{Deserialize, Serialize};
use tabhand_backend::Cookie;

/// What keeps a task logged in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StorageState {
    /// Every cookie.
    pub cookies: Vec<Cookie>,
    /// The local storage of each origin that has any.
    pub origins: Vec<OriginStorage>,
}

/// The local storage of one origin.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OriginStorage {
    /// Scheme, host and port.
    pub origin: String,
    /// Its items.
    pub local_storage: Vec<StorageItem>,
}

/// One item of local storage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct StorageItem {
    /// Its key.
    pub name: String,
    /// Its value.
    pub value: String,
}
