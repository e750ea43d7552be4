//! Turns the raw tree of a page into what an agent reads: prune, then fold, page, search or diff, then render.
//!
//! Everything here is a pure function. Trees come from untrusted pages, so no input may cause a panic.
//! This crate serves `tabhand-core`; programs use the `tabhand` crate.

mod diff;
mod durable;
mod find;
mod flags;
mod fold;
mod kept;
mod locate;
mod locator;
mod markdown;
mod moves;
mod node;
mod paging;
mod prune;
mod rank;
mod raw;
mod render;
mod stable;
mod table;
mod text;
mod tokens;
mod tree;

pub use diff::{Focus, diff, scrolled_in};
pub use durable::{by_looks, by_words};
pub use find::{find, role_to_find};
pub use flags::{Flags, Place};
pub use fold::fold;
pub use kept::without_kept_links;
pub use locate::{Candidate, Facts, Row, is_field_role};
pub use locator::{Locator, Part, Pattern, Selector, Wanted, read_quoted};
pub use markdown::markdown;
pub use node::{Details, Handle, More, Node, Paint, Position};
pub use paging::{Pages, text_pages};
pub use prune::prune;
pub use rank::rank;
pub use raw::{RawNodes, known_role};
pub use render::{Format, Header, Printed, Refs, Rendered, mention};
pub use stable::{CLICKABLE_MARK, is_control_role, lone_line};
pub use table::{
    Added, Cell, Grid, MAX_CELLS, MAX_TABLE_BYTES, Missing, Sheet, Source, Table, TableFormat, TooLarge, plain_text,
    source_around, sources,
};
pub use text::{MAX_NAME_CHARS, fold_case, nearest, plain_url, quote, shorten};
pub use tokens::{estimate_tokens, fitting_prefix};
pub use tree::{Entry, Tree};

/// The smallest budget: enough for the header, one line and the folds.
pub const MIN_BUDGET: usize = 200;
