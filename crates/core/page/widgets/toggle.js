// A checkbox, a radio, a switch, or a button or an option that stays pressed.

import { MIXED } from '../dom/flags.js';
import { isConnected, matches } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { roleOf } from '../aria/roles.js';
import { isChecked, statesOf } from '../aria/states.js';
import { isSameLabel } from './judge.js';
import { click } from './setting.js';

/** @import { Setting, Widget } from './setting.js' */

/** @param {Element | undefined} element @returns {boolean | null} Null if it is gone. */
export const isOn = (element) =>
  element && isConnected(element) ? isChecked(element) || matches(element, '[role=option][aria-selected=true]') : null;

/** @param {Element} element @returns {boolean} */
const isMixed = (element) => isConnected(element) && !!(statesOf(element, element.localName) & MIXED);

/** @param {Setting} setting @returns {boolean} These words are the agent's, and not the page's. */
function wantedState({ text, target }) {
  if (/^\s*(false|off|no|0|unchecked)\s*$/i.test(text)) return false;
  if (/^\s*(true|on|yes|1|checked)\s*$/i.test(text) || isSameLabel(text, target.name)) return true;
  throw new Refusal('badValue', { target, example: 'true or false' });
}

/** @type {Widget} */
export const toggle = {
  match: (element, { intent }) =>
    intent === 'fill' && (/checkbox|radio$|switch|option/.test(roleOf(element)) || matches(element, '[aria-pressed]'))
      ? element
      : null,
  read: (field) => String(isOn(field)),
  mayBeHidden: true,

  check(setting) {
    const { field, target } = setting;
    if (wantedState(setting) || !isOn(field) || target.role !== 'radio') return;
    throw new Refusal('badValue', { target, example: 'only true. Choose another of its group' });
  },

  *moves(setting) {
    const { field, target } = setting;
    const wanted = wantedState(setting);
    setting.meanwhile = { as: 'toggled', isOn: wanted };
    const isWrong = () => isOn(field) === !wanted || isMixed(field);
    // A box with three states may have to pass through the third.
    const mayCycle = isMixed(field);
    if (isWrong()) yield click(field);
    if (isWrong() && (mayCycle || isMixed(field))) yield click(field);
    if (isWrong()) throw new Refusal('toggleIgnored', { target });
    return setting.meanwhile;
  },
};
