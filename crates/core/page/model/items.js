// Whether elements are like items of one list, and which of them stand beside one.

import { CHOSEN_CLASS, classesOf } from '../dom/class-names.js';
import {
  attributeOf,
  childCountOf,
  childrenOf,
  nextElementOf,
  previousElementOf,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';

/** @param {Element} element @returns {string[]} Its classes, but those that only give a state. */
const kindClasses = (element) =>
  classesOf(element)
    .split(/\s+/)
    .filter((name) => name && !CHOSEN_CLASS.test(name));

/**
 * Like items have one tag, and one role or at least half the classes of the one that has fewer. That holds for
 * hashed and utility classes too, and leaves room for a class that marks one item out.
 * @param {Element | null | undefined} one
 * @param {Element | null | undefined} other
 * @returns {boolean}
 */
export function areAlike(one, other) {
  if (!one || !other || tagOf(one) !== tagOf(other)) return false;
  const role = attributeOf(one, 'role');
  if (role !== attributeOf(other, 'role')) return false;
  if (role || classesOf(one) === classesOf(other)) return true;
  const [fewer, more] = [kindClasses(one), kindClasses(other)].sort((a, b) => a.length - b.length);
  const shared = fewer.filter((name) => more.includes(name)).length;
  return fewer.length
    ? 2 * shared >= fewer.length && (fewer[0] === more[0] || 2 * shared >= more.length)
    : !more.length;
}

/** @param {Element} item @param {number} reach On each side. @returns {Element[]} Its nearest siblings. */
export function siblingsOf(item, reach) {
  const siblings = [];
  for (const step of [previousElementOf, nextElementOf]) {
    for (let each = step(item), count = 0; each && count < reach; each = step(each), count++) siblings.push(each);
  }
  return siblings;
}

/** Fewer like items than this are no list that goes on. */
const MIN_LIST = 5;

/** @param {Element | null} element @returns {boolean} Whether it is one of a list of like items, or holds one. */
export function isOrHoldsList(element) {
  // A list may have wrappers, and a table has a body.
  for (let level = 0; element && level < 5; level++, element = childrenOf(element)[childCountOf(element) >> 1]) {
    const item = element;
    const alike = siblingsOf(item, MIN_LIST).filter((each) => areAlike(each, item) && isSaid(textOf(each)));
    if (alike.length + 1 >= MIN_LIST) return true;
  }
  return false;
}
