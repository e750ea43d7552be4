// The small boxes that share one code or number.

import { parentOf, queryAll, rectOf } from '../dom/nodes.js';
import { isSeen } from '../model/sight.js';
import { emOf } from './parts.js';

/** A box takes a few characters, as a group of a card's number does. One with no limit has no room for more. */
const [MAX_BOX_CHARS, MAX_BOX_EM] = [4, 5];
/** Each box may have wrappers of its own. */
const GROUP_LEVELS = 3;

/** @param {Element} field @returns {HTMLInputElement[]} All the boxes of its row, or none if it is no such box. */
export function boxesAround(field) {
  const isBox = (/** @type {Element} */ each) =>
    each instanceof HTMLInputElement &&
    isSeen(each) &&
    !each.disabled &&
    ((each.maxLength > 0 && each.maxLength <= MAX_BOX_CHARS) || rectOf(each).width < MAX_BOX_EM * emOf(each)) &&
    Math.abs(rectOf(each).top - rectOf(field).top) < rectOf(field).height / 2;
  let group = parentOf(field);
  for (let level = 0; group && level < GROUP_LEVELS && isBox(field); level++, group = parentOf(group)) {
    const boxes = [...queryAll(group, 'input')].filter(isBox);
    if (boxes.length > 1) return /** @type {HTMLInputElement[]} */ (boxes);
  }
  return [];
}

/** @param {HTMLInputElement} box @returns {number} How many characters of a code it takes. */
export const roomIn = (box) => Math.max(box.maxLength, 1);
