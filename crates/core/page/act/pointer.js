// Readies the pointer: where it goes in this document and in the frames around it, and what a press there may hit.

import { action } from '../dom/action.js';
import { pageScroller } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { climb, holds, isConnected, tagOf } from '../dom/nodes.js';
import { projectionOf } from '../dom/projection.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { scrollsAlong } from '../model/scrolling.js';
import { isSeen } from '../model/sight.js';
import { standInOf } from '../rules/stand-ins.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { statesOf } from '../aria/states.js';
import { forgetReadings, records, stillMeans } from '../identity/records.js';
import { withoutDigits } from '../identity/recycling.js';
import { textOfRow } from '../identity/rows.js';
import { aimed, lands, landsOnPart, placeKey, reach, scrollInto } from './aim.js';
import { mentionOfCover } from './covers.js';
import { dropPageSelection } from './drag.js';
import { POINTER_EVENTS, armGuard } from './guard.js';
import { guardLabel, reachLabel } from './labels.js';

/** @import { Point } from '../dom/geometry.js' */
/** @import { Reached } from './aim.js' */

/** @param {Protocol.On<Protocol.Aim>} request @returns {Promise<Protocol.Ready<null>>} */
export async function aim({ id, offset, presses, drags }) {
  const isDrawn = !!records.get(id)?.drawn;
  const reached = await (isDrawn ? reachLabel(id, offset) : reach(id, { offset, disabledToo: !presses }));
  const result = aimed(reached);
  if (drags) dropPageSelection();
  if (presses) (isDrawn ? guardLabel : guardPress)(reached);
  return { aimed: result, more: null };
}

/** @param {Reached & { point: Point }} reached */
function guardPress({ element, record, point }) {
  const [place, states] = [placeKey(element), statesOf(element, tagOf(element))];
  const { name } = record.meaning;
  const pieces = record.context?.pieces ?? [];
  const isSame = () => {
    forgetReadings();
    return stillMeans(record, element, meaningOf(element, roleOf(element), record.acts));
  };
  let wasSameOnArrival = false;
  // The pointer's arrival may change its label, or add to its row. What tells that row from others must stay.
  const isChangedByPointer = () => {
    const row = record.context?.row.deref();
    const [own, now] = [textOfRow(element).pieces, row && holds(row, element) ? textOfRow(row).pieces : []];
    const isLoose = record.context?.kind === 'loose';
    const stays = (/** @type {string} */ piece) =>
      now.some((each) => each === piece || (isLoose && withoutDigits(each) === withoutDigits(piece)));
    const isOwnLabel = (/** @type {string} */ piece) => name.includes(piece) && own.length <= 1 && row !== element;
    return wasSameOnArrival && pieces.every((piece) => stays(piece) || isOwnLabel(piece));
  };
  // A control that comes under the pointer, such as a row's Delete, is not the element that was aimed at.
  const isAimedAtPart = !lands(element, elementAt(point.x, point.y));
  const isOnPart = (/** @type {Element} */ hit) => (isAimedAtPart || !holds(element, hit)) && landsOnPart(element, hit);
  armGuard(POINTER_EVENTS, (hit) => (lands(element, hit) || isOnPart(hit)) && (isSame() || isChangedByPointer()), {
    onArrival: () => (wasSameOnArrival = isSame()),
    // One that acts on the press may well hide, change its state or open something over itself.
    isMissed: (hit) =>
      isConnected(element) &&
      isSeen(standInOf(element) ?? element) &&
      !lands(element, hit) &&
      !holds(element, hit) &&
      placeKey(element) !== place &&
      statesOf(element, tagOf(element)) === states,
  });
}

/**
 * Carries a point of a child frame into this one, scrolling it clear. Input would pass through a cover here.
 * @param {Protocol.On<Protocol.AimThrough>} request
 * @returns {Promise<Protocol.Aimed>}
 */
export async function aimThrough({ id, point: inner, presses }) {
  const record = records.get(id);
  const frame = record?.element.deref();
  if (!record || !(frame instanceof HTMLElement) || !isConnected(frame)) throw new Refusal('stale');
  for (let attempt = 0, began = performance.now(); ; attempt++) {
    const point = projectionOf(frame)(inner);
    const hit = elementAt(point.x, point.y);
    if (hit === frame) {
      const result = aimed({ element: frame, record, point, scrolled: attempt > 0 });
      if (presses) armGuard(POINTER_EVENTS, () => false);
      return result;
    }
    if (attempt >= 2 && performance.now() - began >= action.wait) {
      throw hit && !holds(hit, frame) ? new Refusal('covered', { cover: mentionOfCover(hit) }) : new Refusal('hidden');
    }
    if (attempt === 0) scrollInto(frame, 'center');
    else if (attempt === 1) {
      const scroller = climb(frame, (each) => scrollsAlong(each, 'y')) ?? pageScroller();
      scroller.scrollBy({ top: point.y - innerHeight / 2, behavior: 'instant' });
    }
    // The browser routes input by what it last drew.
    await nextFrame();
    await nextFrame();
  }
}
