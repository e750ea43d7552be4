// Keeps the agent's input from editing a sealed field or carrying its text away, and seals what a person types into.
// An edited value would no longer be known to the masks.

import { action } from '../dom/action.js';
import { documentToken, identify, mentionOf } from '../identity/records.js';
import { focusedElement } from '../dom/nodes.js';
import {
  hasSeal,
  isPersons,
  isSealed,
  notePerson,
  rawValueOf,
  seal,
  sealedTexts,
  seals,
  typedByOthers,
  unsealIfEmpty,
} from '../dom/seals.js';
import { isEditor } from '../aria/roles.js';
import { boxesAround } from './boxes.js';
import { TEXT_FIELD_SELECTOR, announceChange, isNativeField, setValue } from './fields.js';

export const SEALED_EVENTS = ['keydown', 'beforeinput', 'copy', 'cut', 'paste', 'drop', 'dragstart', 'pointerdown'];

/** The sealed field that input was last kept from. @type {Element | null} */
let stoppedAt = null;

/** @param {Event} event @param {Element} field @returns {boolean} */
function mayChangeOrCarry(event, field) {
  // A mask, a row of boxes or an editor's shortcut does its own editing when a key goes down.
  if (event instanceof KeyboardEvent) {
    const isHarmless = (event.ctrlKey || event.metaKey) && /^[ars]$/i.test(event.key);
    return /^(Backspace|Delete)$/.test(event.key) || ([...event.key].length === 1 && !isHarmless);
  }
  // In a one-line field, this is how Enter submits the form.
  const submits = event instanceof InputEvent && event.inputType === 'insertLineBreak';
  return !(submits && field instanceof HTMLInputElement);
}

/** A page's own edits, as on Enter, on Tab or from a toolbar, go to the caret. At the end they leave a secret whole. */
function keepCaretsAtEnd() {
  for (const field of seals.keys()) {
    if (!isNativeField(field) || field.selectionStart === null || !isSealed(field)) continue;
    field.setSelectionRange(field.value.length, field.value.length);
  }
}

/** @param {Event} event */
export function onSealedEvent(event) {
  // Firefox announces the page script's own insertion as a trusted edit.
  if (!event.isTrusted || action.isInserting) return;
  const reached = /** @type {Node} */ (event.composedPath()[0]);
  if (action.isActive && /^(key|pointer)down$/.test(event.type)) keepCaretsAtEnd();
  if (event.type === 'pointerdown') return void (action.isActive || notePerson());
  // From outside a closed root, an event seems to come from its host.
  const field = [reached, focusedElement()].find((each) => each instanceof Element && hasSeal(each));
  if (event.type === 'beforeinput' && !action.isActive) typedByOthers.add(reached);
  if (isPersons()) return;
  // A selection may hold any part of a secret that the page shows, and could be dropped into another site's frame.
  const dragsText =
    event.type === 'dragstart' && action.isNearSecret && !(reached instanceof HTMLElement && reached.draggable);
  if (field instanceof Element && !isSealed(field) && action.isActive) unsealIfEmpty(field);
  const isTyping = !action.isActive && field instanceof Element && !seals.has(field);
  const stops = field instanceof Element && !isTyping && isSealed(field) && mayChangeOrCarry(event, field);
  if (!stops && !dragsText) return;
  stoppedAt = stops ? field : stoppedAt;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {Event} event The browser's own bubble on a wrong e-mail address quotes it, and cannot be painted over. */
export function onInvalid(event) {
  const field = event.target;
  if (!action.isNearSecret || isPersons() || !(field instanceof HTMLInputElement) || !field.validity.typeMismatch) {
    return;
  }
  event.preventDefault();
}

/** @returns {Protocol.Mention | null} The sealed field that input was kept from since the last question. */
export function sealedStop() {
  const field = stoppedAt;
  stoppedAt = null;
  return field && mentionOf(identify(field));
}

/** @param {Element} field Empties a sealed field, with the other boxes of its code, so that no part is left to edit. */
export function breakSeal(field) {
  if (!hasSeal(field)) return;
  for (const each of seals.get(field)?.group ?? [field]) {
    if (rawValueOf(each) === '') continue;
    if (isNativeField(each)) setValue(each, '');
    else each.replaceChildren();
    announceChange(each, { inputType: 'deleteContent' });
  }
  unsealIfEmpty(field);
}

/**
 * Comes before each input of a person's, since the page may be gone after it.
 * @param {Protocol.PersonTypes} request
 * @returns {Protocol.PersonTyped} What their fields will hold once the text is in.
 */
export function personTypes({ text }) {
  notePerson();
  const focused = document.hasFocus() || self === top ? focusedElement() : null;
  const field = focused && (focused.matches(TEXT_FIELD_SELECTOR) || isEditor(focused)) ? focused : null;
  if (field && text) seal(field, '', boxesAround(field));
  const read = (/** @type {Element} */ each) => {
    const value = rawValueOf(each);
    if (each !== field || !text || !isNativeField(each)) return value;
    return value.slice(0, each.selectionStart ?? value.length) + text + value.slice(each.selectionEnd ?? value.length);
  };
  return { document: documentToken, origin: self.origin, texts: sealedTexts(read) };
}
