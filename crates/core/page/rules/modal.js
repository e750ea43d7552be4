// behindModal: a dialog is modal if nothing round it can be clicked, whatever its markup says. The four corners of the
// screen are tried, a little way in, where no scroll bar is.

import { areaOf, fillsScreen, meets, overlap, screenBox } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { floatingElements } from '../dom/mutations.js';
import { SEEN, climb, closest, holds, isRendered, matches, queryAll, rectOf } from '../dom/nodes.js';
import { isSeen } from '../model/sight.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';

const CORNERS = [0.03, 0.97];
/** A backdrop may have a button or two, to close it or to go on. */
const MAX_BACKDROP_CONTROLS = 2;
const DIALOG_SELECTOR = 'dialog,[role=dialog],[role=alertdialog]';

/** @param {Element} dialog @returns {boolean} Whether nothing around it can be clicked. */
function blocksPage(dialog) {
  if (matches(dialog, ':modal')) return true;
  const screen = screenBox();
  const rect = rectOf(dialog);
  if (!meets(rect, screen)) return false;
  const isBackdrop = (/** @type {Element} */ element) => floatingElements.has(element) && fillsScreen(rectOf(element));
  const isShutOff =
    getComputedStyle(document.body).pointerEvents === 'none' ||
    (matches(dialog, '[aria-modal=true]') && !!document.querySelector('body > [inert]'));
  return (
    isShutOff ||
    CORNERS.every((across) =>
      CORNERS.every((down) => {
        const backdrop = climb(elementAt(screen.right * across, screen.bottom * down), isBackdrop);
        // An app that fills the screen is no backdrop: it holds controls of its own.
        return (
          backdrop &&
          [...queryAll(backdrop, CONTROL_SELECTOR)].filter((control) => !holds(dialog, control) && isSeen(control))
            .length <= MAX_BACKDROP_CONTROLS
        );
      }),
    )
  );
}

/** @param {Element} element @returns {boolean} */
function isOnTop(element) {
  const box = overlap(rectOf(element), screenBox());
  return areaOf(box) > 0 && holds(element, elementAt((box.left + box.right) / 2, (box.top + box.bottom) / 2));
}

/** @returns {Element[]} The topmost modal dialog, then the menus and messages over it. Empty if there is none. */
export function modalParts() {
  const shown = [...floatingElements].filter((element) => isRendered(element, SEEN));
  const modals = shown.filter((element) => matches(element, DIALOG_SELECTOR) && blocksPage(element));
  // A pop-over of a modal dialog leaves that dialog's own controls free.
  const isUsable = (/** @type {Element} */ dialog) =>
    [...queryAll(dialog, CONTROL_SELECTOR)].some(
      (control) => closest(control, DIALOG_SELECTOR) === dialog && isOnTop(control),
    );
  const modal = (modals.length > 1 && modals.find(isUsable)) || (modals.findLast(isOnTop) ?? modals.at(-1));
  if (!modal) return [];
  const over = shown.filter((element) => !holds(modal, element) && !holds(element, modal) && isOnTop(element));
  return [modal, ...over.filter((element) => !over.some((other) => other !== element && holds(other, element)))];
}

/* Applies: a dialog on a backdrop, which leaves the page out
<button>Behind</button><div style="position: fixed; inset: 0"><div role=dialog aria-label=Sure><button>Yes</button></div></div>
= dialog "Sure" [modal]
! Behind
*/

/* Does not apply: a banner that calls itself modal
<button>Buy</button><div role=dialog aria-modal=true style="position: fixed; bottom: 0"><button>Accept</button></div>
= button "Buy"
! [modal]
*/
