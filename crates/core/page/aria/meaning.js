// What an element is to an agent: its role and name, or else a guess at its purpose.

import { holds, matches, queryOne, referencedBy, textOf } from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { iconHint, nearText } from './hints.js';
import { PRIVATE_USE, nameOf, named } from './names.js';
import { FIELD_ROLES, NAMED_BY_CONTENT, TEXT_ROLES } from './roles.js';

/**
 * @typedef {object} Meaning
 * @property {string} role
 * @property {string} name
 * @property {string} icon
 * @property {string} near
 */

/** @param {Element} element @param {string} role @param {boolean} acts @returns {Meaning} */
export function meaningOf(element, role, acts) {
  // A picker that is labelled only by a part of itself would be named for its value.
  const labels = role === 'combobox' ? referencedBy(element, 'aria-labelledby') : [];
  const isNamedForValue = labels.length > 0 && labels.every((label) => label !== element && holds(element, label));
  const name = isNamedForValue ? '' : nameOf(element, NAMED_BY_CONTENT.has(role) || (acts && TEXT_ROLES.has(role)));
  if (name || !acts || role === 'canvas') return { role, name: saidOnce(name, element), icon: '', near: '' };
  if (FIELD_ROLES.has(role) || matches(element, 'input[type=file]')) {
    return { role, name, icon: '', near: named(element, 'nameByNearText', nearText(element, role)) };
  }
  // Text that is hidden from names still tells a person what the control does.
  const visible = element instanceof HTMLElement ? tidy(String(element.innerText).replace(PRIVATE_USE, '')) : '';
  const icon = visible ? '' : named(element, 'nameByIcon', iconHint(element));
  return { role, name: named(element, 'nameByShownText', visible), icon, near: '' };
}

/** @param {string} name @param {Element} element @returns {string} Once, if an icon or a second label repeats it. */
function saidOnce(name, element) {
  const half = name.slice(0, name.length >> 1);
  const isDoubled = !!half && name[half.length] === ' ' && name.length % 2 === 1 && name.endsWith(half);
  if (isDoubled && referencedBy(element, 'aria-labelledby').length > 1) return half;
  return isDoubled && queryOne(element, 'img,svg,[role=img]') && !tidy(textOf(element)).includes(name) ? half : name;
}
