// The `label` elements of a control.

import { cacheFor } from './cache.js';
import { rootOf } from './nodes.js';

/** @import { NodeCache } from './cache.js' */

/** Each root's labels by control, for one call: `element.labels` searches the whole document every time. */
const labelIndex = /** @type {NodeCache<Map<Element, HTMLLabelElement[]>>} */ (cacheFor('call'));

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const root = rootOf(element);
  let index = labelIndex.get(root);
  if (!index) {
    labelIndex.set(root, (index = new Map()));
    const labels = root === document ? document.getElementsByTagName('label') : root.querySelectorAll('label');
    for (const label of labels) {
      if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
    }
  }
  return index.get(element) ?? [];
}
