// Keeps which rules decided about one element, for `tabhand explain`. Outside that call it keeps nothing.

import { pathsTo } from '../dom/nodes.js';

/** @typedef {{ element: Element, rule: Protocol.Rule }} Decision */

/** @type {{ path: Set<Element>, decisions: Decision[] } | null} */
let traced = null;

/** @param {Element} element @param {Protocol.Rule} rule @returns {undefined} */
export function decide(element, rule) {
  if (traced?.path.has(element)) traced.decisions.push({ element, rule });
}

/** @param {Element} element @param {() => unknown} work @returns {Decision[]} Those about it and its ancestors. */
export function trace(element, work) {
  const decisions = /** @type {Decision[]} */ ([]);
  traced = { path: pathsTo([element]), decisions };
  try {
    work();
  } finally {
    traced = null;
  }
  return decisions;
}
