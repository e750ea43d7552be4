// Do not edit. `UPDATE_PROTOCOL=1 cargo test --workspace --lib protocol` writes this from src/protocol.

declare namespace Protocol {
type Selector = { kind: 'css' | 'xpath' | 'id' | 'testid' | 'column', text: string }
  | { kind: 'item', text: { words: string, place: string } };
type Rect = { x: number, y: number, width: number, height: number };
/** A request about one element. */
type On<T> = T & { id: number };
/** A field that may be null may also be left out. */
type Sparse<T> = { [K in keyof T as null extends T[K] ? never : K]: T[K] } & Partial<T>;
type Aim = { 
/**
 * From the element's top left corner.
 */
offset: Point | null, 
/**
 * Whether a button will be pressed, so that a guard must watch where it lands.
 */
presses: boolean, drags: boolean, };
type AimDrop = { 
/**
 * Whether its top left corner is wanted, and not its middle.
 */
corner: boolean, side: Side | null, 
/**
 * What is being dragged, or 0 if that is not in this document.
 */
source: number, };
/**
 * Carries a point of a child frame into the document that holds the frame.
 */
type AimThrough = { point: Point, presses: boolean, };
/**
 * What the page script says of an element that it has made ready.
 */
type Aimed = { target: Mention, point: Point | null, 
/**
 * The screen just before the action, if the last observation no longer shows it.
 */
before: RawPage | null, draggable: boolean, 
/**
 * Whether the layout may yet change: after a scroll, or because a press there blurs a text field.
 */
mayShift: boolean, };
type Article = { document: string, 
/**
 * The ids of the elements that are no part of it.
 */
around: Array<number>, };
type AskDelivery = Record<symbol, never>;
type Begin = Record<symbol, never>;
/**
 * Begins to read a drawn grid by scrolling it, or a chart by its tooltips.
 */
type BeginSurvey = Record<symbol, never>;
type Begun = { before: RawPage | null, 
/**
 * The frame element that has the focus.
 */
frame: number | null, };
type Behaviours = { ids: Array<number>, ignored: Array<number>, };
/**
 * With no node, all that was scrolled for this goes back.
 */
type Bring = { node: number | null, };
/**
 * The addresses that an action's own work asked for, what it threw, and the failures that it may have caught.
 */
type Caused = { requests: Array<string>, writes: Array<Write>, exceptions: Array<string>, rejections: Array<string>, };
type CheckAmount = { wanted: string, };
type CheckLabelClick = Record<symbol, never>;
type Checked = Record<symbol, never>;
type Chooser = { multiple: boolean, folder: boolean, 
/**
 * Whether it is the page script's own, whose files are then dropped on the element.
 */
drops: boolean, };
/**
 * One form of what a clipboard holds.
 */
type ClipboardItem = { mime: string, data: string, isBase64: boolean, };
type Copied = { items: Array<ClipboardItem>, 
/**
 * The text that the selection was part of. `None` if that cannot be read.
 */
around: string | null, };
type CutOff = { ids: Array<number>, };
/**
 * `of` names the ancestor that the rule was about. It is empty for the element itself.
 */
type Decision = { rule: Rule, of: string, };
/**
 * Whether guarded input reached its target.
 */
type Delivery = { "state": "waiting" } | { "state": "delivered" } | { "state": "missed" } | { "state": "stopped", stray: Mention, };
type Describe = Record<symbol, never>;
/**
 * Which way to scroll.
 */
type Direction = "up" | "down" | "left" | "right" | "top" | "bottom" | "leftmost" | "rightmost";
/**
 * Why the rows may not be all.
 */
type Doubt = "tooltips" | "tooltipsCutShort" | "unswept";
type DragByEvents = { from: number, to: number, at: Point | null, side: Side | null, };
type End = Record<symbol, never>;
type Explain = Record<symbol, never>;
type Explanation = { line: Array<Decision>, name: string, naming: Rule, identity: Rule, 
/**
 * The texts and the key that tell its row from others, or its address.
 */
marks: Array<string>, };
type Extent = "screen" | "baseline" | "changes" | "whole";
type FindArticle = Record<symbol, never>;
type FindOpeners = { needle: string, };
type FinishForm = { submits: boolean, };
type FinishScroll = { wheeled: boolean, };
type FirstTurn = { isSecret: boolean, isPassword: boolean, turn: Turn, };
type Focus = { document: string, id: number, isPassword: boolean, };
type Focused = Record<symbol, never>;
type FormEnding = { button: number | null, takesEnter: boolean, };
type Held = { "as": "typed", read: ReadAs, } | { "as": "chosen", labels: Array<string>, } | { "as": "phrase", text: string, } | { "as": "toggled", isOn: boolean, } | { "as": "files", taken: number | null, };
/**
 * What a control's markup says of its purpose.
 */
type Hints = { own: string, 
/**
 * That of its form.
 */
around: string, };
type HintsOf = { ids: Array<number>, };
/**
 * An image on the page.
 */
type Image = { 
/**
 * Its absolute URL.
 */
src: string, 
/**
 * Its text alternative.
 */
alt: string, 
/**
 * Its own width in pixels.
 */
width: number, 
/**
 * Its own height in pixels.
 */
height: number, };
type InsideSelector = { selector: Selector, ids: Array<number>, };
/**
 * Which tool asks. A form's field is set in whatever way suits it.
 */
type Intent = "type" | "select" | "fill" | "upload";
type IsBeside = { other: number, side: Side, };
type KeyHandled = Record<symbol, never>;
/**
 * The texts that could tell an element's row from others, nearest first.
 */
type Keys = { keys: Array<RawKey>, isInMenu: boolean, };
type KeysOf = Record<symbol, never>;
type ListImages = Record<symbol, never>;
type ListPageTools = Record<symbol, never>;
type ListTexts = { of: Texts, };
type LoadMore = Record<symbol, never>;
type LookAround = { 
/**
 * Whether the element is one of the rows, and not what holds them.
 */
isRow: boolean, };
/**
 * The ids of the ignored regions, by their document's token.
 */
type Looks = { ignored: { [key in string]: Array<number> }, };
type MainButton = { ids: Array<number>, };
/**
 * Lets the page script make its own move, and asks for the next.
 */
type MakeMove = Record<symbol, never>;
/**
 * What the markup says of an element, without its generated ids and classes.
 */
type Marks = { element: Mention, 
/**
 * Its test id, id, and name or address.
 */
lasting: Selector[], classes: string | null, path: string, secret: boolean, };
type MarksOf = Record<symbol, never>;
type Measure = { ids: Array<number>, };
/**
 * Where a table is scrolled to, how much of it is in sight, and how far it can go.
 */
type Measured = { boxes: Array<ScaledRect | null>, isScrolledAway: boolean, screen: Rect, page: [number, number], };
/**
 * An element, as the page script names it outside a snapshot.
 */
type Mention = { id: number, role: string, name: string, icon: string, near: string, 
/**
 * The other text of its row.
 */
row: string, };
type Move = { "move": "keys", chords: Array<string>, text: string, } | { "move": "insert", text: string, } | { "move": "click", id: number, } | { "move": "doubleClick", id: number, } | { "move": "hover", id: number, } | { "move": "wheel", point: Point, pixels: number, } | { "move": "files", chooser: Chooser, } | { "move": "script" } | { "move": "settle" } | { "move": "end", refusal: Refusal | null, hasChanged: boolean, };
type NextChange = Record<symbol, never>;
type NextFrame = Record<symbol, never>;
type NextMove = { 
/**
 * Whether the last move could not be made.
 */
hasFailed: boolean, };
type NextSurveyMove = Record<symbol, never>;
type Observe = { extent: Extent, 
/**
 * How many characters off screen to walk, to learn whether the page fits.
 */
allowance: number, 
/**
 * The id of the one element or section to walk.
 */
scope: number | null, 
/**
 * Whether a whole page tells what is on screen.
 */
placed: boolean, 
/**
 * Whether links carry their addresses.
 */
links: boolean, 
/**
 * Whether rows, cells and cards say where they stand.
 */
positions: boolean, 
/**
 * Text that holds this gets a handle.
 */
needle: string, 
/**
 * The ids of elements to leave out, by their documents' tokens.
 */
skip: { [key in string]: Array<number> } | null, settle: SettleLimits | null, };
type OfferClipboard = { items: Array<ClipboardItem>, };
type OfferViewer = Record<symbol, never>;
/**
 * A control that opens a closed part of the page, and the texts in there that hold the needle.
 */
type Opener = { control: Mention, texts: Array<string>, };
type Origin = Record<symbol, never>;
type PageText = { text: string, attribute: string, };
/**
 * A tool that a page offers to agents, by WebMCP. All of it is page text.
 */
type PageTool = { name: string, description: string, inputs: Array<string>, };
type PageToolResult = { "returned": string } | { "threw": string };
/**
 * Work of an action that has not ended.
 */
type PageWork = { kind: string, label: string, };
/**
 * What is waited for after a scroll.
 */
type Patience = "drawing" | "work" | "change";
/**
 * A drop-down's value is its option's place.
 */
type PersonPicks = { value: string, };
type PersonPoints = Record<symbol, never>;
type PersonTyped = { document: string, origin: string, texts: Array<SealedText>, };
/**
 * With no text, it only reads.
 */
type PersonTypes = { text: string, };
/**
 * `kind` is `select`, or the type of an input.
 */
type Picker = { kind: string, value: string, min: string, max: string, options: Array<PickerOption>, };
type PickerOption = { label: string, isOff: boolean, };
/**
 * Where a text goes.
 */
type Place = "whole" | "end" | "caret";
/**
 * In CSS pixels.
 */
type Point = { x: number, y: number, };
type PointAt = { x: number, y: number, };
/**
 * What a walk tells the core, and no reply shows.
 */
type Private = { sealed: Array<SealedText>, 
/**
 * The values of short fields that are not sealed, joined: a browser restores the boxes of a code one by one.
 */
boxes: string, copied: Copied | null, 
/**
 * Whether the document is an answer of an API, and no page.
 */
isJson: boolean, };
/**
 * A prompt of the browser's own that was kept from opening. No input reaches a page while one is open.
 */
type Prompt = { "for": "otherProgram", url: string, } | { "for": "passkey" } | { "for": "filePicker" } | { "for": "print" } | { "for": "printFrame" } | { "for": "permission", name: string, origin: string, };
type RawBehaviour = { obstacle: RawObstacle | null, target: string | null, formerTarget: string | null, sends: Array<string>, options: Array<[string, string]>, };
type RawKey = { words: string, place: string, isOwn: boolean, isInRow: boolean, };
type RawLooks = { unseen: Array<UnseenText>, inkless: Array<string>, marked: Array<[string, string]>, };
/**
 * A cover comes with its tag, id and classes.
 */
type RawObstacle = { "covered": [Mention | null, string] } | "noPointer" | "formBlocked";
/**
 * One walk of one document.
 */
type RawPage = { document: string, url: string, origin: string, title: string, status: number, screens: [number, number], nodes: unknown[], counted: boolean, cut: boolean, section: number, frames: Array<number>, 
/**
 * How many offered elements may have a closed shadow root.
 */
closedHosts: number, hooked: boolean, webMcp: boolean, loading: boolean, pixels: number, 
/**
 * Whether the document is a PDF, which has no nodes here.
 */
pdf: boolean, settled?: Settled, private?: Private, };
/**
 * What reading a field back gave.
 */
type ReadAs = { "is": "same" } | { "is": "other", "text": string | null } | { "is": "interrupted" } | { "is": "unreadable" } | { "is": "consumed" };
/**
 * A source map's text, or for a script the address of its map.
 */
type ReadSource = { url: string, isScript: boolean, };
type ReadStorage = { 
/**
 * Whether to answer even if nothing changed since the last time.
 */
always: boolean, };
type Ready<T> = { aimed: Aimed, more: T, };
type ReadyScroll = { direction: Direction, skipsClipped: boolean, };
type Refusal = { "why": "otherDocument" } | { "why": "stale", was: Mention | null, now: Mention | null, moved: Mention | null, } | { "why": "hidden", target: Mention | null, } | { "why": "covered", target: Mention | null, cover: Mention, } | { "why": "disabled", target: Mention, } | { "why": "readOnly", target: Mention, } | { "why": "outside", target: Mention, size: [number, number], } | { "why": "notField", target: Mention, } | { "why": "noCaret" } | { "why": "unfocusable", target: Mention, cover: Mention, } | { "why": "tooLong", target: Mention, room: number, } | { "why": "badValue", target: Mention, example: string, } | { "why": "oneValue", target: Mention, } | { "why": "noOption", target: Mention, value: string, several: boolean, options: Array<string>, } | { "why": "optionDisabled", target: Mention, value: string, } | { "why": "notList", target: Mention, } | { "why": "showsOnHover", target: Mention, trigger: Mention, } | { "why": "sealed", target: Mention, } | { "why": "notForPassword", target: Mention, } | { "why": "notPlain", target: Mention, } | { "why": "notForSecret" } | { "why": "noPhrase", target: Mention, phrase: string, count: number, } | { "why": "noDay", target: Mention, date: string, hasCalendar: boolean, } | { "why": "reverted", target: Mention, value: string, } | { "why": "keysStopped", target: Mention, stray: Mention, holds: string | null, } | { "why": "notTaken", target: Mention, holds: string | null, } | { "why": "otherValue", target: Mention, wanted: string, holds: string, } | { "why": "notReached", target: Mention, wanted: string, nearest: number | null, holds: string, } | { "why": "clickIgnored", target: Mention, } | { "why": "besideShape", target: Mention, shape: Mention, } | { "why": "toggleIgnored", target: Mention, };
/**
 * The row around an element, which needs no markup.
 */
type RowText = { pieces: Array<string>, isItem: boolean, };
type RowsAround = { ids: Array<number>, };
type Rule = "unshownTag" | "notDisplayed" | "transparent" | "invisible" | "noInk" | "textUnseen" | "clippedAway" | "outOfReach" | "shutBox" | "turnedAway" | "fadesIn" | "noArea" | "smallCanvas" | "upperLayer" | "iconShape" | "behindModal" | "pastLimits" | "closedDetails" | "leaf" | "notReached" | "drawsWidget" | "inLine" | "noRole" | "passesClicksOn" | "byRole" | "field" | "standIn" | "shownOnHover" | "pointerCursor" | "listener" | "label" | "drawing" | "chart" | "drawnList" | "code" | "formula" | "hangsIn" | "scrolledByScript" | "letterBox" | "cutsOff" | "undrawn" | "unloaded" | "covered" | "drawnSwitch" | "seemsChosen" | "container" | "nameByLabelledBy" | "nameByAriaLabel" | "nameByHost" | "nameByContent" | "nameByTitle" | "nameByNearText" | "nameByShownText" | "nameByIcon" | "nameNone" | "knownByAddress" | "knownAmongAlike" | "knownByRow" | "knownByName";
type RunPageTool = { name: string, inputs: string, };
type ScaledRect = { x: number, y: number, width: number, height: number, 
/**
 * For a frame, how large its content is drawn.
 */
scale?: number, };
/**
 * `texts` are places in the last list.
 */
type SealFields = { texts: Array<number>, mask: string, };
type SealedStop = Record<symbol, never>;
/**
 * What a sealed field holds. A person's text has no mask of its own.
 */
type SealedText = { text: string, mask: string, };
type Secrecy = { 
/**
 * The text as it was written.
 */
mask: string, 
/**
 * Whether the secret goes only into a field that can be sealed.
 */
isGuarded: boolean, 
/**
 * Whether it goes only into a password field.
 */
isPassword: boolean, };
type SelectElements = { selector: Selector, 
/**
 * The ids that have a line.
 */
listed: Array<number>, };
type Selected = "invalid" | "tooMany" | { "found": { listed: Array<number>, others: Array<Unlisted>, } };
/**
 * How long the page script may wait, in milliseconds, and for which action.
 */
type SettleLimits = { 
/**
 * Tells one action from the next.
 */
action: number, 
/**
 * How long ago the action began.
 */
since: number, limit: number, 
/**
 * The action was in another frame, so this one waits only if it has work.
 */
otherFrame: boolean, 
/**
 * The agent has asked to wait, so also for the work that the last reply only named.
 */
patient: boolean, };
/**
 * What the page script saw of an action.
 */
type Settled = { delivery: Delivery | null, busy: PageWork | null, 
/**
 * Work that was not waited for.
 */
later: PageWork | null, 
/**
 * What a new document's `<meta http-equiv=refresh>` says.
 */
refresh: string | null, changed: boolean, chooser: boolean, download: boolean, closing: boolean, prompts: Array<Prompt>, caused: Caused | null, wall: Wall | null, };
/**
 * Where an item goes in a list, by another.
 */
type Side = "before" | "after";
/**
 * One item of local storage.
 */
type StorageItem = { 
/**
 * Its key.
 */
name: string, 
/**
 * Its value.
 */
value: string, };
/**
 * What a document's origin keeps.
 */
type Stored = { origin: string, localStorage: Array<StorageItem>, 
/**
 * `None` if they were not read.
 */
databases: unknown[] | null, hasSession: boolean, leftOut: Array<string>, };
type Surroundings = { 
/**
 * The id of what holds the rows.
 */
holder: number, 
/**
 * Whether it keeps room for rows that it has not drawn.
 */
hasBlankRoom: boolean, 
/**
 * The control that shows more rows.
 */
next: Mention | null, 
/**
 * Whether a pager stands on a later page than its first.
 */
hasEarlier: boolean, 
/**
 * Texts nearby that read like `1 to 10 of 300`.
 */
ranges: Array<[number, number, number]>, 
/**
 * That of the page's language, or nothing.
 */
decimalMark: string, };
type SurveyMove = { "move": "hover", point: Point, } | { "move": "wheel", point: Point, by: [number, number], } | { "move": "end", read: Surveyed, };
type Surveyed = { rows: Array<Array<string>>, 
/**
 * Whether the first row is known to name the columns.
 */
hasHeader: boolean, doubt: Doubt | null, };
type Sweep = { 
/**
 * Where to scroll the table to, if anywhere.
 */
to: Point | null, patience: Patience, };
/**
 * `top` and `end` are the scroll offsets at which the first and the last row are in sight.
 */
type Swept = { at: Point, size: Point, top: number, end: Point, };
type TakeTrace = Record<symbol, never>;
type Texts = "fields" | "shown" | "markup";
type TraceStep = "redrawn" | "moving" | "covered" | "scrolled" | "waited" | "aimed" | "guarded" | "widget" | "move" | "judged" | "busy";
/**
 * `detail` is a word of the page script's own, such as the name of a widget or of a refusal.
 */
type Traced = { step: TraceStep, of: Mention | null, detail: string, times: number, };
type Turn = { move: Move, 
/**
 * What is true if the page goes on at this move, or at the end.
 */
held: Held | null, };
/**
 * A match that has no line of its own.
 */
type Unlisted = { element: Mention, anchor: number, shown: boolean, };
/**
 * `beside` is all the text of its line, and `twins` counts the earlier lines that have just the same.
 */
type UnseenText = { text: string, beside: Array<string>, twins: number, };
type Unveil = Record<symbol, never>;
type Veil = { texts: Array<number>, isForPrint: boolean, };
/**
 * What stands between the agent and a page.
 */
type Wall = "login" | "code" | "botCheck";
type Wheel = { 
/**
 * Where the wheel moves the right box; otherwise the page script moves it.
 */
point: Point | null, by: [number, number], 
/**
 * Whether the box has no scroll bar, and may only clip its content.
 */
isGuess: boolean, };
/**
 * Unlike a checkpoint, it waits for the databases however long they take.
 */
type WholeStorage = Record<symbol, never>;
/**
 * What a widget should hold.
 */
type Wish = { intent: Intent, values: Array<string>, place: Place, 
/**
 * The part of the text that the value replaces.
 */
phrase: string | null, secret: Secrecy | null, 
/**
 * Whether the backend can insert a text, as an input method does.
 */
canInsert: boolean, 
/**
 * Whether only a click can bring the focus into this frame.
 */
clicksToFocus: boolean, };
type WordsOf = { ids: Array<number>, };
/**
 * A request with another method than `GET`, `HEAD` and `OPTIONS`.
 */
type Write = { method: string, url: string, };
type WriteStorage = { items: Array<StorageItem>, databases: any[], };

interface Methods {
  observe: (request: Observe) => RawPage | Promise<RawPage>;
  mention: (request: On<Describe>) => Mention | Promise<Mention>;
  pointAt: (request: PointAt) => Mention | null | Promise<Mention | null>;
  listImages: (request: ListImages) => Array<Image> | Promise<Array<Image>>;
  offerViewer: (request: OfferViewer) => boolean | Promise<boolean>;
  measure: (request: Measure) => Measured | Promise<Measured>;
  behaviours: (request: Behaviours) => Array<RawBehaviour> | Promise<Array<RawBehaviour>>;
  looks: (request: Looks) => RawLooks | Promise<RawLooks>;
  bring: (request: Bring) => null | Promise<null>;
  cutOff: (request: CutOff) => Array<number> | Promise<Array<number>>;
  selectElements: (request: SelectElements) => Selected | Promise<Selected>;
  insideSelector: (request: InsideSelector) => Array<number> | null | Promise<Array<number> | null>;
  rowsAround: (request: RowsAround) => Array<RowText> | Promise<Array<RowText>>;
  wordsOf: (request: WordsOf) => Array<Array<string>> | Promise<Array<Array<string>>>;
  hintsOf: (request: HintsOf) => Array<Hints> | Promise<Array<Hints>>;
  readSource: (request: ReadSource) => string | null | Promise<string | null>;
  mainButton: (request: MainButton) => number | null | Promise<number | null>;
  findOpeners: (request: FindOpeners) => Array<Opener> | Promise<Array<Opener>>;
  explain: (request: On<Explain>) => Explanation | Promise<Explanation>;
  marksOf: (request: On<MarksOf>) => Marks | Promise<Marks>;
  keysOf: (request: On<KeysOf>) => Keys | Promise<Keys>;
  pageTools: (request: ListPageTools) => Array<PageTool> | Promise<Array<PageTool>>;
  runPageTool: (request: RunPageTool) => PageToolResult | Promise<PageToolResult>;
  readStorage: (request: ReadStorage) => Stored | null | Promise<Stored | null>;
  wholeStorage: (request: WholeStorage) => Stored | null | Promise<Stored | null>;
  writeStorage: (request: WriteStorage) => string | null | Promise<string | null>;
  begin: (request: Begin) => Begun | Promise<Begun>;
  end: (request: End) => null | Promise<null>;
  focused: (request: Focused) => Focus | Promise<Focus>;
  keyHandled: (request: KeyHandled) => boolean | Promise<boolean>;
  delivery: (request: AskDelivery) => Delivery | null | Promise<Delivery | null>;
  settle: (request: SettleLimits) => Settled | Promise<Settled>;
  nextFrame: (request: NextFrame) => null | Promise<null>;
  nextChange: (request: NextChange) => null | Promise<null>;
  aim: (request: On<Aim>) => Ready<null> | Promise<Ready<null>>;
  aimThrough: (request: On<AimThrough>) => Aimed | Promise<Aimed>;
  aimDrop: (request: On<AimDrop>) => Aimed | Promise<Aimed>;
  checkLabelClick: (request: On<CheckLabelClick>) => null | Promise<null>;
  isBeside: (request: On<IsBeside>) => boolean | null | Promise<boolean | null>;
  takeTrace: (request: TakeTrace) => Array<Traced> | Promise<Array<Traced>>;
  dragByEvents: (request: DragByEvents) => null | Promise<null>;
  readyScroll: (request: On<ReadyScroll>) => Wheel | Promise<Wheel>;
  finishScroll: (request: FinishScroll) => boolean | null | Promise<boolean | null>;
  sweep: (request: On<Sweep>) => Swept | Promise<Swept>;
  lookAround: (request: On<LookAround>) => Surroundings | Promise<Surroundings>;
  loadMore: (request: On<LoadMore>) => boolean | Promise<boolean>;
  beginSurvey: (request: On<BeginSurvey>) => boolean | Promise<boolean>;
  nextSurveyMove: (request: NextSurveyMove) => SurveyMove | Promise<SurveyMove>;
  findArticle: (request: FindArticle) => Article | null | Promise<Article | null>;
  beginSetting: (request: On<Wish>) => Ready<FirstTurn> | Promise<Ready<FirstTurn>>;
  nextMove: (request: NextMove) => Turn | Promise<Turn>;
  makeMove: (request: MakeMove) => Turn | Promise<Turn>;
  checked: (request: On<Checked>) => boolean | null | Promise<boolean | null>;
  checkAmount: (request: On<CheckAmount>) => null | Promise<null>;
  finishForm: (request: On<FinishForm>) => FormEnding | Promise<FormEnding>;
  origin: (request: Origin) => string | Promise<string>;
  listTexts: (request: ListTexts) => Array<PageText> | Promise<Array<PageText>>;
  sealFields: (request: SealFields) => null | Promise<null>;
  veil: (request: Veil) => boolean | Promise<boolean>;
  unveil: (request: Unveil) => boolean | Promise<boolean>;
  sealedStop: (request: SealedStop) => Mention | null | Promise<Mention | null>;
  personTypes: (request: PersonTypes) => PersonTyped | Promise<PersonTyped>;
  personPoints: (request: PersonPoints) => Picker | null | Promise<Picker | null>;
  personPicks: (request: PersonPicks) => null | Promise<null>;
  offerClipboard: (request: OfferClipboard) => null | Promise<null>;
}
}
