// cutsOff: a box with no scroll bar says so if it cuts off words, as a carousel, a teaser or a pane that a script scrolls
// does. The words themselves stay out, since a page can hide text from people in the same way.

import { areaOf, emOf } from '../dom/geometry.js';
import { areAlike, siblingsOf } from '../model/items.js';
import { showsWords } from '../model/text.js';
import { decide } from '../model/trace.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Scope } from '../observe/walk.js' */

/** A lower box is one line that is cut short, which nothing scrolls. */
const MIN_PANE_EMS = 2.5;

/** @param {Element} element Is out of reach. @param {Box} rect @param {Scope} up Tells the box that cuts it off. */
export function noteCutOff(element, rect, { clipper, control, isInRow, widget }) {
  if (!clipper || clipper.more || control || isInRow || widget || !areaOf(rect)) return;
  if (clipper.rect.height < MIN_PANE_EMS * emOf(clipper.style)) return;
  // A drawer that is shut has a button of its own, and is no part of what the box shows.
  const isDrawer =
    /absolute|fixed/.test(getComputedStyle(element).position) &&
    !siblingsOf(element, 1).some((each) => areAlike(each, element));
  if (isDrawer || !showsWords(element)) return;
  decide(clipper.element, 'cutsOff');
  clipper.more = rect.left >= clipper.rect.right - 1 || rect.right <= clipper.rect.left + 1 ? 'beside' : 'clipped';
}

/* Applies: slides side by side, under a listener for dragging
<div id=port style="width: 300px; overflow: hidden"><div style="display: flex">
<p style="flex: 0 0 300px; height: 80px">Lamp<p style="flex: 0 0 300px">Desk</div></div>
<script>port.addEventListener('mousedown', () => {})</script>
= text "Lamp"\nmore (cut off at the side: use the controls here, or scroll it)
! Desk
> find Desk
= no match in what is drawn
*/

/* Applies: a pane that the wheel moves
<div style="height: 100px; overflow: hidden" onwheel="this.scrollTop += event.deltaY"><p style="height: 120px">Start<p>End</div>
= more (cut off: use
> scroll text "Start"
= text "End"
*/

/* Does not apply: a line that is cut short, and a drawer that is shut
<div style="width: 60px; overflow: hidden; white-space: nowrap">A very long title <b>of a page</b></div>
<div style="position: relative; height: 200px; overflow: hidden">Inbox<nav style="position: absolute; left: 100%">Menu</nav></div>
! more (
*/

/* Does not apply: a list of choices, which the arrow keys scroll
<ul role=listbox style="height: 60px; overflow: hidden"><li role=option style="height: 70px">1 hour<li role=option>8 hours</ul>
= option "8 hours"
! more (
*/

/* Does not apply: a menu that is anchored outside the box which it sticks out of
<div style="height: 60px; overflow: hidden"><div style="position: absolute"><p style="height: 99px">First<p>Last</div></div>
= Last
! more (
*/

/* Applies: a locator that matches nothing names the pane that may hold it
<div style="height: 100px; overflow: hidden" onwheel="this.scrollTop += event.deltaY"><p style="height: 120px">Start<p><button onclick="document.title = 'Found'">End</button></div>
> click button "End"
= more (cut off: use the controls here, or scroll it)
> scroll text "Start"
> click button "End"
= title: "Found"
*/
