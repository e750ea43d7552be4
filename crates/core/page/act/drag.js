// The far end of a drag.

import { isWithin, overlap, screenBox } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { climb, focusedElement, isConnected, matches, rectOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { isDrawn, screenBoxOf } from '../identity/drawn.js';
import { elementWithId, forgetReadings, mentionOf, records } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { scrollInto } from './aim.js';
import { scrollToLabel } from './labels.js';
import { pointBeside } from './places.js';

/** @import { Point } from '../dom/geometry.js' */

/**
 * @param {Protocol.On<Protocol.AimDrop>} request
 * @returns {Promise<Protocol.Aimed>} Where to drop. What is being dragged may cover the point.
 */
export async function aimDrop({ id, corner, side, source }) {
  const record = records.get(id);
  const element = record?.element.deref();
  if (!record || !element || !isConnected(element)) throw new Refusal('stale');
  const boxNow = () => (isDrawn(record) && screenBoxOf(record)) || rectOf(element);
  if (!isWithin(boxNow(), screenBox())) {
    if (isDrawn(record)) scrollToLabel(record);
    else scrollInto(element, 'nearest');
  }
  await nextFrame();
  forgetReadings();
  const box = overlap(boxNow(), screenBox());
  const middle = { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
  const { left: x, top: y } = boxNow();
  const point = side ? pointBeside(elementWithId(source) ?? null, element, side) : corner ? { x, y } : middle;
  return { target: mentionOf(record), point, before: null, draggable: false, mayShift: false };
}

/**
 * Performs HTML drag-and-drop where the backend's input cannot:
 * https://html.spec.whatwg.org/multipage/dnd.html#drag-and-drop-processing-model
 * @param {Protocol.DragByEvents} request
 * @returns {null}
 */
export function dragByEvents({ from, to, at, side }) {
  const source = resolve(from).element;
  const beside = side && pointBeside(source, resolve(to).element, side);
  const target = (beside && elementAt(beside.x, beside.y)) || resolve(to).element;
  const offset = beside ? { x: beside.x - rectOf(target).x, y: beside.y - rectOf(target).y } : at;
  const dataTransfer = new DataTransfer();
  const fire = (/** @type {Element} */ element, /** @type {string} */ type) =>
    fireDrag(element, type, dataTransfer, element === target ? offset : null);
  const dragged = climb(source, (each) => each instanceof HTMLElement && each.draggable === true) ?? source;
  if (!fire(dragged, 'dragstart')) return null;
  fire(target, 'dragenter');
  if (!fire(target, 'dragover')) fire(target, 'drop');
  fire(dragged, 'dragend');
  return null;
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 * @param {Point | null} offset From its top left corner. With none, its middle.
 * @returns {boolean} False if the page took the event.
 */
export function fireDrag(element, type, dataTransfer, offset) {
  const { x, y, width, height } = rectOf(element);
  const at = { clientX: x + (offset?.x ?? width / 2), clientY: y + (offset?.y ?? height / 2) };
  return element.dispatchEvent(
    new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true, ...at }),
  );
}

/** A drag that begins on a text that the last one selected would carry that text, and the page would get no release. */
export function dropPageSelection() {
  const focused = focusedElement();
  if (!focused || !matches(focused, ':read-write')) getSelection()?.removeAllRanges();
}
