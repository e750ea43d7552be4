// A home-made drop-down, list box or menu. What is chosen already is left alone.

import { action } from '../dom/action.js';
import { causedChanges } from '../dom/mutations.js';
import { climb, isConnected, matches } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSeen } from '../model/sight.js';
import { joinTexts } from '../model/text.js';
import { roleOf } from '../aria/roles.js';
import { isDisabled, isReadOnly } from '../aria/states.js';
import { drawnChoice, widgetOf, wordsIn } from '../aria/widgets.js';
import { identify, mentionOf } from '../identity/records.js';
import { textFieldOf, textIn } from '../act/fields.js';
import { parseDate } from './dates.js';
import { isSameLabel } from './judge.js';
import { List, STANDING_SELECTOR } from './list.js';
import { steppedFieldOf } from './number.js';
import { boxIn, isTicked, labelOf } from './options.js';
import { follow } from './paths.js';
import { segmentsAround } from './segments.js';
import { attempt, click } from './setting.js';

/** @import { Moves, Setting, Widget } from './setting.js' */

/** @param {Element} control @returns {string} What its own text field shows. It may be a search, and not a choice. */
function typedIn(control) {
  const field = textFieldOf(control);
  return (field && !isReadOnly(field) && textIn(field)) || '';
}

/** @param {Element} control @returns {string[]} The labels that it draws as chosen. */
function heldBy(control) {
  if (matches(control, STANDING_SELECTOR)) return [];
  const field = textFieldOf(control);
  const own = field && isReadOnly(field) ? textIn(field) : '';
  const widget = widgetOf(control);
  const drawn = widget.kind === 'picker' ? drawnChoice(widget).chosen : field ? [] : [joinTexts(wordsIn(control))];
  return [...new Set([...drawn, own ?? ''])].filter(Boolean);
}

/** @param {string[]} labels @param {string} label @returns {boolean} */
const hasLabel = (labels, label) => labels.some((each) => isSameLabel(each, label));

/**
 * @param {List} list
 * @param {Element} option
 * @param {string} typed What the control's own field held before any search.
 * @returns {Moves<boolean>} Whether the click took back a choice that the option had not owned up to.
 */
function* clickOption(list, option, typed) {
  const { control } = list;
  const [label, mention] = [labelOf(option), mentionOf(identify(option))];
  const before = [...heldBy(control), typed].filter(Boolean);
  const others = list.options().map(labelOf);
  // A click on a tree's node may open it or show it, and only its box ticks it.
  const box = matches(option, '[role=treeitem]') ? boxIn(option) : null;
  yield click(box ?? option);
  if (box && isConnected(box) && isSeen(option) && !isTicked(option)) {
    throw new Refusal('toggleIgnored', { target: mention });
  }
  if (!isConnected(control)) return false;
  const isThere = isConnected(option) && isSeen(option);
  const now = [...heldBy(control), typedIn(control)].filter(Boolean);
  if (hasLabel(now, label) || (isThere && (isTicked(option) || matches(option, '[aria-selected=true]')))) return false;
  if (hasLabel(before, label)) return true;
  if (now.join() !== before.join()) return false;
  if (isThere && causedChanges === action.changesAtStart) {
    throw new Refusal('clickIgnored', { target: { ...mention, name: label } });
  }
  // A menu's button keeps its name whatever is chosen. A list that still shows another of its options has refused.
  if (!isThere && now.length === 1 && hasLabel(others, now[0]) && roleOf(control) === 'combobox' && !list.isOpen()) {
    throw new Refusal('reverted', { target: list.setting.target, value: now[0] });
  }
  return false;
}

/** @param {List} list @returns {Moves<Protocol.Held>} */
async function* chooseAll(list) {
  const { control, setting } = list;
  const { wish, target } = setting;
  const [was, typed] = [heldBy(control), typedIn(control)];
  // In a plain list, `aria-selected` may mean no more than highlighted.
  const isChosen = (/** @type {Element} */ option) =>
    isTicked(option) ||
    (matches(option, '[aria-selected=true]') &&
      (matches(control, '[role=listbox]') || (!list.wasOpen && hasLabel([...was, typed], labelOf(option)))));
  const labels = /** @type {string[]} */ ([]);
  for (const [index, value] of wish.values.entries()) {
    labels[index] = (roleOf(control) === 'combobox' && was.find((each) => isSameLabel(each, value))) || '';
    for (let clicks = 0, isWanting = !labels[index]; isWanting && clicks < 2; clicks++) {
      yield* list.open();
      const { option, label } = yield* follow(list, value);
      list.hasPicked = true;
      labels[index] = label;
      if (isChosen(option)) break;
      if (isDisabled(option)) throw new Refusal('optionDisabled', { target, value: labels[index] });
      // The last click may end the page.
      if (labels.length === wish.values.length) setting.meanwhile = { as: 'chosen', labels };
      isWanting = yield* clickOption(list, option, typed);
      list.search = null;
    }
  }
  return (setting.meanwhile = { as: 'chosen', labels });
}

/** @param {Setting} setting @param {unknown} error @returns {boolean} Whether it is a combobox that takes any text. */
function takesFreeText({ wish, field }, error) {
  const input = textFieldOf(field);
  const facts = error instanceof Refusal ? /** @type {Protocol.Refusal} */ (error.facts) : null;
  const showsNothing = facts?.why === 'noOption' && !facts.options.length;
  return showsNothing && wish.intent === 'fill' && wish.values.length === 1 && !!input && !isReadOnly(input);
}

/** @param {List} list @returns {Moves<Protocol.Held>} Leaves it closed, whatever comes of the choice. */
export async function* chooseFrom(list) {
  const { setting } = list;
  setting.meanwhile = null;
  try {
    const held = yield* chooseAll(list);
    yield* list.close();
    return held;
  } catch (error) {
    yield* attempt(list.close());
    if (!takesFreeText(setting, error)) throw error;
    return yield* setting.set(setting.element, setting.text);
  }
}

/** @type {Widget} */
export const picker = {
  match(element, { intent, values }) {
    if (intent === 'type') return null;
    const role = roleOf(element);
    const isDate = role !== 'combobox' && matches(element, 'input[readonly]') && parseDate(values[0] ?? '')?.day;
    const isList =
      intent === 'select'
        ? !isDate && !/^(slider|spinbutton)$/.test(role)
        : (!textFieldOf(element) || (role === 'combobox' && !matches(element, 'input[list]'))) &&
          !steppedFieldOf(element) &&
          !segmentsAround(element).length;
    if (!isList) return null;
    return (role === 'option' && climb(element, (each) => roleOf(each) === 'listbox')) || element;
  },
  read: (control) => [...heldBy(control), typedIn(control)].join(),
  takesSeveral: true,

  check({ wish, element, target }) {
    // A click would use these, and open nothing.
    const isPlain = /checkbox|radio$|switch/.test(target.role) || matches(element, '[type=submit],[aria-pressed]');
    if (isPlain && !matches(element, '[aria-haspopup],[aria-expanded]')) throw new Refusal('notList', { target });
    if (!wish.values.length) throw new Refusal('badValue', { target, example: 'at least one value' });
  },

  moves: (setting) => chooseFrom(new List(setting)),
};
