// shownOnHover: controls that show only while the pointer is over their row or menu.

import { meets, pageBox } from '../dom/geometry.js';
import { closest, matches, parentOf, queryOne, rectOf } from '../dom/nodes.js';
import { isStyledFor } from '../dom/sheets.js';
import { isSeen } from '../model/sight.js';

/** @param {Element} element Is hidden. @returns {boolean} Whether hovering shows it. */
export function showsOnHover(element) {
  if (isStyledFor(element, 'hover')) return true;
  // A script or an unreadable sheet may do it: a transparent button that takes clicks is there for little else.
  const { opacity, pointerEvents } = getComputedStyle(element);
  const BUTTON = 'button,[role=button]';
  return (
    opacity === '0' &&
    pointerEvents !== 'none' &&
    closest(element, 'tr,li,[role=row],[role=listitem],[role=treeitem]') !== null &&
    (matches(element, BUTTON) || queryOne(element, BUTTON) !== null)
  );
}

/**
 * @param {Element} control
 * @returns {Element | null} What to hover so that it shows, or else the next menu on the way to it. Null if it is in
 *   sight, or hovering would not help.
 */
export function hoverTriggerOf(control) {
  const page = pageBox();
  let isHoverable = false;
  for (let each = /** @type {Element | null} */ (control); each; each = parentOf(each)) {
    if (isSeen(each) && meets(rectOf(each), page)) return isHoverable ? each : null;
    isHoverable ||= showsOnHover(each);
  }
  return null;
}

/* Applies: a transparent button in a row
<li>Ada <button style="opacity: 0">Delete</button>
= button "Delete" [on hover]
*/

/* Does not apply: one that takes no clicks
<li>Ada <button style="opacity: 0; pointer-events: none">Delete</button>
! Delete
*/
