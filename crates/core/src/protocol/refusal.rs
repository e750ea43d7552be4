//! How the page script names an element, and how it says no.

replies! {
    /// An element, as the page script names it outside a snapshot.
    #[derive(Default, PartialEq)]
    pub(crate) struct Mention {
        pub id: u32,
        pub role: String,
        pub name: String,
        pub icon: String,
        pub near: String,
        /// The other text of its row.
        pub row: String,
    }

    #[serde(tag = "why", rename_all_fields = "camelCase")]
    pub(crate) enum Refusal {
        OtherDocument,
        Stale { was: Option<Mention>, now: Option<Mention>, moved: Option<Mention> },
        Hidden { target: Option<Mention> },
        Covered { target: Option<Mention>, cover: Mention },
        Disabled { target: Mention },
        ReadOnly { target: Mention },
        Outside { target: Mention, size: (u32, u32) },
        NotField { target: Mention },
        NoCaret,
        Unfocusable { target: Mention, cover: Mention },
        TooLong { target: Mention, room: usize },
        BadValue { target: Mention, example: String },
        OneValue { target: Mention },
        NoOption { target: Mention, value: String, several: bool, options: Vec<String> },
        OptionDisabled { target: Mention, value: String },
        NotList { target: Mention },
        ShowsOnHover { target: Mention, trigger: Mention },
        Sealed { target: Mention },
        NotForPassword { target: Mention },
        NotPlain { target: Mention },
        NotForSecret,
        /// With a count of 1, the editor would not select it.
        NoPhrase { target: Mention, phrase: String, count: usize },
        NoDay { target: Mention, date: String, has_calendar: bool },

        // The page did not take what was sent. `holds` is `None` for a text that cannot be read or must not be shown.
        Reverted { target: Mention, value: String },
        KeysStopped { target: Mention, stray: Mention, holds: Option<String> },
        NotTaken { target: Mention, holds: Option<String> },
        /// A mask or a format made another number, date or text of it.
        OtherValue { target: Mention, wanted: String, holds: String },
        /// `nearest` is where its keys stopped, before it was set back.
        NotReached { target: Mention, wanted: String, nearest: Option<f64>, holds: String },
        ClickIgnored { target: Mention },
        /// A drawn label took no click, and seems to name this shape.
        BesideShape { target: Mention, shape: Mention },
        ToggleIgnored { target: Mention },
    }
}

impl Refusal {
    /// Whether input was sent, and the page did not take it.
    pub fn follows_input(&self) -> bool {
        use Refusal::*;
        matches!(
            self,
            Reverted { .. }
                | KeysStopped { .. }
                | NotTaken { .. }
                | OtherValue { .. }
                | NotReached { .. }
                | ClickIgnored { .. }
                | BesideShape { .. }
                | ToggleIgnored { .. }
        )
    }
}
