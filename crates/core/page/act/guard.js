// Stands between trusted input and the page: confirms that it reached its target, and stops it if it did not. Its
// listeners are the window's first, so a stopped event reaches nothing.

import { action } from '../dom/action.js';
import { elementAt } from '../dom/hit.js';
import { closedRoots, focusedElement } from '../dom/nodes.js';
import { nextFrame } from '../dom/timing.js';
import { mentionOfCover } from './covers.js';
import { traceStep } from './trace.js';

/** @import { Guard } from '../dom/action.js' */

export const POINTER_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
export const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'keyup'];

/** @param {string[]} types @param {Guard['admits']} admits @param {Pick<Guard, 'onArrival' | 'isMissed'>} [more] */
export function armGuard(types, admits, more) {
  action.guard = { types, admits, state: 'waiting', stray: null, ...more };
}

/** @param {Event} event */
export function onPointerArrival(event) {
  const { guard } = action;
  if (!guard?.onArrival || !event.isTrusted) return;
  guard.onArrival();
  guard.onArrival = undefined;
}

/** @param {Event} event @returns {Element} */
function targetOf(event) {
  const outer = /** @type {Element} */ (event.composedPath()[0]);
  if (!(event instanceof MouseEvent)) return focusedElement() ?? outer;
  return (closedRoots.has(outer) && elementAt(event.clientX, event.clientY)) || outer;
}

/** @param {Event} event */
export function onGuardedEvent(event) {
  const { guard } = action;
  if (event.type === 'keydown' && event.isTrusted) action.lastKey = event;
  if (!guard || !event.isTrusted || !guard.types.includes(event.type)) return;
  const isPointer = event instanceof MouseEvent;
  // Once the press has landed, the page may do as it likes. Each key is checked, because the focus can move.
  if (guard.state === 'waiting' || (guard.state === 'delivered' && !isPointer && event.type !== 'keyup')) {
    const target = targetOf(event);
    guard.state = guard.admits(target) ? 'delivered' : 'stopped';
    if (guard.state === 'stopped') guard.stray = target;
  } else if (guard.state === 'delivered' && event.type === 'pointerup') {
    if (guard.isMissed?.(targetOf(event))) guard.state = 'missed';
    guard.isMissed = undefined;
  }
  // After a miss the click would go to what holds both the target and the place of the release.
  if (guard.state !== 'stopped' && !(guard.state === 'missed' && event.type.endsWith('click'))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @returns {Protocol.Delivery | null} */
export function releaseGuard() {
  const released = action.guard;
  action.guard = null;
  if (!released) return null;
  const { state, stray } = released;
  traceStep('guarded', 0, state);
  return state === 'stopped' ? { state, stray: mentionOfCover(stray ?? document.body) } : { state };
}

/** @returns {Promise<boolean>} After a frame, whether the page took the last key for itself. */
export async function keyHandled() {
  await nextFrame();
  return !!action.lastKey?.defaultPrevented;
}
