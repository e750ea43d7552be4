//! The messages about what is drawn on a canvas or as a chart.

use super::Point;

requests! {
    pub(crate) struct CheckLabelClick {}
    /// Begins to read a drawn grid by scrolling it, or a chart by its tooltips.
    pub(crate) struct BeginSurvey {}
    pub(crate) struct NextSurveyMove {}
}

replies! {
    #[serde(tag = "move", rename_all_fields = "camelCase")]
    pub(crate) enum SurveyMove {
        Hover { point: Point },
        Wheel { point: Point, by: (f64, f64) },
        End { read: Surveyed },
    }

    pub(crate) struct Surveyed {
        pub rows: Vec<Vec<String>>,
        /// Whether the first row is known to name the columns.
        pub has_header: bool,
        pub doubt: Option<Doubt>,
    }

    /// Why the rows may not be all.
    #[derive(Copy, PartialEq, Eq)]
    pub(crate) enum Doubt { Tooltips, TooltipsCutShort, Unswept }
}
