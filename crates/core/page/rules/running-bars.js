// A progress bar with a value that an action has moved, and not filled. Beside a timer that keeps running it is named.
// It is not waited for, since an agent may want to stop it half way, and a player's bar runs for minutes.

import { changedElements } from '../dom/mutations.js';
import { SEEN, attributeOf, closest, isConnected, isRendered, queryOne } from '../dom/nodes.js';

const BAR_SELECTOR = 'progress[value],[role=progressbar][aria-valuenow]';
/** https://www.w3.org/TR/wai-aria-1.2/#progressbar */
const DEFAULT_MAX = 100;

/** @param {Element} bar @returns {boolean} */
const isFull = (bar) =>
  bar instanceof HTMLProgressElement
    ? bar.position >= 1
    : Number(attributeOf(bar, 'aria-valuenow')) >= Number(attributeOf(bar, 'aria-valuemax') ?? DEFAULT_MAX);

/** @param {number} start @returns {boolean} Whether one has been shown or moved since then. */
export function hasMovedBar(start) {
  for (const [element, { at, isNew }] of changedElements) {
    if (at < start || !isConnected(element)) continue;
    const bar = closest(element, BAR_SELECTOR) ?? (isNew ? queryOne(element, BAR_SELECTOR) : null);
    if (bar && !isFull(bar) && isRendered(bar, SEEN)) return true;
  }
  return false;
}

/* Applies: an upload that a timer drives
<progress id=bar max=100 value=0></progress><button onclick="setInterval(() => bar.value++, 300)">Upload</button>
> click button "Upload"
= a progress bar is not full
*/

/* Does not apply: the step of a wizard, and a clock beside a bar that stands still
<progress id=bar max=4 value=1></progress><p id=clock>0</p><button onclick="bar.value++">Next</button>
<button onclick="setInterval(() => clock.textContent++, 300)">Start</button>
> click button "Next"
! not full
> click button "Start"
! not full
*/
