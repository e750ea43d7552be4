//! Prunes, folds, diffs and renders page trees for tabhand.

/// How a snapshot is written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One node a line, indented.
    #[default]
    Tree,
    /// Controls only.
    Interactive,
    /// Controls only, each acted on by its index.
    Indexed,
    /// The tree as JSON.
    Json,
}

/// Estimates the tokens of a text.
pub fn estimate_tokens(text: &str) -> usize {
    text.len() / 3
}

/// Quotes and escapes page text.
pub fn quote(text: &str) -> String {
    format!("{text:?}")
}
