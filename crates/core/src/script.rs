//! The scripts that run in pages, as `scripts/bundle.mjs` builds them from `page/`.

use std::sync::{Arc, LazyLock};

/// Lives in the isolated world.
pub static PAGE: LazyLock<Arc<str>> = LazyLock::new(|| include_str!("../page/dist/page.js").into());

/// Lives in the page's own world.
pub(crate) static HOOKS: LazyLock<Arc<str>> = LazyLock::new(|| include_str!("../page/dist/hooks.js").into());

/// A function that turns the value of an expression into JSON.
pub(crate) static FORMAT: LazyLock<String> = LazyLock::new(|| include_str!("../page/dist/format.js").into());

/// A function that gives the file in a browser's PDF viewer.
pub(crate) const VIEWER: &str = include_str!("../page/dist/viewer.js");
