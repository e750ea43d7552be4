// Scrolls what is painted on a canvas, which has no scroll position to ask.

import { boxOf, meets, overlap, pageScroller, screenBox } from '../dom/geometry.js';
import { climb, firstElementsIn, parentOf } from '../dom/nodes.js';
import { nextFrame } from '../dom/timing.js';
import { scrollsAlong } from '../model/scrolling.js';
import { middleOf } from '../drawn/joining.js';
import { forgetReadings } from '../identity/records.js';
import { ownWork } from './pending.js';
import { markStart, settle } from './settle.js';
import { allowSwipes, preventSwipe } from './swipes.js';

/** @import { Survey } from './survey.js' */

/** Each reading overlaps the last, beside the rows and columns that stay in place. */
const STEP_SHARE = 0.6;
/** A grid has drawn its new place by then, if it ever will. */
const DRAWING_FRAMES = 10;
const LOADING_MS = 5000;
/** A scroll bar of its own stands this near its canvas, in pixels, and at most this many levels from it. */
const [BAR_REACH, BAR_LEVELS] = [24, 4];

/** @param {Element} canvas @param {'x' | 'y'} axis @returns {Element | null} A box that scrolls only to tell it where to draw. */
function barOf(canvas, axis) {
  const { left, top, right, bottom, width, height } = boxOf(canvas);
  const near = { left, top, right: right + BAR_REACH, bottom: bottom + BAR_REACH };
  const isBar = (/** @type {Element} */ each) => {
    if (each === pageScroller() || !scrollsAlong(each, axis) || each.textContent.trim().length > 0) return false;
    const box = boxOf(each);
    return meets(box, near) && (axis === 'x' ? box.width > width / 2 : box.height > height / 2);
  };
  let [stage, level] = [canvas, 0];
  const inside = () => [stage, ...firstElementsIn(stage, 500)].filter((each) => !canvas.contains(each));
  while (level++ < BAR_LEVELS && (stage = parentOf(stage) ?? stage)) {
    const bar = inside().find(isBar);
    if (bar) return bar;
  }
  return climb(parentOf(canvas), (each) => each !== pageScroller() && isBar(each));
}

/** Moves a grid one way, by its scroll bar or else by the wheel. */
export class Mover {
  /** @param {Element} canvas Or a list that stands for a part of one. @param {'x' | 'y'} axis @param {() => string} read What it shows. */
  constructor(canvas, axis, read) {
    this.canvas = canvas;
    this.axis = axis;
    this.shown = () => (forgetReadings(), read());
    this.bar = canvas instanceof HTMLCanvasElement ? barOf(canvas, axis) : null;
    this.side = /** @type {'scrollLeft' | 'scrollTop'} */ (axis === 'x' ? 'scrollLeft' : 'scrollTop');
    this.home = this.bar?.[this.side] ?? 0;
    this.step = STEP_SHARE * boxOf(canvas)[axis === 'x' ? 'width' : 'height'];
    /** How many steps the wheel has moved it. */
    this.turns = 0;
    this.hasMoved = false;
  }

  /** @param {number} steps @returns {Survey<boolean>} Whether it moved. */
  async *by(steps) {
    const [{ bar, side, axis }, before, pixels] = [this, this.shown(), steps * this.step];
    const [from, page] = [bar?.[side], { left: scrollX, top: scrollY }];
    markStart();
    const began = performance.now();
    if (bar) bar.scrollBy({ [axis === 'x' ? 'left' : 'top']: pixels, behavior: 'instant' });
    else {
      const point = middleOf(overlap(boxOf(this.canvas), screenBox()));
      if (axis === 'x') await preventSwipe();
      yield { move: 'wheel', point, by: axis === 'x' ? [pixels, 0] : [0, pixels] };
    }
    if (bar && bar[side] === from) return false;
    let now = before;
    for (let frame = 0, last = ''; frame < DRAWING_FRAMES && (now === before || now !== last); frame++) {
      await nextFrame();
      [last, now] = [now, this.shown()];
    }
    // A grid sets a timer on every scroll, and waiting for each would take minutes.
    const isLoading = ['request', 'task'].some((kind) => ownWork(began).has(kind));
    if (now === before || isLoading) await settle({ since: performance.now() - began, limit: LOADING_MS });
    allowSwipes();
    // The wheel moves the page once the grid is at its end.
    scrollTo({ ...page, behavior: 'instant' });
    const hasMoved = this.shown() !== before;
    if (hasMoved) [this.turns, this.hasMoved] = [this.turns + steps, true];
    return hasMoved || !!bar;
  }

  /** @param {() => boolean} isLate @returns {Survey<void>} */
  async *toStart(isLate) {
    if (this.bar) yield* this.by(-this.bar[this.side] / this.step - 1);
    else while (!isLate() && (yield* this.by(-1)));
  }

  /** @returns {Survey<void>} */
  async *back() {
    if (this.bar) yield* this.by((this.home - this.bar[this.side]) / this.step);
    else for (let left = Math.abs(this.turns); left > 0 && (yield* this.by(-Math.sign(this.turns))); left--);
  }
}
