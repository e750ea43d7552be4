// A map is a box that takes the focus, clips its content, and holds tiles: like square pictures that a script places.

import { attributeOf, queryOne } from '../dom/nodes.js';

/** Tile servers cut maps into squares of 256 or 512 pixels, whatever the zoom. */
const TILE_SELECTOR = 'img:is([style*="width: 256px"],[style*="width: 512px"])';

/** @param {Element} element @returns {boolean} */
export function isMap(element) {
  if (attributeOf(element, 'tabindex') === null) return false;
  if (attributeOf(element, 'aria-roledescription') === 'map') return true;
  const tile = getComputedStyle(element).overflow === 'hidden' && queryOne(element, TILE_SELECTOR);
  return !!tile && getComputedStyle(tile).position === 'absolute';
}

/* Applies: tiles in a box
<div tabindex=0 style="position: relative; width: 400px; height: 300px; overflow: hidden">
<img alt="" style="position: absolute; width: 256px; height: 256px"></div>
= map (400x300, no text: use browser_vision)
*/

/* Does not apply: a picture of that size in a card
<div tabindex=0 style="overflow: hidden"><img alt=Lamp style="width: 256px; height: 256px"></div>
! map
*/
