// What reading a table needs beyond its lines: where its rows and cells stand, and what kind of text a card holds.

import { seemsGenerated } from '../dom/class-names.js';
import { attributeOf, closest, firstElementOf, rectOf } from '../dom/nodes.js';

/** @typedef {{ index?: number, top?: number, down?: number, across?: number, header?: boolean, footer?: boolean }} Position */

/** @param {Element | null} element @param {string} name @returns {number} 0 if it is no count. */
const countIn = (element, name) =>
  Math.max(0, Math.min(1e9, Math.trunc(Number(element && attributeOf(element, name))) || 0));

/** @param {Element} element @param {string} role @returns {Position} */
export function positionOf(element, role) {
  if (/^(table|grid|treegrid)$/.test(role)) return { across: countIn(element, 'aria-colcount') };
  if (/cell$|header$/.test(role)) {
    // A span of 0 reaches to the end of its group of rows.
    const toEnd = attributeOf(element, 'rowspan') === '0' && element.parentElement?.parentElement?.childElementCount;
    return {
      index: countIn(element, 'aria-colindex'),
      down: toEnd || countIn(element, 'rowspan') || countIn(element, 'aria-rowspan'),
      across: countIn(element, 'colspan') || countIn(element, 'aria-colspan'),
    };
  }
  return {
    index:
      countIn(element, 'aria-rowindex') ||
      (role === 'row' ? countIn(firstElementOf(element), 'aria-rowindex') : countIn(element, 'aria-posinset')),
    top: Math.round(rectOf(element).top),
    header: role === 'row' && !!closest(element, 'thead'),
    footer: role === 'row' && element.parentElement?.localName === 'tfoot',
  };
}

/** @param {Element} element @returns {string} The same word for the same text in like cards, such as `price`. */
export function kindOfText(element) {
  const named = attributeOf(element, 'itemprop') ?? attributeOf(element, 'class')?.trim().split(/\s+/)[0] ?? '';
  return named && !seemsGenerated(named) ? named : '';
}
