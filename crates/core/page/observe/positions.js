// What reading a table needs beyond its lines: where its rows and cells stand, and what kind of text a card holds.

import { seemsGenerated } from '../dom/class-names.js';
import { attributeOf, closest, firstElementOf, previousElementOf, rectOf, tagOf } from '../dom/nodes.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { recordOf } from '../identity/records.js';

/** @typedef {{ index?: number, top?: number, down?: number, across?: number, header?: boolean, footer?: boolean, opensGroup?: boolean, unwritten?: boolean }} Position */

/** @param {Element | null} element @param {string} name @returns {number} 0 if it is no count. */
const countIn = (element, name) =>
  Math.max(0, Math.min(1e9, Math.trunc(Number(element && attributeOf(element, name))) || 0));

/** @param {Element} cell @returns {{ down: number, across: number }} How many rows and columns it spans; 0 if it does not say. */
export function spansOf(cell) {
  // A span of 0 reaches to the end of its group of rows.
  const down = attributeOf(cell, 'rowspan') === '0' ? 1e9 : countIn(cell, 'rowspan') || countIn(cell, 'aria-rowspan');
  return { down, across: countIn(cell, 'colspan') || countIn(cell, 'aria-colspan') };
}

/** @param {Element} element @param {string} role @returns {Position} */
export function positionOf(element, role) {
  if (/^(table|grid|treegrid)$/.test(role)) return { across: countIn(element, 'aria-colcount') };
  if (/cell$|header$/.test(role)) return { index: countIn(element, 'aria-colindex'), ...spansOf(element) };
  return {
    index:
      countIn(element, 'aria-rowindex') ||
      (role === 'row' ? countIn(firstElementOf(element), 'aria-rowindex') : countIn(element, 'aria-posinset')),
    top: Math.round(rectOf(element).top),
    header: role === 'row' && !!closest(element, 'thead'),
    opensGroup: tagOf(element) === 'tr' && !previousElementOf(element),
    footer: role === 'row' && element.parentElement?.localName === 'tfoot',
  };
}

/** @param {Element} element @returns {string} The same word for the same text in like cards, such as `price`. */
export function kindOfText(element) {
  const named = attributeOf(element, 'itemprop') ?? attributeOf(element, 'class')?.trim().split(/\s+/)[0] ?? '';
  return named && !seemsGenerated(named) ? named : '';
}

/** @param {Element} element @returns {number} An id that outlasts changes to its text. */
export const placeIdOf = (element) => recordOf(element, meaningOf(element, roleOf(element), false), false).id;
