// States, by https://www.w3.org/TR/wai-aria-1.2/#state_prop_def and their HTML equivalents.

import {
  ASCENDING,
  CHECKED,
  COLLAPSED,
  CURRENT,
  DESCENDING,
  DISABLED,
  DRAGGABLE,
  EXPANDED,
  FILLED,
  INVALID,
  MIXED,
  PRESSED,
  READONLY,
  REQUIRED,
  SELECTED,
} from '../dom/flags.js';
import { ariaOf, internals } from '../dom/internals.js';
import { attributeNamesOf, attributeOf, closest, matches } from '../dom/nodes.js';
import { isStyledFor } from '../dom/sheets.js';
import { hiderOf } from '../rules/stand-ins.js';
import { isSecretField } from './values.js';

/** @param {Element} element @returns {boolean} */
export const isDisabled = (element) =>
  matches(element, ':disabled') || closest(element, '[aria-disabled=true],[inert]') !== null;

/** @param {Element} element @returns {boolean} */
export const isReadOnly = (element) => matches(element, ':is(input,textarea)[readonly],[aria-readonly=true]');

/**
 * @param {HTMLInputElement} input
 * @returns {boolean} Whether it is a checkbox or radio whose `checked` is what a person sees. A hidden one may be left
 *   stale by a page that draws the state from `aria-checked`.
 */
function drawsOwnState(input) {
  if (input.type !== 'checkbox' && input.type !== 'radio') return false;
  const said = attributeOf(input, 'aria-checked');
  return (
    said === null ||
    said === String(input.checked) ||
    input.indeterminate ||
    !hiderOf(input) ||
    !!isStyledFor(input, 'checked')
  );
}

/** @param {Element} element @returns {boolean} */
export function isChecked(element) {
  if (element instanceof HTMLInputElement && drawsOwnState(element)) return element.checked;
  return (ariaOf(element, 'aria-checked') ?? ariaOf(element, 'aria-pressed')) === 'true';
}

const ARIA_STATES = new Map(
  Object.entries(
    /** @type {Record<string, Record<string, number>>} */ ({
      'aria-checked': { true: CHECKED, mixed: MIXED },
      'aria-expanded': { true: EXPANDED, false: COLLAPSED },
      'aria-selected': { true: SELECTED },
      'aria-pressed': { true: PRESSED, mixed: MIXED },
      'aria-disabled': { true: DISABLED },
      'aria-readonly': { true: READONLY },
      'aria-required': { true: REQUIRED },
      'aria-invalid': { true: INVALID, grammar: INVALID, spelling: INVALID },
      'aria-current': { true: CURRENT, page: CURRENT, step: CURRENT, location: CURRENT, date: CURRENT, time: CURRENT },
      'aria-sort': { ascending: ASCENDING, descending: DESCENDING },
      draggable: { true: DRAGGABLE },
    }),
  ),
);

/** @param {Element} element @param {string} tag @returns {number} */
export function statesOf(element, tag) {
  let flags = 0;
  for (const name of [...attributeNamesOf(element), ...Object.keys(internals().get(element) ?? {})]) {
    const values = ARIA_STATES.get(name);
    if (values) flags |= values[(ariaOf(element, name) ?? '').toLowerCase()] ?? 0;
  }
  if (tag === 'a') return flags;
  if (isDisabled(element)) flags |= DISABLED;
  if (tag === 'summary') flags |= closest(element, 'details[open]') === element.parentElement ? EXPANDED : COLLAPSED;
  if (tag !== 'input' && tag !== 'select' && tag !== 'textarea') return flags;
  const field = /** @type {HTMLInputElement} */ (element);
  if (drawsOwnState(field)) {
    flags =
      (flags & ~(CHECKED | MIXED)) |
      (field.type === 'checkbox' && field.indeterminate ? MIXED : field.checked ? CHECKED : 0);
  }
  if (field.readOnly) flags |= READONLY;
  // A picker that takes no typing is still changed through its list.
  if (attributeOf(field, 'role') === 'combobox') flags &= ~READONLY;
  if (field.required) flags |= REQUIRED;
  if (matches(field, ':user-invalid')) flags |= INVALID;
  return field.value && isSecretField(field) ? flags | FILLED : flags;
}
