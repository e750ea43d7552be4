// What a form's fields take, and how it is submitted.

import { isSeen } from '../dom/geometry.js';
import { climb, focusedElement, matches, rootOf, tagOf } from '../dom/nodes.js';
import { roleOf } from '../aria/roles.js';
import { isChecked, isReadOnly } from '../aria/states.js';
import { identify, mentionOf, records } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { segmentsAround } from './dates.js';
import { TEXT_FIELD_SELECTOR, textFieldOf } from './fields.js';
import { steppedFieldOf } from './numbers.js';

/** @param {Element} element @returns {boolean} */
export const isOn = (element) => isChecked(element) || matches(element, '[role=option][aria-selected=true]');

/** @param {Protocol.On<Protocol.FieldKind>} request @returns {Protocol.FormField} */
export function fieldKind({ id }) {
  const { element, record } = resolve(id);
  const { role } = record.meaning;
  const field = textFieldOf(element);
  const isToggle = /checkbox|radio$|switch|option/.test(role) || matches(element, '[aria-pressed]');
  const isPicker =
    element instanceof HTMLSelectElement || !field || (role === 'combobox' && !matches(element, 'input[list]'));
  const isStepped = !!steppedFieldOf(element) || segmentsAround(element).length > 0;
  const kind = matches(element, 'input[type=file]')
    ? 'file'
    : isToggle
      ? 'toggle'
      : isPicker && !isStepped
        ? 'choice'
        : 'text';
  return { kind, target: mentionOf(record), checked: isOn(element), takesText: !!field && !isReadOnly(field) };
}

/** @param {Protocol.On<Protocol.FinishForm>} request @returns {Protocol.FormEnding} */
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
  const isInField = focused instanceof HTMLElement && matches(focused, TEXT_FIELD_SELECTOR);
  if (!submits && isInField && roleOf(focused) !== 'combobox') focused.blur();
  return { button: submits && button ? identify(button).id : null, takesEnter: !!focused && matches(focused, 'input') };
}
