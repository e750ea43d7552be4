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
import { tidy } from '../dom/text.js';
import { isEditor } from './roles.js';

/**
 * A "show password" button turns the field into a text field; its value is still a password.
 * @type {WeakSet<Element>}
 */
const passwordFields = new WeakSet();

/** @param {Element} element @returns {boolean} */
export function isSecretField(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const isMasked = !/^(none|)$/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (element.type === 'password' || /-password\b/.test(attributeOf(element, 'autocomplete') ?? '') || isMasked) {
    passwordFields.add(element);
  }
  return passwordFields.has(element);
}

/** @param {Element} element @returns {string} Why an invalid field is invalid. */
export function errorOf(element) {
  const shown = (/** @type {string} */ name) => referencedBy(element, name).filter((each) => isRendered(each, SEEN));
  const described = shown('aria-describedby');
  const errors = described.filter((each) => matches(each, '[role=alert],[class*=error],[class*=invalid],[id*=error]'));
  const own = /** @type {HTMLInputElement} */ (element).validationMessage;
  const said = (/** @type {Element[]} */ sources) => tidy(sources.map(textOf).join(' '));
  return said(shown('aria-errormessage')) || said(errors) || own || said(described);
}

/** Deeper content is left out, so that it cannot overflow the stack. */
const MAX_EDITOR_DEPTH = 60;

/**
 * @param {Element} editor
 * @returns {string} Its text with one line break a line; `innerText` doubles those of empty lines.
 */
export function editorText(editor) {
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
      if (
        !(node instanceof Element) ||
        depth > MAX_EDITOR_DEPTH ||
        matches(node, '[aria-hidden=true],[contenteditable=false][class*=laceholder]')
      ) {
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
  const ranged =
    /^(slider|spinbutton|progressbar|meter)$/.test(role) &&
    (attributeOf(element, 'aria-valuetext') ?? attributeOf(element, 'aria-valuenow'));
  if (ranged) return ranged;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return /^(checkbox|radio|button|submit|reset|image)$/.test(element.type) || isSecretField(element)
      ? null
      : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) {
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return attributeOf(element, 'value');
  }
  return role === 'textbox' || role === 'searchbox' || isEditor(element) ? editorText(element) : null;
}
