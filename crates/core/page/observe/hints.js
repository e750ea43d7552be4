// What a control's markup says of its purpose, which a search by description weighs beside its label.

import { attributeOf, closest, tagOf } from '../dom/nodes.js';
import { elementWithId } from '../identity/records.js';

const OWN = ['name', 'id', 'autocomplete', 'inputmode', 'title', 'placeholder', 'class'];
const AROUND = ['name', 'id', 'role', 'action'];
/** Past this, an attribute holds data and no name. */
const MAX_CHARS = 80;

/** @param {Element | null | undefined} element @param {string[]} names @returns {string[]} */
const valuesOf = (element, names) =>
  names.map((name) => (element && attributeOf(element, name)) || '').filter((value) => value.length <= MAX_CHARS);

/** @param {{ ids: number[] }} request @returns {Protocol.Hints[]} */
export function hintsOf({ ids }) {
  return ids.map(elementWithId).map((element) => {
    if (!element) return { own: '', around: '' };
    const { type = '', form = null } = /** @type {Partial<HTMLInputElement>} */ (element);
    // A button's type is `submit` outside a form too, and an image input submits.
    const kind = /^(submit|image)$/.test(type) ? (form ? 'submit' : '') : tagOf(element) === 'a' ? '' : type;
    const around = valuesOf(closest(element, 'form, search'), AROUND);
    return { own: [kind, ...valuesOf(element, OWN)].join(' '), around: around.join(' ') };
  });
}
