// Whether a person can see an element or its text, and if not, why.

import { plainElements } from '../dom/content.js';
import { contentBoxOf, hasNoInk, isClippedAway, isWithin, meets, pageBox, rectOfText } from '../dom/geometry.js';
import { absolutes } from '../dom/mutations.js';
import {
  SEEN,
  climb,
  firstElementOf,
  isRendered,
  isSaidText,
  queryAll,
  rectOf,
  renderedChildren,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Scope } from '../observe/walk.js' */

/** @param {Element} element @returns {boolean} Whether a person can see it, judged without its ancestors' clipping. */
export function isSeen(element) {
  if (!isRendered(element, SEEN)) return false;
  const rect = rectOf(element);
  return (
    rect.width > 1 && rect.height > 1 && rect.right + scrollX > -innerWidth && !isClippedAway(getComputedStyle(element))
  );
}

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

/**
 * @param {Text | null} first The element's first text, if it is at hand.
 * @param {Scope} scope
 * @param {(rect: Box) => boolean} isCopy Whether text with no ink, in this box, stands for what a canvas draws there.
 * @returns {boolean} The walk's form of `hidingRuleOf`. It knows what is in reach, and so judges indented text too.
 */
export function showsText(first, { element, style, rect, reach }, isCopy) {
  if (hasNoInk(style) && !isCopy(rect)) return false;
  const isBlock = style.display !== 'inline';
  if (isBlock && isClippedAway(style)) return false;
  // Only where the box leaves a doubt is the text itself measured.
  const isInDoubt =
    rect.width <= 1 ||
    rect.height <= 4 ||
    (isBlock && (style.textIndent[0] === '-' || (firstElementOf(element) && parseFloat(style.fontSize) < 2)));
  if (!isInDoubt) return true;
  if (style.contentVisibility === 'hidden') return false;
  const own = rectOfText(first ?? /** @type {Text} */ (renderedChildren(element).find(isSaidText)));
  return own.height > 2 && own.width > 0 && meets(own, reach);
}

/** @param {Element} element Has no area of its own. @returns {boolean} Whether something in it has. */
export function showsContent(element) {
  if ([...queryAll(element, '*')].some(isSeen)) return true;
  return isSaid(textOf(element)) && contentBoxOf(element).height > 2;
}

/** @param {Scope} scope @returns {boolean} Whether all that flows in its lines can be reached. */
export function isOrdinary({ element, up, style, rect, reach, showsText }) {
  const isUnclipped = reach === up?.reach || element === document.body;
  return (
    showsText !== false &&
    isUnclipped &&
    rect.height > 4 &&
    isWithin(rect, reach) &&
    style.textIndent[0] !== '-' &&
    style.clipPath === 'none'
  );
}
