// A group of radios, such as a size or a rating. Any one of them takes the label or the value of another.

import { attributeOf, closest, matches, queryAll, rootOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nameOf } from '../aria/names.js';
import { roleOf } from '../aria/roles.js';
import { isDisabled } from '../aria/states.js';
import { standInOf } from '../rules/stand-ins.js';
import { isSeen } from '../model/sight.js';
import { matchOptions } from './options.js';
import { isOn } from './toggle.js';

/** @import { Setting, Widget } from './setting.js' */

/** @param {Element} radio @returns {Element[]} Those that can be seen: https://html.spec.whatwg.org/#radio-button-group */
function groupOf(radio) {
  const group = closest(radio, '[role=radiogroup]');
  const all =
    radio instanceof HTMLInputElement && radio.name
      ? [...rootOf(radio).querySelectorAll('input')].filter((it) => it.name === radio.name && it.form === radio.form)
      : [...(group ? queryAll(group, 'input,[role=radio]') : [radio])];
  return all.filter((each) => roleOf(each) === 'radio' && (isSeen(each) || !!standInOf(each)));
}

const labelOf = (/** @type {Element} */ radio) => nameOf(radio, true);

/** @param {Setting} setting @returns {Element} */
function wantedRadio({ field, text, target }) {
  const radios = groupOf(field);
  const textsOf = (/** @type {Element} */ each) => [
    labelOf(each),
    (matches(each, 'input') ? attributeOf(each, 'value') : null) ?? labelOf(each),
  ];
  const found = matchOptions(radios, textsOf, text);
  if (found.length === 1 && isDisabled(found[0])) throw new Refusal('optionDisabled', { target, value: text });
  if (found.length === 1) return found[0];
  const options = (found.length ? found : radios).map(labelOf);
  throw new Refusal('noOption', { target, value: text, several: found.length > 1, options });
}

/** @type {Widget} */
export const radios = {
  match: (element, { intent }) => (intent === 'select' && roleOf(element) === 'radio' ? element : null),
  read: (field) => groupOf(field).filter(isOn).map(labelOf).join(),
  check: wantedRadio,
  mayBeHidden: true,

  async *moves(setting) {
    const radio = wantedRadio(setting);
    setting.meanwhile = { as: 'chosen', labels: [labelOf(radio)] };
    yield* setting.set(radio, 'true', 'fill');
    return setting.meanwhile;
  },
};

/* Applies: another radio of the same group, by its label or its value
<label><input type=radio name=size value=s>Small</label><label><input type=radio name=size value=l>Large</label>
<label><input type=radio name=fries>Large</label>
<div role=radiogroup onclick="for (const it of this.children) it.ariaChecked = it === event.target">
<b role=radio aria-checked=true>Air</b><b role=radio aria-checked=false>Sea</b></div>
> select radio "Small" <- large
= radio "Large" [checked]
> select radio "Small" <- s
= radio "Small" [checked]
> select radio "Air" <- Sea
= radio "Sea" [checked]
*/

/* Does not apply: a radio of another group, a disabled one, and one that the page keeps off
<label><input type=radio name=size>Small</label><label><input type=radio name=size disabled>Huge</label>
<label><input type=radio name=size onclick="return false">Tiny</label><label><input type=radio name=fries>Large</label>
> select radio "Small" <- Large
= not done
> select radio "Small" <- Huge
= disabled
> select radio "Small" <- Tiny
= did not change
*/
