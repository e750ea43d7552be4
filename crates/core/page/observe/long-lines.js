// Chromium measures an inline element in time that grows with its whole paragraph, so measuring each of thousands of
// links is quadratic. Such a paragraph is cut at the edges of the screen by bisection, and its parts are not measured.

import { ABOVE, BELOW, ON_SCREEN } from '../dom/flags.js';
import { bisect, scrollsAlong } from '../dom/geometry.js';
import {
  ELEMENT,
  TEXT,
  childCountOf,
  childrenOf,
  firstChildOf,
  isRendered,
  nextOf,
  rectOf,
  typeOf,
} from '../dom/nodes.js';
import { isOrdinary } from './sight.js';

/** @import { Scope, Walk } from './walk.js' */

const MANY_INLINE_CHILDREN = 500;
/** The size that an unmeasured part is taken to have. */
const PART_PX = 16;

/**
 * @param {Walk} walk
 * @param {Scope} scope
 * @returns {boolean} False unless its children are very many, and flow in its lines from the top down.
 */
export function visitLongLines(walk, scope) {
  const { element, view, rect } = scope;
  const count = childCountOf(element);
  if (count < MANY_INLINE_CHILDREN || !(isOrdinary(scope) || scrollsAlong(element, 'y'))) return false;
  const children = childrenOf(element);
  const samples = Array.from({ length: 9 }, (_, step) => children[Math.floor(((step + 0.5) * count) / 9)]);
  if (!samples.every((each) => getComputedStyle(each).display === 'inline')) return false;
  const tops = samples.map((each) => rectOf(each).top);
  if (tops.some((top, step) => top < tops[step - 1])) return false;
  // An undisplayed child has no place, so the next that has one answers for it.
  const rectNear = (/** @type {number} */ index) => {
    while (index < count - 1 && !isRendered(children[index])) index++;
    return rectOf(children[index]);
  };
  const start = scope.straddles ? bisect(count, (index) => rectNear(index).bottom > view.top + 1) : 0;
  const end = scope.straddles ? bisect(count, (index) => rectNear(index).top >= view.bottom - 1) : count;
  const { left, top } = rect;
  const partRect = { left, top, right: left + PART_PX, bottom: top + PART_PX, width: PART_PX, height: PART_PX };
  const [above, within, below] = [ABOVE, scope.straddles ? ON_SCREEN : scope.place, BELOW].map((place) => ({
    ...scope,
    place,
    isAway: true,
    straddles: false,
    partRect,
  }));
  for (let node = firstChildOf(element), index = 0; node; node = nextOf(node)) {
    walk.node(node, index < start ? above : index < end || (index === end && typeOf(node) === TEXT) ? within : below);
    if (typeOf(node) === ELEMENT) index++;
  }
  return true;
}
