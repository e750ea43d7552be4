// Aims at a label that is drawn on a canvas.

import { action } from '../dom/action.js';
import { areaOf, overlap, pageScroller, screenBox } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { causedChanges } from '../dom/mutations.js';
import { holds, parentOf, rectOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { scrollsAlong } from '../model/scrolling.js';
import { middleOf } from '../drawn/joining.js';
import { pictureOf } from '../drawn/picture.js';
import { shapeNamedBy } from '../drawn/shapes.js';
import { isUnderGlass } from '../rules/glass.js';
import { findLabel, isDrawn, recordOfShape, screenBoxOf } from '../identity/drawn.js';
import { forgetReadings, mentionOf, records } from '../identity/records.js';
import { SPOTS } from './aim.js';
import { causedSince } from './caused.js';
import { mentionOfCover } from './covers.js';
import { POINTER_EVENTS, armGuard } from './guard.js';
import { traceStep } from './trace.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { DrawnRecord } from '../identity/drawn.js' */
/** @import { Reached } from './aim.js' */

/** How long a label may take to stop moving. One that never does is aimed at where it is. */
const READY_MS = 1500;

/** The last label that was pressed, if it stood by a shape. @type {{ id: number, look: number, shape: Point } | null} */
let caption = null;

/** @param {Element} canvas @param {Element | null} hit @returns {boolean} */
const landsOn = (canvas, hit) => hit === canvas || isUnderGlass(canvas, hit);

/** @param {DrawnRecord} record @returns {Box} */
function boxNow(record) {
  findLabel(record);
  return /** @type {Box} */ (screenBoxOf(record));
}

/** @param {DrawnRecord} record Brings it to the middle of each box that scrolls its canvas, which may be larger than they. */
export function scrollToLabel(record) {
  for (let box = parentOf(/** @type {Element} */ (record.element.deref())); box; box = parentOf(box)) {
    const scroller = parentOf(box) ? box : pageScroller();
    if (!scrollsAlong(scroller, 'x') && !scrollsAlong(scroller, 'y')) continue;
    const from = middleOf(scroller === pageScroller() ? screenBox() : rectOf(scroller));
    const to = middleOf(screenBoxOf(record) ?? screenBox());
    scroller.scrollBy({ left: to.x - from.x, top: to.y - from.y, behavior: 'instant' });
    forgetReadings();
  }
}

/** @param {Element} canvas @param {Box} box @param {Point | null} offset @returns {{ point?: Point, cover?: Element }} */
export function pointOnLabel(canvas, box, offset) {
  const { left, top, right, bottom } = overlap(box, screenBox());
  if (!areaOf({ left, top, right, bottom })) return {};
  const points = offset
    ? [{ x: box.left + offset.x, y: box.top + offset.y }]
    : SPOTS.map(([across, down]) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down }));
  let cover;
  for (const point of points.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }))) {
    const hit = elementAt(point.x, point.y);
    if (landsOn(canvas, hit)) return { point };
    if (hit && !holds(hit, canvas)) cover ??= hit;
  }
  return { cover };
}

/** @param {number} id @param {Point | null} offset @returns {Promise<Reached & { point: Point }>} */
export async function reachLabel(id, offset) {
  const [record, began, { endings }] = [records.get(id), performance.now(), action];
  let [scrolled, lastPlace] = [false, ''];
  for (; ; await nextFrame(), forgetReadings()) {
    if (!isDrawn(record) || action.endings !== endings) throw new Refusal('stale');
    const [box, target, waited] = [boxNow(record), mentionOf(record), performance.now() - began];
    const element = /** @type {Element} */ (record.element.deref());
    const place = Object.values(box).map(Math.round).join();
    if (place !== lastPlace && waited < READY_MS) {
      if (lastPlace) traceStep('moving', id);
      lastPlace = place;
      continue;
    }
    const { point, cover } = pointOnLabel(element, box, offset);
    if (point) {
      traceStep('aimed', id, `${point.x},${point.y}`);
      return { element, record, point, scrolled };
    }
    if (scrolled && waited >= action.wait) {
      throw cover
        ? new Refusal('covered', { target, cover: mentionOfCover(cover) })
        : new Refusal('hidden', { target });
    }
    if (!scrolled) scrollToLabel(record);
    scrolled = true;
  }
}

/** @param {Reached & { point: Point }} reached The press is stopped if the label has left the point before the pointer came. */
export function guardLabel({ element, record, point }) {
  if (!isDrawn(record)) return;
  const isThere = () => {
    forgetReadings();
    try {
      const { left, top, right, bottom } = boxNow(record);
      return point.x >= left - 1 && point.x <= right + 1 && point.y >= top - 1 && point.y <= bottom + 1;
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  };
  const picture = pictureOf(element);
  const shape = record.drawn.shift || record.drawn.label.address ? null : shapeNamedBy(picture, record.drawn.label);
  caption = shape && { id: record.id, look: picture.look, shape };
  // A point outside the label was asked for, and is no sign that it has moved.
  let wasThere = !isThere();
  armGuard(POINTER_EVENTS, (hit) => landsOn(element, hit) && (wasThere || isThere()), {
    onArrival: () => (wasThere ||= isThere()),
  });
}

/**
 * A label is not always the target: the name of a graph's node stands beside it, and takes no click.
 * @param {{ id: number }} request
 * @returns {null} Throws if such a label's click had no effect that can be seen.
 */
export function checkLabelClick({ id }) {
  const record = records.get(id);
  const canvas = record?.element.deref();
  if (!isDrawn(record) || !canvas?.isConnected || caption?.id !== id) return null;
  const isSame = pictureOf(canvas).look === caption.look && causedChanges === action.changesAtStart;
  if (!isSame || causedSince(action.start)?.requests.length) return null;
  throw new Refusal('besideShape', {
    target: mentionOf(record),
    shape: mentionOf(recordOfShape(record, caption.shape)),
  });
}
