// Stands between trusted input and the page: confirms that it reached its target, and stops it if it did not. Its
// listeners are the window's first, so a stopped event reaches nothing.

import { action } from '../dom/action.js';
import { elementAt } from '../dom/hit.js';
import { closedRoots, focusedElement } from '../dom/nodes.js';
import { mentionOfCover } from './covers.js';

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

/** @param {string[]} types @param {Guard['admits']} admits */
export function armGuard(types, admits) {
  action.guard = { types, admits, state: 'waiting', stray: null };
}

/** @param {Event} event */
export function onGuardedEvent(event) {
  const { guard } = action;
  if (!guard || !event.isTrusted || !guard.types.includes(event.type)) return;
  const isPointer = event instanceof MouseEvent;
  // Once the press has landed, the page may do as it likes. Each key is checked, because the focus can move.
  if (guard.state === 'waiting' || (guard.state === 'delivered' && !isPointer && event.type !== 'keyup')) {
    const outer = /** @type {Element} */ (event.composedPath()[0]);
    const target =
      (isPointer ? (closedRoots.has(outer) ? elementAt(event.clientX, event.clientY) : outer) : focusedElement()) ??
      outer;
    guard.state = guard.admits(target) ? 'delivered' : 'stopped';
    if (guard.state === 'stopped') guard.stray = target;
  }
  if (guard.state !== 'stopped') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @returns {Protocol.Delivery | null} */
export function releaseGuard() {
  const released = action.guard;
  action.guard = null;
  if (!released) return null;
  const { state, stray } = released;
  return state === 'stopped' ? { state, stray: mentionOfCover(stray ?? document.body) } : { state };
}
