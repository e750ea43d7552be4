// What an element is to an agent: its role and name, or else a guess at its purpose.

import { labelsOf } from '../dom/labels.js';
import { attributeOf, childCountOf, holds, matches, parentOf, queryOne, referencedBy, textOf } from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { joinTexts, shownTexts, showsWords } from '../model/text.js';
import { drawnSwitchState } from '../rules/drawn-switch.js';
import { iconHint } from '../rules/icon-hints.js';
import { nearText } from '../rules/near-text.js';
import { paintedLinesOf } from '../rules/painted-items.js';
import { PRIVATE_USE, nameOf, named } from './names.js';
import { FIELD_ROLES, NAMED_BY_CONTENT, TEXT_ROLES, roleOf } from './roles.js';

/**
 * @typedef {object} Meaning
 * @property {string} role
 * @property {string} name
 * @property {string} icon
 * @property {string} near
 */

/** @param {Element} element @param {string} role @param {boolean} acts @returns {Meaning} */
export function meaningOf(element, role, acts) {
  // A picker that is labelled only by a part of itself would be named for its value.
  const labels = role === 'combobox' ? referencedBy(element, 'aria-labelledby') : [];
  const isNamedForValue = labels.length > 0 && labels.every((label) => label !== element && holds(element, label));
  const name = isNamedForValue ? '' : nameOf(element, NAMED_BY_CONTENT.has(role) || (acts && TEXT_ROLES.has(role)));
  const meaning = { role, name: saidOnce(name, element), icon: '', near: '' };
  if (!acts || role === 'canvas') return meaning;
  const placeholder = FIELD_ROLES.has(role) && tidy(attributeOf(element, 'placeholder') ?? '');
  if (placeholder && (name === placeholder || labelsOf(element).some(showsOnlyButtons))) {
    const isNamed = matches(element, '[aria-label],[aria-labelledby]');
    const near = isNamed || labelsOf(element).length ? '' : nearText(element, role, true);
    return isNamed ? meaning : { ...meaning, name: placeholder, near: near === name ? '' : near };
  }
  if (name) return meaning;
  const isSwitch = !FIELD_ROLES.has(role) && drawnSwitchState(element) !== null;
  if (isSwitch || FIELD_ROLES.has(role) || matches(element, 'input[type=file]')) {
    return {
      ...meaning,
      icon: isSwitch ? 'switch' : '',
      near: named(element, 'nameByNearText', nearText(element, role)),
    };
  }
  // Text that is hidden from names still tells a person what the control does, and so does a label on its wrapper.
  const wrapper = parentOf(element);
  const shown =
    tidy(joinTexts([...shownTexts(element)]).replace(PRIVATE_USE, '')) ||
    (wrapper && childCountOf(wrapper) === 1 && !roleOf(wrapper) ? tidy(attributeOf(wrapper, 'aria-label') ?? '') : '');
  const painted = shown ? '' : paintedLinesOf(wrapper).join(' ');
  if (painted) return { ...meaning, near: named(element, 'nameByNearText', painted) };
  const icon = shown ? '' : named(element, 'nameByIcon', iconHint(element));
  return { ...meaning, name: named(element, 'nameByShownText', shown), icon };
}

/** @param {Element} label @returns {boolean} Whether its only words are those of buttons, which name no field. */
const showsOnlyButtons = (label) => showsWords(label) && !showsWords(label, 'button');

/** @param {string} name @param {Element} element @returns {string} Once, if an icon or a second label repeats it. */
function saidOnce(name, element) {
  const half = name.slice(0, name.length >> 1);
  const isDoubled = !!half && name[half.length] === ' ' && name.length % 2 === 1 && name.endsWith(half);
  if (isDoubled && referencedBy(element, 'aria-labelledby').length > 1) return half;
  return isDoubled && queryOne(element, 'img,svg,[role=img]') && !tidy(textOf(element)).includes(name) ? half : name;
}
