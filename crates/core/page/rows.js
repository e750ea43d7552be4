// The row that gives a control its meaning, and whether a row still shows the same record.

/**
 * The text around a control, piece by piece.
 * @typedef {object} Context
 * @property {WeakRef<Element>} row
 * @property {'alike' | 'row' | 'loose'} kind Beside rows with the same control; any other row; or just nearby text.
 * @property {string[]} pieces
 * @property {string[]} [around] For nearby text: more of it, which holds the row if look-alikes turn up later.
 * @property {number} mutations How many there had been when it was read.
 *
 * @typedef {{ pieces: string[], sources: Element[], hasProse: boolean }} RowText
 */

const ROW_SELECTOR = 'tr,li,article,[role=row],[role=listitem],[role=article],[role=treeitem],dialog,[role=dialog],[role=alertdialog]';
/** Text in these is a value or a state, not a part of the record. */
const VALUE_SELECTOR = 'select,textarea,output,progress,meter,[contenteditable],[aria-pressed],[aria-live],[role=status],[role=alert],[role=timer],[role=combobox],[role=switch],[role=progressbar],[role=tooltip],[role=menu],[role=listbox]';
/** A record is told by its first pieces; a wrapper with more than this is a whole section. */
const MAX_PIECES = 32, MAX_ROW_LEVELS = 10, MAX_PEER_CONTROLS = 40;
const CLOCK = /\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[ap]m\b)?|\b(?:\d+(?:[.,]\d+)?|an?|a few)\s?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)\b(?: ago)?|\b(?:just )?now\b/gi;
/** A counter that changed twice, and this recently, is still running. */
const TICKING_MS = 1500;

/** Kept until a mutation reaches the row. @type {WeakMap<Element, RowText>} */
let rowTexts = new WeakMap();
/** Rows that are known by their fields' values, which change without any mutation. @type {Element[]} */
const rowsOfValues = [];
/** What the agent's own typing replaced in a field, which is still the same record. @type {WeakMap<Element, { was: string, now: string }>} */
const editedFields = new WeakMap();

/** @param {Element} row @returns {RowText} */
function textOfRow(row) {
  const known = rowTexts.get(row);
  if (known) return known;
  /** @type {RowText} */
  const result = { pieces: [], sources: [], hasProse: false };
  const fields = /** @type {HTMLInputElement[]} */ ([]);
  let budget = MAX_PIECES * 12;
  const add = (/** @type {string} */ text, /** @type {Element} */ source, /** @type {boolean} */ isProse) => {
    const piece = tidy(text);
    if (!piece || result.pieces.length >= MAX_PIECES) return;
    result.pieces.push(piece);
    result.sources.push(source);
    result.hasProse ||= isProse && /[\p{L}\p{N}]/u.test(piece);
    if (result.hasProse && result.pieces.length === MAX_PIECES) budget = 0;
  };
  const visit = (/** @type {Element} */ element, /** @type {boolean} */ isProse) => {
    const tag = tagOf(element);
    if (budget-- < 0 || UNSHOWN_TAGS.has(tag) || (element !== row && matches(element, VALUE_SELECTOR))) return;
    if (tag === 'img') add(attributeOf(element, 'alt') || (attributeOf(element, 'src') ?? '').slice(-60), element, false);
    if (element instanceof HTMLInputElement && /^(text|email|number|tel|url)$/.test(element.type) && !isSecretField(element)) fields.push(element);
    const inProse = isProse && tag !== 'button' && tag !== 'label' && attributeOf(element, 'role') !== 'button' && !(tag === 'a' && !linkTarget(attributeOf(element, 'href')));
    const root = shadowOf(element), assigned = tag === 'slot' || root ? renderedChildren(element) : null;
    if (root) noteShadowRoot(root);
    for (let index = 0, child = assigned ? assigned[0] : firstChildOf(element); child && budget > 0; child = assigned ? assigned[++index] : nextOf(child)) {
      if (typeOf(child) === TEXT) add(/** @type {Text} */ (child).data, element, inProse);
      else if (typeOf(child) === ELEMENT) visit(/** @type {Element} */ (child), inProse);
    }
  };
  visit(row, true);
  // In a grid of fields, nothing but the values tells one record from another.
  for (const field of result.hasProse ? [] : fields) {
    const edit = editedFields.get(field);
    add(edit?.now === field.value ? edit.was : field.value, field, false);
  }
  if (fields.length && !result.hasProse) rowsOfValues.push(row);
  rowTexts.set(row, result);
  return result;
}

/** @param {string | null} href @returns {string} Where a link leads, unless only a script knows. */
function linkTarget(href) {
  return !href || href === '#' || href === '#!' || href === '#/' || href.startsWith('javascript:') ? '' : href;
}

/** @param {Element} control @returns {string} A cheap stand-in for its role and name. */
function looksOf(control) {
  const isField = /^(input|select|textarea)$/.test(tagOf(control));
  const text = isField ? nameOf(control, false) : attributeOf(control, 'aria-label') ?? tidy(textOf(control).slice(0, 200));
  const withoutNumbers = (/** @type {string} */ name) => attributeOf(control, name)?.replace(/\d+/g, '');
  const unnamed = isField ? withoutNumbers('name') : attributeOf(control, 'title') ?? withoutNumbers('class')?.split(' ')[0];
  return `${attributeOf(control, 'type')} ${text || unnamed}`;
}

/** @param {Element | null} other @param {Element} row @param {Element} control @returns {boolean} Whether `other` is a row with the same control. */
function isPeer(other, row, control) {
  if (!other || other === row || tagOf(other) !== tagOf(row)) return false;
  const tag = tagOf(control), looks = looksOf(control), controls = Element.prototype.getElementsByTagName.call(other, tag);
  for (let index = 0, each; index < MAX_PEER_CONTROLS && (each = controls[index]); index++) if (looksOf(each) === looks) return true;
  return [...(shadowOf(other)?.querySelectorAll('*') ?? [])].some((each) => tagOf(each) === tag && looksOf(each) === looks);
}

/** @param {Element} row @returns {Element[]} */
function siblingsOf(row) {
  const siblings = [];
  for (const step of [previousElementOf, nextElementOf]) {
    for (let each = step(row), count = 0; each && count < 200; each = step(each), count++) siblings.push(each);
  }
  return siblings;
}

/** @param {Element} row @param {Context['kind']} kind @returns {Context} */
const contextIn = (row, kind) => ({ row: new WeakRef(row), kind, pieces: textOfRow(row).pieces, mutations: mutationCount });

/** @param {Element} control @returns {Context | null} */
function contextOf(control) {
  /** @type {Element | null} */
  let loose = null;
  const ownPieces = matches(control, VALUE_SELECTOR) || tagOf(control) === 'input' ? 0 : textOfRow(control).pieces.length;
  let row = parentOf(control), around = /** @type {string[]} */ ([]);
  for (let level = 0; row && row !== document.body && level < MAX_ROW_LEVELS; level++, row = parentOf(row)) {
    if (tagOf(row) === 'td' || matches(row, '[role=cell],[role=gridcell]')) continue;
    const isMarkedRow = matches(row, ROW_SELECTOR), text = textOfRow(row), hasProse = text.hasProse && text.pieces.length > ownPieces;
    const before = previousElementOf(row), after = nextElementOf(row);
    // Rows may alternate with separators or detail rows.
    const here = row, isAlike = [before, after, before && previousElementOf(before), after && nextElementOf(after)].some((other) => isPeer(other, here, control));
    if (isAlike && (hasProse || isMarkedRow || (before ?? after) && text.pieces.join() !== textOfRow(/** @type {Element} */ (before ?? after)).pieces.join())) return contextIn(row, 'alike');
    if (isMarkedRow && hasProse) return contextIn(row, 'row');
    if (hasProse) loose ??= row;
    if (text.pieces.length >= MAX_PIECES) break;
    around = text.pieces;
  }
  loose ??= document.body;
  return loose && { ...contextIn(loose, 'loose'), around };
}

/** @param {string[]} one @param {string[]} other @returns {boolean} */
const samePieces = (one, other) => one.length === other.length && one.every((piece, index) => piece === other[index]);

/** @param {string} text @returns {string} */
const withoutClocks = (text) => text.replace(CLOCK, '\u231a');

/** @param {Element} element @returns {boolean} */
function isTicking(element) {
  const changes = textChanges.get(element);
  return matches(element, 'time') || (!!changes && changes.count > 1 && performance.now() - changes.at < TICKING_MS);
}

/** @param {number} id Waits for the second tick of a counter in this node's row, since one alone may be a new record. */
async function awaitSecondTick(id) {
  const context = records.get(id)?.context, row = context?.kind !== 'loose' && context?.row.deref();
  const isUndecided = (/** @type {Element} */ source, /** @type {number} */ index) => {
    const changes = textChanges.get(source), [was, now] = [context?.pieces[index] ?? '', row ? textOfRow(row).pieces[index] : ''];
    return changes?.count === 1 && performance.now() - changes.at < TICKING_MS && withoutClocks(was) !== withoutClocks(now);
  };
  while (row && textOfRow(row).sources.some(isUndecided)) await nextFrame();
}

/**
 * Whether two readings of a row differ only in clocks and running counters, and the rest tells it from its siblings.
 * @param {string[]} before
 * @param {Element} row
 * @returns {boolean}
 */
function differsOnlyInTime(before, row) {
  const { pieces, sources } = textOfRow(row);
  if (before.length !== pieces.length) return false;
  const digitless = (/** @type {string} */ text) => text.replace(/[\d.,]+/g, '');
  const steady = /** @type {Set<number>} */ (new Set());
  let hasCounter = false;
  for (const [index, piece] of pieces.entries()) {
    if (withoutClocks(piece) === withoutClocks(before[index])) steady.add(index);
    else if (isTicking(sources[index]) && (digitless(piece) === digitless(before[index]) || matches(sources[index], 'time'))) hasCounter = true;
    else return false;
  }
  const rest = (/** @type {Element} */ each) => textOfRow(each).pieces.filter((_, index) => steady.has(index)).map(withoutClocks).join('\n');
  const mine = rest(row), others = siblingsOf(row).filter((each) => tagOf(each) === tagOf(row));
  return /\p{L}/u.test(mine) && (!hasCounter || others.length > 0) && !others.some((other) => rest(other) === mine);
}

/** A box with more text than this is no single record. */
const MAX_LONE_PIECES = 8;

/**
 * A list of one has no look-alikes to give it away. Its sign is a small box, alone in its parent, whose text was
 * swapped by something other than a ticker or the agent's own action.
 * @param {string[]} before
 * @param {Element} box
 * @returns {boolean}
 */
function isRecycledAlone(before, box) {
  const { pieces, sources } = textOfRow(box);
  if (isActing || box === document.body || parentOf(box) === document.body || siblingsOf(box).length || pieces.length !== before.length || pieces.length > MAX_LONE_PIECES) return false;
  const changed = sources.filter((_, index) => withoutClocks(pieces[index]) !== withoutClocks(before[index]));
  // Two parts that change together are a new record, however often it happens.
  return changed.length > 1 || changed.some((source) => !isTicking(source));
}

/**
 * Whether a control's row still shows the record that it did.
 * @param {Context} before
 * @param {Element} control
 * @returns {Context | null} The row as it is now, or null if it shows another record.
 */
function followContext(before, control) {
  const known = before.row.deref();
  // Look-alikes that turned up elsewhere matter only once the control is used.
  const isUntouched = known && rowTexts.get(known)?.pieces === before.pieces && (before.kind !== 'loose' || isWalking || before.mutations === mutationCount);
  if (isUntouched && holds(known, control)) return before;
  const isInPlace = known && before.kind !== 'loose' && holds(known, control);
  const now = isInPlace ? contextIn(known, before.kind) : contextOf(control), row = now?.row.deref();
  if (!now || !row) return null;
  if (samePieces(before.pieces, now.pieces) || differsOnlyInTime(before.pieces, row)) return now;
  if (before.kind === 'loose' && now.kind === 'loose') return isRecycledAlone(before.pieces, row) ? null : now;
  if (before.around && `\n${before.around.join('\n')}\n`.includes(`\n${now.pieces.join('\n')}\n`)) return now;
  if (keepsItsMark(row, before.pieces)) return now;
  // With no look-alike to confuse it with, a row is known by how it starts.
  const hasPeers = before.kind === 'alike' || now.kind === 'alike' || siblingsOf(row).some((other) => isPeer(other, row, control));
  const lead = before.pieces.findIndex((piece) => /\p{L}/u.test(piece));
  const startsAlike = before.pieces.slice(0, lead + 1 || 1).every((piece) => now.pieces.includes(piece));
  return !hasPeers && startsAlike ? now : null;
}

/** The row that the last action was in, with what told it from its siblings just before. */
let actedRow = /** @type {{ row: Element, marks: string[], others: Set<string> } | null} */ (null);

/** @param {Context | null} context Of the control that is about to be used. */
function noteActedRow(context) {
  const row = context?.row.deref();
  actedRow = null;
  if (!context || !row || context.kind === 'loose') return;
  const siblings = siblingsOf(row).slice(0, 400).map((each) => textOfRow(each).pieces), shared = new Set(siblings.flat());
  const marks = context.pieces.filter((piece) => /\p{L}/u.test(withoutClocks(piece)) && !shared.has(piece));
  if (siblings.length && marks.length) actedRow = { row, marks, others: new Set(siblings.map((pieces) => pieces.join('\n'))) };
}

/**
 * An action may change a little of its own row, such as a quantity and a sum. It is the same record if its own marks stayed.
 * @param {Element} row
 * @param {string[]} before
 * @returns {boolean}
 */
function keepsItsMark(row, before) {
  if (!isActing || actedRow?.row !== row) return false;
  const { pieces, sources } = textOfRow(row), at = before.indexOf(actedRow.marks[0]);
  const keepsStart = at >= 0 && samePieces(before.slice(0, at + 1), pieces.slice(0, at + 1));
  const changed = pieces.filter((piece, index) => !before.includes(piece) && !isTicking(sources[index]));
  return keepsStart && actedRow.marks.every((mark) => pieces.includes(mark)) && !actedRow.others.has(pieces.join('\n')) && changed.length <= 2;
}
