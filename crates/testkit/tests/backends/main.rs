//! What tabhand's own backends promise beyond the conformance suite.

mod dialogs;
mod downloads;
mod imports;
mod requests;

use tabhand_testkit::backends::Backend;

/// Every backend, or the one that `TABHAND_TEST_BACKEND` names.
fn backends() -> Vec<Backend> {
    std::env::var_os("TABHAND_TEST_BACKEND").map_or(Backend::ALL.to_vec(), |_| vec![Backend::chosen()])
}
