// Rows and cards by a text that they show, and by where in them it stands. The place keeps a name in one column from
// being taken for the same name in another.

import { seemsGenerated } from '../dom/class-names.js';
import { updateIndex } from '../dom/mutations.js';
import { attributeOf, childrenOf, climb, closest, holds, matches, parentOf, tagOf } from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { areAlike, siblingsOf } from '../model/items.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { modalParts } from '../rules/modal.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { currentRecords } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';

const ROW_SELECTOR = 'tr,li,article,[role=row],[role=listitem],[role=option],[role=treeitem],[role=article]';
const CELL_SELECTOR = 'td,th,[role$=cell],[role=rowheader]';
/** What marks the part of a name that a search has found. */
const HIGHLIGHT_SELECTOR = 'mark,b,strong,em,[class*=ighlight]';
/** A card is at most this many levels above its title, and has at most this many texts. */
const [MAX_LEVELS, MAX_KEYS] = [7, 60];
/** With no other card to tell where it ends, a card is this many levels above its controls at most. */
const LONE_CARD_LEVELS = 3;
const MAX_KEY_CHARS = 200;

/** @param {Element} element @returns {string} Its tag and first class, or else its place in its parent. */
function looksOf(element) {
  const named = attributeOf(element, 'class')?.trim().split(/\s+/)[0];
  const [tag, parent] = [tagOf(element), parentOf(element)];
  if (matches(element, ROW_SELECTOR) || !parent) return tag;
  if (named && !seemsGenerated(named)) return `${tag}.${named}`;
  const twins = [...childrenOf(parent)].filter((child) => tagOf(child) === tag);
  const isPartOfRow = matches(parent, ROW_SELECTOR) || siblingsOf(parent, 1).some((other) => areAlike(other, parent));
  return isPartOfRow && twins.length > 1 ? `${tag} ${twins.indexOf(element) + 1}` : tag;
}

/** @param {Element} holder @returns {string} */
function placeOf(holder) {
  const cell = closest(holder, CELL_SELECTOR);
  const cells = cell?.parentElement ? [...childrenOf(cell.parentElement)] : [];
  if (!cell) return looksOf(holder);
  const headers = cell.closest('table')?.tHead?.rows[0]?.cells;
  const header = headers?.length === cells.length ? joinTexts([...shownTexts(headers[cells.indexOf(cell)])]) : '';
  // An arrow or a number in a header shows how the rows are sorted, or how many there are.
  return (
    header.replace(/\s[^\p{L}\s]?\d.*/su, '').replace(/^\P{L}+|\P{L}+$/gu, '') || `cell ${cells.indexOf(cell) + 1}`
  );
}

/** All the texts that are shown, by the elements that hold them. */
class Texts {
  constructor() {
    updateIndex();
    /** @type {Map<Element, Text[]>} */
    this.own = new Map();
    const modal = document.body ? modalParts() : [];
    for (const root of modal.length ? modal : [document.body ?? document.documentElement]) {
      for (const text of shownTexts(root, 'select,textarea,[contenteditable=true]')) {
        const parent = parentOf(text) ?? root;
        const isPart =
          matches(parent, HIGHLIGHT_SELECTOR) &&
          [parent.previousSibling, parent.nextSibling].some((it) => it instanceof Text && !!it.data.trim());
        const holder = (isPart && parentOf(parent)) || parent;
        this.own.get(holder)?.push(text) ?? this.own.set(holder, [text]);
      }
    }
    this.places = new Map([...this.own.keys()].map((holder) => [holder, placeOf(holder)]));
    /** For each place, how many cells or texts of it lie in each element. @type {Map<string, Map<Element, number>>} */
    this.counts = new Map();
  }

  /** @param {Element} holder @returns {string} Without that of the elements in it, such as a badge. */
  wordsOf(holder) {
    const texts = this.own.get(holder) ?? [];
    return texts.some((text) => parentOf(text) !== holder)
      ? tidy(texts.map((text) => text.data).join(''))
      : joinTexts(texts);
  }

  /** @param {string} place @returns {Map<Element, number>} */
  countsOf(place) {
    const counts = this.counts.get(place) ?? new Map();
    if (counts.size) return counts;
    const holders = [...this.places].flatMap(([holder, own]) =>
      own === place ? (closest(holder, CELL_SELECTOR) ?? holder) : [],
    );
    for (const holder of new Set(holders)) climb(holder, (each) => void counts.set(each, (counts.get(each) ?? 0) + 1));
    this.counts.set(place, counts);
    return counts;
  }

  /**
   * @param {Element} holder
   * @returns {{ box: Element, isRow: boolean }} The row around it, or else all round it that has no other text of its place.
   */
  itemOf(holder) {
    const counts = this.countsOf(this.places.get(holder) ?? '');
    let box = closest(holder, CELL_SELECTOR) ?? holder;
    for (let level = 0; level < MAX_LEVELS && !matches(box, ROW_SELECTOR); level++) {
      const parent = parentOf(box);
      if (parent && counts.get(parent) !== counts.get(box)) return { box, isRow: true };
      if (!parent || parent === document.body) break;
      box = parent;
    }
    return { box, isRow: matches(box, ROW_SELECTOR) };
  }
}

/** @param {Element} holder @returns {Element} What a click on it is a click on. */
const controlOf = (holder) =>
  climb(holder, (each) => matches(each, CONTROL_SELECTOR) || currentRecords.get(each)?.acts) ?? holder;

/** @param {{ words: string, place: string }} wanted @param {boolean} isScope @returns {Element[]} */
export function itemsWith({ words, place }, isScope) {
  const [texts, wanted] = [new Texts(), tidy(words)];
  const holders = [...texts.places].filter(
    ([holder, own]) => (!place || own === place) && texts.wordsOf(holder) === wanted,
  );
  return [...new Set(holders.map(([holder]) => (isScope ? texts.itemOf(holder).box : controlOf(holder))))];
}

/** @param {{ id: number }} request @returns {Protocol.Keys} */
export function keysOf({ id }) {
  const [{ element }, texts] = [resolve(id), new Texts()];
  /** @type {Map<Element, number>} */
  const levels = new Map();
  climb(element, (each) => levels.set(each, levels.size).size > MAX_LEVELS + 4);
  const keys = [...texts.places].flatMap(([holder, place]) => {
    const words = texts.wordsOf(holder);
    const isValue = !!closest(holder, '[role=combobox]') && !holds(element, holder);
    const shared = climb(holder, (each) => levels.has(each));
    const item = words.length <= MAX_KEY_CHARS && !isValue && shared ? texts.itemOf(holder) : null;
    if (!shared || (!item?.isRow && Number(levels.get(shared)) > LONE_CARD_LEVELS)) return [];
    const isOwn = !!item && controlOf(holder) === element;
    const level = isOwn ? -1 : item ? levels.get(item.box) : undefined;
    return item && level !== undefined ? { level, key: { words, place, isOwn, isInRow: item.isRow } } : [];
  });
  return {
    keys: keys
      .sort((one, other) => one.level - other.level)
      .slice(0, MAX_KEYS)
      .map(({ key }) => key),
    isInMenu: !!closest(element, 'nav,aside,[role=navigation],[role=tablist]'),
  };
}
