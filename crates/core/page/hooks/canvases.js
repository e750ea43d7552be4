// Knows what draws on each canvas, and answers the page script's question about it. Nothing more is hooked until a page
// asks for a context.

import { followContexts } from './contexts.js';
import { forgetExtents, marksIn, measureWith } from './drawing-log.js';
import { Pen, pens, stills } from './pens.js';
import { addListener, apply, follow, then, wrap, wrapSetter } from './wrap.js';

/** @import { Still } from './pens.js' */

/**
 * @typedef {object} Painter What draws on a canvas, if no pen does.
 * @property {'gpu' | 'bitmap'} kind
 * @property {number} strokes
 * @property {Still} [still]
 */

const GPU_METHODS = `
  clear drawArrays drawElements drawArraysInstanced drawElementsInstanced drawRangeElements blitFramebuffer
  getCurrentTexture
`;

const { stringify } = JSON;
/** By a canvas, and by its context. @type {WeakMap<object, Painter>} */
const painters = new WeakMap();
/** @type {WeakMap<object, OffscreenCanvas>} */
const offscreens = new WeakMap();
/** @type {Set<unknown>} */
const followed = new Set();

/** @param {unknown} what @returns {boolean} */
const isFirst = (what) => !followed.has(what) && !!followed.add(what);

/** @param {Function} getContext That of an `OffscreenCanvas`. */
function followPictures(getContext) {
  measureWith(apply(getContext, new OffscreenCanvas(1, 1), ['2d']));
  // Giving a canvas a size clears it, even the size that it has.
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    for (const side of ['width', 'height']) wrapSetter(prototype, side, (canvas) => pens.get(canvas)?.reset());
  }
  for (const name of ['setAttribute', 'removeAttribute']) {
    follow(Element.prototype, name, (element, args) => /^(width|height)$/.test(args[0]) && pens.get(element)?.reset());
  }
  follow(OffscreenCanvas.prototype, 'transferToImageBitmap', (canvas, _, bitmap) => {
    const pen = pens.get(canvas);
    if (pen) stills.set(bitmap, pen.still());
    pen?.clear();
  });
  wrap(window, 'createImageBitmap', (native, self, args) => {
    const [made, still] = [apply(native, self, args), args.length === 1 && pens.get(args[0])?.still()];
    return still
      ? apply(then, made, [(/** @type {ImageBitmap} */ bitmap) => (stills.set(bitmap, still), bitmap)])
      : made;
  });
}

/** @param {object} canvas @param {string} type @param {any} context */
function notePainter(canvas, type, context) {
  const prototype = Object.getPrototypeOf(context);
  if (type === '2d') {
    const pen = new Pen(context);
    pens.set(canvas, pen).set(context, pen);
    if (isFirst(prototype)) followContexts(prototype);
    return;
  }
  /** @type {Painter} */
  const painter = { kind: type === 'bitmaprenderer' ? 'bitmap' : 'gpu', strokes: 0 };
  painters.set(canvas, painter).set(context, painter);
  for (const name of isFirst(prototype) ? [...GPU_METHODS.trim().split(/\s+/), 'transferFromImageBitmap'] : []) {
    follow(prototype, name, (self, args) => {
      const own = painters.get(self);
      if (own) own.strokes++;
      if (own?.kind === 'bitmap') own.still = stills.get(args[0]);
    });
  }
}

/** @param {HTMLCanvasElement} element @param {string} known The version that the page script has. @returns {string} */
function describe(element, known) {
  const canvas = offscreens.get(element) ?? element;
  const [pen, painter] = [pens.get(canvas), painters.get(canvas)];
  const still = pen?.still() ?? painter?.still;
  const facts = {
    by: painter?.kind === 'gpu' ? 'gpu' : pen || painter ? 'pen' : 'worker',
    strokes: (pen ?? painter)?.strokes ?? 0,
    frames: pen?.runningFrames() ?? 0,
    version: still?.count ? `${still.log.serial}.${still.count}` : '',
  };
  if (!still?.count || known === `?${facts.version}`) return stringify({ ...facts, hasLost: !!still?.log.hasLost });
  forgetExtents();
  const styles = new Map();
  const marks = marksIn(still.log, still.frame, still.count).map((mark) => {
    if (!styles.has(mark.style)) styles.set(mark.style, styles.size);
    return { ...mark, kind: undefined, box: undefined, style: styles.get(mark.style) };
  });
  return stringify({ ...facts, marks, styles: [...styles.keys()], hasLost: still.log.hasLost });
}

/** @param {HTMLElement} channel Holds the question, and then the answer. */
export function followCanvases(channel) {
  // Hooks that come after the page's own scripts would know only a part of what is drawn.
  if (!window.OffscreenCanvas || document.querySelector('canvas')) return;
  /** @this {HTMLCanvasElement} */
  function answer() {
    channel.title = describe(this, channel.title);
  }
  const { getContext } = OffscreenCanvas.prototype;
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    follow(prototype, 'getContext', (canvas, [type], context) => {
      if (!context || pens.has(canvas) || painters.has(canvas)) return;
      if (type === '2d' && isFirst(type)) followPictures(getContext);
      notePainter(canvas, type, context);
      apply(addListener, canvas, ['tabhand-drawn', answer]);
    });
  }
  follow(HTMLCanvasElement.prototype, 'transferControlToOffscreen', (canvas, _, offscreen) => {
    offscreens.set(canvas, offscreen);
    apply(addListener, canvas, ['tabhand-drawn', answer]);
  });
}
