// Scrolls a table that draws only what is in sight, so that all of it can be read.

import { action } from '../dom/action.js';
import { pageScroller, scrollsAlong } from '../dom/geometry.js';
import { causedChanges, flushMutations } from '../dom/mutations.js';
import { climb, firstElementsIn, queryOne, textOf } from '../dom/nodes.js';
import { nextFrame } from '../dom/timing.js';
import { resolve } from '../identity/resolve.js';
import { ownWork } from './pending.js';
import { markStart, settle } from './settle.js';
import { busySign } from './signs.js';

/** A scroll box comes before its rows, but after a header that may have hundreds of elements. */
const MAX_SEARCHED = 3000;
const MAX_DRAWING_FRAMES = 6;
const LOADING_MS = 5000;

/** @type {WeakMap<Element, Element[]>} */
const scrollers = new WeakMap();

/** @param {Element} table @param {'x' | 'y'} axis @returns {Element} The box inside or around it that moves its rows. */
function scrollerOf(table, axis) {
  const scrolls = (/** @type {Element} */ each) => scrollsAlong(each, axis);
  const sizeOf = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
  const inside = [table, ...firstElementsIn(table, MAX_SEARCHED)].filter(scrolls);
  return inside.sort((one, other) => sizeOf(other) - sizeOf(one))[0] ?? climb(table, scrolls) ?? pageScroller();
}

/** @param {Protocol.On<Protocol.Sweep>} request @returns {Promise<Protocol.Swept>} */
export async function sweep({ id, to, settles }) {
  const { element } = resolve(id);
  const [across, down] = scrollers.get(element) ?? [scrollerOf(element, 'x'), scrollerOf(element, 'y')];
  scrollers.set(element, [across, down]);
  if (to) {
    // Reading is no action: the page gets no leeway for what changes meanwhile.
    if (!settles) markStart();
    across.scrollTo({ left: to.x, behavior: 'instant' });
    down.scrollTo({ top: to.y, behavior: 'instant' });
    // Grids set a timer on every scroll. Waiting for each would take minutes, so only rows that are loading are awaited.
    for (let frame = 0, changes = -1; frame < MAX_DRAWING_FRAMES && changes !== causedChanges; frame++) {
      changes = causedChanges;
      await nextFrame();
      flushMutations();
    }
    const isLoading =
      ['request', 'task'].some((kind) => ownWork(action.start).has(kind)) ||
      !!busySign(action.start) ||
      /\bloading\b/i.test(textOf(element)) ||
      !!queryOne(element, '[aria-busy=true]');
    if (settles || isLoading) await settle({ since: performance.now() - action.start, limit: LOADING_MS });
  }
  return {
    at: { x: across.scrollLeft, y: down.scrollTop },
    size: { x: across.clientWidth, y: down.clientHeight },
    end: { x: across.scrollWidth - across.clientWidth, y: down.scrollHeight - down.clientHeight },
  };
}
