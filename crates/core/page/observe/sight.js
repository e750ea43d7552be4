// Whether text can be seen, and which part of it is on screen.

import { ABOVE, BELOW, ON_SCREEN } from '../dom/flags.js';
import { bisect, contentBoxOf, hasNoInk, isClippedAway, isSeen, isWithin, meets, rectOfText } from '../dom/geometry.js';
import { canvases } from '../dom/mutations.js';
import { firstElementOf, isSaidText, queryAll, renderedChildren, textOf } from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { liesOnCanvas } from './canvas.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Scope, Walk } from './walk.js' */

/** Text longer than this is split at the edges of the screen. */
export const LONG_TEXT = 1500;

/**
 * @param {Walk} walk
 * @param {Text | null} first The element's first text, if it is at hand.
 * @param {Scope} scope
 * @returns {boolean}
 */
export function showsText(walk, first, { element, style, rect, reach }) {
  if (hasNoInk(style) && !(canvases.size && liesOnCanvas(walk, rect))) return false;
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

/** @param {Text} node @param {Box} view @returns {[string, number][]} Its parts above, on and below the screen. */
export function splitAtScreen(node, view) {
  const { data } = node;
  const firstPast = (/** @type {(rect: DOMRect) => boolean} */ isPast) => {
    const at = bisect(data.length, (index) => isPast(rectOfText(node, 0, index + 1)));
    return at >= data.length ? at : Math.max(data.lastIndexOf(' ', at), data.lastIndexOf('\n', at), at - 40, 0);
  };
  const start = firstPast((rect) => rect.bottom > view.top);
  const end = firstPast((rect) => rect.bottom > view.bottom + 30);
  return [
    [data.slice(0, start), ABOVE],
    [data.slice(start, end), ON_SCREEN],
    [data.slice(end), BELOW],
  ];
}
