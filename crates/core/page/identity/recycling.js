// Whether a row still shows the same record, when clocks tick in it and lists reuse their nodes.

import { action } from '../dom/action.js';
import { mutationCount } from '../dom/mutations.js';
import { holds, matches, parentOf, tagOf } from '../dom/nodes.js';
import { isTicking, withoutClocks } from '../rules/clocks.js';
import { contextIn, contextOf, isPeer, rowTexts, rowsBeside, textOfRow } from './rows.js';

/** @import { Context } from './rows.js' */

/** @param {string[]} one @param {string[]} other @returns {boolean} */
const samePieces = (one, other) => one.length === other.length && one.every((piece, index) => piece === other[index]);

/** @param {Context} less @param {Context} more @returns {boolean} Whether they differ only in text that has come into sight. */
function onlyShowsMore(less, more) {
  const hidden = [...less.hidden];
  let at = 0;
  const wasThere = (/** @type {string} */ piece) =>
    piece === less.pieces[at] ? ++at : hidden.includes(piece) && hidden.splice(hidden.indexOf(piece), 1);
  return hidden.length > 0 && more.pieces.every(wasThere) && at === less.pieces.length;
}

/** @param {Context} one @param {Context} other @returns {boolean} Whether the pointer has only brought or taken buttons. */
export function differsOnlyUnderPointer(one, other) {
  if (one.isHovered === other.isHovered || !one.prose.length || !samePieces(one.prose, other.prose)) return false;
  const [plain, hovered] = one.isHovered ? [other, one] : [one, other];
  return plain.pieces.every((piece) => hovered.pieces.includes(piece) || hovered.hidden.includes(piece));
}

/** @param {string} text @returns {string} */
export const withoutDigits = (text) => text.replace(/[\d.,]+/g, '');

/**
 * Whether two readings of a row differ only in clocks and running counters, and the rest tells it from its siblings.
 * @param {string[]} before
 * @param {Element} row
 * @returns {boolean}
 */
export function differsOnlyInTime(before, row) {
  const { pieces, sources } = textOfRow(row);
  if (before.length !== pieces.length) return false;
  const steady = /** @type {Set<number>} */ (new Set());
  let hasCounter = false;
  for (const [index, piece] of pieces.entries()) {
    const was = before[index];
    if (piece !== was && !isTicking(sources[index])) return false;
    if (withoutClocks(piece) === withoutClocks(was)) steady.add(index);
    else if (withoutDigits(piece) === withoutDigits(was) || matches(sources[index], 'time')) hasCounter = true;
    else return false;
  }
  const rest = (/** @type {Element} */ each) =>
    textOfRow(each)
      .pieces.filter((_, index) => steady.has(index))
      .map(withoutClocks)
      .join('\n');
  const mine = rest(row);
  const others = rowsBeside(row).filter((each) => tagOf(each) === tagOf(row));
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
  if (
    action.isActive ||
    box === document.body ||
    parentOf(box) === document.body ||
    rowsBeside(box).length ||
    pieces.length !== before.length ||
    pieces.length > MAX_LONE_PIECES
  ) {
    return false;
  }
  const changed = sources.filter(
    (source, index) =>
      pieces[index] !== before[index] &&
      !(isTicking(source) && withoutClocks(pieces[index]) === withoutClocks(before[index])),
  );
  // Two parts that change together are a new record, however often it happens.
  return changed.length > 1 || changed.some((source) => !isTicking(source));
}

/** @param {Element} row @param {Context} before @returns {boolean} */
const readsAs = (row, before) => samePieces(before.pieces, textOfRow(row).pieces);

let isWalking = false;

/** @param {() => void} walk Runs with the cheaper check of rows that is enough for showing a control. */
export function whileWalking(walk) {
  isWalking = true;
  try {
    walk();
  } finally {
    isWalking = false;
  }
}

/**
 * Whether a control's row still shows the record that it did.
 * @param {Context} before
 * @param {Element} control
 * @returns {Context | null} The row as it is now, or null if it shows another record.
 */
export function followContext(before, control) {
  const known = before.row.deref();
  // Look-alikes that turned up elsewhere matter only once the control is used.
  const isUntouched =
    known &&
    rowTexts.get(known)?.pieces === before.pieces &&
    (before.kind !== 'loose' || isWalking || before.mutations === mutationCount);
  if (isUntouched && holds(known, control)) return before;
  // Any mutation makes the body's text stale, and that is the nearest text of many controls.
  if (isWalking && before.kind === 'loose' && known && holds(known, control) && readsAs(known, before)) return before;
  const isInPlace = known && before.kind !== 'loose' && holds(known, control);
  const now = isInPlace ? contextIn(known, before.kind) : contextOf(control);
  const row = now?.row.deref();
  if (!now || !row) return null;
  if (isInPlace && before.key && now.key && before.key !== now.key) return null;
  if (
    samePieces(before.pieces, now.pieces) ||
    onlyShowsMore(before, now) ||
    onlyShowsMore(now, before) ||
    differsOnlyUnderPointer(before, now) ||
    differsOnlyInTime(before.pieces, row)
  ) {
    return now;
  }
  if (before.kind === 'loose' && now.kind === 'loose') return isRecycledAlone(before.pieces, row) ? null : now;
  if (before.around && `\n${before.around.join('\n')}\n`.includes(`\n${now.pieces.join('\n')}\n`)) return now;
  if (keepsItsMark(row, before.pieces)) return now;
  // With no look-alike to confuse it with, a row is known by how it starts.
  const hasPeers =
    before.kind === 'alike' || now.kind === 'alike' || rowsBeside(row).some((other) => isPeer(other, row, control));
  const lead = before.pieces.findIndex((piece) => /\p{L}/u.test(piece));
  const startsAlike = before.pieces.slice(0, lead + 1 || 1).every((piece) => now.pieces.includes(piece));
  return !hasPeers && startsAlike && !hasOtherNumber(before.pieces, row) ? now : null;
}

/**
 * @param {string[]} before
 * @param {Element} row
 * @returns {boolean} Whether a time or an amount in it has changed, by neither a tick nor the agent's own action.
 */
function hasOtherNumber(before, row) {
  const { pieces, sources } = textOfRow(row);
  const isRewritten = (/** @type {string} */ piece, /** @type {number} */ index) =>
    !before.includes(piece) &&
    withoutDigits(piece) === withoutDigits(before[index] ?? '') &&
    !isTicking(sources[index]);
  return !action.isActive && pieces.some(isRewritten);
}

/** The row that the last action was in, with what told it from its siblings just before. */
let actedRow = /** @type {{ row: Element, marks: string[], others: Set<string> } | null} */ (null);

/** @param {Context | null} context Of the control that is about to be used. */
export function noteActedRow(context) {
  const row = context?.row.deref();
  actedRow = null;
  if (!context || !row || context.kind === 'loose') return;
  const siblings = rowsBeside(row).map((each) => textOfRow(each).pieces);
  const shared = new Set(siblings.flat());
  const marks = context.pieces.filter((piece) => /\p{L}/u.test(withoutClocks(piece)) && !shared.has(piece));
  if (siblings.length && marks.length) {
    actedRow = { row, marks, others: new Set(siblings.map((pieces) => pieces.join('\n'))) };
  }
}

/**
 * An action may change a little of its own row, such as a quantity and a sum. It is the same record if its own
 * marks stayed.
 * @param {Element} row
 * @param {string[]} before
 * @returns {boolean}
 */
function keepsItsMark(row, before) {
  if (!action.isActive || actedRow?.row !== row) return false;
  const { pieces, sources } = textOfRow(row);
  const at = before.indexOf(actedRow.marks[0]);
  const keepsStart = at >= 0 && samePieces(before.slice(0, at + 1), pieces.slice(0, at + 1));
  const changed = pieces.filter((piece, index) => !before.includes(piece) && !isTicking(sources[index]));
  return (
    keepsStart &&
    actedRow.marks.every((mark) => pieces.includes(mark)) &&
    !actedRow.others.has(pieces.join('\n')) &&
    changed.length <= 2
  );
}
