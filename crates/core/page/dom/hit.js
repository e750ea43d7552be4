// Hit testing.

import { areaAt } from './areas.js';
import { shadowOf } from './nodes.js';

/** @param {number} x @param {number} y @returns {Element | null} What a click there would hit. */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)) && inner !== element;) element = inner;
  return (element instanceof HTMLImageElement && areaAt(element, { x, y })) || element;
}
