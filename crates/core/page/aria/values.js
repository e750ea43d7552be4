// What a field holds, and why it is invalid.

import {
  SEEN,
  attributeOf,
  isRendered,
  matches,
  nextOf,
  referencedBy,
  renderedChildren,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { hasSeal } from '../dom/seals.js';
import { tidy } from '../dom/text.js';
import { isEditor } from './roles.js';
import { drawnValue } from './widgets.js';

/**
 * A "show password" button turns the field into a text field; its value is still a password.
 * @type {WeakSet<Element>}
 */
const passwordFields = new WeakSet();

/** @param {Element} element @returns {boolean} Whether its value is never shown. */
export const isSecretField = (element) => hasSeal(element) || isPasswordField(element);

/** @param {Element} element @returns {boolean} */
export function isPasswordField(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const isMasked = !/^(none|)$/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  // Pickers ask for a new password only to keep autofill away.
  const isDeclared = matches(element, '[autocomplete*=-password]:not([role=combobox])');
  if (element.type === 'password' || isDeclared || isMasked) {
    passwordFields.add(element);
  }
  return passwordFields.has(element);
}

/** @param {Element} element @returns {string} Why an invalid field is invalid. */
export function errorOf(element) {
  const shown = (/** @type {string} */ name) => referencedBy(element, name).filter((each) => isRendered(each, SEEN));
  const described = shown('aria-describedby');
  const errors = described.filter((each) => matches(each, '[role=alert],[class*=error],[class*=invalid],[id*=error]'));
  // The browser's own message is not on the page, so it is given only for the browser's own verdict.
  const field = /** @type {HTMLInputElement} */ (element);
  // That message may quote a part of the value.
  const isPrivate = field.validity?.typeMismatch && isSecretField(field);
  const own = matches(element, ':user-invalid')
    ? isPrivate
      ? `not a valid ${field.type}`
      : field.validationMessage
    : '';
  const said = (/** @type {Element[]} */ sources) => tidy(sources.map(textOf).join(' '));
  return (
    said(shown('aria-errormessage')) ||
    said(errors) ||
    (own && !matches(element, '[aria-invalid=true]') ? own : said(described) || own)
  );
}

/** Deeper content is left out, so that it cannot overflow the stack. */
const MAX_EDITOR_DEPTH = 60;

/**
 * @param {Element} editor
 * @param {string} [without] A selector of what is no part of the text.
 * @returns {string} Its text with one line break a line; `innerText` doubles those of empty lines.
 */
export function editorText(editor, without = '[aria-hidden=true],[contenteditable=false][class*=laceholder]') {
  let text = '';
  let isLineOpen = false;
  let lines = 0;
  const write = (/** @type {string} */ more) => {
    text += (isLineOpen || !lines++ ? '' : '\n') + more;
    isLineOpen = true;
  };
  const visit = (/** @type {Element} */ parent, /** @type {number} */ depth) => {
    const keepsSpace = /^(pre|break)/.test(getComputedStyle(parent).whiteSpace);
    for (const node of renderedChildren(parent)) {
      if (node instanceof Text && (keepsSpace || /[^ \t\n]/.test(node.data) || (isLineOpen && nextOf(node)))) {
        write(keepsSpace ? node.data : node.data.replace(/[ \t\n]+/g, ' '));
      }
      if (!(node instanceof Element) || depth > MAX_EDITOR_DEPTH || matches(node, without)) {
        continue;
      }
      const { display } = getComputedStyle(node);
      const isBlock = !display.startsWith('inline');
      if (display === 'none') continue;
      if (tagOf(node) === 'br') write('');
      if (isBlock || tagOf(node) === 'br') isLineOpen = false;
      visit(node, depth + 1);
      if (isBlock) isLineOpen = false;
    }
  };
  visit(editor, 0);
  return text.replace(/\u00a0/g, ' ').replace(/[\u200b\ufeff]/g, '');
}

/** @param {Element} element @param {string} role @returns {string | null} Never a password. */
export function valueOf(element, role) {
  const isRanged = /^(slider|spinbutton|progressbar|meter)$/.test(role);
  // A field shows its own text, whatever its attributes say.
  const showsOwn = element instanceof HTMLInputElement && element.type !== 'range';
  const now = element instanceof HTMLInputElement ? element.value : attributeOf(element, 'aria-valuenow');
  const ranged = isRanged && !showsOwn && (attributeOf(element, 'aria-valuetext') ?? now);
  if (ranged) return ranged;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return /^(checkbox|radio|button|submit|reset|image)$/.test(element.type) || isSecretField(element)
      ? null
      : role === 'combobox'
        ? drawnValue(element, element.value)
        : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return isSecretField(element) ? null : drawnValue(element, element.value);
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return attributeOf(element, 'value');
  }
  if (hasSeal(element)) return null;
  if (isEditor(element)) return editorText(element);
  if (role === 'combobox') return drawnValue(element, '');
  return role === 'textbox' || role === 'searchbox' ? drawnValue(element, editorText(element)) : null;
}
