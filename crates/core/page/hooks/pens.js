// The state of a 2D context. Asking it for its transform and its font would cost as much as drawing the text, so they are
// kept here as they are set: https://html.spec.whatwg.org/multipage/canvas.html#the-canvas-state

import { append, boundsOf, holds, newLog, shared, times } from './drawing-log.js';
import { clock } from './wrap.js';

/** @import { Edges, Log, Mark, Matrix, TextStyle } from './drawing-log.js' */

/**
 * @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Context
 * @typedef {{ style: TextStyle, next: Map<unknown, Styling>[] }} Styling With what each value of each property leads to.
 * @typedef {{ log: Log, count: number, frame: Edges }} Still What a canvas showed at one time.
 */

export const STYLE_PROPERTIES = [
  'font',
  'textAlign',
  'textBaseline',
  'direction',
  'letterSpacing',
  'wordSpacing',
  'fontKerning',
  'fontStretch',
  'fontVariantCaps',
  'textRendering',
];
/** @type {Matrix} */
export const IDENTITY = [1, 0, 0, 1, 0, 0];
/** Stands for a clip of any shape but one upright rectangle. @type {Edges} */
export const UNKNOWN = [NaN, NaN, NaN, NaN];
/** Stated in docs/drawn.md. */
const MAX_CHARS = 2000;
const MAX_STYLINGS = 500;
const MAX_SAVED = 1000;
/** Asking whether a fill is opaque costs as much as the fill, so what a smaller one hides is left to the pixels to tell. */
const MIN_PAINTED_AREA = 10000;
/** Redrawings that follow each other this closely are an animation. */
const FRAME_GAP_MS = 250;

/** @type {WeakMap<object, Pen>} */
export const pens = new WeakMap();
/** Bitmaps and image data that were taken from a canvas. @type {WeakMap<object, Still>} */
export const stills = new WeakMap();
const { isFinite } = Number;

export class Pen {
  /** @param {Context} context */
  constructor(context) {
    this.context = context;
    /** Counts the calls that drew. */
    this.strokes = 0;
    /** How often in a row it was cleared for a new frame, and when last. */
    this.frames = 0;
    this.clearedAt = 0;
    /** @type {Map<string, Styling>} */
    this.stylings = new Map();
    this.stylingCount = 0;
    this.matrix = IDENTITY;
    this.clip = /** @type {Edges | null} */ (null);
    /** The one rectangle of the current path. */
    this.path = /** @type {Edges | null} */ (null);
    /** @type {{ matrix: Matrix, clip: Edges | null, styling: Styling }[]} */
    this.saved = [];
    /** @type {Edges} */
    this.frame = [0, 0, context.canvas.width, context.canvas.height];
    this.log = newLog();
    this.styling = this.readStyle();
  }

  reset() {
    this.frame = [0, 0, this.context.canvas.width, this.context.canvas.height];
    [this.matrix, this.clip, this.path, this.saved, this.styling] = [IDENTITY, null, null, [], this.readStyle()];
    this.clear();
  }

  clear() {
    this.strokes++;
    if (!this.log.steps.length) return;
    const now = clock();
    [this.frames, this.clearedAt, this.log] = [this.runningFrames() + 1, now, newLog()];
  }

  /** @returns {number} How many frames its animation has had, if one is running. */
  runningFrames() {
    return clock() - this.clearedAt < FRAME_GAP_MS ? this.frames : 0;
  }

  /** @returns {Styling} */
  readStyle() {
    if (++this.stylingCount > MAX_STYLINGS) {
      this.stylings.forEach(({ next }) => next.forEach((known) => known.clear()));
      [this.stylings, this.stylingCount] = [new Map(), 0];
    }
    const values = STYLE_PROPERTIES.map((name) => Reflect.get(this.context, name));
    const styling = this.stylings.get(`${values}`) ?? {
      style: Object.fromEntries(STYLE_PROPERTIES.map((name, at) => [name, values[at]]).filter(([, value]) => value)),
      next: STYLE_PROPERTIES.map(() => new Map()),
    };
    this.stylings.set(`${values}`, styling);
    return styling;
  }

  /** @param {number} at Of the property. @param {unknown} value That it was given. */
  restyle(at, value) {
    const known = this.styling.next[at];
    const styling = known.get(value);
    this.styling = styling ?? this.readStyle();
    if (!styling && typeof value === 'string') known.set(value, this.styling);
  }

  save() {
    const { saved } = this;
    if (saved.length > 2 * MAX_SAVED) saved.splice(0, MAX_SAVED);
    saved.push({ matrix: this.matrix, clip: this.clip, styling: this.styling });
  }

  restore() {
    const state = this.saved.pop();
    if (!state) return;
    this.matrix = state.matrix;
    this.clip = state.clip;
    this.styling = state.styling;
  }

  /** @param {Matrix} outer @param {Matrix} inner The context ignores one that is not finite. */
  transform(outer, inner) {
    if (isFinite(inner[0] + inner[1] + inner[2] + inner[3] + inner[4] + inner[5])) this.matrix = times(outer, inner);
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height @returns {Edges} */
  edgesOf(x, y, width, height) {
    const { matrix } = this;
    const isUpright = Math.abs(matrix[0] * matrix[1]) + Math.abs(matrix[2] * matrix[3]) < 1e-9;
    return isUpright ? boundsOf(matrix, x, y, width, height) : UNKNOWN;
  }

  /** @param {unknown} given @param {number} x @param {number} y @param {number | undefined} room @param {number} stroke */
  write(given, x, y, room, stroke) {
    this.strokes++;
    const text = typeof given === 'string' ? given : `${given}`;
    const maxWidth = room === undefined ? 0 : +room;
    if (!text || (room !== undefined && !(maxWidth > 0))) return;
    if (text.length > MAX_CHARS) return void (this.log.hasLost = true);
    const { matrix } = this;
    const { style } = this.styling;
    const clip = this.clip === UNKNOWN ? null : this.clip;
    /** @type {Mark} */
    const mark = { kind: 'mark', text, x, y, maxWidth, stroke, style, matrix, clip, crop: null, box: null };
    this.log = append(this.log, mark, this.frame);
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  fill(x, y, width, height) {
    const { matrix, frame } = this;
    const area = Math.abs(width * height * (matrix[0] * matrix[3] - matrix[1] * matrix[2]));
    const isLarge = area >= MIN_PAINTED_AREA || area >= frame[2] * frame[3];
    if (isLarge && this.log.steps.length && this.isOpaque()) this.cover(x, y, width, height);
    else this.strokes++;
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height */
  cover(x, y, width, height) {
    this.strokes++;
    if (!this.log.steps.length) return;
    const box = shared(shared(this.edgesOf(x, y, width, height), this.clip), this.frame);
    if (holds(box, this.frame)) this.clear();
    else if (box[2] > box[0] && box[3] > box[1]) this.log = append(this.log, { kind: 'cover', box }, this.frame);
  }

  /** @returns {boolean} Only an opaque colour is written with `#`. */
  isOpaque() {
    const { context } = this;
    const colour = context.fillStyle;
    if (typeof colour !== 'string' || colour[0] !== '#' || context.globalAlpha !== 1) return false;
    return context.globalCompositeOperation === 'source-over' && (context.filter ?? 'none') === 'none';
  }

  /** @returns {Still} */
  still() {
    return { log: this.log, count: this.log.steps.length, frame: this.frame };
  }

  /** @param {Still} source @param {Edges} box The part of it. @param {Matrix} matrix @param {Edges | null} clip */
  copy({ log, count }, box, matrix, clip) {
    if (count) this.log = append(this.log, { kind: 'copy', log, count, matrix, box, clip }, this.frame);
  }

  /** @param {any[]} args Of `drawImage`. */
  drawImage(args) {
    this.strokes++;
    const source = pens.get(args[0])?.still() ?? stills.get(args[0]);
    if (!source?.count) return;
    const [x0, y0, x1, y1] = source.frame;
    const from = args.length > 5 ? args.slice(1, 5).map(Number) : [0, 0, x1 - x0, y1 - y0];
    const [x, y, width = from[2], height = from[3]] = args.slice(args.length > 5 ? 5 : 1).map(Number);
    // A negative size names the same rectangle, and mirrors nothing.
    const box = boundsOf(IDENTITY, x0 + from[0], y0 + from[1], from[2], from[3]);
    const [left, top] = boundsOf(IDENTITY, x, y, width, height);
    const [across, down] = [Math.abs(width / from[2]), Math.abs(height / from[3])];
    const matrix = times(this.matrix, [across, 0, 0, down, left - across * box[0], top - down * box[1]]);
    this.copy(source, shared(box, source.frame), matrix, this.clip === UNKNOWN ? null : this.clip);
  }
}
