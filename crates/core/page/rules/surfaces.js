// drawing: an SVG is a surface to draw or drop on if it is large and invites the pointer.

import { areaOf, emOf } from '../dom/geometry.js';
import { attributeOf, firstElementsIn, parentOf, rectOf } from '../dom/nodes.js';
import { hasHandler } from '../aria/clickable.js';

/** @import { Scope } from '../observe/walk.js' */

/** A drawing that is smaller than this square is a picture, and no place to work in. */
const MIN_SURFACE_EMS = 12.5;

/** @param {Scope} scope Of an `svg`. @returns {boolean} Whether it is a surface to draw or drop on. */
export function isSurface({ element, rect, style, control }) {
  if (control || areaOf(rect) < (MIN_SURFACE_EMS * emOf(style)) ** 2) return false;
  const parent = parentOf(element);
  const isLarge = (/** @type {Element} */ each) => areaOf(rectOf(each)) > areaOf(rect) / 2;
  return (
    /crosshair|grab|move|cell/.test(style.cursor) ||
    (!!parent && attributeOf(parent, 'tabindex') !== null) ||
    [element, ...firstElementsIn(element, 6)].some((each) => hasHandler(each) && isLarge(each))
  );
}

/* Applies: a board with a crosshair
<svg width=400 height=300 style="cursor: crosshair"></svg>
= canvas (drawing, 400x300)
*/

/* Does not apply: a large picture, and a small one that can be dragged
<svg width=400 height=300><circle r=99 /></svg><svg width=90 height=90 style="cursor: move"></svg>
! drawing
*/
