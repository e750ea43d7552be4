// An element's own children and text. These change only by mutation, so they are read once between two mutations.
// Whether they can be seen is asked anew in every walk.

import { NodeCache } from './cache.js';
import {
  ELEMENT,
  TEXT,
  attributeOf,
  firstChildOf,
  firstElementOf,
  nextOf,
  parentNodeOf,
  textOf,
  typeOf,
} from './nodes.js';
import { isSaid } from './text.js';

/** @import { Mark } from './marks.js' */

/**
 * @typedef {object} Content
 * @property {(Element | string)[]} parts Its child elements and texts. A blank text is empty.
 * @property {boolean} holdsElements
 * @property {boolean} keepsBreaks Whether its text has line breaks that a style keeps.
 * @property {string | null} href Set for a link.
 * @property {string | undefined} name The text of a link that holds no element, tidied at its first use.
 */

/**
 * @typedef {object} Plain
 * @property {string} tag
 * @property {CSSStyleDeclaration} style Live. In an isolated world, making one costs more than reading it.
 * @property {boolean} flows Whether it flows in its parent's lines, so that the parent's box answers for its own.
 * @property {Mark} mark
 * @property {boolean} hasWords Whether a style sheet may add words to it.
 * @property {boolean} hasStateClass Whether a class of it suggests a state.
 * @property {Content | undefined} content
 */

/** What walks have learnt of elements, until they are indexed again. @type {NodeCache<Plain | null>} */
export const plainElements = new NodeCache();

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether a line break in the text is one on the screen. */
export const keepsBreaks = (style) => /^(pre|break)/.test(style.whiteSpace);

/** @param {Element} element @param {Plain} plain @returns {Content} */
export function contentOf(element, plain) {
  if (plain.content) return plain.content;
  const holdsElements = firstElementOf(element) !== null;
  const text = holdsElements ? '' : textOf(element);
  /** @type {Content['parts']} */
  const parts = text ? [isSaid(text) ? text : ''] : [];
  let hasBreak = text.includes('\n');
  for (let node = holdsElements ? firstChildOf(element) : null; node; node = nextOf(node)) {
    const type = typeOf(node);
    const data = type === TEXT ? /** @type {Text} */ (node).data : null;
    hasBreak ||= !!data?.includes('\n');
    if (data) parts.push(isSaid(data) ? data : '');
    else if (type === ELEMENT) parts.push(/** @type {Element} */ (node));
  }
  const href = plain.tag === 'a' ? attributeOf(element, 'href') : null;
  return (plain.content = {
    parts,
    holdsElements,
    keepsBreaks: hasBreak && keepsBreaks(plain.style),
    href,
    name: undefined,
  });
}

/** @param {Node} changed A text, or a node whose children changed. */
export function forgetContent(changed) {
  const holder = typeOf(changed) === ELEMENT ? changed : parentNodeOf(changed);
  const plain = plainElements.get(/** @type {Element} */ (holder));
  if (plain) plain.content = undefined;
}
