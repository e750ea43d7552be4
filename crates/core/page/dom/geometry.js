// Boxes: what can be reached by scrolling, and what is on screen.

import { ABOVE, BELOW, ON_SCREEN } from './flags.js';
import { queryOne, rectOf } from './nodes.js';

/** @typedef {{ x: number, y: number }} Point */

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** @typedef {Box & { width: number, height: number }} SizedBox */

/** @param {Element} element @returns {SizedBox} A copy, because each read of a DOMRect is a call into the browser. */
export function boxOf(element) {
  const { left, top, width, height } = rectOf(element);
  return { left, top, right: left + width, bottom: top + height, width, height };
}

/** @param {Box} one @param {Box} other @returns {Box} */
export const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

/** @param {Box} one @param {Box} other @returns {boolean} Whether they share more than a hairline. */
export const meets = (one, other) =>
  one.right > other.left + 1 && one.left < other.right - 1 && one.bottom > other.top + 1 && one.top < other.bottom - 1;

/** @param {Box} inner @param {Box} outer @returns {boolean} */
export const isWithin = (inner, outer) =>
  inner.top >= outer.top && inner.bottom <= outer.bottom && inner.left >= outer.left && inner.right <= outer.right;

/** @param {Box} box @returns {number} */
export const areaOf = (box) => Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);

/** @returns {Box} */
export const screenBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @param {Box} box @returns {boolean} Whether it leaves no more of the screen than a scroll bar or a title bar takes. */
export const fillsScreen = (box) => areaOf(overlap(box, screenBox())) > 0.9 * areaOf(screenBox());

/** @returns {Element} */
export const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** @returns {Box} The part of the plane that scrolling the page can bring on screen. */
export function pageBox() {
  const isRightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === 'rtl';
  const width = Math.max(pageScroller().scrollWidth, innerWidth);
  const left = (isRightToLeft ? innerWidth - width : 0) - scrollX;
  return { left, top: -scrollY, right: left + width, bottom: Infinity };
}

/** @param {Box} box @param {Box} view @returns {number} */
export const placeOf = (box, view) =>
  meets(box, view)
    ? ON_SCREEN
    : box.bottom <= view.top + 1 || (box.right <= view.left + 1 && box.top < view.bottom)
      ? ABOVE
      : BELOW;

export const textRange = document.createRange();

/** @param {Text} text @returns {DOMRect} */
export function rectOfText(text, start = 0, end = text.length) {
  textRange.setStart(text, start);
  textRange.setEnd(text, end);
  return textRange.getBoundingClientRect();
}

/** @param {Element} element @returns {DOMRect} The box round its children and all its text, wherever its own is. */
export function contentBoxOf(element) {
  textRange.selectNodeContents(element);
  return textRange.getBoundingClientRect();
}

/** @param {CSSStyleDeclaration} style @returns {number} Its font's size: a length in these holds for any size of type. */
export const emOf = (style) => parseFloat(style.fontSize) || 16;

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether `clip` or `clip-path` leaves nothing. */
export function isClippedAway(style) {
  const edges =
    style.position === 'absolute' || style.position === 'fixed' ? style.clip.match(/-?[\d.]+/g)?.map(Number) : null;
  if (edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1)) return true;
  return /^(inset\(([5-9]\d|100)%\)|circle\(0(px|%)?[ )]|polygon\((0px 0px,? ?)+\))/.test(style.clipPath);
}

/** @param {string} color As computed. @returns {boolean} Whether it is wholly transparent. */
const isClear = (color) => (color.startsWith('rgba') ? color.endsWith(' 0)') : color.endsWith('/ 0)'));

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether text in this style leaves no mark. */
export function hasNoInk(style) {
  // The fill is the text's colour, unless a style gives it another: https://compat.spec.whatwg.org/#text-fill-and-stroking
  if (!isClear(style.webkitTextFillColor)) return false;
  const isOutlined = parseFloat(style.webkitTextStrokeWidth) > 0 && !isClear(style.webkitTextStrokeColor);
  return !isOutlined && !style.backgroundClip.includes('text') && style.textShadow === 'none';
}

/**
 * https://www.w3.org/TR/css-overflow-3/#overflow-propagation
 * @param {Element} element
 * @returns {boolean} Whether its `overflow` applies to the viewport and not to itself.
 */
export function overflowsToViewport(element) {
  return (
    element === document.documentElement ||
    (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible')
  );
}

/** @param {number} count @param {(index: number) => boolean} isPast @returns {number} The first index that is past. */
export function bisect(count, isPast) {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {HTMLElement} frame
 * @returns {{ x: number, y: number, width: number, height: number, scale: number }} Its content box on screen.
 */
export function frameBox(frame) {
  const rect = rectOf(frame);
  const style = getComputedStyle(frame);
  const scale = rect.width / (frame.offsetWidth || 1);
  const left = frame.clientLeft + parseFloat(style.paddingLeft);
  const top = frame.clientTop + parseFloat(style.paddingTop);
  return {
    x: rect.left + left * scale,
    y: rect.top + top * (rect.height / (frame.offsetHeight || 1)),
    width: rect.width,
    height: rect.height,
    scale,
  };
}

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether it draws a border, a shadow or a background. */
export const isPainted = (style) =>
  (parseFloat(style.borderBottomWidth) > 0 && !isClear(style.borderBottomColor)) ||
  style.boxShadow !== 'none' ||
  !isClear(style.backgroundColor) ||
  style.backgroundImage !== 'none';

/** @param {Element} element @returns {SizedBox | null} For a level or upright SVG line, whose own box leaves out its stroke. */
export function strokeBoxOf(element) {
  if (!(element instanceof SVGElement)) return null;
  const { left, top, width, height } = boxOf(element);
  const shape = element instanceof SVGGeometryElement ? element : queryOne(element, 'line,path,polyline');
  if (!shape || width > 1 === height > 1 || getComputedStyle(shape).stroke === 'none') return null;
  const stroke = Math.max(2, parseFloat(getComputedStyle(shape).strokeWidth) || 0);
  const [across, down] = width > 1 ? [0, stroke / 2] : [stroke / 2, 0];
  const box = { left: left - across, top: top - down, right: left + width + across, bottom: top + height + down };
  return { ...box, width: width + 2 * across, height: height + 2 * down };
}
