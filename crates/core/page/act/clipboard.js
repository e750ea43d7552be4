// The task's own clipboard, which the core keeps. A browser has one clipboard for all its tasks, and shares it with the
// person at the machine. So the agent's copies never reach that one, and its pastes never come from it.

import { action } from '../dom/action.js';
import { climb, focusedElement, parentOf, textOf } from '../dom/nodes.js';
import { isPersons } from '../dom/seals.js';
import { isNativeField } from './fields.js';

export const CLIPBOARD_EVENTS = ['copy', 'cut', 'paste'];

/** What was copied, and is not yet reported. @type {Protocol.Copied | null} */
let copied = null;
/** What the next paste brings. @type {Protocol.ClipboardItem[]} */
let offered = [];

/** @returns {Protocol.Copied | null} */
export function takeCopied() {
  const taken = copied;
  [copied, offered] = [null, []];
  return taken;
}

/** @param {Protocol.OfferClipboard} request @returns {null} */
export function offerClipboard({ items }) {
  offered = items;
  return null;
}

/** @param {string} type @param {Protocol.ClipboardItem[]} items @returns {ClipboardEvent} */
export function clipboardEvent(type, items) {
  const data = items.find((item) => item.mime === 'text/plain')?.data ?? '';
  // Firefox ignores `clipboardData`, and makes its own from the two members after it.
  const init = { clipboardData: new DataTransfer(), dataType: 'text/plain', data };
  const event = new ClipboardEvent(type, { bubbles: true, cancelable: true, composed: true, ...init });
  if (!data) event.clipboardData?.clearData();
  for (const { mime, data: content, isBase64 } of items) {
    if (!isBase64) event.clipboardData?.setData(mime, content);
    else {
      const bytes = Uint8Array.from(atob(content), (each) => each.charCodeAt(0));
      event.clipboardData?.items.add(new File([bytes], mime.replace('/', '.'), { type: mime }));
    }
  }
  return event;
}

/** @returns {Protocol.Copied} The selection, with the text around it, which may be a secret that it is part of. */
function selected() {
  const item = (/** @type {string} */ mime, /** @type {string} */ data) => ({ mime, data, isBase64: false });
  const field = focusedElement();
  const selection = getSelection();
  if (field && isNativeField(field) && (field.selectionStart !== field.selectionEnd || field.selectionStart === null)) {
    const { value, selectionStart, selectionEnd } = field;
    const text = selectionStart === null ? `${selection}` || value : value.slice(selectionStart, selectionEnd ?? 0);
    return { items: field.type === 'password' ? [] : [item('text/plain', text)], around: value };
  }
  if (!selection?.rangeCount || !`${selection}`) return { items: [], around: '' };
  const range = selection.getRangeAt(0);
  const common = range.commonAncestorContainer;
  const isBlock = (/** @type {Element} */ each) => !/^(inline|contents)/.test(getComputedStyle(each).display);
  const block = climb(common instanceof Element ? common : parentOf(common), isBlock) ?? document.documentElement;
  // An inert document loads no image of the copy.
  const holder = document.implementation.createHTMLDocument().body;
  holder.append(range.cloneContents());
  for (
    let each = common instanceof Element ? common : parentOf(common);
    each && each !== block;
    each = parentOf(each)
  ) {
    holder.append(holder.ownerDocument.importNode(each));
    holder.lastElementChild?.append(...[...holder.childNodes].slice(0, -1));
  }
  // Across a shadow root the range names the host, and not the text.
  const inner = selection.anchorNode?.parentElement?.textContent ?? '';
  const around = textOf(block).includes(`${selection}`.trim().slice(0, 1)) ? `${textOf(block)}\n${inner}` : null;
  return { items: [item('text/plain', `${selection}`), item('text/html', holder.innerHTML)], around };
}

/** @param {EventTarget} target @param {'copy' | 'cut'} type */
function copy(target, type) {
  const before = selected();
  const event = clipboardEvent(type, []);
  const isOurs = target.dispatchEvent(event);
  const data = event.clipboardData;
  const own = (data?.types ?? []).map((mime) => ({ mime, data: data?.getData(mime) ?? '', isBase64: false }));
  // An editor may have selected a hidden copy of its text meanwhile.
  const now = isOurs ? selected() : { ...before, items: own };
  if (now.items.length) copied = now;
  if (isOurs && type === 'cut' && now.items.length && edits('deleteByCut', null)) document.execCommand('delete');
}

/** @param {string} inputType @param {DataTransfer | null} dataTransfer @returns {boolean} Whether the page lets it be. */
function edits(inputType, dataTransfer) {
  const field = focusedElement();
  if (!field || !(isNativeField(field) || (field instanceof HTMLElement && field.isContentEditable))) return false;
  const content = isNativeField(field) ? { data: dataTransfer?.getData('text/plain') } : { dataTransfer };
  const init = { inputType, bubbles: true, cancelable: true, composed: true, ...content };
  return field.dispatchEvent(new InputEvent('beforeinput', init));
}

/** @param {EventTarget} target */
function paste(target) {
  const event = clipboardEvent('paste', offered);
  if (!offered.length || !target.dispatchEvent(event) || !edits('insertFromPaste', event.clipboardData)) return;
  const [text, html] = ['text/plain', 'text/html'].map((mime) => offered.find((item) => item.mime === mime)?.data);
  const field = /** @type {Element} */ (focusedElement());
  const holder = /** @type {HTMLElement & { setHTML?: (html: string) => void }} */ (document.createElement('div'));
  // Another site may have written the markup, so it goes in only where the browser can take its scripts out.
  if (html && holder.setHTML && !isNativeField(field) && !field.matches('[contenteditable=plaintext-only]')) {
    holder.setHTML(html);
    if (document.execCommand('insertHTML', false, holder.innerHTML)) return;
  }
  if (text) {
    document.execCommand(
      'insertText',
      false,
      field instanceof HTMLInputElement ? text.trim().replace(/\s*\n/g, ' ') : text,
    );
  }
}

/** @param {Event} event */
export function onClipboardEvent(event) {
  if (!event.isTrusted || isPersons()) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const [outer] = event.composedPath();
  const focused = focusedElement();
  // From outside a closed root, an event seems to come from its host.
  const target =
    focused && focused !== document.body && !focused.contains(/** @type {Node} */ (outer)) ? focused : outer;
  if (event.type === 'paste') paste(target);
  else copy(target, event.type === 'cut' ? 'cut' : 'copy');
}

/**
 * The hooks ask this for `navigator.clipboard`. Cancelling their event says that the task's clipboard serves the call.
 * @param {Event} event
 */
export function onClipboardCall(event) {
  if (isPersons()) return;
  event.preventDefault();
  const { detail } = /** @type {CustomEvent<string>} */ (event);
  if (!detail) {
    dispatchEvent(
      new CustomEvent('tabhand-clipboard-holds', { detail: JSON.stringify(copied?.items ?? action.clipboard) }),
    );
  }
  // A browser lets a page write only after the user has acted on it.
  else if (action.start > 0) {
    const items = /** @type {Protocol.ClipboardItem[]} */ (JSON.parse(detail));
    copied = {
      items: items.map(({ mime, data, isBase64 }) => ({ mime: `${mime}`, data: `${data}`, isBase64: !!isBase64 })),
      around: '',
    };
  }
}
