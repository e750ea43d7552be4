// Which elements are no more than their tag says, so that a walk can pass them quickly.

import { plainElements } from './content.js';
import { hasNoInk } from './geometry.js';
import { absolutes, floatingElements } from './mutations.js';
import { attributeNamesOf, tagOf } from './nodes.js';
import { setOf } from './text.js';

/** @import { Plain } from './content.js' */

const INLINE_TAGS = setOf('a abbr b bdi cite code em font i kbd mark s small span strong sub sup time u');
const TELLING_ATTRIBUTE = /^(aria-|role$|tabindex$|onclick$|draggable$|contenteditable$)/;

/**
 * @param {Element} element
 * @returns {Plain | null} Set if it is no more than its tag says, so that a walk can pass it quickly.
 */
export function plainOf(element) {
  let plain = plainElements.get(element);
  if (plain !== undefined) return plain;
  const tag = tagOf(element);
  const style = getComputedStyle(element);
  const isTelling =
    floatingElements.has(element) ||
    absolutes.has(element) ||
    attributeNamesOf(element).some((name) => TELLING_ATTRIBUTE.test(name));
  const flows =
    INLINE_TAGS.has(tag) &&
    style.position === 'static' &&
    style.display === 'inline' &&
    parseFloat(style.fontSize) >= 2 &&
    !hasNoInk(style);
  plainElements.set(element, (plain = isTelling ? null : { tag, style, flows, content: undefined }));
  return plain;
}
