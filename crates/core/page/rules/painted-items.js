// An app that paints itself on a canvas may lay a tree of inkless nodes over that, as Flutter does. The label of such a
// node is the text that is painted there, so it is read as that text.

import { areaOf, hasNoInk, meets } from '../dom/geometry.js';
import { canvases } from '../dom/mutations.js';
import { attributeOf, rectOf } from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';

/** @param {Element} element @returns {boolean} */
export function standsForPaint(element) {
  if (!canvases.size || !(element instanceof HTMLElement) || !hasNoInk(getComputedStyle(element))) return false;
  // Items that are scrolled out of sight lie outside the canvas, and what holds them does not.
  const box = rectOf(element.offsetParent ?? element);
  return [...canvases].some(
    (canvas) => meets(box, rectOf(canvas)) && areaOf(rectOf(canvas)) >= areaOf(rectOf(element)),
  );
}

/** @param {Element | null} element @returns {string[]} The lines of its label, if it is a group that stands for paint. */
export function paintedLinesOf(element) {
  const label = element && canvases.size ? attributeOf(element, 'aria-label') : null;
  if (!element || !label || (attributeOf(element, 'role') ?? 'group') !== 'group' || !standsForPaint(element)) {
    return [];
  }
  return label.split('\n').filter(isSaid).map(tidy);
}

/* Applies: the rows of a painted list, whose buttons are known by them
<div style="position: relative; color: transparent"><canvas></canvas><div style="position: absolute; inset: 0 auto auto 0">
<div role=group aria-label="Bolt&#10;7 left" id=first><div role=button style="width: 20px; height: 20px"></div></div>
<div role=group aria-label="Nut&#10;9 left"><div role=button style="width: 20px; height: 20px"></div></div></div></div>
= button (near "Bolt 7 left")\nbutton (near "Nut 9 left")
> run first.ariaLabel = 'Washer'
> click ref of Bolt
= now shows button (near "Washer")
*/

/* Does not apply: a group of the page's own beside a canvas
<canvas></canvas><div role=group aria-label=Zoom><button>In</button><button>Out</button></div>
= group "Zoom"
*/
