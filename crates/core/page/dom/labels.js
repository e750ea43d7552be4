// The `label` elements of a control.

import { cacheFor } from './cache.js';
import { FIELD_SELECTOR } from './mutations.js';
import { attributeOf, childCountOf, holds, referencedBy, rootOf, textOf } from './nodes.js';
import { isSaid } from './text.js';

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
      const { control } = label;
      if (control && !index.has(control)) index.set(control, []);
      if (control) index.get(control)?.push(label);
    }
  }
  return index.get(element) ?? [];
}

/** @type {NodeCache<Set<string>>} */
const labellingIds = cacheFor('call');

/** @param {Element} element @returns {boolean} Whether a field or a group of fields is named by it, from elsewhere. */
export function labelsField(element) {
  const id = attributeOf(element, 'id');
  // Looking for the field means searching the document.
  if (!id || childCountOf(element) > 1 || !isSaid(textOf(element))) return false;
  const root = rootOf(element);
  const idsIn = () =>
    [...root.querySelectorAll(`:is(${FIELD_SELECTOR},[role=group],[role=radiogroup],[aria-haspopup])[aria-labelledby]`)]
      .flatMap((field) =>
        referencedBy(field, 'aria-labelledby').filter((label) => !holds(label, field) && !holds(field, label)),
      )
      .map((label) => attributeOf(label, 'id') ?? '');
  return (labellingIds.get(root) ?? labellingIds.set(root, new Set(idsIn()))).has(id);
}
