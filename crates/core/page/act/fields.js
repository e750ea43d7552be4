// Readies a field for typing, and reads back what it holds.

import { action } from '../dom/action.js';
import { areaOf, isSeen } from '../dom/geometry.js';
import { floatingElements } from '../dom/mutations.js';
import {
  attributeOf,
  climb,
  descend,
  focusedElement,
  holds,
  isConnected,
  isRendered,
  matches,
  parentOf,
  queryAll,
  rectOf,
  rootOf,
  tagOf,
  takesPart,
} from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { isEditor, roleOf } from '../aria/roles.js';
import { isChecked, isDisabled, isReadOnly } from '../aria/states.js';
import { editorText, isSecretField } from '../aria/values.js';
import { identify, mentionOf, records } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { editedFields } from '../identity/rows.js';
import { aimed, findPoint, reach } from './aim.js';
import { mentionOfCover } from './covers.js';
import { KEY_EVENTS, armGuard, releaseGuard } from './guard.js';
import { settle } from './settle.js';

/** @import { Point } from '../dom/geometry.js' */
/** @import { NodeRecord } from '../identity/records.js' */

/** These take no keys in a form that is the same in every locale, so their value is set and announced. */
const SET_DIRECTLY = new Map(
  Object.entries({
    date: '2031-04-23',
    time: '14:35',
    'datetime-local': '2031-04-23T14:35',
    month: '2031-04',
    week: '2031-W17',
    color: '#1a2b3c',
    range: '50',
  }),
);
export const TEXT_FIELD_SELECTOR = `
  textarea,
  input:not([type=checkbox],[type=radio],[type=file],[type=button],[type=submit],[type=reset],[type=image],[type=hidden]),
  [contenteditable]:not([contenteditable=false])
`;

/** The fields that the current text went into: one, or the boxes of a split code. @type {Element[]} */
let typedInto = [];

/** @returns {null} */
export function commitChange() {
  const change = action.readiedChange;
  action.readiedChange = null;
  change?.();
  return null;
}

/** @param {Element} element @returns {Element | null} Itself, or the one field that it wraps. */
export function textFieldOf(element) {
  if (matches(element, TEXT_FIELD_SELECTOR)) return element;
  const inner = [...descend(element, takesPart)].filter(
    (node) => node instanceof Element && matches(node, TEXT_FIELD_SELECTOR),
  );
  return inner.length === 1 ? /** @type {Element} */ (inner[0]) : climb(element, isEditor);
}

/** @param {Element} field @returns {string} Passwords too: the core compares them and never shows them. */
export const textIn = (field) =>
  field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : editorText(field);

/** @param {Element} field */
function selectAllIn(field) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
}

/** @param {Element} element Tells the page of a new value, as the browser would. */
export function announceChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * @param {Element} field
 * @returns {HTMLInputElement[]} It and the small boxes after it that share one code or number.
 */
function boxesFrom(field) {
  const isBox = (/** @type {Element} */ each) =>
    each instanceof HTMLInputElement &&
    isSeen(each) &&
    !each.disabled &&
    ((each.maxLength > 0 && each.maxLength <= 4) || rectOf(each).width < 70) &&
    Math.abs(rectOf(each).top - rectOf(field).top) < 10;
  let group = parentOf(field);
  for (let level = 0; group && level < 3 && isBox(field); level++, group = parentOf(group)) {
    const boxes = /** @type {HTMLInputElement[]} */ ([...queryAll(group, 'input')].filter(isBox));
    if (boxes.length > 1) return boxes.slice(boxes.indexOf(/** @type {HTMLInputElement} */ (field)));
  }
  return [];
}

/** @param {{ id: number }} request @returns {Protocol.FormField} What kind of field it is, for a form: */
export function fieldKind({ id }) {
  const { element, record } = resolve(id);
  const { role } = record.meaning;
  const field = textFieldOf(element);
  const isToggle = /checkbox|radio|switch/.test(role) || matches(element, '[aria-pressed]');
  const isPicker =
    element instanceof HTMLSelectElement || !field || (role === 'combobox' && !matches(element, 'input[list]'));
  const kind = matches(element, 'input[type=file]')
    ? 'file'
    : isToggle
      ? 'toggle'
      : isPicker && role !== 'slider'
        ? 'choice'
        : 'text';
  return { kind, target: mentionOf(record), checked: isChecked(element) };
}

/**
 * Like `reach`, for an action that sends no click: a floating label or a placeholder over the field is no obstacle.
 * @param {number} id
 * @returns {Promise<{ element: Element, record: NodeRecord, point?: Point, scrolled: boolean }>}
 */
export async function reachField(id) {
  const { element, record } = resolve(id);
  const { point, cover } = findPoint(element, undefined);
  const wrapper = parentOf(parentOf(element) ?? element) ?? element;
  const isOwnCover =
    cover &&
    holds(wrapper, cover) &&
    rectOf(wrapper).height < 4 * Math.max(rectOf(element).height, 30) &&
    !floatingElements.has(cover);
  // Code editors take their keys through a field that is too small to hit.
  const isKeyCatcher = element instanceof HTMLTextAreaElement && isRendered(element) && areaOf(rectOf(element)) < 100;
  if (!point && (isOwnCover || isKeyCatcher) && !isDisabled(element)) return { element, record, scrolled: false };
  return reach(id, {});
}

/**
 * Focuses a field and selects its text, or sets it outright.
 * @param {{ id: number, length: number, value: string | null, breaks: boolean }} request `value` is the text's start.
 * @returns {Promise<Protocol.Ready<Protocol.TextField>>}
 */
export async function readyField({ id, length, value, breaks }) {
  const reached = await reachField(id);
  const { element, record } = reached;
  const target = mentionOf(record);
  const field = textFieldOf(element) ?? (record.meaning.role === 'slider' ? element : null);
  if (!(field instanceof HTMLElement)) throw new Refusal('notField', { target });
  if (isDisabled(field)) throw new Refusal('disabled', { target });
  if (breaks && field instanceof HTMLInputElement) {
    throw new Refusal('badValue', { target, example: 'one line. Leave out the line break; submit presses Enter' });
  }
  const result = aimed(reached);
  const boxes = boxesFrom(field);
  const room = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.maxLength : -1;
  if (room >= 0 && length > room && boxes.length < 2) throw new Refusal('tooLong', { target, room });
  field.focus({ preventScroll: true });
  // Some fields are read-only until focused, to keep autofill away.
  if (isReadOnly(field)) throw new Refusal('readOnly', { target });
  const facts = { was: textIn(field), secret: isSecretField(field), mac: /Mac/.test(navigator.platform) };
  typedInto = [field];
  const example = field instanceof HTMLInputElement ? SET_DIRECTLY.get(field.type) : undefined;
  if (example && field instanceof HTMLInputElement) {
    const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
    const wanted = (value ?? '?').trim();
    trial.value = wanted;
    const isTaken =
      field.type === 'range'
        ? wanted !== '' && Number(wanted) >= Number(field.min || 0) && Number(wanted) <= Number(field.max || 100)
        : field.type === 'color'
          ? /^#[\da-f]{6}$/i.test(wanted)
          : trial.value !== '' || wanted === '';
    if (!isTaken) {
      throw new Refusal('badValue', {
        target,
        example:
          field.type === 'range'
            ? `a number from ${Number(field.min || 0)} to ${Number(field.max || 100)}`
            : `a value like ${example}`,
      });
    }
    action.readiedChange = () => {
      field.value = wanted;
      announceChange(field);
    };
    return { aimed: result, more: { ...facts, method: 'direct' } };
  }
  if (!holds(field, focusedElement())) {
    throw new Refusal('unfocusable', { target, cover: mentionOfCover(focusedElement() ?? document.body) });
  }
  if (!matches(field, TEXT_FIELD_SELECTOR)) {
    return { aimed: result, more: { ...facts, was: attributeOf(field, 'aria-valuenow') ?? '', method: 'arrows' } };
  }
  const edit = editedFields.get(field);
  editedFields.set(field, { was: edit?.now === facts.was ? edit.was : facts.was, now: facts.was });
  selectAllIn(field);
  const isSplit = boxes.length > 1 && length > Math.max(room, 1);
  armGuard(KEY_EVENTS, (focused) => {
    if (isSplit && boxes.some((box) => box === focused) && !typedInto.includes(focused)) typedInto.push(focused);
    return typedInto.some((each) => holds(each, focused));
  });
  if (field instanceof HTMLInputElement) {
    return { aimed: result, more: { ...facts, method: isSplit ? 'boxes' : 'line' } };
  }
  return {
    aimed: result,
    more: {
      ...facts,
      method: field instanceof HTMLTextAreaElement && areaOf(rectOf(field)) >= 100 ? 'lines' : 'editor',
    },
  };
}

/** @returns {Promise<null>} Lets the page pass the focus on, and selects what the next box holds. */
export async function nextBox() {
  await settle({ action: 0, since: 0, limit: 500, otherFrame: false });
  const focused = focusedElement();
  if (focused && !typedInto.includes(focused)) selectAllIn(focused);
  return null;
}

/** @param {{ text: string }} request For a backend that cannot insert text. @returns {null} */
export function insertText({ text }) {
  if (typedInto.some((field) => holds(field, focusedElement()))) document.execCommand('insertText', false, text);
  return null;
}

/** @returns {Promise<Protocol.Typed>} */
export async function readBack() {
  const delivery = releaseGuard();
  await nextFrame();
  for (const field of typedInto) {
    const edit = editedFields.get(field);
    if (edit) edit.now = textIn(field);
  }
  const [field] = typedInto;
  if (!field || !isConnected(field)) return { text: null, delivery };
  if (!matches(field, TEXT_FIELD_SELECTOR)) return { text: attributeOf(field, 'aria-valuenow'), delivery };
  // An editor that only catches keys here keeps its text elsewhere.
  const isKeyCatcher = field instanceof HTMLTextAreaElement && areaOf(rectOf(field)) < 100;
  return { text: isKeyCatcher ? null : typedInto.map(textIn).join(''), delivery };
}

/**
 * @param {{ id: number, submits: boolean }} request
 * @returns {Protocol.FormEnding} Leaves the last field, or finds what submits its form.
 */
export function finishForm({ id, submits }) {
  const focused = focusedElement();
  const isForm = (/** @type {Element} */ each) => tagOf(each) === 'form';
  const form = climb(records.get(id)?.element.deref() ?? null, isForm) ?? climb(focused, isForm);
  // The form's default button, which Enter would press:
  // https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#implicit-submission
  const buttons = form ? rootOf(form).querySelectorAll('button,input[type=submit],input[type=image]') : [];
  const button = [.../** @type {Iterable<HTMLButtonElement>} */ (buttons)].find(
    (each) => each.form === form && /submit|image/.test(each.type) && isSeen(each),
  );
  if (
    !submits &&
    focused instanceof HTMLElement &&
    matches(focused, TEXT_FIELD_SELECTOR) &&
    roleOf(focused) !== 'combobox'
  ) {
    focused.blur();
  }
  return { button: submits && button ? identify(button).id : null, takesEnter: !!focused && matches(focused, 'input') };
}
