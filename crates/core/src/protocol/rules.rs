//! The names of the page script's rules, each with what it says of an element. `tabhand explain` prints them.

macro_rules! rules {
    ($($name:ident: $reason:literal,)*) => {
        replies! {
            #[derive(Copy, PartialEq, Eq)]
            pub(crate) enum Rule { $($name),* }
        }

        impl Rule {
            pub fn reason(self) -> &'static str {
                match self { $(Self::$name => $reason),* }
            }

            /// As the page script spells it, so that a search of its source finds the rule.
            pub fn name(self) -> String {
                let name = format!("{self:?}");
                name[..1].to_lowercase() + &name[1..]
            }
        }
    };
}

rules! {
    // Why an element has no line.
    UnshownTag: "a browser never shows such a tag's content",
    NotDisplayed: "it is not displayed",
    Transparent: "it is wholly transparent",
    Invisible: "its visibility is hidden",
    NoInk: "its text has no colour or no size",
    TextUnseen: "its text is transparent, tiny or indented out of sight",
    ClippedAway: "it is clipped to nothing, or placed off the page",
    OutOfReach: "no scrolling brings its box into sight",
    ShutBox: "it clips its content and has no room",
    TurnedAway: "its back is turned, and a style hides that",
    FadesIn: "it is transparent below the screen, and may show when it is scrolled to",
    NoArea: "it has no area, and nothing in it has",
    SmallCanvas: "it is a small canvas that takes no clicks",
    UpperLayer: "it lies on another canvas, whose line stands for both",
    IconShape: "it is a shape of a control's icon",
    BehindModal: "a modal dialog is open, and only that is shown",
    PastLimits: "the page is past the limits on size or depth",
    ClosedDetails: "it is closed, so only its summary is shown",
    Leaf: "its line stands for all that it holds",
    NotReached: "the walk did not come to it",
    DrawsWidget: "it only draws a part of a field, whose line says that",
    InLine: "it flows in its parent's text",
    NoRole: "it has no role and takes no clicks, so only its content is shown",
    PassesClicksOn: "it listens for the clicks of what it holds, so it is no control itself",

    // Why it has one.
    ByRole: "its tag or its role attribute gives it a role",
    Field: "it is a control by its tag or role",
    StandIn: "it hides a field, which is shown where the page draws it",
    ShownOnHover: "it shows only under the pointer",
    PointerCursor: "it shows a pointer cursor",
    Listener: "it listens for clicks, or is reached by keys",
    Label: "it is a field's label",
    Drawing: "it is a surface to draw or drop on",
    Chart: "its texts hold a scale, so it is a chart",
    DrawnList: "it is the list that the focused field has opened",
    Code: "it is a block of code",
    Formula: "it is a formula, which is written on one line",
    HangsIn: "its own box is out of reach, and its content is not",
    ScrolledByScript: "a script moves its content as the window scrolls",
    LetterBox: "it is one letter of a word",
    CutsOff: "it cuts off some of its content, and has no scroll bar",
    Undrawn: "it keeps room for items that it does not draw",
    Unloaded: "the page watches for it to come into sight, at the end of a list",
    Covered: "another box lies over it",
    DrawnSwitch: "it is drawn as a switch, and its knob gives its state",
    SeemsChosen: "a class or its look sets it apart from the like controls beside it",
    Container: "it scrolls, floats, or holds like items",

    // Where its name is from.
    NameByLabelledBy: "aria-labelledby",
    NameByAriaLabel: "aria-label",
    NameByHost: "its label, caption, alt or value",
    NameByContent: "its content",
    NameByTitle: "its title or placeholder",
    NameByNearText: "it has none, so the text beside it is given",
    NameByShownText: "it has none, so the text that it shows is given",
    NameByIcon: "it has none, so its icon is guessed",
    NameNone: "nothing names it",

    // What its ref holds to.
    KnownByAddress: "its role, its name and where it leads",
    KnownAmongAlike: "its row, which stands among rows with the same control",
    KnownByRow: "its role, its name and its row",
    KnownByName: "its role and its name, while it has no look-alike",
}

requests! {
    pub(crate) struct Explain {}
}

replies! {
    /// `of` names the ancestor that the rule was about. It is empty for the element itself.
    pub(crate) struct Decision { pub rule: Rule, pub of: String }

    pub(crate) struct Explanation {
        pub line: Vec<Decision>,
        pub name: String,
        pub naming: Rule,
        pub identity: Rule,
        /// The texts and the key that tell its row from others, or its address.
        pub marks: Vec<String>,
    }
}
