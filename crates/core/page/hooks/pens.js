// Follows a 2D context. Asking it for its transform and its font would cost as much as drawing the text, so they are
// kept here as they are set: https://html.spec.whatwg.org/multipage/canvas.html#the-canvas-state

import { append, boundsOf, holds, newLog, shared, times } from './drawing-log.js';
import { clock, follow } from './wrap.js';

/** @import { Edges, Log, Matrix, TextStyle } from './drawing-log.js' */

/**
 * @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Context
 * @typedef {{ style: TextStyle, next: Map<unknown, Styling>[] }} Styling With what each value of each property leads to.
 * @typedef {{ log: Log, count: number, frame: Edges }} Still What a canvas showed at one time.
 */

const STYLE_PROPERTIES = [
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
const IDENTITY = [1, 0, 0, 1, 0, 0];
/** Stands for a clip of any shape but one upright rectangle. @type {Edges} */
const UNKNOWN = [NaN, NaN, NaN, NaN];
/** Stated in docs/drawn.md. */
const MAX_CHARS = 2000;
const MAX_STYLINGS = 500;
const MAX_SAVED = 1000;
/** A smaller rectangle hides no letter. */
const MIN_COVER = 5;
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

  /** @param {Matrix} outer @param {Matrix} inner The context ignores one that is not finite. */
  transform(outer, inner) {
    if (isFinite(inner[0] + inner[1] + inner[2] + inner[3] + inner[4] + inner[5])) this.matrix = times(outer, inner);
  }

  /** @param {any[]} args Of a rectangle. @returns {Edges} */
  edgesOf(args) {
    const { matrix } = this;
    const isUpright = Math.abs(matrix[0] * matrix[1]) + Math.abs(matrix[2] * matrix[3]) < 1e-9;
    return isUpright ? boundsOf(matrix, +args[0], +args[1], +args[2], +args[3]) : UNKNOWN;
  }

  /** @param {any[]} args @param {number} stroke */
  write(args, stroke) {
    this.strokes++;
    const text = typeof args[0] === 'string' ? args[0] : `${args[0]}`;
    const maxWidth = args[3] === undefined ? 0 : +args[3];
    if (!text || (args[3] !== undefined && !(maxWidth > 0))) return;
    if (text.length > MAX_CHARS) return void (this.log.hasLost = true);
    const { matrix, clip, styling } = this;
    this.log = append(
      this.log,
      {
        kind: 'mark',
        text,
        x: +args[1],
        y: +args[2],
        maxWidth,
        stroke,
        style: styling.style,
        matrix,
        clip: clip === UNKNOWN ? null : clip,
        crop: null,
        box: null,
      },
      this.frame,
    );
  }

  /** @param {any[]} args Of a rectangle. @param {boolean} isPaint Whether it is filled, and not cleared. */
  cover(args, isPaint) {
    this.strokes++;
    if (!this.log.steps.length) return;
    const box = shared(shared(this.edgesOf(args), this.clip), this.frame);
    if (!(box[2] - box[0] >= MIN_COVER && box[3] - box[1] >= MIN_COVER) || (isPaint && !this.isOpaque())) return;
    if (holds(box, this.frame)) this.clear();
    else this.log = append(this.log, { kind: 'cover', box }, this.frame);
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

/** Most calls are to the context of the last. @type {Pen | undefined} */
let lastPen;

/** @param {Context} context @returns {Pen | undefined} */
const penOf = (context) => (lastPen?.context === context ? lastPen : (lastPen = pens.get(context)));

/** @type {Record<string, (pen: Pen, args: any[], result: any) => unknown>} */
const METHODS = {
  fillText: (pen, args) => pen.write(args, 0),
  strokeText: (pen, args) => pen.write(args, pen.context.lineWidth),
  clearRect: (pen, args) => pen.cover(args, false),
  fillRect: (pen, args) => pen.cover(args, true),
  drawImage: (pen, args) => pen.drawImage(args),
  fill: (pen) => pen.strokes++,
  stroke: (pen) => pen.strokes++,
  strokeRect: (pen) => pen.strokes++,
  reset: (pen) => pen.reset(),
  save(pen) {
    if (pen.saved.push({ matrix: pen.matrix, clip: pen.clip, styling: pen.styling }) > 2 * MAX_SAVED) {
      pen.saved.splice(0, MAX_SAVED);
    }
  },
  restore(pen) {
    const state = pen.saved.pop();
    if (!state) return;
    pen.matrix = state.matrix;
    pen.clip = state.clip;
    pen.styling = state.styling;
  },
  translate: (pen, args) => pen.transform(pen.matrix, [1, 0, 0, 1, +args[0], +args[1]]),
  scale: (pen, args) => pen.transform(pen.matrix, [+args[0], 0, 0, +args[1], 0, 0]),
  rotate(pen, args) {
    const [cos, sin] = [Math.cos(args[0]), Math.sin(args[0])];
    pen.transform(pen.matrix, [cos, sin, -sin, cos, 0, 0]);
  },
  transform: (pen, args) => pen.transform(pen.matrix, [+args[0], +args[1], +args[2], +args[3], +args[4], +args[5]]),
  setTransform(pen, args) {
    if (args.length > 1) return pen.transform(IDENTITY, [+args[0], +args[1], +args[2], +args[3], +args[4], +args[5]]);
    const { a, b, c, d, e, f } = pen.context.getTransform();
    pen.matrix = [a, b, c, d, e, f];
  },
  resetTransform: (pen) => (pen.matrix = IDENTITY),
  beginPath: (pen) => (pen.path = null),
  rect: (pen, args) => (pen.path = pen.path ? UNKNOWN : pen.edgesOf(args)),
  clip(pen, args) {
    const box = args.length && args[0] !== 'nonzero' ? UNKNOWN : (pen.path ?? UNKNOWN);
    pen.clip = box === UNKNOWN || pen.clip === UNKNOWN ? UNKNOWN : shared(box, pen.clip);
  },
  getImageData(pen, [x, y, width, height], data) {
    if (pen.log.steps.length) stills.set(data, { ...pen.still(), frame: boundsOf(IDENTITY, +x, +y, +width, +height) });
  },
  putImageData(pen, [data, x, y, ...part]) {
    const source = stills.get(data);
    pen.strokes++;
    if (!part.length && holds(boundsOf(IDENTITY, +x, +y, data.width, data.height), pen.frame)) pen.clear();
    if (source) pen.copy(source, source.frame, [1, 0, 0, 1, x - source.frame[0], y - source.frame[1]], null);
  },
};

/** @param {object} prototype Of a kind of 2D context. */
export function followPens(prototype) {
  for (const [name, handler] of Object.entries(METHODS)) {
    follow(prototype, name, (context, args, result) => {
      const pen = penOf(context);
      if (pen) handler(pen, args, result);
    });
  }
  STYLE_PROPERTIES.forEach((name, at) => {
    const property = Object.getOwnPropertyDescriptor(prototype, name);
    if (!property) return;
    follow(property, 'set', (context, args) => {
      const pen = penOf(context);
      if (!pen) return;
      const known = pen.styling.next[at];
      const styling = known.get(args[0]) ?? pen.readStyle();
      if (typeof args[0] === 'string' && styling !== known.get(args[0])) known.set(args[0], styling);
      pen.styling = styling;
    });
    Object.defineProperty(prototype, name, property);
  });
}
