// Which elements take clicks without being controls.

import { listening } from '../dom/hooks.js';
import {
  attributeOf,
  firstElementOf,
  isSaidText,
  matches,
  nextElementOf,
  queryOne,
  renderedChildren,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { areAlike } from '../model/items.js';

/** @param {Element} element @returns {boolean} Whether a script, or the author, marks it as taking clicks or keys. */
export function hasHandler(element) {
  if (
    listening.has(element) ||
    attributeOf(element, 'onclick') !== null ||
    attributeOf(element, 'draggable') === 'true'
  ) {
    return true;
  }
  const tabindex = attributeOf(element, 'tabindex');
  return (
    tabindex !== null &&
    Number(tabindex) >= 0 &&
    !matches(element, '[role=separator],[role=presentation]:not(:has(*)),pre,code')
  );
}

/** @param {Element} element @returns {boolean} */
export const seemsClickable = (element) => hasHandler(element) || getComputedStyle(element).cursor === 'pointer';

/**
 * @param {Element} element
 * @returns {boolean} Whether it holds only like items, so that its listener is really theirs.
 */
export function holdsLikeItems(element) {
  const first = firstElementOf(element);
  const second = first && nextElementOf(first);
  const last = element.lastElementChild;
  // A list that is sorted by dragging marks the items that it has moved.
  if (queryOne(element, ':scope > [draggable=false]:not(a,img)')) return true;
  if (!first || !second || !(last instanceof Element) || /^(td|th|tr|tbody)$/.test(tagOf(first))) return false;
  const hasOwnText = renderedChildren(element).slice(0, 9).some(isSaidText);
  return !hasOwnText && [first, second, last].every((item) => areAlike(item, first) && isSaid(textOf(item)));
}
