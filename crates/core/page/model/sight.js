// Whether a person can see an element's own text, and if not, why.

import { plainElements } from '../dom/content.js';
import { hasNoInk, isClippedAway, pageBox } from '../dom/geometry.js';
import { absolutes } from '../dom/mutations.js';
import { SEEN, climb, isRendered, rectOf } from '../dom/nodes.js';

/** @param {Element} element The browser does not show it. @returns {Protocol.Rule} */
export function whyUnseen(element) {
  if (!isRendered(element)) return 'notDisplayed';
  return isRendered(element, { opacityProperty: true }) ? 'invisible' : 'transparent';
}

/**
 * Judged without measuring its ancestors, so it is cheap enough for every text of a row.
 * @param {Element} element
 * @returns {Protocol.Rule | null} What hides its text.
 */
export function hidingRuleOf(element) {
  const plain = plainElements.get(element);
  const style = plain?.style ?? getComputedStyle(element);
  if (!isRendered(element, SEEN)) {
    const boxed = climb(element, (each) => getComputedStyle(each).display !== 'contents');
    if (boxed === element || !boxed || !isRendered(boxed, SEEN)) return whyUnseen(boxed ?? element);
  }
  if (plain?.flows) return null;
  if (hasNoInk(style) || style.fontSize === '0px') return 'noInk';
  return isMovedAway(element) ? 'clippedAway' : null;
}

/** @param {Element} element @returns {boolean} Whether it is placed where only a screen reader finds it, with all it holds. */
export const isMovedAway = (element) =>
  absolutes.has(element) &&
  (isClippedAway(getComputedStyle(element)) || rectOf(element).right < pageBox().left || rectOf(element).width === 1);
