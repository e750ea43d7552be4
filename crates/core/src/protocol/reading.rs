//! The messages that read whole tables, and that find a page's article.

use super::Point;
use super::refusal::Mention;

requests! {
    /// What is waited for after a scroll.
    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Patience {
        /// The next frames, and rows that are known to be loading.
        Drawing,
        /// All the work that the scroll caused.
        Work,
        /// Any change to the table's text.
        Change,
    }

    pub(crate) struct Sweep {
        /// Where to scroll the table to, if anywhere.
        pub to: Option<Point>,
        pub patience: Patience,
    }
    pub(crate) struct LookAround {
        /// Whether the element is one of the rows, and not what holds them.
        pub is_row: bool,
    }
    pub(crate) struct LoadMore {}
    pub(crate) struct FindArticle {}
}

replies! {
    /// `top` and `end` are the scroll offsets at which the first and the last row are in sight.
    pub(crate) struct Swept { pub at: Point, pub size: Point, pub top: f64, pub end: Point }

    #[derive(Default)]
    pub(crate) struct Surroundings {
        /// The id of what holds the rows.
        pub holder: u32,
        /// Whether it keeps room for rows that it has not drawn.
        pub has_blank_room: bool,
        /// The control that shows more rows.
        pub next: Option<Mention>,
        /// Whether a pager stands on a later page than its first.
        pub has_earlier: bool,
        /// Texts nearby that read like `1 to 10 of 300`.
        pub ranges: Vec<(u32, u32, u32)>,
        /// That of the page's language, or nothing.
        pub decimal_mark: String,
    }

    pub(crate) struct Article {
        pub document: String,
        /// The ids of the elements that are no part of it.
        pub around: Vec<u32>,
    }
}
