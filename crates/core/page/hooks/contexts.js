// Tells each pen of the calls to its 2D context.

import { boundsOf, holds, shared } from './drawing-log.js';
import { IDENTITY, STYLE_PROPERTIES, UNKNOWN, pens, stills } from './pens.js';
import { apply, follow, replace } from './wrap.js';

/** @import { Pen } from './pens.js' */

/** Most calls are to the context of the last. @type {Pen | undefined} */
let lastPen;

/** @param {object} context @returns {Pen | undefined} */
const penOf = (context) => (lastPen?.context === context ? lastPen : (lastPen = pens.get(context)));

/**
 * The calls that come once for each label. Each is a function of its own, which the compiler can then fold into its
 * caller; through `follow` they cost three times as much.
 * @param {any} prototype
 * @returns {Record<string, (this: object, ...args: any[]) => void>}
 */
function frequentMethods(prototype) {
  const { fillText, fillRect, save, restore, translate, transform, setTransform, beginPath, rect } = prototype;
  const { fill, stroke } = prototype;
  return {
    fillText(...args) {
      apply(fillText, this, args);
      penOf(this)?.write(args[0], +args[1], +args[2], args[3], 0);
    },
    fillRect(...args) {
      apply(fillRect, this, args);
      penOf(this)?.fill(+args[0], +args[1], +args[2], +args[3]);
    },
    save() {
      apply(save, this, []);
      penOf(this)?.save();
    },
    restore() {
      apply(restore, this, []);
      penOf(this)?.restore();
    },
    translate(...args) {
      apply(translate, this, args);
      const pen = penOf(this);
      pen?.transform(pen.matrix, [1, 0, 0, 1, +args[0], +args[1]]);
    },
    transform(...args) {
      apply(transform, this, args);
      const pen = penOf(this);
      pen?.transform(pen.matrix, [+args[0], +args[1], +args[2], +args[3], +args[4], +args[5]]);
    },
    setTransform(...args) {
      apply(setTransform, this, args);
      const pen = penOf(this);
      if (args.length > 1) {
        return pen?.transform(IDENTITY, [+args[0], +args[1], +args[2], +args[3], +args[4], +args[5]]);
      }
      const now = pen?.context.getTransform();
      if (pen && now) pen.matrix = [now.a, now.b, now.c, now.d, now.e, now.f];
    },
    beginPath() {
      apply(beginPath, this, []);
      const pen = penOf(this);
      if (pen) pen.path = null;
    },
    rect(...args) {
      apply(rect, this, args);
      const pen = penOf(this);
      if (pen) pen.path = pen.path ? UNKNOWN : pen.edgesOf(+args[0], +args[1], +args[2], +args[3]);
    },
    fill(...args) {
      apply(fill, this, args);
      const pen = penOf(this);
      if (pen) pen.strokes++;
    },
    stroke(...args) {
      apply(stroke, this, args);
      const pen = penOf(this);
      if (pen) pen.strokes++;
    },
  };
}

/** @type {Record<string, (pen: Pen, args: any[], result: any) => unknown>} */
const OTHER_METHODS = {
  strokeText: (pen, args) => pen.write(args[0], +args[1], +args[2], args[3], pen.context.lineWidth),
  clearRect: (pen, args) => pen.cover(+args[0], +args[1], +args[2], +args[3]),
  drawImage: (pen, args) => pen.drawImage(args),
  strokeRect: (pen) => pen.strokes++,
  reset: (pen) => pen.reset(),
  scale: (pen, args) => pen.transform(pen.matrix, [+args[0], 0, 0, +args[1], 0, 0]),
  rotate(pen, args) {
    const [cos, sin] = [Math.cos(args[0]), Math.sin(args[0])];
    pen.transform(pen.matrix, [cos, sin, -sin, cos, 0, 0]);
  },
  resetTransform: (pen) => (pen.matrix = IDENTITY),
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

/** @param {any} prototype Of a kind of 2D context. */
export function followContexts(prototype) {
  for (const [name, method] of Object.entries(frequentMethods(prototype))) replace(prototype, name, method);
  for (const [name, handler] of Object.entries(OTHER_METHODS)) {
    follow(prototype, name, (context, args, result) => {
      const pen = penOf(context);
      if (pen) handler(pen, args, result);
    });
  }
  STYLE_PROPERTIES.forEach((name, at) => {
    const property = Object.getOwnPropertyDescriptor(prototype, name);
    const native = property?.set;
    if (!native) return;
    const { set } = {
      /** @param {unknown} value */
      set(value) {
        apply(native, this, [value]);
        penOf(this)?.restyle(at, value);
      },
    };
    replace(property, 'set', set);
    Object.defineProperty(prototype, name, property);
  });
}
