// The browser's own date, time, colour and range fields. They take no keys in a form that is the same in every locale,
// so their value is set and announced.

import { rectOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { announceChange, setValue, textFieldOf } from '../act/fields.js';
import { checkWritable } from './entering.js';
import { isExact, judge } from './judge.js';
import { checkNumber, valueMadeOf } from './number.js';
import { BY_SCRIPT, after } from './setting.js';

/** @import { Widget } from './setting.js' */

const EXAMPLES = new Map(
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

/** @param {Element} field @param {'down' | 'up'} way Many pages save a slider only when it is released. */
function announcePointer(field, way) {
  const { x, y, width, height } = rectOf(field);
  const init = { bubbles: true, composed: true, clientX: x + width / 2, clientY: y + height / 2 };
  field.dispatchEvent(new PointerEvent(`pointer${way}`, { ...init, pointerType: 'mouse', isPrimary: true }));
  field.dispatchEvent(new MouseEvent(`mouse${way}`, init));
}

/** @param {Element} field @returns {string} */
const read = (field) => /** @type {HTMLInputElement} */ (field).value;

/** @type {Widget} */
export const nativeValue = {
  match(element, { place }) {
    const field = textFieldOf(element);
    return place === 'whole' && field instanceof HTMLInputElement && EXAMPLES.has(field.type) ? field : null;
  },
  read,
  takesSecrets: true,

  async check(setting) {
    const [field, wanted] = [/** @type {HTMLInputElement} */ (setting.field), setting.text.trim()];
    await checkWritable(setting);
    if (field.type === 'range') checkNumber(setting);
    else if (field.type === 'color' ? !/^#[\da-f]{6}$/i.test(wanted) : wanted && !valueMadeOf(field, wanted)) {
      throw new Refusal('badValue', { target: setting.target, example: `a value like ${EXAMPLES.get(field.type)}` });
    }
  },

  async *moves(setting) {
    const field = /** @type {HTMLInputElement} */ (setting.field);
    const reading = () => /** @type {const} */ ({ as: 'line', now: read(field) });
    field.focus({ preventScroll: true });
    if (isExact(setting, reading())) return judge(setting, reading());
    yield BY_SCRIPT;
    if (field.type === 'range') announcePointer(field, 'down');
    setValue(field, setting.text.trim());
    announceChange(field);
    await after('frame');
    if (field.type === 'range') announcePointer(field, 'up');
    return judge(setting, reading());
  },
};
