//! The scripts that run in pages, as `scripts/bundle.mjs` builds them from `page/`.

use std::path::Path;
use std::sync::{Arc, LazyLock};

/// Lives in the isolated world.
pub static PAGE: LazyLock<Arc<str>> = LazyLock::new(|| bundle("page.js", include_str!("../page/dist/page.js")));

/// Lives in the page's own world.
pub(crate) static HOOKS: LazyLock<Arc<str>> =
    LazyLock::new(|| bundle("hooks.js", include_str!("../page/dist/hooks.js")));

/// A function that turns the value of an expression into JSON.
pub(crate) static FORMAT: LazyLock<String> = LazyLock::new(|| include_str!("../page/dist/format.js").into());

/// A function that gives the file in a browser's PDF viewer.
pub(crate) const VIEWER: &str = include_str!("../page/dist/viewer.js");

/// A debug build takes its bundles from the folder `TABHAND_PAGE_DIST`, so that a rule can be tried with no compiling.
fn bundle(name: &str, built_in: &str) -> Arc<str> {
    match std::env::var_os("TABHAND_PAGE_DIST").filter(|_| cfg!(debug_assertions)) {
        Some(folder) => std::fs::read_to_string(Path::new(&folder).join(name))
            .unwrap_or_else(|error| panic!("TABHAND_PAGE_DIST has no readable {name}: {error}"))
            .into(),
        None => built_in.into(),
    }
}
