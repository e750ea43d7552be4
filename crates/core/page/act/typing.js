// Readies a field for typing, puts text into it by script, and reads back what it holds.

import { action } from '../dom/action.js';
import { flushMutations, freshElements } from '../dom/mutations.js';
import {
  childrenOf,
  closest,
  firstChildOf,
  focusedElement,
  holds,
  isConnected,
  matches,
  queryAll,
  queryOne,
  textOf,
} from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSealed, seal } from '../dom/seals.js';
import { folded, tidy } from '../dom/text.js';
import { nextFrame } from '../dom/timing.js';
import { drawnLines } from '../aria/drawn-lines.js';
import { isEditor, roleOf } from '../aria/roles.js';
import { isDisabled, isReadOnly } from '../aria/states.js';
import { isPasswordField, isSecretField } from '../aria/values.js';
import { widgetOf } from '../aria/widgets.js';
import { elementWithId, mentionOf } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { editedFields } from '../identity/rows.js';
import { aimed, retry } from './aim.js';
import { boxesAround, roomIn } from './boxes.js';
import { beginCalendar } from './calendar.js';
import { clipboardEvent } from './clipboard.js';
import { mentionOfCover } from './covers.js';
import { parseDate, planSegments } from './dates.js';
import {
  TEXT_FIELD_SELECTOR,
  announceChange,
  isKeyTarget,
  isNativeField,
  reachField,
  setValue,
  textFieldOf,
  textIn,
} from './fields.js';
import { KEY_EVENTS, armGuard, releaseGuard } from './guard.js';
import { checkNumber, isSetDirectly, numberIn, readyJump, readyValue, steppedFieldOf } from './numbers.js';
import { breakSeal } from './sealing.js';
import { settleBriefly } from './settle.js';

/** @import { Mention } from '../identity/records.js' */

/**
 * The text being entered.
 * @type {{ fields: Element[], boxes: HTMLInputElement[], text: string, isNumber: boolean, mask: string | null }}
 *   `fields` are those that it went into: one, or the boxes of a split code. A text with a secret has a mask.
 */
let entry = { fields: [], boxes: [], text: '', isNumber: false, mask: null };

/** @param {Element} field */
function selectAllIn(field) {
  if (isNativeField(field)) field.select();
  else getSelection()?.selectAllChildren(field);
}

/** @param {Element} field @returns {boolean} False for the inputs that let no script move their caret. */
function moveCaretToEnd(field) {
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

/** @param {Element} field @param {Mention} target */
function takeFocus(field, target) {
  if (document.designMode === 'on') focus();
  if (field instanceof HTMLElement || field instanceof SVGElement) field.focus({ preventScroll: true });
  if (!holds(field, focusedElement())) {
    throw new Refusal('unfocusable', { target, cover: mentionOfCover(focusedElement() ?? document.body) });
  }
}

/** @param {Element} field @param {Mention} target Some fields are read-only until focused, to keep autofill away. */
async function awaitWritable(field, target) {
  if (!isReadOnly(field) || !(field instanceof HTMLElement)) return;
  const hadFocus = field === focusedElement();
  field.focus({ preventScroll: true });
  if (isReadOnly(field) && !hadFocus) field.blur();
  await retry(() => {
    if (isReadOnly(field)) throw new Refusal('readOnly', { target });
  });
}

/**
 * Selects what the text replaces, or moves the caret to where it goes.
 * @param {Element} field
 * @param {Protocol.Place} place
 * @param {string | null} was
 * @returns {Protocol.Prelude} What only keys can do.
 */
function placeCaret(field, place, was) {
  if (place === 'caret') return 'nothing';
  const byKeys = place === 'end' ? 'toEnd' : 'selectAll';
  if (isKeyTarget(field)) return was === '' ? 'nothing' : byKeys;
  if (place === 'end') return moveCaretToEnd(field) ? 'nothing' : byKeys;
  // An editor may draw only the lines in sight, so only its own shortcut selects them all. In one block of many, and
  // where all is selected already, that shortcut would widen to every block.
  const isDocument = !isNativeField(field) && [...childrenOf(field)].filter(isBlockOfText).length > 1;
  if (isDocument) moveCaretToEnd(field);
  else selectAllIn(field);
  return isDocument ? byKeys : 'nothing';
}

/** @param {Element} element @returns {boolean} */
const isBlockOfText = (element) => !getComputedStyle(element).display.startsWith('inline');

/**
 * Checks that a field can take a text, and focuses it. Nothing is entered yet.
 * @param {Protocol.On<Protocol.ReadyField>} request
 * @returns {Promise<Protocol.Ready<Protocol.TextField>>}
 */
export async function readyField({ id, text, place, mask, isGuarded, isPassword }) {
  const reached = place === 'caret' ? { ...resolve(id), scrolled: false } : await reachField(id);
  const { element, record } = reached;
  const target = mentionOf(record);
  const stepped = place === 'whole' ? steppedFieldOf(element) : null;
  const field = stepped ?? textFieldOf(element) ?? element;
  const isText = matches(field, TEXT_FIELD_SELECTOR) || isEditor(field);
  if (isDisabled(field)) throw new Refusal('disabled', { target });
  if (place !== 'whole' && isSealed(field)) throw new Refusal('sealed', { target });
  // An editor or a terminal can change a text in ways that no seal stops.
  if (isGuarded && isText && (!isNativeField(field) || isKeyTarget(field))) throw new Refusal('notPlain', { target });
  const was = stepped ? numberIn(field) : isText ? textIn(field) : null;
  entry = { fields: [field], boxes: [], text, isNumber: !!stepped, mask };
  /** @type {(method: Protocol.Method, more?: Partial<Protocol.TextField>) => Protocol.TextField} */
  const as = (method, more) => ({
    method,
    was,
    secret: isSecretField(field),
    password: isPasswordField(field),
    prelude: 'nothing',
    mac: /Mac/.test(navigator.platform),
    segments: [],
    ...more,
  });

  const segments = place === 'whole' ? planSegments(element, text) : [];
  if (segments.length) {
    beginCalendar(field);
    return { aimed: aimed(reached), more: as('segments', { segments }) };
  }
  const opensSomething = isText ? isReadOnly(field) : matches(field, '[aria-haspopup],[aria-expanded]');
  if (place === 'whole' && opensSomething && parseDate(text)?.day) {
    beginCalendar(field);
    return { aimed: aimed(reached), more: as('calendar', { was: was ?? tidy(textOf(field)) }) };
  }
  const takesKeys = place === 'caret' || (matches(field, 'canvas,[role=application]') && matches(field, '[tabindex]'));
  if (!stepped && !isText && !takesKeys) throw new Refusal('notField', { target });
  if (isGuarded && !isText) throw new Refusal('notPlain', { target });
  if (isPassword && !isPasswordField(field)) throw new Refusal('notForPassword', { target });
  if (field instanceof HTMLInputElement && text.includes('\n')) {
    throw new Refusal('badValue', { target, example: 'one line. Leave out the line break; submit presses Enter' });
  }
  await awaitWritable(field, target);
  if (stepped) checkNumber(field, text, target);
  else if (isSetDirectly(field) && place === 'whole') readyValue(field, text, target);
  const row = place === 'end' ? [] : boxesAround(field);
  const later = row.slice(row.findIndex((box) => box === field));
  // Narrow fields side by side, such as a prefix and a number, are no boxes of a secret that they have no room for.
  const boxes = mask && text.length > later.reduce((sum, box) => sum + roomIn(box), 0) ? [] : later;
  const limit = isNativeField(field) && !isKeyTarget(field) ? field.maxLength : -1;
  const room = limit - (place === 'end' ? (was ?? '').length : 0);
  if (limit >= 0 && text.length > room && boxes.length < 2) {
    throw new Refusal('tooLong', { target, room: Math.max(room, 0) });
  }

  const change = action.readiedChange;
  const result = aimed(reached);
  action.readiedChange = change;
  if (!stepped && isSetDirectly(field) && place === 'whole') {
    field.focus({ preventScroll: true });
    return { aimed: result, more: as('direct') };
  }
  if (place === 'whole') breakSeal(field);
  if (place !== 'caret') takeFocus(field, target);
  const isSplit = boxes.length > 1 && text.length > Math.max(limit, 1);
  entry.boxes = isSplit ? boxes : [];
  armGuard(KEY_EVENTS, (focused) => {
    if (entry.boxes.some((box) => box === focused) && !entry.fields.includes(focused)) entry.fields.push(focused);
    // Where keys go to no field, the page may well answer the first by opening one.
    return (!isText && !stepped) || entry.fields.some((each) => holds(each, focused));
  });
  if (stepped) {
    if (field instanceof HTMLInputElement) readyJump(field, Number(text));
    const method = field instanceof HTMLInputElement ? 'range' : roleOf(field) === 'slider' ? 'slider' : 'spinButton';
    return { aimed: result, more: as(method) };
  }
  // A terminal says that it takes one line at a time.
  if (!isText || (isKeyTarget(field) && matches(field, '[aria-multiline=false]'))) {
    return { aimed: result, more: as('keys') };
  }
  // Many fields show another text once they have the focus, such as a number without its currency.
  const focused = textIn(field);
  const edit = editedFields.get(field);
  editedFields.set(field, { was: edit?.now === focused ? edit.was : (focused ?? ''), now: focused ?? '' });
  const prelude = placeCaret(field, place, focused);
  // An editor learns of the selection by an event.
  if (!isNativeField(field)) await nextFrame();
  const method = isKeyTarget(field)
    ? 'code'
    : field instanceof HTMLInputElement
      ? isSplit
        ? 'boxes'
        : 'line'
      : field instanceof HTMLTextAreaElement
        ? 'lines'
        : 'editor';
  return { aimed: result, more: as(method, { prelude, was: focused }) };
}

/** @returns {Promise<null>} Lets the page pass the focus on, and selects what the next box holds. */
export async function nextBox() {
  await settleBriefly();
  const focused = focusedElement();
  if (focused && !entry.fields.includes(focused)) selectAllIn(focused);
  return null;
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
  if (
    !field.dispatchEvent(new InputEvent('beforeinput', { ...edit, bubbles: true, cancelable: true, composed: true }))
  ) {
    return;
  }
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

/** @returns {boolean} False if the field keeps no text of its own, and its page takes no paste. */
export function pasteText() {
  const [field] = entry.fields;
  if (offerPaste(field, entry.text)) return true;
  if (!isKeyTarget(field)) replaceSelection(field, entry.text);
  return !isKeyTarget(field);
}

/**
 * The focus is checked and the text is inserted in one task, in which nothing else can run. So the text reaches this
 * field or none, whatever takes the focus and whenever.
 * @param {Element} field
 * @param {string} text
 */
function insertInto(field, text) {
  const key = (/** @type {string} */ type) =>
    field.dispatchEvent(new KeyboardEvent(type, { key: 'Unidentified', bubbles: true, composed: true }));
  key('keydown');
  const isEditable = isNativeField(field) || (field instanceof HTMLElement && field.isContentEditable);
  const hasCaret =
    field === focusedElement() && (isNativeField(field) || field.contains(getSelection()?.anchorNode ?? null));
  action.isInserting = true;
  if (!isEditable) offerPaste(field, text);
  else if (!hasCaret || !document.execCommand('insertText', false, text)) replaceSelection(field, text);
  action.isInserting = false;
  // Some forms enable their button on this.
  key('keyup');
}

/** @returns {Promise<null>} For secrets, and for a backend that cannot insert text. */
export async function insertText() {
  const { fields, boxes, text, mask } = entry;
  if (mask && !isKeyTarget(fields[0])) seal(fields[0], mask, boxes);
  if (!boxes.length) insertInto(fields[0], text);
  const chars = [...text];
  for (const box of boxes) {
    if (!chars.length) break;
    if (!fields.includes(box)) fields.push(box);
    box.focus({ preventScroll: true });
    box.select();
    insertInto(box, chars.splice(0, roomIn(box)).join(''));
    await settleBriefly();
  }
  return null;
}

/** @param {Element} field @returns {boolean} Whether the text has turned up beside it, as tags do. */
function isShownElsewhere(field) {
  const isComplaint = (/** @type {Element} */ each) =>
    !!closest(each, '[role=alert]') || !!queryOne(each, '[role=alert]');
  const shown = folded(
    [...freshElements]
      .filter((each) => !isComplaint(each))
      .map(textOf)
      .join(' '),
  );
  const words = folded(entry.text)
    .split(/[\s,;]+/)
    .filter(Boolean);
  return !matches(field, '[aria-invalid=true]') && words.length > 0 && words.every((word) => shown.includes(word));
}

/** @param {Element} editor @returns {boolean} Whether a paragraph holds a line break that should have ended it. */
const hasUnsplitParagraph = (editor) =>
  [...queryAll(editor, 'p')].some(
    (each) => textOf(each).includes('\n') && /^(pre|break)/.test(getComputedStyle(each).whiteSpace),
  );

/** @param {Protocol.ReadBack} request @returns {Promise<Protocol.Typed>} */
export async function readBack({ isLast, settles }) {
  const delivery = isLast ? releaseGuard() : null;
  await (settles ? settleBriefly() : nextFrame());
  flushMutations();
  const { fields, isNumber } = entry;
  const [field] = fields;
  const typed = { delivery, text: null, label: '', isPartial: false, isConsumed: false, needsPaste: false };
  if (!field || !isConnected(field)) return typed;
  if (isNumber) return { ...typed, text: numberIn(field), label: tidy(textOf(field)) };
  for (const each of fields) {
    const edit = editedFields.get(each);
    if (edit) edit.now = textIn(each) ?? '';
  }
  const isText = matches(field, TEXT_FIELD_SELECTOR) || isEditor(field);
  const { kind, box } = widgetOf(field);
  return {
    ...typed,
    text: fields.length > 1 ? fields.map(textIn).join('') : isText ? textIn(field) : null,
    label: isText ? '' : tidy(textOf(field).slice(0, 300)),
    isPartial: kind === 'editor' && !!box && drawnLines(box).isPartial,
    isConsumed: isShownElsewhere(field),
    needsPaste: !isNativeField(field) && hasUnsplitParagraph(field),
  };
}

/** @returns {null} A text that was not taken leaves nothing selected, or the next key would delete that. */
export function dropSelection() {
  const [field] = entry.fields;
  if (field && field === focusedElement() && !isKeyTarget(field)) moveCaretToEnd(field);
  return null;
}

/** @param {{ id: number }} request @returns {string | null} What a field holds, now that it may have been left. */
export function valueNow({ id }) {
  const element = elementWithId(id);
  const field = element && textFieldOf(element);
  return field && isConnected(field) ? textIn(field) : null;
}
