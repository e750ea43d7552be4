// Fields that hold a secret or what a person typed. Their values are not shown, and the agent cannot edit them.

import { action } from './action.js';
import { isConnected, textOf } from './nodes.js';

/**
 * @typedef {object} Seal
 * @property {string} mask What replies show in place of its text. Empty for a person's.
 * @property {Element[]} group It, or all the boxes of its code.
 * @property {string} last Its last known text, since a page may empty a field as soon as it is complete.
 */

/** @type {Map<Element, Seal>} */
export const seals = new Map();
/** Fields that got real input outside any action. @type {WeakSet<EventTarget>} */
export const typedByOthers = new WeakSet();
/** When a person last used this document, by its clock. */
let personCameAt = -1;

export function notePerson() {
  personCameAt = performance.now();
}

/** @returns {boolean} Whether a person has used this document since the agent last did. */
export const isPersons = () => personCameAt > action.start;

/** @param {Element} field @returns {string} */
export const rawValueOf = (field) =>
  field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : textOf(field);

/** @param {Element} field @param {string} mask @param {Element[]} group */
export function seal(field, mask, group) {
  for (const each of new Set([field, ...group])) {
    if (!seals.has(each)) seals.set(each, { mask, group: group.length ? group : [field], last: '' });
  }
}

/** @param {Element} field @returns {boolean} Whether it has been sealed, though it may be empty by now. */
export const hasSeal = (field) => seals.has(field) || (action.wasHandedOver && typedByOthers.has(field));

/** @param {Element} field @returns {boolean} Whether it, or another box of its code, holds such a text now. */
export const isSealed = (field) =>
  hasSeal(field) && (seals.get(field)?.group ?? [field]).some((each) => rawValueOf(each) !== '');

/** @param {Element} field Lets a field that has been emptied take ordinary text again. */
export function unsealIfEmpty(field) {
  if (isSealed(field)) return;
  for (const each of seals.get(field)?.group ?? [field]) {
    seals.delete(each);
    typedByOthers.delete(each);
  }
}

/**
 * What the core must mask wherever it turns up, since a page may regroup or change what was typed.
 * @param {(field: Element) => string} [read]
 * @returns {Protocol.SealedText[]}
 */
export function sealedTexts(read = rawValueOf) {
  for (const [field, each] of seals) each.last = (isConnected(field) && read(field)) || each.last;
  return [...seals]
    .filter(([field, { group }]) => field === group[0])
    .map(([, { mask, group }]) => ({ mask, text: group.map((each) => seals.get(each)?.last ?? '').join('') }));
}
