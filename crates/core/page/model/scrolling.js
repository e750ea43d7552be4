// What scrolls an element.

import { overflowsToViewport, pageScroller } from '../dom/geometry.js';
import { climb, firstElementsIn, matches } from '../dom/nodes.js';

/** A scroll box comes before its rows, but after a header that may have hundreds of elements. */
const MAX_SEARCHED = 3000;

/** @param {Element} element @param {'x' | 'y'} axis @returns {boolean} Whether a person can scroll it. */
export function scrollsAlong(element, axis) {
  const hasMore =
    axis === 'y' ? element.scrollHeight > element.clientHeight + 1 : element.scrollWidth > element.clientWidth + 1;
  if (!hasMore || element === pageScroller()) return hasMore;
  const style = getComputedStyle(element);
  const overflow = axis === 'y' ? style.overflowY : style.overflowX;
  // The arrow keys scroll a list of choices, which may get its scroll bar only under the pointer.
  const isKeyed = overflow === 'hidden' && axis === 'y' && matches(element, '[role=listbox],[role=tree]');
  return !overflowsToViewport(element) && (isKeyed || /auto|scroll/.test(overflow));
}

/**
 * @param {Element} element
 * @param {'x' | 'y'} axis
 * @param {boolean} [holdsRows] Whether the box that moves its rows may lie inside it.
 * @returns {Element | null} That box, or else itself or the nearest box round it that scrolls.
 */
export function scrollBoxOf(element, axis, holdsRows = matches(element, '[role=grid],[role=treegrid],[role=table]')) {
  const scrolls = (/** @type {Element} */ each) => scrollsAlong(each, axis);
  const sizeOf = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
  // A cell with a long text may scroll too.
  const isWide = (/** @type {Element} */ each) => 2 * each.clientWidth > Math.min(element.clientWidth, innerWidth);
  const inside = holdsRows
    ? [element, ...firstElementsIn(element, MAX_SEARCHED)].filter((each) => scrolls(each) && isWide(each))
    : [];
  return inside.sort((one, other) => sizeOf(other) - sizeOf(one))[0] ?? climb(element, scrolls);
}
