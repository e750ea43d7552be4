// A native drop-down or picker opens in a window of its own, which no picture shows. So a person's own browser draws it.

import { notePerson } from '../dom/seals.js';
import { announceChange, setValue } from './fields.js';

const PICKED_TYPES = ['date', 'datetime-local', 'month', 'week', 'time', 'color'];

/** @type {HTMLSelectElement | HTMLInputElement | null} */
let opened = null;

/** @param {Document | ShadowRoot} root @returns {Element | undefined} */
function hoveredIn(root) {
  // A label passes its hover on to its field, so a click on it opens that too, unless it is on a link.
  const hovered = [...root.querySelectorAll(':hover')];
  const innermost = hovered.find((each) => each.matches('a[href]')) ?? hovered.at(-1);
  return (innermost?.shadowRoot && hoveredIn(innermost.shadowRoot)) || innermost;
}

/** @returns {Protocol.Picker | null} What a click under the pointer would open. */
export function personPoints() {
  const hovered = hoveredIn(document);
  if (!hovered || hovered.matches(':disabled')) return null;
  if (hovered instanceof HTMLSelectElement && !hovered.multiple && hovered.size < 2) {
    opened = hovered;
    const options = [...hovered.options].map((option) => ({
      label: option.label,
      isOff: option.matches(':disabled') || getComputedStyle(option).display === 'none',
    }));
    return { kind: 'select', value: String(hovered.selectedIndex), min: '', max: '', options };
  }
  if (!(hovered instanceof HTMLInputElement) || !PICKED_TYPES.includes(hovered.type) || hovered.readOnly) return null;
  opened = hovered;
  return { kind: hovered.type, value: hovered.value, min: hovered.min, max: hovered.max, options: [] };
}

/** @param {Protocol.PersonPicks} request @returns {null} */
export function personPicks({ value }) {
  if (!opened?.isConnected) return null;
  notePerson();
  opened.focus({ preventScroll: true });
  if (opened instanceof HTMLSelectElement) opened.selectedIndex = Number(value);
  else setValue(opened, value);
  announceChange(opened);
  return null;
}
