// Gets a text into a field of any make: the focus, the selection, and the four ways in.

import { action } from '../dom/action.js';
import { freshElements } from '../dom/mutations.js';
import { closest, firstChildOf, focusedElement, holds, matches, queryOne, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { hasSeal, isSealed, seal } from '../dom/seals.js';
import { folded } from '../dom/text.js';
import { isReadOnly } from '../aria/states.js';
import { isPasswordField } from '../aria/values.js';
import { editedFields } from '../identity/rows.js';
import { retry } from '../act/aim.js';
import { clipboardEvent } from '../act/clipboard.js';
import { mentionOfCover } from '../act/covers.js';
import { announceChange, isKeyTarget, isNativeField, setValue, textIn } from '../act/fields.js';
import { KEY_EVENTS, armGuard, releaseGuard } from '../act/guard.js';
import { BY_SCRIPT, after, click, press } from './setting.js';

/** @import { Moves, Setting } from './setting.js' */

/**
 * Keys go to whatever has the focus when they arrive, and an insertion is what an input method sends. A paste is the
 * one way that no editor indents or completes. The script puts a text into the checked element itself.
 * @typedef {'keys' | 'insert' | 'paste' | 'script'} Way
 */

/** Masks, autocompletes and spreadsheets need a key event for each character, and take short text. */
const MAX_KEYED_CHARS = 80;
/** Chromium lays a field out again after each line that is inserted, so more lines are pasted. */
const MAX_INSERTED_LINES = 100;

export const SELECT_ALL = /Mac/.test(navigator.platform) ? 'Meta+a' : 'Control+a';
export const TO_END = [SELECT_ALL, 'ArrowRight'];

/** @param {Setting} setting @returns {Way} */
export function firstWay({ wish, text }) {
  if (wish.secret) return 'script';
  if (text.split('\n').length > MAX_INSERTED_LINES) return 'paste';
  return text.length <= 2 * MAX_KEYED_CHARS && [...text].length <= MAX_KEYED_CHARS && !/\p{Cc}/u.test(text)
    ? 'keys'
    : 'insert';
}

/** @param {Setting} setting Refuses a field that must not get this text, or takes none. */
export async function checkWritable({ wish, field, target }) {
  if (wish.place !== 'whole' && isSealed(field)) throw new Refusal('sealed', { target });
  // An editor or a terminal can change a text in ways that no seal stops.
  if (wish.secret?.isGuarded && (!isNativeField(field) || isKeyTarget(field))) {
    throw new Refusal('notPlain', { target });
  }
  if (wish.secret?.isPassword && !isPasswordField(field)) throw new Refusal('notForPassword', { target });
  if (!isReadOnly(field) || !(field instanceof HTMLElement)) return;
  // Some fields are read-only until focused, to keep autofill away.
  const hadFocus = field === focusedElement();
  field.focus({ preventScroll: true });
  if (isReadOnly(field) && !hadFocus) field.blur();
  await retry(() => {
    if (isReadOnly(field)) throw new Refusal('readOnly', { target });
  });
}

/** @param {Setting} setting @returns {Moves} */
export function* takeFocus({ wish, element, field, target }) {
  const isTaken = () => {
    if (document.designMode === 'on') focus();
    if (field instanceof HTMLElement || field instanceof SVGElement) field.focus({ preventScroll: true });
    return holds(field, focusedElement());
  };
  if (wish.place === 'caret' || isTaken()) return;
  if (wish.clicksToFocus) yield click(element);
  // A field that passes the focus to the pop-up that it opens does so only once.
  if (!isTaken()) {
    throw new Refusal('unfocusable', { target, cover: mentionOfCover(focusedElement() ?? document.body) });
  }
}

/** @param {Element} field Stops the keys that would reach anything else. */
export const guardKeys = (field) => armGuard(KEY_EVENTS, (focused) => holds(field, focused));

/** @returns {Protocol.Mention | undefined} Ends that, and tells what would have got a key. */
export function strayOfKeys() {
  const delivery = releaseGuard();
  return delivery?.state === 'stopped' ? delivery.stray : undefined;
}

/** @param {Element} field @returns {() => void} Call it after an edit, which leaves its row the same record. */
export function beginEdit(field) {
  const [last, now] = [editedFields.get(field), textIn(field) ?? ''];
  const edit = { was: last?.now === now ? last.was : now, now };
  editedFields.set(field, edit);
  return () => void (edit.now = textIn(field) ?? '');
}

/** @param {Element} field @returns {boolean} False for the inputs that let no script move their caret. */
export function moveCaretToEnd(field) {
  if (isNativeField(field)) {
    if (field.selectionStart === null) return false;
    field.setSelectionRange(field.value.length, field.value.length);
    return true;
  }
  let last = field;
  for (let inner; (inner = last.lastChild) instanceof HTMLElement && inner.isContentEditable && firstChildOf(inner);) {
    last = inner;
  }
  const endsInBreak = last.lastChild instanceof HTMLBRElement;
  getSelection()?.collapse(last, last.childNodes.length - Number(endsInBreak));
  return true;
}

/** @param {Element} field A text that was not taken leaves nothing selected, or the next key would delete that. */
export function dropSelection(field) {
  if (field === focusedElement() && !isKeyTarget(field)) moveCaretToEnd(field);
}

/** @param {Element} field @param {string} text @returns {boolean} Whether the page took the paste itself. */
function offerPaste(field, text) {
  return !field.dispatchEvent(clipboardEvent('paste', [{ mime: 'text/plain', data: text, isBase64: false }]));
}

/**
 * Replaces the selection in one edit. The browser's own command lays the field out again after each line.
 * @param {Element} field
 * @param {string} text
 */
function replaceSelection(field, text) {
  const edit = { inputType: 'insertFromPaste', data: text };
  const offer = new InputEvent('beforeinput', { ...edit, bubbles: true, cancelable: true, composed: true });
  if (!field.dispatchEvent(offer)) return;
  const selection = getSelection();
  if (isNativeField(field)) {
    const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? field.value.length];
    setValue(field, field.value.slice(0, start) + text + field.value.slice(end));
    if (field.selectionStart !== null) field.setSelectionRange(start + text.length, start + text.length);
  } else if (selection?.rangeCount && field.contains(selection.anchorNode) && field.contains(selection.focusNode)) {
    const lines = new DocumentFragment();
    for (const [index, line] of text.split('\n').entries()) {
      if (index) lines.append(document.createElement('br'));
      lines.append(line);
    }
    selection.deleteFromDocument();
    selection.getRangeAt(0).insertNode(lines);
    selection.collapseToEnd();
  } else return;
  announceChange(field, edit);
}

/**
 * The focus is checked and the text is inserted in one task, in which nothing else can run. So the text reaches this
 * field or none, whatever takes the focus and whenever.
 * @param {Element} field
 * @param {string} text
 */
export function insertInto(field, text) {
  const key = (/** @type {string} */ type) =>
    field.dispatchEvent(new KeyboardEvent(type, { key: 'Unidentified', bubbles: true, composed: true }));
  key('keydown');
  const isEditable = isNativeField(field) || (field instanceof HTMLElement && field.isContentEditable);
  const hasCaret =
    field === focusedElement() && (isNativeField(field) || field.contains(getSelection()?.anchorNode ?? null));
  action.isInserting = true;
  // `execCommand` does not ask first, and a field that is edited in parts takes or refuses a text when it is asked.
  const asking = { inputType: 'insertText', data: text, bubbles: true, cancelable: true, composed: true };
  const isHandled =
    field instanceof HTMLInputElement && !hasSeal(field) && !field.dispatchEvent(new InputEvent('beforeinput', asking));
  if (!isEditable) offerPaste(field, text);
  else if (!isHandled && (!hasCaret || !document.execCommand('insertText', false, text))) replaceSelection(field, text);
  action.isInserting = false;
  // Some forms enable their button on this.
  key('keyup');
}

/**
 * Puts a text in place of the selection.
 * @param {Setting} setting
 * @param {Way} way
 * @param {string[]} chords What must be pressed first, to select or to move the caret.
 * @returns {Moves}
 */
export async function* enter({ wish, field, text }, way, chords) {
  if (way === 'keys' || !text) return yield press(text ? chords : [...chords, 'Backspace'], text);
  if (chords.length) {
    yield press(chords);
    // An editor learns of the selection by an event.
    await after('frame');
  }
  if (way === 'paste') {
    yield BY_SCRIPT;
    if (offerPaste(field, text)) return;
    if (!isKeyTarget(field)) return replaceSelection(field, text);
  }
  if (way !== 'script' && wish.canInsert) return yield { move: 'insert', text };
  yield BY_SCRIPT;
  if (wish.secret && !isKeyTarget(field)) seal(field, wish.secret.mask, []);
  insertInto(field, text);
}

/** @param {Setting} setting @returns {boolean[]} For each word of its text, whether that has turned up beside it. */
export function wordsShownElsewhere({ field, text }) {
  const isComplaint = (/** @type {Element} */ each) =>
    !!closest(each, '[role=alert]') || !!queryOne(each, '[role=alert]');
  const fresh = matches(field, '[aria-invalid=true]') ? [] : [...freshElements].filter((each) => !isComplaint(each));
  const shown = folded(fresh.map(textOf).join(' '));
  return (folded(text).match(/[^\s,;]+/g) ?? []).map((word) => shown.includes(word));
}

/** @param {Setting} setting @returns {boolean} Whether the page has taken the text out of the field, as for tags. */
export function isConsumed(setting) {
  const shown = wordsShownElsewhere(setting);
  return shown.length > 0 && shown.every(Boolean);
}
