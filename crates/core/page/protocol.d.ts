// Do not edit. `UPDATE_PROTOCOL=1 cargo test --workspace --lib protocol` writes this from src/protocol.

declare namespace Protocol {
type Selector = { kind: 'css' | 'xpath' | 'id' | 'testid', text: string };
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
presses: boolean, };
type AimDrop = Record<symbol, never>;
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
before: RawPage | null, draggable: boolean, };
type Begin = Record<symbol, never>;
type Begun = { before: RawPage | null, 
/**
 * The frame element that has the focus.
 */
frame: number | null, };
type Behaviours = { ids: Array<number>, ignored: Array<number>, };
type Checked = Record<symbol, never>;
type Choice = { isOpen: boolean, 
/**
 * The labels that a native select is about to get.
 */
chosen: Array<string> | null, };
type ChoiceOpener = Record<symbol, never>;
type ChoiceState = Record<symbol, never>;
type Chooser = { multiple: boolean, };
type CommitChange = Record<symbol, never>;
/**
 * Whether guarded input reached its target.
 */
type Delivery = { "state": "waiting" } | { "state": "delivered" } | { "state": "stopped", stray: Mention, };
type Describe = Record<symbol, never>;
/**
 * Which way to scroll.
 */
type Direction = "up" | "down" | "left" | "right" | "top" | "bottom";
type DragByEvents = { from: number, to: number, };
type Extent = "screen" | "baseline" | "changes" | "whole";
type FieldKind = Record<symbol, never>;
type FilesTaken = Record<symbol, never>;
/**
 * With no value, it only lists.
 */
type FindOption = { value: string | null, };
type FinishForm = { submits: boolean, };
type FinishScroll = { wheeled: boolean, };
type FormEnding = { button: number | null, takesEnter: boolean, };
type FormField = { kind: Kind, target: Mention, checked: boolean, };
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
type InsertText = { text: string, };
type InsideSelector = { selector: Selector, ids: Array<number>, };
type IsIgnored = Record<symbol, never>;
type Kind = "text" | "toggle" | "choice" | "file";
type LeaveChoice = Record<symbol, never>;
type ListImages = Record<symbol, never>;
type ListState = { isOpen: boolean, 
/**
 * What closes it, where a click does.
 */
toggle: number | null, };
type Listed = { option: Mention | null, selected: boolean, several: boolean, 
/**
 * A field that filters the list.
 */
search: number | null, scrolled: boolean, options: Array<string>, };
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
type Measured = { boxes: Array<ScaledRect | null>, isScrolledAway: boolean, screen: Rect, page: [number, number], };
/**
 * An element, as the page script names it outside a snapshot.
 */
type Mention = { id: number, role: string, name: string, icon: string, near: string, 
/**
 * The other text of its row.
 */
row: string, };
type Method = "direct" | "line" | "lines" | "editor" | "boxes" | "arrows";
type NextBox = Record<symbol, never>;
type NextChange = Record<symbol, never>;
type NextFrame = Record<symbol, never>;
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
 * Text that holds this gets a handle.
 */
needle: string, 
/**
 * The ids of elements to leave out, by their documents' tokens.
 */
skip: { [key in string]: Array<number> } | null, settle: SettleLimits | null, };
type OfferChooser = Record<symbol, never>;
/**
 * The local storage of one origin.
 */
type OriginStorage = { 
/**
 * Scheme, host and port.
 */
origin: string, 
/**
 * Its items.
 */
localStorage: Array<StorageItem>, };
/**
 * Work of an action that has not ended.
 */
type PageWork = { kind: string, label: string, };
/**
 * In CSS pixels.
 */
type Point = { x: number, y: number, };
type PointAt = { x: number, y: number, };
type RawBehaviour = { obstacle: RawObstacle | null, target: string | null, };
type RawObstacle = "covered" | "noPointer";
/**
 * One walk of one document.
 */
type RawPage = { document: string, url: string, origin: string, title: string, status: number, screens: [number, number], nodes: unknown[], counted: boolean, cut: boolean, section: number, frames: Array<number>, 
/**
 * How many offered elements may have a closed shadow root.
 */
closedHosts: number, hooked: boolean, loading: boolean, pixels: number, settled?: Settled, };
type ReadBack = Record<symbol, never>;
type ReadStorage = { 
/**
 * Whether to answer even if nothing changed since the last time.
 */
always: boolean, };
type Ready<T> = { aimed: Aimed, more: T, };
type ReadyChoice = { values: Array<string>, };
type ReadyField = { length: number, 
/**
 * The start of the text.
 */
value: string | null, breaks: boolean, };
type ReadyScroll = { direction: Direction, };
type ReadyUpload = Record<symbol, never>;
type Refusal = { "why": "otherDocument" } | { "why": "stale", was: Mention | null, now: Mention | null, moved: Mention | null, } | { "why": "hidden", target: Mention | null, } | { "why": "covered", target: Mention | null, cover: Mention, } | { "why": "disabled", target: Mention, } | { "why": "readOnly", target: Mention, } | { "why": "outside", target: Mention, size: [number, number], } | { "why": "notField", target: Mention, } | { "why": "unfocusable", target: Mention, cover: Mention, } | { "why": "tooLong", target: Mention, room: number, } | { "why": "badValue", target: Mention, example: string, } | { "why": "oneValue", target: Mention, } | { "why": "noOption", target: Mention, value: string, several: boolean, options: Array<string>, } | { "why": "reverted", target: Mention, value: string, };
/**
 * The row around an element, which needs no markup.
 */
type RowText = { pieces: Array<string>, isItem: boolean, };
type RowsAround = { ids: Array<number>, };
type ScaledRect = { x: number, y: number, width: number, height: number, 
/**
 * For a frame, how large its content is drawn.
 */
scale?: number, };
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
otherFrame: boolean, };
/**
 * What the page script saw of an action.
 */
type Settled = { delivery: Delivery | null, busy: PageWork | null, changed: boolean, chooser: boolean, download: boolean, closing: boolean, };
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
type TextField = { method: Method, was: string, secret: boolean, mac: boolean, };
type Typed = { text: string | null, delivery: Delivery | null, };
/**
 * A match that has no line of its own.
 */
type Unlisted = { element: Mention, anchor: number, shown: boolean, };
type Wheel = { 
/**
 * Where the wheel moves the right box; otherwise the page script moves it.
 */
point: Point | null, by: [number, number], };
type WriteStorage = { items: Array<StorageItem>, };

interface Methods {
  observe: (request: Observe) => RawPage | Promise<RawPage>;
  mention: (request: On<Describe>) => Mention | Promise<Mention>;
  pointAt: (request: PointAt) => Mention | null | Promise<Mention | null>;
  listImages: (request: ListImages) => Array<Image> | Promise<Array<Image>>;
  measure: (request: Measure) => Measured | Promise<Measured>;
  behaviours: (request: Behaviours) => Array<RawBehaviour> | Promise<Array<RawBehaviour>>;
  selectElements: (request: SelectElements) => Selected | Promise<Selected>;
  insideSelector: (request: InsideSelector) => Array<number> | null | Promise<Array<number> | null>;
  rowsAround: (request: RowsAround) => Array<RowText> | Promise<Array<RowText>>;
  marksOf: (request: On<MarksOf>) => Marks | Promise<Marks>;
  readStorage: (request: ReadStorage) => OriginStorage | null | Promise<OriginStorage | null>;
  writeStorage: (request: WriteStorage) => null | Promise<null>;
  begin: (request: Begin) => Begun | Promise<Begun>;
  settle: (request: SettleLimits) => Settled | Promise<Settled>;
  nextFrame: (request: NextFrame) => null | Promise<null>;
  nextChange: (request: NextChange) => null | Promise<null>;
  aim: (request: On<Aim>) => Ready<null> | Promise<Ready<null>>;
  aimThrough: (request: On<AimThrough>) => Aimed | Promise<Aimed>;
  aimDrop: (request: On<AimDrop>) => Aimed | Promise<Aimed>;
  dragByEvents: (request: DragByEvents) => null | Promise<null>;
  readyScroll: (request: On<ReadyScroll>) => Wheel | Promise<Wheel>;
  finishScroll: (request: FinishScroll) => boolean | null | Promise<boolean | null>;
  readyUpload: (request: On<ReadyUpload>) => Ready<boolean> | Promise<Ready<boolean>>;
  offerChooser: (request: OfferChooser) => Chooser | null | Promise<Chooser | null>;
  filesTaken: (request: FilesTaken) => number | Promise<number>;
  fieldKind: (request: On<FieldKind>) => FormField | Promise<FormField>;
  checked: (request: On<Checked>) => boolean | null | Promise<boolean | null>;
  readyField: (request: On<ReadyField>) => Ready<TextField> | Promise<Ready<TextField>>;
  nextBox: (request: NextBox) => null | Promise<null>;
  insertText: (request: InsertText) => null | Promise<null>;
  commitChange: (request: CommitChange) => null | Promise<null>;
  readBack: (request: ReadBack) => Typed | Promise<Typed>;
  finishForm: (request: On<FinishForm>) => FormEnding | Promise<FormEnding>;
  readyChoice: (request: On<ReadyChoice>) => Ready<Choice> | Promise<Ready<Choice>>;
  choiceOpener: (request: ChoiceOpener) => number | Promise<number>;
  findOption: (request: FindOption) => Listed | Promise<Listed>;
  choiceState: (request: ChoiceState) => ListState | Promise<ListState>;
  isIgnored: (request: On<IsIgnored>) => boolean | Promise<boolean>;
  leaveChoice: (request: LeaveChoice) => null | Promise<null>;
}
}
