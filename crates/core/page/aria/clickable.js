// Which elements take clicks without being controls.

import { listening } from '../dom/hooks.js';
import {
  attributeOf,
  firstElementOf,
  isSaidText,
  matches,
  nextElementOf,
  renderedChildren,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';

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
    !matches(element, '[role=separator],[role=presentation]:not(:has(*)),pre')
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
  if (!first || !second || !(last instanceof Element) || /^(td|th|tr|tbody)$/.test(tagOf(first))) return false;
  const shapeOf = (/** @type {Element} */ item) => `${tagOf(item)} ${attributeOf(item, 'class')?.split(' ')[0]}`;
  const hasOwnText = renderedChildren(element).slice(0, 9).some(isSaidText);
  return !hasOwnText && [first, second, last].every((item) => shapeOf(item) === shapeOf(first) && isSaid(textOf(item)));
}
