// What a form would send and where, as `tabhand check` records it of the form's controls.

import { attributeOf, isRendered, matches, textOf } from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { standInOf } from '../rules/stand-ins.js';

const SUBMIT_SELECTOR = 'button:not([type=button],[type=reset]),input[type=submit],input[type=image]';
const PLAIN_BUTTON_SELECTOR = '[type=button],[type=reset]';
/** The inputs in which Enter submits: https://html.spec.whatwg.org/#implicit-submission */
export const ENTER_SELECTOR = `input:not([type=hidden],${PLAIN_BUTTON_SELECTOR})`;
/** A list of hidden fields that is longer holds records, and not a form's settings. */
const MAX_HIDDEN = 30;

/** @param {Element} element @returns {HTMLFormElement | null} */
function formOf(element) {
  const { form } = /** @type {HTMLInputElement} */ (element);
  return form instanceof HTMLFormElement && matches(element, 'input,button,select,textarea') ? form : null;
}

/**
 * One form's controls, read once.
 * @typedef {{ all: HTMLInputElement[], submitter: Element | undefined, isBlocked: boolean }} Fields
 */

export class Forms {
  /** @type {Map<HTMLFormElement, Fields>} */
  #known = new Map();

  /** @param {HTMLFormElement} form @returns {Fields} */
  #fieldsOf(form) {
    let fields = this.#known.get(form);
    if (fields) return fields;
    // A field named `elements` hides the list, and the list lacks the buttons that are images.
    const all = /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, 'elements', form)]);
    const blocks = (/** @type {HTMLInputElement} */ each) =>
      each.willValidate && !each.validity.valid && isHidden(each);
    const isBlocked = attributeOf(form, 'novalidate') === null && all.some(blocks);
    fields = { all, submitter: all.find((each) => matches(each, SUBMIT_SELECTOR)), isBlocked };
    this.#known.set(form, fields);
    return fields;
  }

  /**
   * @param {Element} element
   * @param {string} standsIn With no button, Enter submits, and the first field that fits this stands for the form.
   * @returns {{ method: string, action: string } | null}
   */
  destinationOf(element, standsIn) {
    const form = formOf(element);
    if (!form) return null;
    const submits = matches(element, SUBMIT_SELECTOR);
    const { all, submitter } = this.#fieldsOf(form);
    if (!submits && (submitter || all.find((each) => matches(each, standsIn)) !== element)) return null;
    const read = (/** @type {string} */ name) =>
      (submits && attributeOf(element, `form${name}`)) || attributeOf(form, name);
    return { method: (read('method') || 'get').toUpperCase(), action: read('action')?.trim() ?? '' };
  }

  /** @param {Element} element @returns {boolean} Whether it submits a form that a hidden, invalid field holds back. */
  isBlocked(element) {
    const form = this.destinationOf(element, ENTER_SELECTOR) && formOf(element);
    return !!form && attributeOf(element, 'formnovalidate') === null && this.#fieldsOf(form).isBlocked;
  }

  /** @param {Element} element @returns {string[]} Its own name. A form's first button also has the hidden fields'. */
  namesOf(element) {
    const form = formOf(element);
    if (!form) return [];
    const { all, submitter } = this.#fieldsOf(form);
    const isFirst = submitter ? submitter === element : this.destinationOf(element, ENTER_SELECTOR);
    const hidden = isFirst ? all.filter(isSentUnseen).map(sentName) : [];
    const own = matches(element, PLAIN_BUTTON_SELECTOR) ? '' : sentName(element);
    return [own, ...[...new Set(hidden)].sort().slice(0, MAX_HIDDEN)].filter(Boolean);
  }
}

/** @param {Element} field @returns {boolean} */
const isHidden = (field) => !isRendered(field, { visibilityProperty: true }) && !standInOf(field);

/** @param {Element} field @returns {boolean} Such as the select behind a drawn list. */
const isSentUnseen = (field) => matches(field, ':is(input,select,textarea):enabled') && isHidden(field);

/** @param {Element} element @returns {[string, string][]} Each label of a form's select that is sent as something else. */
export function optionValuesOf(element) {
  if (!(element instanceof HTMLSelectElement) || !element.name || !formOf(element)) return [];
  const options = [...element.options].filter(({ value, text }) => value && value !== text);
  return options.map(({ label, value }) => [tidy(label), withoutGenerated(value)]);
}

/** @param {Element} field @returns {string} With its value, where that is the page's word and not the user's. */
function sentName(field) {
  const name = attributeOf(field, 'name');
  const value = matches(field, 'button,[type=radio],[type=checkbox]') && attributeOf(field, 'value');
  if (!name) return '';
  return value && value !== tidy(textOf(field))
    ? `${withoutGenerated(name)}=${withoutGenerated(value)}`
    : withoutGenerated(name);
}

/**
 * Counters, records' ids and hashes differ from run to run. A word with one digit after it, as in `line2`, does not.
 * @param {string} name
 * @returns {string}
 */
function withoutGenerated(name) {
  // Generated ids are fenced with signs, so that they cannot meet a name that a person chose.
  if (/^(:.+:|«.+»|_[a-z]_.+_)$/i.test(name)) return '#';
  return name
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi, '#')
    .replace(/[a-z\d]+/gi, (word) =>
      /^[a-z]+\d?$/i.test(word) ? word : /^[a-z]+\d+$/i.test(word) ? word.replace(/\d+/, '#') : '#',
    )
    .replaceAll('&', '%26')
    .slice(0, 100);
}
