// Which elements may have ::before or ::after text. Asking the browser costs more than the rest of a name, and most
// elements match no such rule.

import { shadowRoots } from './mutations.js';
import { childCountOf } from './nodes.js';
import { isStyledFor } from './sheets.js';

/** With more selectors than this, matching them all is slower than asking the browser. */
const MAX_SELECTORS = 30;

/** @param {Element} element @returns {boolean} */
export const mayHaveGeneratedText = (element) =>
  shadowRoots.size > 0 || isStyledFor(element, 'generated', MAX_SELECTORS) !== false;

/** @param {Element} element @returns {boolean} */
export function mayHaveGeneratedWords(element) {
  const has = (/** @type {string} */ pseudo) =>
    /["(][^"]*[\p{L}\p{N}\p{Sc}]/u.test(getComputedStyle(element, pseudo).content);
  // Without the rules the browser is asked, but not about mere wrappers.
  return (
    isStyledFor(element, 'words', 4 * MAX_SELECTORS) ??
    (childCountOf(element) < 2 && (has('::before') || has('::after')))
  );
}
