// Which part of a long text is on screen.

import { ABOVE, BELOW, ON_SCREEN } from '../dom/flags.js';
import { bisect, rectOfText } from '../dom/geometry.js';

/** @import { Box } from '../dom/geometry.js' */

/** Text longer than this is split at the edges of the screen. */
export const LONG_TEXT = 1500;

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
