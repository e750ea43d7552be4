// The browser's own lists: a `select`, and the suggestions of a `datalist`.

import { matches } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { tidy } from '../dom/text.js';
import { valueOf } from '../aria/values.js';
import { retry } from '../act/aim.js';
import { announceChange } from '../act/fields.js';
import { matchOptions } from './options.js';
import { BY_SCRIPT } from './setting.js';

/** @import { Setting, Widget } from './setting.js' */

/** @param {Setting} setting @returns {HTMLOptionElement[]} */
function wantedOptions({ field, wish: { values }, target }) {
  const select = /** @type {HTMLSelectElement} */ (field);
  if (values.length !== 1 && !select.multiple) throw new Refusal('oneValue', { target });
  const options = [...select.options].filter((option) => !option.hidden);
  const isOffered = (/** @type {HTMLOptionElement} */ option) => !matches(option, ':disabled');
  const textsOf = (/** @type {HTMLOptionElement} */ option) => [tidy(option.label), option.value];
  return values.map((value) => {
    const found = matchOptions(options.filter(isOffered), textsOf, value);
    if (new Set(found.map((option) => option.value)).size === 1) return found[0];
    const [disabled] = found.length ? [] : matchOptions(options, textsOf, value);
    if (disabled) throw new Refusal('optionDisabled', { target, value: disabled.label });
    const listed = found.length
      ? found.map((option) => option.value)
      : options.filter(isOffered).map(({ label }) => label);
    throw new Refusal('noOption', { target, value, several: found.length > 1, options: listed });
  });
}

/** @type {Widget} */
export const nativeSelect = {
  match: (element, { intent }) => (intent !== 'type' && element instanceof HTMLSelectElement ? element : null),
  read: (field) => valueOf(field, ''),
  check: (setting) => retry(() => wantedOptions(setting)),
  takesSeveral: true,

  *moves(setting) {
    const { was, target } = setting;
    const [select, chosen] = [/** @type {HTMLSelectElement} */ (setting.field), wantedOptions(setting)];
    setting.meanwhile = { as: 'chosen', labels: chosen.map((option) => option.label) };
    if ([...select.options].every((option) => option.selected === chosen.includes(option))) return setting.meanwhile;
    yield BY_SCRIPT;
    select.focus({ preventScroll: true });
    for (const option of select.options) option.selected = chosen.includes(option);
    announceChange(select);
    // A page may move the choice elsewhere or rebuild the list; only an option that is there, unselected, was refused.
    const isUndone = chosen.some((option) => select.contains(option) && !option.selected);
    if (isUndone && valueOf(select, '') === was && select.selectedIndex >= 0) {
      throw new Refusal('reverted', { target, value: was ?? '' });
    }
    return setting.meanwhile;
  },
};

/** @param {Setting} setting @returns {string} What to type. */
function suggestion({ field, text, target }) {
  const { list } = /** @type {HTMLInputElement} */ (field);
  const options = [...(list?.options ?? [])].filter((option) => !option.disabled);
  const found = matchOptions(options, (option) => [option.value, tidy(option.label)], text);
  if (found.length === 1) return found[0].value;
  const listed = (found.length ? found : options).map((option) => option.value);
  throw new Refusal('noOption', { target, value: text, several: found.length > 1, options: listed });
}

/** @type {Widget} */
export const suggestions = {
  match: (element, { intent }) =>
    intent === 'select' && element instanceof HTMLInputElement && element.list?.options.length ? element : null,
  read: (field) => /** @type {HTMLInputElement} */ (field).value,
  check: (setting) => retry(() => suggestion(setting)),
  moves: (setting) => setting.set(setting.field, suggestion(setting)),
};
