// Fields that take a value and not a text: native pickers, sliders and spin buttons.

import { action } from '../dom/action.js';
import { isSeen } from '../dom/geometry.js';
import { attributeOf, matches, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { tidy } from '../dom/text.js';
import { hiderOf } from '../aria/stand-ins.js';
import { announceChange, setValue } from './fields.js';
import { renderedParts } from './parts.js';

/** @import { Mention } from '../identity/records.js' */

/** These take no keys in a form that is the same in every locale, so their value is set and announced. */
const SET_DIRECTLY = new Map(
  Object.entries({
    date: '2031-04-23',
    time: '14:35',
    'datetime-local': '2031-04-23T14:35',
    month: '2031-04',
    week: '2031-W17',
    color: '#1a2b3c',
    range: '50',
  }),
);
const STEPPED_SELECTOR = '[role=slider],[role=spinbutton]:not(input)';

/** @param {Element} field @returns {field is HTMLInputElement} */
export const isSetDirectly = (field) => field instanceof HTMLInputElement && SET_DIRECTLY.has(field.type);

/**
 * @param {Element} element
 * @returns {Element | null} The slider or spin button that it is or wraps, if arrow keys are the way to set that. A page
 *   that draws its own slider over a hidden one often commits the value on a key.
 */
export function steppedFieldOf(element) {
  const selector = `${STEPPED_SELECTOR},input[type=range]`;
  const found = matches(element, selector) ? [element] : renderedParts(element, selector);
  const [field] = found;
  if (found.length !== 1 || (field !== element && renderedParts(element, 'input:not([type=range])').some(isSeen))) {
    return null;
  }
  return field instanceof HTMLInputElement && (field.type !== 'range' || !hiderOf(field)) ? null : field;
}

/** @param {Element} field @returns {string} Its number, or else its text, as for AM and PM. */
export const numberIn = (field) =>
  field instanceof HTMLInputElement ? field.value : (attributeOf(field, 'aria-valuenow') ?? tidy(textOf(field)));

/** @param {Element} field @param {string} text @param {Mention} target Refuses a number that it cannot hold. */
export function checkNumber(field, text, target) {
  const isNative = field instanceof HTMLInputElement;
  const [min, max] = isNative
    ? [Number(field.min || 0), Number(field.max || 100)]
    : ['min', 'max'].map((end) => parseFloat(attributeOf(field, `aria-value${end}`) ?? ''));
  const wanted = text.trim() ? Number(text) : NaN;
  // A part of a date may take a word.
  if (Number.isNaN(wanted) && field instanceof HTMLElement && field.isContentEditable) return;
  const range = min <= max ? ` from ${min} to ${max}` : '';
  if (!Number.isFinite(wanted) || wanted < min || wanted > max) {
    throw new Refusal('badValue', { target, example: `a number${range}` });
  }
  if (isNative && Number(tried(field, String(wanted))) !== wanted) {
    throw new Refusal('badValue', { target, example: `a number${range}, in steps of ${Number(field.step) || 1}` });
  }
}

/** @param {HTMLInputElement} field @param {string} value @returns {string} What the browser would make of the value. */
function tried(field, value) {
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  return trial.value;
}

/** @param {HTMLInputElement} field @param {string} text @param {Mention} target Checks it, for `commitChange` to set. */
export function readyValue(field, text, target) {
  const wanted = text.trim();
  if (field.type === 'range') checkNumber(field, wanted, target);
  else if (field.type === 'color' ? !/^#[\da-f]{6}$/i.test(wanted) : wanted && !tried(field, wanted)) {
    throw new Refusal('badValue', { target, example: `a value like ${SET_DIRECTLY.get(field.type)}` });
  }
  action.readiedChange = () => {
    setValue(field, wanted);
    announceChange(field);
  };
}

/** @param {HTMLInputElement} field A hidden slider. @param {number} wanted Readies a jump to one step short of it. */
export function readyJump(field, wanted) {
  const step = (Number(field.step) || 1) * Math.sign(wanted - Number(field.value));
  action.readiedChange = () => {
    setValue(field, String(wanted - step));
    announceChange(field);
  };
}
