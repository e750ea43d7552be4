// Which elements are no more than their tag says, so that a walk can pass them quickly.

import { CHOSEN_CLASS, DISABLED_CLASS } from './class-names.js';
import { plainElements } from './content.js';
import { mayHaveGeneratedWords } from './generated.js';
import { hasNoInk } from './geometry.js';
import { markOf } from './marks.js';
import { absolutes, floatingElements } from './mutations.js';
import { attributeNamesOf, attributeOf, tagOf } from './nodes.js';
import { setOf } from './text.js';

/** @import { Plain } from './content.js' */

const INLINE_TAGS = setOf('a abbr b bdi cite code em font i kbd mark s small span strong sub sup time u');
const TELLING_ATTRIBUTE = /^(aria-|role$|tabindex$|onclick$|draggable$|contenteditable$)/;

/**
 * @param {Element} element
 * @returns {Plain | null} Set if it is no more than its tag says, so that a walk can pass it quickly.
 */
export function plainOf(element) {
  const known = plainElements.get(element);
  if (known !== undefined) return known;
  const tag = tagOf(element);
  const style = getComputedStyle(element);
  const names = attributeNamesOf(element);
  const isTelling =
    floatingElements.has(element) || absolutes.has(element) || names.some((name) => TELLING_ATTRIBUTE.test(name));
  if (isTelling) return plainElements.set(element, null);
  const mark = markOf(element, tag, style);
  const hasWords = mayHaveGeneratedWords(element);
  const classes = names.includes('class') ? (attributeOf(element, 'class') ?? '') : '';
  const hasStateClass = CHOSEN_CLASS.test(classes) || DISABLED_CLASS.test(classes);
  const flows =
    INLINE_TAGS.has(tag) &&
    !mark &&
    !hasWords &&
    style.position === 'static' &&
    style.display === 'inline' &&
    parseFloat(style.fontSize) >= 2 &&
    !hasNoInk(style);
  return plainElements.set(element, { tag, style, flows, mark, hasWords, hasStateClass, content: undefined });
}
