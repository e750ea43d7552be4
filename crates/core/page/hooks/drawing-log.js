// What was drawn on a canvas since it was last cleared. Drawing only appends to a list; nothing is measured until the
// page script asks, or the list is too long.

import { apply } from './wrap.js';

/**
 * @typedef {[number, number, number, number, number, number]} Matrix
 * @typedef {[left: number, top: number, right: number, bottom: number]} Edges In the canvas's pixels.
 * @typedef {Record<string, string>} TextStyle The context's properties that shape a text.
 *
 * @typedef {object} Mark One drawn string.
 * @property {'mark'} kind
 * @property {string} text
 * @property {number} x
 * @property {number} y
 * @property {number} maxWidth 0 for none.
 * @property {number} stroke The width of its outline, or 0 if it is filled.
 * @property {TextStyle} style
 * @property {Matrix} matrix
 * @property {Edges | null} clip What it was probably clipped to.
 * @property {Edges | null} crop The part of it that a copy brought here.
 * @property {Edges | null} box Once it has been measured.
 *
 * @typedef {{ kind: 'cover', box: Edges }} Cover
 * @typedef {{ kind: 'copy', log: Log, count: number, matrix: Matrix, box: Edges, clip: Edges | null }} Copy
 *
 * @typedef {object} Log Only ever appended to, so that a copy of a canvas is its log and a count.
 * @property {(Mark | Cover | Copy)[]} steps
 * @property {number} weight How many steps it keeps alive, with those of its copies.
 * @property {number} depth Of copies of copies.
 * @property {number} serial
 * @property {number} weighedIn The serial of the last log that counted its weight.
 * @property {boolean} hasLost Whether marks were dropped for want of room.
 */

/** Stated in docs/drawn.md. */
const MAX_MARKS = 8000;
const MAX_WEIGHT = 4 * MAX_MARKS;
const MAX_DEPTH = 4;
/** A counter is drawn in one place for ever. Only a shadow, an outline and a fill show there together. */
const MAX_IN_ONE_PLACE = 4;
/** The side of the squares by which covers are looked up. */
const TILE = 128;
const MAX_TILE = 127;
const MAX_EXTENTS = 5000;

let lastSerial = 0;
/** @type {OffscreenCanvasRenderingContext2D} */
let ruler;
/** @type {Function} */
let measureText;
/** @type {TextStyle | null} */
let rulerStyle = null;
/** @type {Map<TextStyle, Map<string, Edges>>} */
const extents = new Map();
let extentCount = 0;

/** @param {OffscreenCanvasRenderingContext2D} context One that the page has no part in. */
export function measureWith(context) {
  [ruler, measureText] = [context, context.measureText];
}

/** A font that has loaded since gives other sizes. */
export function forgetExtents() {
  extents.clear();
  extentCount = 0;
}

/** @returns {Log} */
export const newLog = () => ({ steps: [], weight: 0, depth: 0, serial: ++lastSerial, weighedIn: 0, hasLost: false });

/** @param {Matrix} outer @param {Matrix} inner @returns {Matrix} */
export const times = (outer, inner) => [
  outer[0] * inner[0] + outer[2] * inner[1],
  outer[1] * inner[0] + outer[3] * inner[1],
  outer[0] * inner[2] + outer[2] * inner[3],
  outer[1] * inner[2] + outer[3] * inner[3],
  outer[0] * inner[4] + outer[2] * inner[5] + outer[4],
  outer[1] * inner[4] + outer[3] * inner[5] + outer[5],
];

/** @param {Matrix} m @param {number} x @param {number} y @param {number} width @param {number} height @returns {Edges} */
export function boundsOf(m, x, y, width, height) {
  const left = m[0] * x + m[2] * y + m[4];
  const top = m[1] * x + m[3] * y + m[5];
  const { min, max } = Math;
  return [
    left + min(m[0] * width, 0) + min(m[2] * height, 0),
    top + min(m[1] * width, 0) + min(m[3] * height, 0),
    left + max(m[0] * width, 0) + max(m[2] * height, 0),
    top + max(m[1] * width, 0) + max(m[3] * height, 0),
  ];
}

/** @param {Edges} one @param {Edges | null} other @returns {Edges} */
export const shared = (one, other) =>
  other
    ? [Math.max(one[0], other[0]), Math.max(one[1], other[1]), Math.min(one[2], other[2]), Math.min(one[3], other[3])]
    : one;

/** @param {Edges} outer @param {Edges} inner @returns {boolean} */
export const holds = (outer, inner) =>
  outer[0] <= inner[0] + 1 && outer[1] <= inner[1] + 1 && outer[2] >= inner[2] - 1 && outer[3] >= inner[3] - 1;

/** @param {Matrix} matrix @param {Edges} box @returns {Edges} */
const moved = (matrix, box) => boundsOf(matrix, box[0], box[1], box[2] - box[0], box[3] - box[1]);

/** @param {Mark} mark @returns {Edges} Round its ink, from its own point. A space gets a little height. */
function extentOf({ text, style }) {
  if (extentCount > MAX_EXTENTS) forgetExtents();
  const known = extents.get(style) ?? new Map();
  extents.set(style, known);
  let extent = known.get(text);
  if (extent) return extent;
  if (rulerStyle !== style) Object.assign(ruler, (rulerStyle = style));
  const size = /** @type {TextMetrics} */ (apply(measureText, ruler, [text]));
  const [left, top] = [-size.actualBoundingBoxLeft, -size.actualBoundingBoxAscent];
  extent = [
    left,
    top,
    Math.max(size.actualBoundingBoxRight, left + 1),
    Math.max(size.actualBoundingBoxDescent, top + 1),
  ];
  known.set(text, extent);
  extentCount++;
  return extent;
}

/** @param {Mark} mark @returns {Edges} */
function boxOf(mark) {
  if (mark.box) return mark.box;
  const [left, top, right, bottom] = extentOf(mark);
  const squeeze = mark.maxWidth ? Math.min(1, mark.maxWidth / (right - left)) : 1;
  return (mark.box = boundsOf(
    mark.matrix,
    mark.x + left * squeeze,
    mark.y + top,
    (right - left) * squeeze,
    bottom - top,
  ));
}

/** @param {number} position @returns {number} */
const tileAt = (position) => Math.max(0, Math.min(MAX_TILE, Math.floor(position / TILE)));

/** @param {Copy} copy @param {Mark[]} marks Of its source. @returns {Mark[]} */
function copied({ matrix, box, clip }, marks) {
  const crop = moved(matrix, box);
  const isTaken = (/** @type {Mark} */ mark) => {
    const own = boxOf(mark);
    const part = shared(shared(own, box), mark.crop);
    // A sprite's margin may hold a sliver of its neighbour.
    return part[2] - part[0] >= Math.min(3, (own[2] - own[0]) / 2) && part[3] - part[1] > (own[3] - own[1]) / 4;
  };
  return marks.filter(isTaken).map((mark) => ({
    ...mark,
    matrix: times(matrix, mark.matrix),
    clip: mark.clip ? shared(moved(matrix, mark.clip), clip) : clip,
    crop: shared(crop, mark.crop && moved(matrix, mark.crop)),
    box: moved(matrix, boxOf(mark)),
  }));
}

/**
 * @param {Log} log
 * @param {Edges | null} frame Marks outside it are left out.
 * @param {number} [count] How many of its steps to go through.
 * @param {Map<string, Mark[]>} [sources] What the copies so far came from.
 * @returns {Mark[]} Those that nothing is known to have covered, the earliest first.
 */
export function marksIn(log, frame, count = log.steps.length, sources = new Map()) {
  /** @type {Mark[]} */
  const marks = [];
  /** @type {Map<number, Edges[]>} */
  const covers = new Map();
  /** @type {Map<string, string[]>} */
  const places = new Map();
  const keep = (/** @type {Mark} */ mark) => {
    const box = shared(shared(boxOf(mark), frame), mark.crop);
    if (!(box[2] > box[0] && box[3] > box[1])) return;
    const tile = tileAt((box[0] + box[2]) / 2) * TILE + tileAt((box[1] + box[3]) / 2);
    if (covers.get(tile)?.some((cover) => holds(cover, box))) return;
    const [x, y] = boundsOf(mark.matrix, mark.x, mark.y, 0, 0);
    const place = `${x},${y},${mark.matrix[1]},${mark.clip},${mark.crop}`;
    const [there, what] = [places.get(place) ?? [], `${mark.stroke},${mark.style.font},${mark.text}`];
    if (there.length >= MAX_IN_ONE_PLACE || there.includes(what)) return;
    places.set(place, [...there, what]);
    if (marks.length < MAX_MARKS) marks.push(mark);
    else log.hasLost = true;
  };
  for (let at = count - 1; at >= 0 && !(log.hasLost && marks.length >= MAX_MARKS); at--) {
    const step = log.steps[at];
    if (step.kind === 'mark') keep(step);
    else if (step.kind === 'copy') {
      const key = `${step.log.serial},${step.count}`;
      const source = sources.get(key) ?? marksIn(step.log, null, step.count, sources);
      sources.set(key, source);
      log.hasLost ||= step.log.hasLost;
      copied(step, source).reverse().forEach(keep);
    } else {
      for (let x = tileAt(step.box[0]); x <= tileAt(step.box[2]); x++) {
        for (let y = tileAt(step.box[1]); y <= tileAt(step.box[3]); y++) {
          const there = covers.get(x * TILE + y);
          if (!there) covers.set(x * TILE + y, [step.box]);
          else if (!holds(there[there.length - 1], step.box)) there.push(step.box);
        }
      }
    }
  }
  return marks.reverse();
}

/** @param {Log} log @param {Mark | Cover | Copy} step @param {Edges} frame @returns {Log} It, or a shorter one. */
export function append(log, step, frame) {
  log.steps.push(step);
  log.weight++;
  if (step.kind === 'copy' && step.log.weighedIn !== log.serial) {
    step.log.weighedIn = log.serial;
    log.weight += step.log.weight;
    log.depth = step.log === log ? Infinity : Math.max(log.depth, step.log.depth + 1);
  }
  if (log.weight <= MAX_WEIGHT && log.depth <= MAX_DEPTH) return log;
  const steps = marksIn(log, frame);
  return { ...newLog(), steps, weight: steps.length, hasLost: log.hasLost };
}
