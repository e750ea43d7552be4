// The far end of a drag.

import { isWithin, overlap, screenBox } from '../dom/geometry.js';
import { climb, isConnected, rectOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { mentionOf, records } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { scrollInto } from './aim.js';

/**
 * @param {{ id: number }} request
 * @returns {Promise<Protocol.Aimed>} Where to drop. What is being dragged may cover the point.
 */
export async function aimDrop({ id }) {
  const record = records.get(id);
  const element = record?.element.deref();
  if (!record || !element || !isConnected(element)) throw new Refusal('stale');
  if (!isWithin(rectOf(element), screenBox())) scrollInto(element, 'nearest');
  await nextFrame();
  const box = overlap(rectOf(element), screenBox());
  const point = { x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2 };
  return { target: mentionOf(record), point, before: null, draggable: false };
}

/**
 * Performs HTML drag-and-drop where the backend's input cannot:
 * https://html.spec.whatwg.org/multipage/dnd.html#drag-and-drop-processing-model
 * @param {{ from: number, to: number }} request
 * @returns {null}
 */
export function dragByEvents({ from, to }) {
  const source = resolve(from).element;
  const target = resolve(to).element;
  const dataTransfer = new DataTransfer();
  const fire = (/** @type {Element} */ at, /** @type {string} */ type) => {
    const { x, y, width, height } = rectOf(at);
    return at.dispatchEvent(
      new DragEvent(type, {
        dataTransfer,
        bubbles: true,
        cancelable: true,
        composed: true,
        clientX: x + width / 2,
        clientY: y + height / 2,
      }),
    );
  };
  const dragged = climb(source, (each) => each instanceof HTMLElement && each.draggable === true) ?? source;
  if (!fire(dragged, 'dragstart')) return null;
  fire(target, 'dragenter');
  if (!fire(target, 'dragover')) fire(target, 'drop');
  fire(dragged, 'dragend');
  return null;
}
