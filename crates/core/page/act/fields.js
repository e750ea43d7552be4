// Which field an element stands for, what kind it is, and what it holds.

import { areaOf } from '../dom/geometry.js';
import { floatingElements } from '../dom/mutations.js';
import { climb, focusedElement, holds, isRendered, matches, parentOf, rectOf } from '../dom/nodes.js';
import { isSeen } from '../model/sight.js';
import { isTwin, standInOf } from '../rules/stand-ins.js';
import { drawnLines } from '../aria/drawn-lines.js';
import { isEditor } from '../aria/roles.js';
import { isDisabled } from '../aria/states.js';
import { editorText } from '../aria/values.js';
import { widgetOf } from '../aria/widgets.js';
import { resolve } from '../identity/resolve.js';
import { findPoint, reach } from './aim.js';
import { emOf, renderedParts } from './parts.js';

/** @import { Reached } from './aim.js' */

export const TEXT_FIELD_SELECTOR = `
  textarea,
  input:not([type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image],[type=hidden]),
  [contenteditable]:not([contenteditable=false]), [role=textbox], [role=searchbox]
`;
/** A field's wrapper holds its label and a hint. What is higher than this many fields, or pairs of lines, is a form. */
const MAX_WRAPPER_FIELDS = 4;

/** @param {Element} field @returns {boolean} Whether it has no room for a letter of its own size, or of the smallest that is read. */
const showsNoText = (field) => areaOf(rectOf(field)) < Math.max(emOf(field) ** 2 / 2, 100);

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export const isNativeField = (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;

/** @param {Element} element @returns {Element | null} Itself, the one field that it wraps, or the editor that it is in. */
export function textFieldOf(element) {
  if (isNativeField(element) || isEditor(element)) {
    return matches(element, 'input') && !matches(element, TEXT_FIELD_SELECTOR) ? null : element;
  }
  const inner = renderedParts(element, TEXT_FIELD_SELECTOR).filter((each) => !isTwin(each));
  if (inner.length === 1) return inner[0];
  return matches(element, TEXT_FIELD_SELECTOR) ? element : climb(element, isEditor);
}

/**
 * @param {Element} field
 * @returns {boolean} Whether it only takes the keys, for an editor or a terminal that keeps the text itself.
 */
export function isKeyTarget(field) {
  if (field instanceof HTMLInputElement || (field instanceof HTMLElement && field.isContentEditable)) return false;
  return !(field instanceof HTMLTextAreaElement) || showsNoText(field) || widgetOf(field).kind === 'editor';
}

/** @param {Element} field @returns {string | null} Passwords too: the core compares them and never shows them. */
export function textIn(field) {
  if (!isKeyTarget(field)) return isNativeField(field) ? field.value : editorText(field);
  const { kind, box } = widgetOf(field);
  if (kind === 'editor' && box) return drawnLines(box).text;
  return matches(field, '[role=textbox]:not(textarea)') && isSeen(field) ? editorText(field) : null;
}

/**
 * React ignores a value that is set through the element's own property, which is in reach where this script shares the
 * page's world.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {string} value
 */
export function setValue(field, value) {
  const { prototype } = field instanceof HTMLInputElement ? HTMLInputElement : HTMLTextAreaElement;
  Reflect.set(prototype, 'value', value, field);
}

/** @param {Element} element @param {InputEventInit} [edit] Tells the page of a new value, as the browser would. */
export function announceChange(element, edit) {
  const init = { bubbles: true, composed: true };
  element.dispatchEvent(edit ? new InputEvent('input', { ...init, ...edit }) : new Event('input', init));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Like `reach`, for an action that sends no click: a floating label or a placeholder over the field is no obstacle.
 * @param {number} id
 * @returns {Promise<Reached>}
 */
export async function reachField(id) {
  const { element, record } = resolve(id);
  const { point, cover, isFilled } = findPoint(element, null);
  const wrapper = parentOf(parentOf(element) ?? element) ?? element;
  const isOwnCover =
    cover &&
    holds(wrapper, cover) &&
    rectOf(wrapper).height < MAX_WRAPPER_FIELDS * Math.max(rectOf(element).height, 2 * emOf(wrapper)) &&
    !floatingElements.has(cover);
  const isTooSmallToHit =
    isRendered(element) &&
    (element === focusedElement() || element instanceof HTMLTextAreaElement) &&
    showsNoText(element) &&
    !standInOf(element);
  if (!point && (isOwnCover || isTooSmallToHit || isFilled) && !isDisabled(element)) {
    return { element, record, scrolled: false };
  }
  return reach(id, {});
}
