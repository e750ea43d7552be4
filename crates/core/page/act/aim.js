// Finds a point that really hits an element.

import { action } from '../dom/action.js';
import { shownBoxOfArea } from '../dom/areas.js';
import {
  areaOf,
  frameBox,
  overlap,
  pageScroller,
  screenBox,
  scrollsAlong,
  strokeBoxOf,
  textRange,
} from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { askHooks } from '../dom/hooks.js';
import { labelsOf } from '../dom/labels.js';
import {
  climb,
  firstElementsIn,
  holds,
  isConnected,
  matches,
  queryAll,
  rectOf,
  rectsOf,
  takesPart,
} from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { meaningOf } from '../aria/meaning.js';
import { CONTROL_SELECTOR, roleOf } from '../aria/roles.js';
import { standInOf } from '../aria/stand-ins.js';
import { isDisabled } from '../aria/states.js';
import { forgetReadings, mentionOf, records, stillMeans } from '../identity/records.js';
import { noteActedRow } from '../identity/recycling.js';
import { resolve } from '../identity/resolve.js';
import { textOfRow } from '../identity/rows.js';
import { observe } from '../observe/observe.js';
import { lastWindow } from '../observe/window.js';
import { mentionOfCover } from './covers.js';
import { POINTER_EVENTS, armGuard } from './guard.js';
import { beginAction, passingAnimations } from './settle.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { NodeRecord } from '../identity/records.js' */

/** Where to try in a box, as shares of its width and height: the middle first, then outwards. */
export const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92].flatMap((across) => [0.5, 0.2, 0.8].map((down) => [across, down]));
/** How long a target may take to stop moving, or to be enabled or uncovered by work that is under way. */
const READY_MS = 2000;
const INNER_CONTROL_SELECTOR = `
  a[href], button, input, select, textarea,
  [role=button], [role=link], [role=checkbox], [role=option], [role=menuitem], [role=treeitem]
`;

/**
 * Whether a click on `hit` is a click on the element, and not on another control inside it.
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {boolean}
 */
function lands(element, hit) {
  const owner = climb(
    hit,
    (each) =>
      each === element ||
      matches(each, INNER_CONTROL_SELECTOR) ||
      (each instanceof HTMLLabelElement && each.control === element),
  );
  return owner === element || (owner instanceof HTMLLabelElement && owner.control === element);
}

/** @param {Element} element @returns {Box[]} The boxes worth trying: its own, its labels', and those of its content. */
function boxesOf(element) {
  const area = shownBoxOfArea(element) ?? strokeBoxOf(element);
  if (area) return [area];
  const parts = [standInOf(element) ?? element, ...labelsOf(element), ...firstElementsIn(element, 10)];
  if (getComputedStyle(element).display === 'contents') textRange.selectNodeContents(element);
  const loose = getComputedStyle(element).display === 'contents' ? [...textRange.getClientRects()] : [];
  return [...parts.flatMap((part) => [...rectsOf(part)]), ...loose].filter((box) => areaOf(box) > 0).slice(0, 16);
}

/**
 * @param {Element} element
 * @param {Point | null | undefined} offset
 * @returns {{ point?: Point, cover?: Element | null }}
 */
export function findPoint(element, offset) {
  const screen = screenBox();
  const rect = rectOf(element);
  const points = offset
    ? [{ x: rect.left + offset.x, y: rect.top + offset.y }]
    : boxesOf(element)
        .map((box) => overlap(box, screen))
        .filter(areaOf)
        .flatMap((box) =>
          SPOTS.map(([across, down]) => ({
            x: Math.floor(box.left + (box.right - box.left) * across),
            y: Math.floor(box.top + (box.bottom - box.top) * down),
          })),
        );
  /** @type {Element | null} */
  let cover = null;
  /** @type {Point | undefined} */
  let onContent;
  for (const point of points) {
    const hit = elementAt(point.x, point.y);
    if (lands(element, hit)) return { point };
    if (holds(element, hit)) onContent ??= point;
    else if (hit && (!cover || holds(cover, element))) cover = hit;
  }
  // A wrapper that one control fills is that control.
  return onContent && queryAll(element, CONTROL_SELECTOR).length === 1 ? { point: onContent } : { cover };
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
export function scrollInto(element, block) {
  Element.prototype.scrollIntoView.call(standInOf(element) ?? element, {
    block,
    inline: 'nearest',
    behavior: 'instant',
  });
}

/**
 * Brings the element with this id to rest under a free point. It is checked again after every wait.
 * @param {number} id
 * @param {{ offset?: Point | null, disabledToo?: boolean }} how
 * @returns {Promise<{ element: Element, record: NodeRecord, point: Point, scrolled: boolean }>}
 */
export async function reach(id, { offset, disabledToo }) {
  const began = performance.now();
  const blocks = /** @type {ScrollLogicalPosition[]} */ (['center', 'end', 'start']);
  let scrolled = false;
  let lastPlace = '';
  for (;;) {
    forgetReadings();
    const { element, record } = resolve(id);
    const target = mentionOf(record);
    const rect = rectOf(element);
    const hasTime = performance.now() - began < READY_MS;
    const place = [rect.x, rect.y, rect.width, rect.height].join();
    const isMoving =
      (lastPlace && place !== lastPlace) ||
      passingAnimations().some((each) =>
        holds(/** @type {Element} */ (/** @type {KeyframeEffect} */ (each.effect).target), element),
      );
    const isAboutToChange = () =>
      hasTime && (passingAnimations().length > 0 || /^(timer|request)/.test(askHooks('work', String(action.start))));
    /** @type {Refusal | null} */
    let refusal = null;
    if (offset && (offset.x < 0 || offset.y < 0 || offset.x >= rect.width || offset.y >= rect.height)) {
      throw new Refusal('outside', { target, size: [Math.round(rect.width), Math.round(rect.height)] });
    }
    if (
      !standInOf(element) &&
      (!takesPart(element) || getComputedStyle(element).visibility !== 'visible' || !boxesOf(element).length)
    ) {
      refusal = new Refusal('hidden', { target });
    } else if (!disabledToo && isDisabled(element)) refusal = new Refusal('disabled', { target });
    else if (!isMoving || !hasTime) {
      const { point, cover } = findPoint(element, offset);
      if (point) return { element, record, point, scrolled };
      const block = blocks.shift();
      if (block) {
        scrollInto(element, block);
        scrolled = true;
      } else {
        refusal =
          cover && !holds(cover, element)
            ? new Refusal('covered', { target, cover: mentionOfCover(cover) })
            : new Refusal('hidden', { target });
      }
    }
    if (refusal && !isAboutToChange()) throw refusal;
    lastPlace = scrolled ? Object.values(rectOf(element).toJSON()).slice(0, 4).join() : place;
    await nextFrame();
  }
}

/**
 * What an action must know before it sends input:
 * @param {{ element: Element, record: NodeRecord, point?: Point, scrolled: boolean }} reached
 * @returns {Protocol.Aimed}
 */
export function aimed({ element, record, point, scrolled }) {
  // After scrolling, the last observation no longer shows what a change should be compared with.
  const before = scrolled || !lastWindow ? observe({ extent: 'baseline' }) : null;
  noteActedRow(record.context);
  beginAction();
  return {
    target: mentionOf(record),
    point: point ?? null,
    before,
    draggable: !!climb(element, (each) => each instanceof HTMLElement && each.draggable === true),
  };
}

/**
 * @param {{ id: number, offset?: Point | null, presses: boolean }} request
 * @returns {Promise<Protocol.Ready<null>>}
 */
export async function aim({ id, offset, presses }) {
  const reached = await reach(id, { offset, disabledToo: !presses });
  const { element, record } = reached;
  const result = aimed(reached);
  if (presses) {
    armGuard(POINTER_EVENTS, (hit) => {
      forgetReadings();
      return (
        (lands(element, hit) || (holds(element, hit) && queryAll(element, CONTROL_SELECTOR).length === 1)) &&
        (stillMeans(record, element, meaningOf(element, roleOf(element), record.acts)) || isHoverText(record, element))
      );
    });
  }
  return { aimed: result, more: null };
}

/**
 * @param {NodeRecord} record
 * @param {Element} element
 * @returns {boolean} Whether only hovering added to its text or its row's.
 */
function isHoverText({ meaning, context }, element) {
  const row = context?.row.deref();
  const pieces = row && holds(row, element) ? textOfRow(row).pieces : [];
  return (
    meaningOf(element, roleOf(element), true).name.includes(meaning.name) &&
    (context?.pieces ?? []).every((piece) => pieces.includes(piece))
  );
}

/**
 * Carries a point of a child frame into this one, scrolling it clear. Input would pass through a cover here.
 * @param {{ id: number, point: Point, presses: boolean }} request
 * @returns {Promise<Protocol.Aimed>}
 */
export async function aimThrough({ id, point: inner, presses }) {
  const record = records.get(id);
  const frame = record?.element.deref();
  if (!record || !(frame instanceof HTMLElement) || !isConnected(frame)) throw new Refusal('stale');
  for (let attempt = 0; ; attempt++) {
    const box = frameBox(frame);
    const down = box.height / (frame.offsetHeight || 1);
    const point = { x: box.x + inner.x * box.scale, y: box.y + inner.y * down };
    const hit = elementAt(point.x, point.y);
    if (hit === frame) {
      const result = aimed({ element: frame, record, point, scrolled: attempt > 0 });
      if (presses) armGuard(POINTER_EVENTS, () => false);
      return result;
    }
    if (attempt === 2) {
      throw hit && !holds(hit, frame) ? new Refusal('covered', { cover: mentionOfCover(hit) }) : new Refusal('hidden');
    }
    if (attempt === 0) scrollInto(frame, 'center');
    else {
      (climb(frame, (each) => scrollsAlong(each, 'y')) ?? pageScroller()).scrollBy({
        top: point.y - innerHeight / 2,
        behavior: 'instant',
      });
    }
    // The browser routes input by what it last drew.
    await nextFrame();
    await nextFrame();
  }
}
