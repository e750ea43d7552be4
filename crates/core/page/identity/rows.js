// The row that gives a control its meaning.

import { cacheFor } from '../dom/cache.js';
import { mutationCount, noteShadowRoot } from '../dom/mutations.js';
import {
  ELEMENT,
  SEEN,
  TEXT,
  UNSHOWN_TAGS,
  attributeOf,
  firstChildOf,
  isRendered,
  matches,
  nextElementOf,
  nextOf,
  parentOf,
  previousElementOf,
  renderedChildren,
  shadowOf,
  tagOf,
  textOf,
  typeOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { siblingsOf } from '../model/items.js';
import { hidingRuleOf, isMovedAway } from '../model/sight.js';
import { paintedLinesOf, standsForPaint } from '../rules/painted-items.js';
import { nameOf } from '../aria/names.js';
import { isEditor } from '../aria/roles.js';
import { editorText, isSecretField } from '../aria/values.js';

/** @import { NodeCache } from '../dom/cache.js' */

/**
 * The text around a control, piece by piece.
 * @typedef {object} Context
 * @property {WeakRef<Element>} row
 * @property {'alike' | 'row' | 'loose'} kind Beside rows with the same control; any other row; or just nearby text.
 * @property {string[]} pieces What a person can see of it.
 * @property {string[]} hidden The rest, which hovering may show. It is never told.
 * @property {string[]} prose Its words, seen or not, without those of its buttons.
 * @property {boolean} isHovered
 * @property {string} key
 * @property {string[]} [around] For nearby text: more of it, which holds the row if look-alikes turn up later.
 * @property {number} mutations How many there had been when it was read.
 *
 * @typedef {{ pieces: string[], sources: Element[], hasProse: boolean, hidden: string[], prose: string[], fields: Element[] }} RowText
 */

const ROW_SELECTOR =
  'tr,li,article,[role=row],[role=listitem],[role=article],[role=treeitem],dialog,[role=dialog],[role=alertdialog]';
/** Text in these is a value or a state, not a part of the record. */
const VALUE_SELECTOR = `
  select, textarea, output, progress, meter, [contenteditable], [aria-pressed], [aria-live], [role=status],
  [role=alert], [role=timer], [role=combobox], [role=switch], [role=progressbar], [role=tooltip], [role=menu],
  [role=listbox]
`;
/** A record is told by its first pieces; a wrapper with more than this is a whole section. */
const MAX_PIECES = 32;
const MAX_ROW_LEVELS = 10;
const MAX_PEER_CONTROLS = 40;
/** A long text is told by how it starts. */
const MAX_VALUE_CHARS = 200;
const KEY_ATTRIBUTES = ['data-row-key', 'data-key', 'data-id'];

/** @type {NodeCache<RowText>} */
export const rowTexts = cacheFor('subtree');
/** @type {NodeCache<RowText>} */
const rowWords = cacheFor('subtree');
/** Rows that are known by their fields' values, which change without any mutation. @type {Element[]} */
export const rowsOfValues = [];
/**
 * What the agent's own typing replaced in a field, which is still the same record.
 * @type {WeakMap<Element, { was: string, now: string }>}
 */
export const editedFields = new WeakMap();

/** @param {Element} element @returns {boolean} Whether it holds a text that a person edits. */
const isEditable = (element) =>
  (element instanceof HTMLInputElement
    ? /^(text|email|number|tel|url)$/.test(element.type)
    : tagOf(element) === 'textarea' || isEditor(element)) && !isSecretField(element);

/** @param {Element} row @returns {RowText} What it shows, without its fields' values. */
function wordsOfRow(row) {
  const known = rowWords.get(row);
  if (known) return known;
  /** @type {RowText} */
  const result = { pieces: [], sources: [], hasProse: false, hidden: [], prose: [], fields: [] };
  let budget = MAX_PIECES * 12;
  /** @type {boolean | undefined} */
  let isRowSeen;
  /** @type {(text: string, source: Element, isProse: boolean, isAway: boolean) => void} */
  const add = (text, source, isProse, isAway) => {
    const piece = tidy(text);
    if (!piece || result.pieces.length >= MAX_PIECES) return;
    if (isProse) result.prose.push(piece);
    // A row that is still fading in must not be remembered as empty.
    const isHidden = hidingRuleOf(source) && !standsForPaint(source) && (isRowSeen ??= !hidingRuleOf(row));
    if (isAway || isHidden) return void result.hidden.push(piece);
    result.pieces.push(piece);
    result.sources.push(source);
    result.hasProse ||= isProse && /[\p{L}\p{N}]/u.test(piece);
    if (result.hasProse && result.pieces.length === MAX_PIECES) budget = 0;
  };
  /** @type {(element: Element, isProse: boolean, wasAway: boolean) => void} */
  const visit = (element, isProse, wasAway) => {
    const tag = tagOf(element);
    if (budget-- < 0 || UNSHOWN_TAGS.has(tag)) return;
    const isValue = element !== row && matches(element, VALUE_SELECTOR);
    if ((isValue || tag === 'input') && isEditable(element)) result.fields.push(element);
    if (isValue) return;
    const isAway = wasAway || (element !== row && isMovedAway(element));
    if (tag === 'img') {
      add(attributeOf(element, 'alt') || (attributeOf(element, 'src') ?? '').slice(-60), element, false, isAway);
    }
    for (const line of paintedLinesOf(element)) add(line, element, isProse, isAway);
    const inProse =
      isProse &&
      tag !== 'button' &&
      tag !== 'label' &&
      attributeOf(element, 'role') !== 'button' &&
      !(tag === 'a' && !linkTarget(attributeOf(element, 'href')));
    const root = shadowOf(element);
    const assigned = tag === 'slot' || root ? renderedChildren(element) : null;
    if (root) noteShadowRoot(root);
    for (
      let index = 0, child = assigned ? assigned[0] : firstChildOf(element);
      child && budget > 0;
      child = assigned ? assigned[++index] : nextOf(child)
    ) {
      if (typeOf(child) === TEXT) add(/** @type {Text} */ (child).data, element, inProse, isAway);
      else if (typeOf(child) === ELEMENT) visit(/** @type {Element} */ (child), inProse, isAway);
    }
  };
  visit(row, true, false);
  return rowWords.set(row, result);
}

/** @param {Element} row @param {RowText} words @returns {boolean} Whether they tell it from the rows beside it. */
function isToldByWords(row, { pieces, hasProse }) {
  // A row's number says only where it stands.
  const worded = (/** @type {string[]} */ all) => all.map((piece) => piece.replace(/\p{N}/gu, '')).join('\n');
  const readsAlike = (/** @type {Element | null} */ other) =>
    !!other && tagOf(other) === tagOf(row) && worded(wordsOfRow(other).pieces) === worded(pieces);
  return hasProse && !readsAlike(previousElementOf(row)) && !readsAlike(nextElementOf(row));
}

/** @param {Element} row @returns {RowText} What it shows, with its fields' values where only they tell it from others. */
export function textOfRow(row) {
  const known = rowTexts.get(row);
  if (known) return known;
  const words = wordsOfRow(row);
  if (!words.fields.length || isToldByWords(row, words)) return rowTexts.set(row, words);
  const result = { ...words, pieces: [...words.pieces], sources: [...words.sources] };
  for (const field of words.fields.filter((each) => isRendered(each, SEEN))) {
    const now = isEditor(field) ? editorText(field) : /** @type {HTMLInputElement} */ (field).value;
    const edit = editedFields.get(field);
    const piece = tidy((edit?.now === now ? edit.was : now).slice(0, MAX_VALUE_CHARS));
    if (!piece || result.pieces.length >= MAX_PIECES) continue;
    result.pieces.push(piece);
    result.sources.push(field);
  }
  rowsOfValues.push(row);
  return rowTexts.set(row, result);
}

/** @param {Element} row @returns {string} The page's own key for its record. A list may reuse one, so it vouches for nothing. */
const keyOf = (row) => KEY_ATTRIBUTES.map((name) => attributeOf(row, name)).find(Boolean) ?? '';

/** @param {string | null} href @returns {string} Where a link leads, unless only a script knows. */
export function linkTarget(href) {
  return !href || href === '#' || href === '#!' || href === '#/' || href.startsWith('javascript:') ? '' : href;
}

/** @param {Element} control @returns {string} A cheap stand-in for its role and name. */
function looksOf(control) {
  const isField = /^(input|select|textarea)$/.test(tagOf(control));
  const text = isField
    ? nameOf(control, false)
    : (attributeOf(control, 'aria-label') ?? tidy(textOf(control).slice(0, 200)));
  const withoutNumbers = (/** @type {string} */ name) => attributeOf(control, name)?.replace(/\d+/g, '');
  const unnamed = isField
    ? withoutNumbers('name')
    : (attributeOf(control, 'title') ?? withoutNumbers('class')?.split(' ')[0]);
  return `${attributeOf(control, 'type')} ${text || unnamed}`;
}

/**
 * @param {Element | null} other
 * @param {Element} row
 * @param {Element} control
 * @returns {boolean} Whether `other` is a row with the same control.
 */
export function isPeer(other, row, control) {
  if (!other || other === row || tagOf(other) !== tagOf(row)) return false;
  const tag = tagOf(control);
  const looks = looksOf(control);
  const controls = Element.prototype.getElementsByTagName.call(other, tag);
  for (let index = 0, each; index < MAX_PEER_CONTROLS && (each = controls[index]); index++) {
    if (looksOf(each) === looks) return true;
  }
  return [...(shadowOf(other)?.querySelectorAll('*') ?? [])].some(
    (each) => tagOf(each) === tag && looksOf(each) === looks,
  );
}

/** A look-alike further away than this is not on the same screen. */
const ROW_REACH = 200;

/** @param {Element} row @returns {Element[]} */
export const rowsBeside = (row) => siblingsOf(row, ROW_REACH);

/** @param {Element} row @param {Context['kind']} kind @returns {Context} */
export const contextIn = (row, kind) => ({
  row: new WeakRef(row),
  kind,
  pieces: textOfRow(row).pieces,
  hidden: textOfRow(row).hidden,
  prose: textOfRow(row).hasProse ? textOfRow(row).prose : [],
  isHovered: matches(row, ':hover'),
  key: kind === 'loose' ? '' : keyOf(row),
  mutations: mutationCount,
});

/** @param {Element} control @returns {Context | null} */
export function contextOf(control) {
  /** @type {Element | null} */
  let loose = null;
  const ownPieces =
    matches(control, VALUE_SELECTOR) || tagOf(control) === 'input' ? 0 : textOfRow(control).pieces.length;
  let row = parentOf(control);
  let around = /** @type {string[]} */ ([]);
  for (let level = 0; row && row !== document.body && level < MAX_ROW_LEVELS; level++, row = parentOf(row)) {
    if (tagOf(row) === 'td' || matches(row, '[role=cell],[role=gridcell]')) continue;
    const isMarkedRow = matches(row, ROW_SELECTOR);
    const text = textOfRow(row);
    const hasProse = text.hasProse && text.pieces.length > ownPieces;
    const before = previousElementOf(row);
    const after = nextElementOf(row);
    // Rows may alternate with separators or detail rows.
    const here = row;
    const isAlike = [before, after, before && previousElementOf(before), after && nextElementOf(after)].some((other) =>
      isPeer(other, here, control),
    );
    if (
      isAlike &&
      (hasProse ||
        isMarkedRow ||
        ((before ?? after) && text.pieces.join() !== textOfRow(/** @type {Element} */ (before ?? after)).pieces.join()))
    ) {
      return contextIn(row, 'alike');
    }
    if (isMarkedRow && hasProse) return contextIn(row, 'row');
    if (hasProse) loose ??= row;
    if (text.pieces.length >= MAX_PIECES) break;
    around = text.pieces;
  }
  loose ??= document.body;
  return loose && { ...contextIn(loose, 'loose'), around };
}
