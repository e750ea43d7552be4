// What the hooks say was drawn on a canvas. A page can forge it, so its form is checked here and its truth in `ink.js`.

import { askHooksAbout } from '../dom/hooks.js';

/** @import { Box } from '../dom/geometry.js' */

/**
 * One drawn string. `hooks/drawing-log.js` says what each field means.
 * @typedef {object} Mark
 * @property {string} text
 * @property {number} x
 * @property {number} y
 * @property {number} maxWidth
 * @property {number} stroke
 * @property {Record<string, string>} style
 * @property {number[]} matrix
 * @property {Box | null} clip
 * @property {Box | null} crop
 *
 * @typedef {object} Drawing
 * @property {'pen' | 'gpu' | 'worker' | ''} by Empty if the hooks do not know the canvas.
 * @property {number} strokes Grows whenever it is drawn on.
 * @property {number} frames How many its running animation has had.
 * @property {string} version Of its marks.
 * @property {Mark[]} marks
 * @property {boolean} hasLost
 */

/** @type {Drawing} */
const UNKNOWN = { by: '', strokes: 0, frames: 0, version: '', marks: [], hasLost: false };
const STYLE_PROPERTY = /^(font|text|direction$|(letter|word)Spacing$)/;
/** @type {WeakMap<Element, Drawing>} */
const drawings = new WeakMap();

/** @param {unknown[] | null} edges @returns {Box | null} */
const boxFrom = (edges) =>
  edges && { left: Number(edges[0]), top: Number(edges[1]), right: Number(edges[2]), bottom: Number(edges[3]) };

/** @param {{ marks: any[], styles: object[] }} told @returns {Mark[]} */
function marksFrom({ marks, styles }) {
  const checked = styles.map((style) =>
    Object.fromEntries(
      Object.entries(style).flatMap(([name, value]) => (STYLE_PROPERTY.test(name) ? [[name, `${value}`]] : [])),
    ),
  );
  return marks.map(({ text, x, y, maxWidth, stroke, style, matrix, clip, crop }) => ({
    text: `${text}`,
    x: Number(x),
    y: Number(y),
    maxWidth: Number(maxWidth),
    stroke: Number(stroke),
    style: { font: '', ...checked[style] },
    matrix: [0, 1, 2, 3, 4, 5].map((at) => Number(matrix[at])),
    clip: boxFrom(clip),
    crop: boxFrom(crop),
  }));
}

/** @param {Element} canvas @returns {Drawing} */
export function drawingOn(canvas) {
  const last = drawings.get(canvas) ?? UNKNOWN;
  const answer = askHooksAbout(canvas, `?${last.version}`);
  if (!answer) return UNKNOWN;
  try {
    const told = JSON.parse(answer);
    /** @type {Drawing} */
    const drawing = {
      by: told.by === 'pen' || told.by === 'gpu' ? told.by : 'worker',
      strokes: Number(told.strokes) || 0,
      frames: Number(told.frames) || 0,
      version: `${told.version}`,
      marks: told.marks ? marksFrom(told) : told.version ? last.marks : [],
      hasLost: !!told.hasLost,
    };
    drawings.set(canvas, drawing);
    return drawing;
  } catch {
    return UNKNOWN;
  }
}
