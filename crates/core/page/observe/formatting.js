// What only formatting says: the bold words and the links in an editor, and the numbers of a list.

import { action } from '../dom/action.js';
import { cacheFor } from '../dom/cache.js';
import { attributeOf, isRendered, matches, queryAll, tagOf } from '../dom/nodes.js';
import { hasSeal } from '../dom/seals.js';
import { joinTexts, shownTexts, showsWords } from '../model/text.js';
import { isEditor } from '../aria/roles.js';

/** @import { Scope, Walk } from './walk.js' */

/** By tag, since a code editor colours and bolds its words by class. @type {[string, string][]} */
const FORMATS = [
  ['b,strong,[style*="font-weight: bold"],[style*="font-weight: 700"]', 'bold'],
  ['i,em,[style*="font-style: italic"]', 'italic'],
  ['u', 'underlined'],
  ['s,del,strike', 'struck'],
  ['sup', 'raised'],
  ['sub', 'lowered'],
  ['mark', 'highlighted'],
  ['code', 'code'],
  ['h1,h2,h3,h4', 'heading'],
  ['ul,ol', 'list'],
  ['blockquote', 'quote'],
  ['a[href]', 'link'],
];
/** A text with more formatted parts than this gives its first ones, and the number of the rest. */
const MAX_FORMATTED = 20;
/** The start of a part is enough to find it in the editor's value. */
const PART_CHARS = 60;

/** @param {Walk} walk @param {Scope} scope Of a text field, below whose line its formatted parts are written. */
export function writeFormatting({ out, options }, { element, place }) {
  // A part of a secret is too short to be masked.
  if (!isEditor(element) || hasSeal(element) || action.isNearSecret || options.links || options.positions) return;
  const parts = [...queryAll(element, FORMATS.map(([selector]) => selector).join())].filter((each) => showsWords(each));
  out.open();
  for (const part of parts.slice(0, MAX_FORMATTED)) {
    const text = joinTexts([...shownTexts(part)]);
    const kind = FORMATS.flatMap(([selector, name]) => (matches(part, selector) ? name : [])).join(' ');
    out.breakLine();
    const node = out.add('text', text.length > PART_CHARS ? `${text.slice(0, PART_CHARS)}…` : text, place);
    node.details = { kind, value: attributeOf(part, 'href') ?? '' };
  }
  out.breakLine();
  if (parts.length > MAX_FORMATTED) {
    out.add('text', '…', place).details = { kind: `${parts.length - MAX_FORMATTED} more formatted parts` };
  }
  out.close();
}

/** @type {NodeCache<number>} */
const ordinals = cacheFor('call');

/** @import { NodeCache } from '../dom/cache.js' */

/** @param {HTMLOListElement} list https://html.spec.whatwg.org/multipage/grouping-content.html#ordinal-value */
function numberItems(list) {
  const items = [...list.children].filter((each) => tagOf(each) === 'li' && isRendered(each));
  let number = list.reversed && !list.hasAttribute('start') ? items.length : list.start;
  for (const item of items) {
    if (item instanceof HTMLLIElement && item.hasAttribute('value')) number = item.value;
    ordinals.set(item, number);
    number += list.reversed ? -1 : 1;
  }
}

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

/** @param {number} number From 1. @returns {string} */
function roman(number) {
  const [letters, value] = ROMAN.find(([, each]) => each <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

/** @param {number} number From 1. @returns {string} */
const lettered = (number) =>
  number ? lettered(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : '';

/** @param {Element} item @returns {string} The number or letter that stands before it, if any. */
export function markerOf(item) {
  const list = item.parentElement;
  if (!(list instanceof HTMLOListElement)) return '';
  if (ordinals.get(item) === undefined) numberItems(list);
  const [number, type] = [ordinals.get(item) ?? 1, getComputedStyle(item).listStyleType];
  // Roman numerals end at 3,999.
  const write =
    number < 1 || number > 3999 ? String : /roman/.test(type) ? roman : /alpha|latin/.test(type) ? lettered : String;
  return type.startsWith('upper') ? write(number).toUpperCase() : write(number);
}
