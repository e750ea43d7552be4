//! The calls that Rust makes to the page script: one request type and one reply type for each method.
//!
//! A test writes these types to `page/protocol.d.ts`, against which the page script is type-checked.

/// Declares what Rust sends.
macro_rules! requests {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares what the page script sends back.
macro_rules! replies {
    ($($item:item)*) => {$(
        #[derive(Debug, Clone, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

mod acting;
mod drawn;
mod fields;
mod observing;
mod private;
mod reading;
mod refusal;
mod rules;
mod storage;
mod trace;
#[cfg(test)]
mod typescript;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use acting::*;
pub(crate) use drawn::*;
pub(crate) use fields::*;
pub(crate) use observing::*;
pub(crate) use private::*;
pub(crate) use reading::*;
pub(crate) use refusal::*;
pub(crate) use rules::*;
pub(crate) use storage::*;
pub(crate) use trace::*;

/// A call to the page script.
pub(crate) trait Request: Serialize + Send + Sync {
    const METHOD: &'static str;
    /// Whether it changes the page, as input does.
    const IS_INPUT: bool;
    type Reply: DeserializeOwned + Send;
}

/// Lists the methods. One that is `on element` gets the `id` of a node beside its own fields, or 0 for none.
macro_rules! methods {
    ($($method:literal $(on $element:ident)? $(as $input:ident)?: $request:ty => $reply:ty;)*) => {
        $(impl Request for $request {
            const METHOD: &'static str = $method;
            const IS_INPUT: bool = !stringify!($($input)?).is_empty();
            type Reply = $reply;
        })*

        #[cfg(test)]
        fn declare_methods(file: &mut typescript::Declarations) {
            $(file.method::<$request, $reply>($method, !stringify!($($element)?).is_empty());)*
        }
    };
}

methods! {
    "observe": Observe => RawPage;
    "mention" on element: Describe => Mention;
    "pointAt": PointAt => Option<Mention>;
    "listImages": ListImages => Vec<crate::output::Image>;
    "offerViewer": OfferViewer => bool;
    "measure": Measure => Measured;
    "behaviours": Behaviours => Vec<RawBehaviour>;
    "looks": Looks => RawLooks;
    "bring": Bring => ();
    "cutOff": CutOff => Vec<u32>;
    "selectElements": SelectElements => Selected;
    "insideSelector": InsideSelector => Option<Vec<u32>>;
    "rowsAround": RowsAround => Vec<RowText>;
    "wordsOf": WordsOf => Vec<Vec<String>>;
    "hintsOf": HintsOf => Vec<Hints>;
    "readSource": ReadSource => Option<String>;
    "mainButton": MainButton => Option<u32>;
    "findOpeners": FindOpeners => Vec<Opener>;
    "explain" on element: Explain => Explanation;
    "marksOf" on element: MarksOf => Marks;
    "keysOf" on element: KeysOf => Keys;
    "pageTools": ListPageTools => Vec<crate::output::PageTool>;
    "runPageTool" as input: RunPageTool => PageToolResult;
    "readStorage": ReadStorage => Option<Stored>;
    "wholeStorage": WholeStorage => Option<Stored>;
    "writeStorage": WriteStorage => Option<String>;

    "begin": Begin => Begun;
    "end": End => ();
    "focused": Focused => Focus;
    "keyHandled": KeyHandled => bool;
    "delivery": AskDelivery => Option<Delivery>;
    "settle": SettleLimits => Settled;
    "nextFrame": NextFrame => ();
    "nextChange": NextChange => ();
    "aim" on element: Aim => Ready<()>;
    "aimThrough" on element: AimThrough => Aimed;
    "aimDrop" on element: AimDrop => Aimed;
    "checkLabelClick" on element: CheckLabelClick => ();
    "isBeside" on element: IsBeside => Option<bool>;
    "takeTrace": TakeTrace => Vec<Traced>;
    "dragByEvents" as input: DragByEvents => ();
    "readyScroll" on element: ReadyScroll => Wheel;
    "finishScroll": FinishScroll => Option<bool>;
    "sweep" on element: Sweep => Swept;
    "lookAround" on element: LookAround => Surroundings;
    "loadMore" on element: LoadMore => bool;
    "beginSurvey" on element: BeginSurvey => bool;
    "nextSurveyMove": NextSurveyMove => SurveyMove;
    "findArticle": FindArticle => Option<Article>;

    "beginSetting" on element: Wish => Ready<FirstTurn>;
    "nextMove": NextMove => Turn;
    "makeMove" as input: MakeMove => Turn;
    "checked" on element: Checked => Option<bool>;
    "checkAmount" on element: CheckAmount => ();
    "finishForm" on element: FinishForm => FormEnding;

    "origin": Origin => String;
    "listTexts": ListTexts => Vec<PageText>;
    "sealFields": SealFields => ();
    "veil": Veil => bool;
    "unveil": Unveil => bool;
    "sealedStop": SealedStop => Option<Mention>;
    "personTypes": PersonTypes => PersonTyped;
    "personPoints": PersonPoints => Option<Picker>;
    "personPicks": PersonPicks => ();
    "offerClipboard": OfferClipboard => ();
}

/// The one method that is answered at once, whatever else the page script is doing. It tells whether a walk was cut off.
pub(crate) const PING: &str = "ping";

/// The document, and the node in it, that a request is for. Any other document refuses it.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Address<'a> {
    pub document: &'a str,
    pub id: u32,
    /// How many milliseconds the node may take to be ready.
    pub wait: u32,
    /// Whether the action has sent input already, so that its change must still be compared with its start.
    pub continues: bool,
}

/// What every request tells the page script of its task.
#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Circumstances<'a> {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_handed_over: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_near_secret: bool,
    /// Only for a page that is allowed to read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clipboard: Option<&'a [ClipboardItem]>,
}

pub(crate) fn encode(request: &impl Request, address: Option<Address<'_>>, circumstances: Circumstances<'_>) -> String {
    #[derive(Serialize)]
    struct Envelope<'a, R> {
        #[serde(flatten)]
        address: Option<Address<'a>>,
        #[serde(flatten)]
        request: &'a R,
        #[serde(flatten)]
        circumstances: Circumstances<'a>,
    }
    serde_json::to_string(&Envelope { address, request, circumstances })
        .expect("a request is a struct with string keys")
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Response<T> {
    Ok(T),
    Refused(Box<Refusal>),
}
