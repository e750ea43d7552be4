// hangsIn: a box that is out of reach is still walked if its content is not. The track of a carousel is one slide wide,
// so once it has moved, all that is in sight hangs out of it. The browser's own boxes decide, with no threshold.

import { contentBoxOf, meets } from '../dom/geometry.js';
import { firstElementOf } from '../dom/nodes.js';
import { decide } from '../model/trace.js';

/** @import { Box, SizedBox } from '../dom/geometry.js' */

/**
 * @param {Element} element Lies out of reach.
 * @param {Box} reach
 * @returns {SizedBox | null} The box of its content, if that is in reach.
 */
export function hangingBoxOf(element, reach) {
  if (!firstElementOf(element) || getComputedStyle(element).overflow !== 'visible') return null;
  const { left, top, right, bottom, width, height } = contentBoxOf(element);
  if (!meets({ left, top, right, bottom }, reach)) return null;
  decide(element, 'hangsIn');
  return { left, top, right, bottom, width, height };
}

/* Applies: a track that has slid aside
<style>p { flex: 0 0 300px; margin: 0; height: 80px }</style>
<div style="width: 300px; overflow: hidden">
<div id=track aria-live=polite style="display: flex"><p>Lamp<p>Desk<p><button>Sofa</button></div></div>
<button onclick="track.style.translate = `${parseInt(track.style.translate || 0) - 300}px`">Next</button>
! Desk
> click button "Next"
= Desk
> click button "Next"
= button "Sofa"
! gone now
*/

/* Applies: a pane with no scroll bar that a script has scrolled
<div id=pane style="height: 100px; overflow: hidden"><div style="height: 100px"><p style="height: 300px">Start<p>End</div></div>
<script>pane.scrollTop = 999</script>
= text "End"
*/

/* Does not apply: a box that clips its own content
<div style="width: 300px; overflow: hidden">
<div style="width: 300px; translate: -300px; overflow: hidden"><p style="margin-left: 320px; width: 99px">Desk</div></div>
! Desk
*/
