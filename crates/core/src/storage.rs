//! Cookies, local storage and IndexedDB, in the shape of Playwright's storage state.

use serde::{Deserialize, Serialize};
use tabhand_backend::Cookie;

/// What keeps a task logged in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StorageState {
    /// Every cookie.
    pub cookies: Vec<Cookie>,
    /// The storage of each origin that has any.
    pub origins: Vec<OriginStorage>,
    /// A phrase for each thing that could not be saved, such as session storage. It is not written to a file.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

/// The storage of one origin.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OriginStorage {
    /// Scheme, host and port.
    pub origin: String,
    /// Its items.
    pub local_storage: Vec<StorageItem>,
    /// Its databases, each as Playwright writes one.
    #[serde(default, rename = "indexedDB", skip_serializing_if = "Vec::is_empty")]
    pub indexed_db: Vec<serde_json::Value>,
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
