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

    #[serde(tag = "why")]
    pub(crate) enum Refusal {
        OtherDocument,
        Stale { was: Option<Mention>, now: Option<Mention>, moved: Option<Mention> },
        Hidden { target: Option<Mention> },
        Covered { target: Option<Mention>, cover: Mention },
        Disabled { target: Mention },
        ReadOnly { target: Mention },
        Outside { target: Mention, size: (u32, u32) },
        NotField { target: Mention },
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
        Reverted { target: Mention, value: String },
    }
}
