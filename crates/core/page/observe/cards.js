// Like cards that no markup calls a list.

import { cacheFor } from '../dom/cache.js';
import { shapeOf } from '../dom/class-names.js';
import { isPainted } from '../dom/geometry.js';
import {
  attributeOf,
  childCountOf,
  childrenOf,
  nextElementOf,
  previousElementOf,
  queryAll,
  queryOne,
  rectOf,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';

/** @import { NodeCache } from '../dom/cache.js' */

/** A run of like items is long from here on, as `LONG_RUN` in the snapshot crate says too. */
export const LONG_RUN = 12;

/**
 * @param {Element} element
 * @returns {boolean} Whether its children are a long run of cards that no markup calls a list.
 */
export function holdsCards(element) {
  const count = childCountOf(element);
  if (count < LONG_RUN) return false;
  const children = childrenOf(element);
  const samples = [0.25, 0.5, 0.75].map((share) => children[Math.floor(count * share)]);
  const buildOf = (/** @type {Element | null} */ card) => card && `${shapeOf(card)} ${childCountOf(card)}`;
  const shape = buildOf(samples[0]) ?? '';
  if (
    !/^(div|article|\w+-[\w-]+) /.test(shape) ||
    rectOf(samples[0]).height > innerHeight ||
    queryOne(samples[0], 'input[type=text],input:not([type]),textarea')
  ) {
    return false;
  }
  return samples.every((card) => buildOf(card) === shape && buildOf(nextElementOf(card)) === shape);
}

/**
 * A few cards are kept apart where it would be unclear whose a control is.
 * @param {Element} element
 * @returns {string} The shape of those of its children that are such cards, if any are.
 */
export const shapeOfFewCards = (element) => cardShapes.get(element) ?? cardShapes.set(element, findCardShape(element));

/** @type {NodeCache<string>} */
const cardShapes = cacheFor('style');

/** @param {Element} element @returns {string} */
function findCardShape(element) {
  const count = childCountOf(element);
  if (count < 2) return '';
  const card = childrenOf(element)[count >> 1];
  if (childCountOf(card) < 1 || !/^(div|section)$|-/.test(tagOf(card))) return '';
  const shape = shapeOf(card);
  const other = [previousElementOf(card), nextElementOf(card)].find((each) => each && shapeOf(each) === shape);
  if (!other || rectOf(card).height > innerHeight) return '';
  const labelsIn = (/** @type {Element} */ each) =>
    [...queryAll(each, 'a[href],button,[role=button]')]
      .slice(0, 8)
      .map((control) => attributeOf(control, 'aria-label') ?? tidy(textOf(control)));
  const [own, theirs] = [labelsIn(card), labelsIn(other)];
  const repeats = own.some((label) => label && theirs.includes(label));
  return repeats || (own.length > 0 && theirs.length > 0 && isPainted(getComputedStyle(card))) ? shape : '';
}
