//! The scripts that run in pages, put together from their files.

use std::sync::{Arc, LazyLock};

macro_rules! page_files {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../page/", $name, ".js"))),*) };
}

/// Lives in the isolated world. The files share one scope, and constants come before their first use.
pub static PAGE: LazyLock<Arc<str>> = LazyLock::new(|| {
    #[rustfmt::skip]
    let files = page_files!(
        "text", "dom", "refusal", "channel", "roles", "names", "generated", "hints", "states", "values", "survey",
        "census", "content", "rows", "recycling", "records", "geometry", "modal", "covers", "areas", "sight", "clickable",
        "writer", "describe", "walk", "window", "observe", "pictures", "settle", "guard", "aim", "drag", "fields",
        "choices", "upload", "scroll", "locators", "storage", "api"
    );
    format!("if (!globalThis.tabhand?.call) {}", scoped(files)).into()
});

/// Lives in the page's own world.
pub(crate) static HOOKS: LazyLock<Arc<str>> =
    LazyLock::new(|| scoped(page_files!("hooks/wrap", "hooks/work", "hooks/report")).into());

/// A function that turns the value of an expression into JSON.
pub(crate) static FORMAT: LazyLock<String> = LazyLock::new(|| without_comments(page_files!("format")));

fn scoped(source: &str) -> String {
    format!("(() => {{ 'use strict';\n{}}})();", without_comments(source))
}

/// Every document parses the script, so lines that hold only a comment are not sent.
fn without_comments(source: &str) -> String {
    let is_comment = |line: &str| {
        let is_block = line.starts_with("/**") && line.find("*/").is_none_or(|end| end + 2 == line.len());
        is_block || line.starts_with("//") || line.starts_with("* ") || line == "*" || line == "*/"
    };
    source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !is_comment(line))
        .flat_map(|line| [line, "\n"])
        .collect()
}
