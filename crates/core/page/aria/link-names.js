// A fast path to the name of a link that holds only text, as most do.

import { contentOf } from '../dom/content.js';
import { mayHaveGeneratedText } from '../dom/generated.js';
import { SEEN, isRendered, shadowOf } from '../dom/nodes.js';
import { plainOf } from '../dom/plain.js';
import { isSaid, tidy } from '../dom/text.js';
import { PRIVATE_USE } from './names.js';

/** @import { Plain } from '../dom/content.js' */

/** Few links have more elements in a line than a word in italics or a bracket. */
const MAX_LINK_DEPTH = 4;

/**
 * @param {Element} element A link, or a part of one.
 * @param {Plain} plain
 * @returns {string | null} Its text, if that is all it holds and all of it can be seen.
 */
function bareText(element, plain, depth = 0) {
  if (depth > MAX_LINK_DEPTH || !isRendered(element, SEEN) || mayHaveGeneratedText(element)) return null;
  const { parts } = contentOf(element, plain);
  let text = '';
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    if (typeof part === 'string') {
      text += part || ' ';
      continue;
    }
    const inner = plainOf(part);
    const more = inner?.flows && inner.tag !== 'a' && !shadowOf(part) ? bareText(part, inner, depth + 1) : null;
    // An empty part may be an icon, which its title names.
    if (!isSaid(more)) return null;
    text += more;
  }
  return text;
}

/** @param {Element} link @param {Plain} plain @returns {string} Empty unless text alone names it. */
export function bareName(link, plain) {
  const content = contentOf(link, plain);
  const text = content.href === null ? null : bareText(link, plain);
  if (text === null) return '';
  const name = () => (text.search(PRIVATE_USE) < 0 ? tidy(text) : '');
  return content.holdsElements ? name() : (content.name ??= name());
}
