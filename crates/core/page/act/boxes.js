// The small boxes that share one code or number.

import { isSeen } from '../dom/geometry.js';
import { parentOf, queryAll, rectOf } from '../dom/nodes.js';

/** @param {Element} field @returns {HTMLInputElement[]} All the boxes of its row, or none if it is no such box. */
export function boxesAround(field) {
  const isBox = (/** @type {Element} */ each) =>
    each instanceof HTMLInputElement &&
    isSeen(each) &&
    !each.disabled &&
    ((each.maxLength > 0 && each.maxLength <= 4) || rectOf(each).width < 70) &&
    Math.abs(rectOf(each).top - rectOf(field).top) < 10;
  let group = parentOf(field);
  for (let level = 0; group && level < 3 && isBox(field); level++, group = parentOf(group)) {
    const boxes = [...queryAll(group, 'input')].filter(isBox);
    if (boxes.length > 1) return /** @type {HTMLInputElement[]} */ (boxes);
  }
  return [];
}

/** @param {HTMLInputElement} box @returns {number} How many characters of a code it takes. */
export const roomIn = (box) => Math.max(box.maxLength, 1);
