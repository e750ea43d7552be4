// The role and states that a custom element gives itself, which no attribute shows:
// https://html.spec.whatwg.org/multipage/custom-elements.html#accessibility-semantics

import { callCount } from './cache.js';
import { plainElements } from './content.js';
import { askHooksForElements } from './hooks.js';
import { attributeOf } from './nodes.js';

/** @type {Map<Element, Record<string, string>>} */
let known = new Map();
let askedIn = -1;

/** @returns {Map<Element, Record<string, string>>} By the names of the attributes that they stand for. */
export function internals() {
  if (askedIn === callCount) return known;
  [askedIn, known] = [callCount, new Map(askHooksForElements('internals'))];
  for (const element of known.keys()) plainElements.set(element, null);
  return known;
}

/** @param {Element} element @param {string} name @returns {string | null} An attribute wins over the element's own word. */
export const ariaOf = (element, name) => attributeOf(element, name) ?? internals().get(element)?.[name] ?? null;
