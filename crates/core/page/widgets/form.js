// The end of a form: its numbers are read once more, and it is left or submitted.

import { climb, focusedElement, isConnected, matches, rootOf, tagOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSeen } from '../model/sight.js';
import { roleOf } from '../aria/roles.js';
import { isSecretField } from '../aria/values.js';
import { elementWithId, identify, mentionOf, records } from '../identity/records.js';
import { TEXT_FIELD_SELECTOR, textFieldOf, textIn } from '../act/fields.js';
import { amountsIn, isOtherAmount } from './amounts.js';

/** @param {Protocol.On<Protocol.CheckAmount>} request @returns {null} Many fields round a number when they are left. */
export function checkAmount({ id, wanted }) {
  const element = elementWithId(id);
  const field = element && textFieldOf(element);
  const holds = field && isConnected(field) && !isSecretField(field) && textIn(field);
  if (!holds || !amountsIn(wanted).length || !isOtherAmount(wanted, holds)) return null;
  throw new Refusal('otherValue', { target: mentionOf(identify(element)), wanted, holds });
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
