// Patches of one colour in a picture: bars, dots and slices, and the node that a label names.

import { meets } from '../dom/geometry.js';
import { middleOf } from './joining.js';
import { difference, offsetAt } from './pixels.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { Label } from './joining.js' */
/** @import { Picture } from './picture.js' */

/** Of 255: what counts as one colour, and as another. */
const [SAME, OTHER] = [10, 24];
/** In ems: how far from its shape a caption stands, and how large such a shape is. */
const [MAX_CAPTION_GAP, MIN_SHAPE, MAX_SHAPE] = [1, 0.6, 8];
/** The picture is sampled at about this many places across. */
const SAMPLES = 400;

/** @param {Picture} picture @param {Label} label @returns {Point | null} The middle of a blank shape just above or below it. */
export function shapeNamedBy({ pixels, labels }, { box, em }) {
  if (!pixels) return null;
  const { x, y } = middleOf(box);
  const ground = offsetAt(pixels, box.left - em / 4, y);
  const isGround = (/** @type {number} */ across, /** @type {number} */ down) =>
    difference(pixels, ground, offsetAt(pixels, across, down)) < OTHER;
  // A label on a button has no ground far round it.
  if (!isGround(0, 0)) return null;
  for (const way of [1, -1]) {
    const edge = way > 0 ? box.bottom + 1 : box.top - 2;
    let [gap, depth] = [0, 0];
    while (gap <= MAX_CAPTION_GAP * em && isGround(x, edge + way * gap)) gap++;
    while (depth <= MAX_SHAPE * em && !isGround(x, edge + way * (gap + depth))) depth++;
    const middle = { x, y: edge + way * (gap + depth / 2) };
    const inside = {
      left: x - depth / 2,
      top: middle.y - depth / 2,
      right: x + depth / 2,
      bottom: middle.y + depth / 2,
    };
    const isShape = depth >= MIN_SHAPE * em && depth <= MAX_SHAPE * em && !isGround(x + depth / 4, middle.y);
    if (isShape && !labels.some((other) => meets(other.box, inside))) return middle;
  }
  return null;
}

/** @param {ImageData} pixels @param {Box} box @returns {Point[]} A point well inside each patch, the largest first. */
export function patchesIn(pixels, box) {
  const step = Math.max(1, Math.round(pixels.width / SAMPLES));
  const [width, height] = [box.right - box.left, box.bottom - box.top].map((side) =>
    Math.max(0, Math.floor(side / step)),
  );
  const pointAt = (/** @type {number} */ at) => ({
    x: box.left + (at % width) * step,
    y: box.top + Math.floor(at / width) * step,
  });
  const offsets = Int32Array.from({ length: width * height }, (_, at) =>
    offsetAt(pixels, pointAt(at).x, pointAt(at).y),
  );
  // Lines and letters are too thin to have an inside, so a line parts into its dots.
  const isFree = offsets.map((offset, at) =>
    Number([1, width].every((next) => difference(pixels, offset, offsets[at + next] ?? offset) < SAME)),
  );
  const patches = [];
  for (let first = 0; first < offsets.length; first++) {
    const members = isFree[first] ? [first] : [];
    isFree[first] = 0;
    for (const at of members) {
      for (const next of [at - 1, at + 1, at - width, at + width]) {
        if (!isFree[next] || difference(pixels, offsets[at], offsets[next]) >= SAME) continue;
        isFree[next] = 0;
        members.push(next);
      }
    }
    if (members.length) patches.push(members);
  }
  patches.sort((one, other) => other.length - one.length);
  // Grid lines cut the ground into many patches.
  const grounds = [offsetAt(pixels, 0, 0), offsetAt(pixels, pixels.width, pixels.height)];
  const isMark = (/** @type {number[]} */ [first]) =>
    grounds.every((at) => difference(pixels, at, offsets[first]) >= OTHER);
  return patches.filter(isMark).map((members) => {
    const points = members.map(pointAt);
    const mean = (/** @type {'x' | 'y'} */ axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
    const [x, y] = [mean('x'), mean('y')];
    const distance = (/** @type {Point} */ point) => Math.hypot(point.x - x, point.y - y);
    return points.reduce((one, other) => (distance(other) < distance(one) ? other : one));
  });
}

/** @param {ImageData} pixels @param {number} x @param {Box} box @returns {Point[]} Where a coloured line crosses that upright. */
export function crossingsAt(pixels, x, box) {
  const hasHue = (/** @type {number} */ y) => {
    const colour = pixels.data.subarray(offsetAt(pixels, x, y)).subarray(0, 3);
    return Math.max(...colour) - Math.min(...colour) >= OTHER;
  };
  const points = [];
  for (let y = box.top; y < box.bottom; y++) {
    const top = y;
    while (y < box.bottom && hasHue(y)) y++;
    if (y > top) points.push({ x, y: (top + y) / 2 });
    // The edge of a filled area is its line.
    if (y - top > 10) points.push({ x, y: top + 2 });
  }
  return points;
}
