//! The messages that keep secrets, a person's typing and the clipboard where they belong.

/// One form of what a clipboard holds.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct ClipboardItem {
    pub mime: String,
    pub data: String,
    pub is_base64: bool,
}

requests! {
    #[derive(Copy)]
    pub(crate) enum Texts {
        /// The values of fields.
        Fields,
        /// All that a picture can show.
        Shown,
        /// All that a selector can test: each attribute, and the text.
        Markup,
    }

    pub(crate) struct Origin {}
    pub(crate) struct ListTexts { pub of: Texts }
    /// `texts` are places in the last list.
    pub(crate) struct SealFields { pub texts: Vec<usize>, pub mask: String }
    pub(crate) struct Veil { pub texts: Vec<usize>, pub is_for_print: bool }
    pub(crate) struct Unveil {}
    pub(crate) struct SealedStop {}
    /// With no text, it only reads.
    pub(crate) struct PersonTypes { pub text: String }
    pub(crate) struct PersonPoints {}
    /// A drop-down's value is its option's place.
    pub(crate) struct PersonPicks { pub value: String }
    pub(crate) struct OfferClipboard { pub items: Vec<ClipboardItem> }
}

replies! {
    pub(crate) struct PageText { pub text: String, pub attribute: String }

    /// What a sealed field holds. A person's text has no mask of its own.
    pub(crate) struct SealedText { pub text: String, pub mask: String }

    pub(crate) struct PersonTyped { pub document: String, pub origin: String, pub texts: Vec<SealedText> }

    /// `kind` is `select`, or the type of an input.
    #[derive(serde::Serialize)]
    pub(crate) struct Picker { pub kind: String, pub value: String, pub min: String, pub max: String, pub options: Vec<PickerOption> }

    #[derive(serde::Serialize)]
    pub(crate) struct PickerOption { pub label: String, pub is_off: bool }

    pub(crate) struct Copied {
        pub items: Vec<ClipboardItem>,
        /// The text that the selection was part of. `None` if that cannot be read.
        pub around: Option<String>,
    }

    /// What a walk tells the core, and no reply shows.
    #[derive(Default)]
    #[serde(default)]
    pub(crate) struct Private {
        pub sealed: Vec<SealedText>,
        /// The values of short fields that are not sealed, joined: a browser restores the boxes of a code one by one.
        pub boxes: String,
        pub copied: Option<Copied>,
        /// Whether the document is an answer of an API, and no page.
        pub is_json: bool,
    }
}
