// The one reading of a canvas: the labels that can be seen on it, and what they form.

import { action } from '../dom/action.js';
import { cacheFor } from '../dom/cache.js';
import { chartIn } from './axes.js';
import { arranged } from './grids.js';
import { piecesShown } from './ink.js';
import { joinLines, joinWrapped, labelOf } from './joining.js';
import { drawingOn } from './marks.js';
import { colourBehind, fingerprintOf, layersAt, pixelsOf, placeIn, screenMapOf } from './pixels.js';
import { sheetIn } from './sheets.js';

/** @import { NodeCache } from '../dom/cache.js' */
/** @import { Box } from '../dom/geometry.js' */
/** @import { Chart } from './axes.js' */
/** @import { Grid } from './grids.js' */
/** @import { Label } from './joining.js' */
/** @import { Mark } from './marks.js' */
/** @import { Sheet } from './sheets.js' */

/**
 * Its boxes are in the picture's own pixels.
 * @typedef {object} Content
 * @property {Label[]} labels All but a sheet's headers and cells.
 * @property {(Label | Grid)[]} parts The same in the order of reading, without a chart's title and axes.
 * @property {Sheet | null} sheet
 * @property {Chart | null} chart
 * @property {boolean} isCut Whether more was drawn than is kept, or could be judged.
 *
 * @typedef {object} Surface
 * @property {HTMLCanvasElement[]} layers The first stands for all.
 * @property {Box} frame
 * @property {ImageData | null} pixels
 * @property {number} look Differs once it has been redrawn. Negative where that cannot be told.
 * @property {'gpu' | 'worker' | ''} unread What draws a part of it that cannot be read.
 * @property {boolean} isMoving Whether it has been redrawing itself for a while.
 * @property {number} markCount Of the strings that were drawn, seen or not.
 * @property {(box: Box) => Box} toScreen
 *
 * @typedef {Content & Surface} Picture
 */

/** A transition has ended by then. */
const LASTING_FRAMES = 90;
/** @type {NodeCache<Picture>} */
const pictures = cacheFor('call');
/** @type {WeakMap<Element, { key: string, content: Content }>} */
const contents = new WeakMap();
let guesses = 0;

/** @param {Mark} mark @param {HTMLCanvasElement} layer @param {number[]} place @returns {Mark} As if that layer were copied there. */
function placed(mark, layer, [x, y, width, height]) {
  const [across, down] = [width / layer.width, height / layer.height];
  if (across === 1 && down === 1 && !x && !y) return mark;
  const move = (/** @type {Box | null} */ box) =>
    box && {
      left: x + box.left * across,
      top: y + box.top * down,
      right: x + box.right * across,
      bottom: y + box.bottom * down,
    };
  const matrix = mark.matrix.map((value, at) => value * (at % 2 ? down : across) + [0, 0, 0, 0, x, y][at]);
  const all = { left: 0, top: 0, right: layer.width, bottom: layer.height };
  return { ...mark, matrix, clip: move(mark.clip), crop: move(mark.crop ?? all) };
}

/** @param {Mark[]} marks @param {ImageData | null} pixels @param {Box} frame @param {boolean} isGuarded @returns {Content} */
function contentOf(marks, pixels, frame, isGuarded) {
  const { pieces, isCut } = piecesShown(marks, pixels, frame, isGuarded);
  const sheet = sheetIn(pieces, pixels, frame);
  const lines = joinLines(sheet?.others ?? pieces);
  // A space that is put into a wrapped secret would keep it from being masked.
  const labels = isGuarded ? lines.map(labelOf) : joinWrapped(lines);
  const chart = sheet ? null : chartIn(labels, frame);
  const ticks = new Set([chart?.title, ...(chart?.axes.flat() ?? [])]);
  return { labels, parts: arranged(labels.filter((label) => !ticks.has(label))), sheet, chart, isCut };
}

/** @param {Element} canvas @returns {Picture} */
export function pictureOf(canvas) {
  const known = pictures.get(canvas);
  if (known) return known;
  const layers = layersAt(canvas);
  const drawings = layers.map(drawingOn);
  const size = layers.reduce((one, other) => (other.width > one.width ? other : one));
  const frame = { left: 0, top: 0, right: size.width, bottom: size.height };
  const isGpu = drawings.some(({ by }) => by === 'gpu');
  const markCount = drawings.reduce((sum, { marks }) => sum + marks.length, 0);
  // What WebGL has drawn is no longer there to be read once it is on screen.
  const readable = layers.filter((_, at) => drawings[at].by !== 'gpu');
  const behind = markCount && !isGpu ? colourBehind(layers[0]) : null;
  const isBlank = !readable.length || !size.width || !size.height;
  const pixels = isBlank ? null : pixelsOf(readable, layers[0], null, size);
  const strokes = drawings.reduce((sum, each) => sum + (pixels && each.by !== 'gpu' ? 0 : each.strokes), 0);
  const isKnown = isBlank || !!pixels || drawings.every(({ by }) => by === 'pen' || by === 'gpu');
  const look = isKnown ? (pixels ? fingerprintOf(pixels) : 0) + strokes : -++guesses;
  const isGuarded = action.isNearSecret || action.wasHandedOver;
  const key = [look, behind, isGuarded, ...drawings.map(({ version }) => version)].join();
  let read = contents.get(layers[0]);
  if (read?.key !== key) {
    const marks = layers.flatMap((layer, at) => {
      const place = placeIn(layer, layers[0], size);
      return drawings[at].marks.map((mark) => placed(mark, layer, place));
    });
    const seen = pixels && behind ? pixelsOf(readable, layers[0], behind, size) : pixels;
    contents.set(layers[0], (read = { key, content: contentOf(marks, seen, frame, isGuarded) }));
  }
  /** @type {Picture} */
  const picture = {
    ...read.content,
    isCut: read.content.isCut || drawings.some(({ hasLost }) => hasLost),
    layers,
    frame,
    pixels,
    look,
    unread: isGpu ? 'gpu' : drawings.some(({ by }) => by === 'worker') ? 'worker' : '',
    isMoving: drawings.some(({ frames }) => frames > LASTING_FRAMES),
    markCount,
    toScreen: screenMapOf(layers[0], size),
  };
  for (const layer of layers) pictures.set(layer, picture);
  return picture;
}

/** @param {Picture} picture @returns {Grid | undefined} Its largest. */
export const gridOf = ({ parts }) =>
  parts.filter((part) => Array.isArray(part)).sort((one, other) => other.flat().length - one.flat().length)[0];
