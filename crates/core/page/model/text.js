// The text that an element shows, for all that needs it outside the walk.

import { descend, isSaidText, matches, parentOf, previousOf, takesPart } from '../dom/nodes.js';
import { hasWords, tidy } from '../dom/text.js';
import { hidingRuleOf, isMovedAway } from './sight.js';

/**
 * @param {Element} top
 * @param {string} [without] A selector of what is no part of the text.
 * @returns {Generator<Text>} Its texts that a person can see, in order.
 */
export function* shownTexts(top, without) {
  const enters = (/** @type {Element} */ each) =>
    each === top || (takesPart(each) && !isMovedAway(each) && !(without && matches(each, without)));
  for (const node of descend(top, enters)) {
    if (isSaidText(node) && !hidingRuleOf(parentOf(node) ?? top)) yield /** @type {Text} */ (node);
  }
}

/** @param {Text[]} texts @returns {string} As one line. Only texts with nothing between them are joined. */
export const joinTexts = (texts) =>
  tidy(texts.map((text, index) => (previousOf(text) === texts[index - 1] ? '' : ' ') + text.data).join(''));

/** @param {Element} element @param {string} [without] @returns {boolean} Whether it shows a letter or a digit. */
export const showsWords = (element, without) => shownTexts(element, without).some((text) => hasWords(text.data));
