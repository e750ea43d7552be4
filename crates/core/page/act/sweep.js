// Scrolls a table that draws only what is in sight, or loads more at its end, so that all of it can be read.

import { action } from '../dom/action.js';
import { pageScroller } from '../dom/geometry.js';
import { causedChanges, flushMutations } from '../dom/mutations.js';
import { climb, parentOf, queryOne, rectOf, textOf } from '../dom/nodes.js';
import { nextChange, nextFrame } from '../dom/timing.js';
import { scrollBoxOf, scrollsAlong } from '../model/scrolling.js';
import { busySign } from '../rules/busy-signs.js';
import { elementWithId } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { ownWork } from './pending.js';
import { markStart, settle } from './settle.js';

const MAX_DRAWING_FRAMES = 6;
/** For rows whose request is under way. */
const LOADING_MS = 15000;
/** For placeholders with no work to be seen. */
const UNSEEN_MS = 2000;
/** A list with more screens than this below it is no feed: nobody would reach them. */
const SCREENS_BELOW_FEED = 3;

/** @type {WeakMap<Element, Element[]>} */
const scrollers = new WeakMap();

/** @param {Element} table @param {'x' | 'y'} axis @returns {Element} */
export const scrollerOf = (table, axis) => scrollBoxOf(table, axis, true) ?? pageScroller();

/** @param {number} id @returns {Element} What holds rows is known by itself, since its text changes as it scrolls. */
export function holderWithId(id) {
  const element = elementWithId(id);
  return element?.isConnected ? element : resolve(id).element;
}

/** @param {Element} table @returns {Element} It, or the widest wrapper that holds nothing else, such as a spacer. */
export function wrapperOf(table) {
  const { length } = textOf(table).trim();
  const isWrapper = (/** @type {Element | null} */ outer) =>
    !!outer && outer !== document.body && textOf(outer).trim().length === length;
  return climb(table, (each) => scrollsAlong(each, 'y') || !isWrapper(parentOf(each))) ?? table;
}

/** @param {Element} table @param {Element} scroller @returns {[number, number]} The scroll offsets of its top and its bottom. */
function extentIn(table, scroller) {
  if (table.contains(scroller)) return [0, scroller.scrollHeight];
  const outer = wrapperOf(table);
  if (outer === scroller) return [0, scroller.scrollHeight];
  const origin = (scroller === pageScroller() ? 0 : rectOf(scroller).top) - scroller.scrollTop;
  const { top, height } = rectOf(outer);
  return [top - origin, top - origin + Math.max(height, outer.scrollHeight)];
}

/** @param {Element} table @param {Protocol.Patience} patience */
async function awaitRows(table, patience) {
  const has = (/** @type {string[]} */ kinds) => kinds.some((kind) => ownWork(action.start).has(kind));
  if (patience === 'change') {
    const [began, before] = [performance.now(), textOf(table)];
    const limit = () => (has(['request', 'stream', 'task', 'timer', 'long timer']) ? LOADING_MS : UNSEEN_MS);
    while (textOf(table) === before && performance.now() - began < limit()) await nextChange();
  }
  // Grids set a timer on every scroll. Waiting for each would take minutes, so only rows that are loading are awaited.
  for (let frame = 0, changes = -1; frame < MAX_DRAWING_FRAMES && changes !== causedChanges; frame++) {
    changes = causedChanges;
    await nextFrame();
    flushMutations();
  }
  const isLoading = has(['request', 'task']) || !!busySign(action.start) || !!queryOne(table, '[aria-busy=true]');
  if (patience === 'work' || isLoading) await settle({ since: performance.now() - action.start, limit: LOADING_MS });
}

/** @param {Protocol.On<Protocol.Sweep>} request @returns {Promise<Protocol.Swept>} */
export async function sweep({ id, to, patience }) {
  const element = holderWithId(id);
  const [across, down] = scrollers.get(element) ?? [scrollerOf(element, 'x'), scrollerOf(element, 'y')];
  scrollers.set(element, [across, down]);
  if (to) {
    // Reading is no action: the page gets no leeway for what changes meanwhile.
    if (patience === 'drawing') markStart();
    across.scrollTo({ left: to.x, behavior: 'instant' });
    down.scrollTo({ top: to.y, behavior: 'instant' });
    await awaitRows(element, patience);
  }
  const last = down.scrollHeight - down.clientHeight;
  // In a box of its own, a spacer may stand anywhere.
  const [top, bottom] = down === pageScroller() ? extentIn(element, down) : [0, Infinity];
  return {
    at: { x: across.scrollLeft, y: down.scrollTop },
    size: { x: across.clientWidth, y: down.clientHeight },
    top: Math.max(0, top - down.clientHeight / 4),
    end: { x: across.scrollWidth - across.clientWidth, y: Math.min(last, bottom - down.clientHeight / 2) },
  };
}

/** @param {Protocol.On<Protocol.LoadMore>} request @returns {Promise<boolean>} Whether its end in sight brought more text. */
export async function loadMore({ id }) {
  const element = holderWithId(id);
  const [scroller, around] = [scrollerOf(element, 'y'), parentOf(element) ?? element];
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  const [, bottom] = extentIn(element, scroller);
  if (scrollHeight <= clientHeight + 1 || scrollHeight - bottom > SCREENS_BELOW_FEED * clientHeight) return false;
  const { length } = textOf(around);
  const hasGrown = () => textOf(around).length > length;
  markStart();
  // A feed watches a marker below its last row, which a tall footer pushes off the screen, or else the end of the page.
  for (const top of distinctStops([bottom - clientHeight / 2, Infinity], scrollHeight - clientHeight)) {
    if (hasGrown()) break;
    scroller.scrollTo({ top, behavior: 'instant' });
    await awaitRows(element, 'work');
  }
  scroller.scrollTo({ top: scrollTop, behavior: 'instant' });
  await nextFrame();
  return hasGrown();
}

/** @param {number[]} stops @param {number} last @returns {Set<number>} */
const distinctStops = (stops, last) => new Set(stops.map((stop) => Math.min(stop, last)));
