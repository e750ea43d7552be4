// What a person sees where a canvas is: its layers, on what lies behind them.

import { areaOf, overlap } from '../dom/geometry.js';
import { absolutes, canvases, floatingElements } from '../dom/mutations.js';
import { climb, closest, holds, parentOf, queryAll, rectOf, rootOf } from '../dom/nodes.js';
import { projectionOf } from '../dom/projection.js';
import { isSeen } from '../model/sight.js';

/** @import { Box, Point } from '../dom/geometry.js' */

/** Reading more would take a second. */
const MAX_PIXELS = 25e6;
/** Layers differ by a border or a scroll bar at most. */
const SAME_PLACE = 0.995;
const DIALOG_SELECTOR = 'dialog,[role=dialog],[role=alertdialog]';

/** @param {number} width @param {number} height @returns {OffscreenCanvasRenderingContext2D} */
export const scratch = (width, height) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })
  );

/** @param {Element} inner @param {Element} outer @returns {boolean} */
const liesIn = (inner, outer) => areaOf(overlap(rectOf(inner), rectOf(outer))) >= SAME_PLACE * areaOf(rectOf(inner));

/** @param {Element} layer @param {Element} base @returns {boolean} Whether it is in the very same place, or a sibling on it. */
function isLayerOn(layer, base) {
  // Each layer may have a wrapper of its own.
  const home = parentOf(parentOf(base) ?? base) ?? base;
  if (!holds(home, layer) || !liesIn(layer, base) || !isSeen(layer) || !isSeen(base)) return false;
  if (closest(layer, DIALOG_SELECTOR) !== closest(base, DIALOG_SELECTOR)) return false;
  return liesIn(base, layer) || (parentOf(layer) === parentOf(base) && byHeight(base, layer) < 0);
}

/** @param {Element} one @param {Element} other @returns {number} */
function byHeight(one, other) {
  const [own, others] = [one, other].map((each) => {
    const { position, zIndex } = getComputedStyle(each);
    return position === 'static' ? -0.5 : Number(zIndex) || 0;
  });
  return own - others || (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1);
}

/** @param {Element} canvas @returns {HTMLCanvasElement[]} Those that make one picture with it, the lowest first. */
export function layersAt(canvas) {
  // A page may have hundreds of small ones, and a layer is out of the flow.
  const floating = [...canvases].filter(
    (each) => absolutes.has(each) || floatingElements.has(each) || absolutes.has(parentOf(each) ?? each),
  );
  const others = floating.includes(canvas) ? [...canvases] : floating;
  const [base] = [canvas, ...others.filter((each) => each !== canvas && isLayerOn(canvas, each))].sort(byHeight);
  return [...new Set([base, canvas, ...others.filter((each) => each !== base && isLayerOn(each, base))])]
    .filter((each) => each instanceof HTMLCanvasElement)
    .sort(byHeight);
}

/** @param {Element} layer @param {Element} base @param {{ width: number, height: number }} size @returns {number[]} Its x, y, width and height in the picture. */
export function placeIn(layer, base, { width, height }) {
  if (layer === base || liesIn(base, layer)) return [0, 0, width, height];
  const [own, all] = [rectOf(layer), rectOf(base)];
  const [across, down] = [width / all.width, height / all.height];
  return [(own.x - all.x) * across, (own.y - all.y) * down, own.width * across, own.height * down].map(Math.round);
}

/** @param {Element} canvas @returns {string | null} The colour behind it. Null where that may be a picture. */
export function colourBehind(canvas) {
  const { left, top, width, height } = rectOf(canvas);
  const stack = rootOf(canvas).elementsFromPoint(left + width / 2, top + height / 2);
  const behind = stack.includes(canvas) ? stack.slice(stack.indexOf(canvas)) : [];
  for (let each = /** @type {Element | null} */ (canvas); each; each = parentOf(each)) behind.push(each);
  // The tiles of a map take no clicks, so no hit test finds them.
  const floating = climb(canvas, (each) => absolutes.has(each));
  const around = floating && climb(parentOf(floating), (each) => areaOf(rectOf(each)) > 0);
  const isUnder = (/** @type {Element} */ picture) =>
    areaOf(overlap(rectOf(picture), rectOf(canvas))) > (width * height) / 50;
  if (around && [...queryAll(around, 'img,video')].some(isUnder)) return null;
  for (const element of behind) {
    const { backgroundColor, backgroundImage } = getComputedStyle(element);
    if (backgroundImage !== 'none' || /^(img|video|svg|iframe)$/.test(element.localName)) return null;
    if (backgroundColor === 'rgba(0, 0, 0, 0)') continue;
    return /^rgba|\//.test(backgroundColor) ? null : backgroundColor;
  }
  return self === window.top && !getComputedStyle(canvas).colorScheme.includes('dark') ? 'white' : null;
}

/**
 * @param {HTMLCanvasElement[]} layers
 * @param {Element} base
 * @param {string | null} behind
 * @param {{ width: number, height: number }} size
 * @returns {ImageData | null} Null if there are too many, or the browser keeps them from scripts:
 *   https://html.spec.whatwg.org/multipage/canvas.html#security-with-canvas-elements
 */
export function pixelsOf(layers, base, behind, { width, height }) {
  if (width * height > MAX_PIXELS) return null;
  try {
    const context = scratch(width, height);
    context.fillStyle = behind ?? 'transparent';
    context.fillRect(0, 0, width, height);
    for (const layer of layers.filter((each) => each.width && each.height)) {
      context.globalAlpha = Number(getComputedStyle(layer).opacity);
      const [x, y, wide, high] = placeIn(layer, base, { width, height });
      context.drawImage(layer, x, y, wide, high);
    }
    return context.getImageData(0, 0, width, height);
  } catch {
    return null;
  }
}

/** @param {ImageData} pixels @returns {number} The same for the same pixels. */
export function fingerprintOf({ data }) {
  const words = new Int32Array(data.buffer);
  let hash = 0;
  for (let at = 0; at < words.length; at++) {
    hash = Math.imul(hash ^ words[at], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash >>> 0;
}

/** @param {ImageData} pixels @param {number} x @param {number} y @returns {number} Where that pixel begins in the data. */
export const offsetAt = ({ width, height }, x, y) =>
  4 * (Math.max(0, Math.min(height - 1, Math.floor(y))) * width + Math.max(0, Math.min(width - 1, Math.floor(x))));

/** @param {ImageData} pixels @param {number} one @param {number} other Offsets. @returns {number} From 0 to 255. */
export const difference = ({ data }, one, other) =>
  Math.max(
    Math.abs(data[one] - data[other]),
    Math.abs(data[one + 1] - data[other + 1]),
    Math.abs(data[one + 2] - data[other + 2]),
    Math.abs(data[one + 3] - data[other + 3]),
  );

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{ width: number, height: number }} size Of its picture.
 * @returns {(box: Box) => Box} Where a part of the picture is on screen.
 */
export function screenMapOf(canvas, { width, height }) {
  const [style, project] = [getComputedStyle(canvas), projectionOf(canvas)];
  const room = {
    x: canvas.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight),
    y: canvas.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom),
  };
  // https://www.w3.org/TR/css-images-3/#the-object-fit
  const fill = [room.x / canvas.width, room.y / canvas.height];
  /** @type {Record<string, number>} */
  const fits = { contain: Math.min(...fill), cover: Math.max(...fill), none: 1, 'scale-down': Math.min(1, ...fill) };
  const [wide, high] = [canvas.width, canvas.height].map((side, at) => side * (fits[style.objectFit] ?? fill[at]));
  const [left, top] = [room.x - wide, room.y - high].map((spare, at) => {
    const position = style.objectPosition.split(' ')[at];
    return (position.endsWith('%') ? (spare * parseFloat(position)) / 100 : parseFloat(position)) || 0;
  });
  const place = (/** @type {number} */ x, /** @type {number} */ y) =>
    project({ x: left + (x * wide) / width, y: top + (y * high) / height });
  return (box) => boxRound([box.left, box.right].flatMap((x) => [place(x, box.top), place(x, box.bottom)]));
}

/** @param {Point[]} points @returns {Box} */
export const boxRound = (points) => ({
  left: Math.min(...points.map(({ x }) => x)),
  top: Math.min(...points.map(({ y }) => y)),
  right: Math.max(...points.map(({ x }) => x)),
  bottom: Math.max(...points.map(({ y }) => y)),
});
