// Choosing in native selects and in home-made drop-downs, and reading back what they hold.

import { action } from '../dom/action.js';
import { isSeen, scrollsAlong } from '../dom/geometry.js';
import { absolutes, floatingElements, updateIndex } from '../dom/mutations.js';
import { climb, focusedElement, holds, isConnected, matches, parentOf, rectOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSealed } from '../dom/seals.js';
import { folded, tidy } from '../dom/text.js';
import { nameOf } from '../aria/names.js';
import { roleOf } from '../aria/roles.js';
import { standInOf } from '../aria/stand-ins.js';
import { isDisabled, isReadOnly } from '../aria/states.js';
import { valueOf } from '../aria/values.js';
import { drawnChoice, joinWords, widgetOf, wordsIn } from '../aria/widgets.js';
import { identify, mentionOf, records } from '../identity/records.js';
import { aimed, findPoint, retry } from './aim.js';
import { parseDate } from './dates.js';
import { TEXT_FIELD_SELECTOR, announceChange, reachField, textFieldOf, textIn } from './fields.js';
import { OPTION_SELECTOR, isTicked, matchOptions, optionsOf, shownTexts, textsOfOption } from './options.js';

/** @import { Mention } from '../identity/records.js' */

/**
 * The drop-down being worked.
 * @typedef {object} DropDown
 * @property {Element} control
 * @property {Set<Element>} shown What showed before it opened.
 * @property {Element | null} focused
 * @property {boolean} wasOpen
 * @property {string[]} was What it held at first.
 * @property {string} typed What its own text field held at first.
 * @property {string[]} held What it held just before the last option was clicked.
 * @property {string[]} others The labels of the other options, at that time.
 * @property {boolean} hasPicked After a choice, what floats with no role may be its result and not the list.
 * @property {string} sought The value that the list is being paged for.
 * @property {string} lastPage The options that showed before the last turn of the wheel.
 */

/** @type {DropDown | null} */
let dropDown = null;

/** @returns {DropDown} */
function current() {
  if (!dropDown || !isConnected(dropDown.control)) throw new Refusal('stale');
  return dropDown;
}

/** @param {Element} control @returns {string} What its own text field shows. It may be a search, and not a choice. */
function typedIn(control) {
  const field = textFieldOf(control);
  return (field && !isReadOnly(field) && textIn(field)) || '';
}

/** @param {Element} control @returns {string[]} The labels that it draws as chosen. */
function heldBy(control) {
  if (matches(control, '[role=listbox],[role=radiogroup],[role=tree],[role=menu]')) return [];
  const field = textFieldOf(control);
  const own = field && isReadOnly(field) ? textIn(field) : '';
  const widget = widgetOf(control);
  const drawn = widget.kind === 'picker' ? drawnChoice(widget).chosen : field ? [] : [joinWords(wordsIn(control))];
  return [...new Set([...drawn, own ?? ''])].filter(Boolean);
}

/** @param {string[]} labels @param {string} label @returns {boolean} */
const hasLabel = (labels, label) => labels.some((each) => folded(each) === folded(label));

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 * @param {Mention} target
 * @returns {HTMLOptionElement[]}
 */
function nativeOptions(select, values, target) {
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

/** @param {HTMLSelectElement} select @param {HTMLOptionElement[]} chosen @param {Mention} target */
function commitOptions(select, chosen, target) {
  const was = valueOf(select, '') ?? '';
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = chosen.includes(option);
  announceChange(select);
  // A page may move the choice elsewhere or rebuild the list; only an option that is there, unselected, was refused.
  const isUndone = chosen.some((option) => select.contains(option) && !option.selected);
  if (isUndone && valueOf(select, '') === was && select.selectedIndex >= 0) {
    throw new Refusal('reverted', { target, value: was });
  }
}

/** @param {HTMLDataListElement} list @param {string} value @param {Mention} target @returns {string} What to type. */
function suggestion(list, value, target) {
  const options = [...list.options].filter((option) => !option.disabled);
  const found = matchOptions(options, (option) => [option.value, tidy(option.label)], value);
  if (found.length === 1) return found[0].value;
  const listed = (found.length ? found : options).map((option) => option.value);
  throw new Refusal('noOption', { target, value, several: found.length > 1, options: listed });
}

/**
 * Readies the choice on a native select, or notes what a home-made one shows before it is opened.
 * @param {Protocol.On<Protocol.ReadyChoice>} request
 * @returns {Promise<Protocol.Ready<Protocol.Choice>>}
 */
export async function readyChoice({ id, values }) {
  const reached = await reachField(id);
  const { element, record } = reached;
  const target = mentionOf(record);
  if (element instanceof HTMLSelectElement) {
    const chosen = await retry(() => nativeOptions(element, values, target));
    const isSet = [...element.options].every((option) => option.selected === chosen.includes(option));
    const result = aimed(reached);
    action.readiedChange = () => commitOptions(element, chosen, target);
    return { aimed: result, more: { kind: 'native', labels: chosen.map((option) => option.label), isSet } };
  }
  const list = element instanceof HTMLInputElement && element.list?.options.length ? element.list : null;
  const isDate =
    matches(element, 'input[readonly]') && !!parseDate(values[0] ?? '')?.day && record.meaning.role !== 'combobox';
  if (list || isDate || /^(slider|spinbutton)$/.test(record.meaning.role)) {
    if (values.length !== 1) throw new Refusal('oneValue', { target });
    const text = list ? await retry(() => suggestion(list, values[0], target)) : values[0];
    return { aimed: aimed(reached), more: { kind: 'text', text } };
  }
  // A click would use these, and open nothing.
  const isPlain =
    /checkbox|radio$|switch/.test(record.meaning.role) || matches(element, '[type=submit],[aria-pressed]');
  if (isPlain && !matches(element, '[aria-haspopup],[aria-expanded]')) throw new Refusal('notList', { target });
  const control = (record.meaning.role === 'option' && climb(element, (each) => roleOf(each) === 'listbox')) || element;
  const wasOpen = optionsOf(control, null).length > 0;
  const [was, typed] = [heldBy(control), typedIn(control)];
  const shown = new Set(shownTexts());
  dropDown = {
    control,
    shown,
    focused: focusedElement(),
    wasOpen,
    was,
    typed,
    held: was,
    others: [],
    hasPicked: false,
    sought: '',
    lastPage: '',
  };
  const held =
    roleOf(control) === 'combobox' ? values.map((value) => was.find((each) => hasLabel([each], value)) ?? null) : [];
  return { aimed: aimed(reached), more: { kind: 'list', isOpen: wasOpen, held } };
}

/** @param {Element} option @returns {boolean} In a plain list, `aria-selected` may mean no more than highlighted. */
function isChosen(option) {
  const { control, wasOpen, was, typed } = current();
  const label = nameOf(option, true);
  if (isTicked(option)) return true;
  if (!matches(option, '[aria-selected=true]')) return false;
  return matches(control, '[role=listbox]') || (!wasOpen && hasLabel([...was, typed], label));
}

/**
 * Brings more of a list into sight: first its start, and then page after page. It may draw only what is in sight.
 * @param {Element[]} options
 * @param {string} value
 * @returns {Protocol.Paging}
 */
function pageList(options, value) {
  const state = current();
  const [first, last] = [options[0], options[options.length - 1]];
  const clips = (/** @type {Element} */ each) =>
    each.scrollHeight > each.clientHeight + 4 &&
    each.clientHeight > rectOf(first).height &&
    getComputedStyle(each).overflowY !== 'visible';
  const list = climb(parentOf(first), (each) => holds(each, parentOf(state.control)) || clips(each));
  if (!list || holds(list, parentOf(state.control))) return { by: 'nothing' };
  const isNew = state.sought !== value;
  const [from, page] = [list.scrollTop, options.map(textOf).join('\n')];
  state.sought = value;
  const below = Math.max(rectOf(last).top - rectOf(list).top - rectOf(last).height, list.clientHeight * 0.8);
  list.scrollTo({ top: isNew && from > 0 ? 0 : from + below, behavior: 'instant' });
  if (list.scrollTop !== from) return { by: 'script' };
  if (scrollsAlong(list, 'y') || (!isNew && page === state.lastPage)) return { by: 'nothing' };
  state.lastPage = page;
  const { x, y, width, height } = rectOf(list);
  return { by: 'wheel', point: { x: x + width / 2, y: y + height / 2 }, pixels: height * 0.8 };
}

/** @param {Protocol.FindOption} request @returns {Protocol.Listed} */
export function findOption({ value, pages }) {
  const state = current();
  const options = optionsOf(state.control, state.shown);
  const matching = value === null ? [] : matchOptions(options, textsOfOption, value);
  const found =
    matching.length > 1 && !matching.every(isDisabled) ? matching.filter((each) => !isDisabled(each)) : matching;
  const focused = focusedElement();
  const isSearch =
    !!focused &&
    matches(focused, TEXT_FIELD_SELECTOR) &&
    (focused !== state.focused || holds(state.control, focused)) &&
    !isReadOnly(focused) &&
    !matches(focused, '[inputmode=none]');
  const [option] = found.length === 1 ? found : [];
  const labels = (found.length ? found : options).map((each) => nameOf(each, true));
  if (option) {
    state.hasPicked = true;
    state.held = heldBy(state.control);
    state.others = options.filter((each) => each !== option).map((each) => nameOf(each, true));
  }
  const mayPage = value !== null && (pages || !isSearch) && !found.length && options.length > 0;
  return {
    option: option ? { ...mentionOf(identify(option)), name: labels[0] } : null,
    isChosen: !!option && isChosen(option),
    isDisabled: !!option && isDisabled(option),
    several: found.length > 1,
    // What a search replaces is typed back afterwards, and would then have no seal.
    search: isSearch && !isSealed(focused) ? { id: identify(focused).id, text: textIn(focused) ?? '' } : null,
    paging: mayPage ? pageList(options, value) : { by: 'nothing' },
    options: labels,
    opensByKey: matches(state.control, '[role=combobox],[aria-haspopup],[aria-autocomplete]'),
  };
}

/** @param {Protocol.On<Protocol.CheckChoice>} request The option that was clicked. @returns {Protocol.Verdict} */
export function checkChoice({ id, label }) {
  if (!dropDown || !isConnected(dropDown.control)) return { is: 'unknown' };
  const { control, held: before, typed, others } = dropDown;
  const option = records.get(id)?.element.deref();
  const isThere = !!option && isConnected(option) && isSeen(option);
  const now = [...heldBy(control), typedIn(control)].filter(Boolean);
  if (hasLabel(now, label) || (isThere && (isTicked(option) || matches(option, '[aria-selected=true]')))) {
    return { is: 'held' };
  }
  if (hasLabel([...before, typed], label)) return { is: 'unchosen' };
  const isAsBefore = now.join() === [...before, typed].filter(Boolean).join();
  if (isThere) return { is: isAsBefore ? 'untouched' : 'unknown' };
  // A menu's button keeps its name whatever is chosen. A list that still shows another of its options has refused.
  const keepsOther = isAsBefore && now.length === 1 && hasLabel(others, now[0]) && roleOf(control) === 'combobox';
  return keepsOther && !isOpen() ? { is: 'kept', value: now[0] } : { is: 'unknown' };
}

/** @returns {boolean} */
function isOpen() {
  const { control, shown, hasPicked } = current();
  if (matches(control, '[role=listbox],[role=radiogroup],[role=tree],[role=menu],[aria-expanded=false]')) return false;
  const isPopup = (/** @type {Element} */ each) =>
    (floatingElements.has(each) || absolutes.has(each)) && !holds(each, control);
  const isNew = (/** @type {Element} */ option) =>
    !shown.has(option) &&
    (matches(option, `${OPTION_SELECTOR},li,a,label,[data-value]`) || (!hasPicked && !!climb(option, isPopup)));
  updateIndex();
  return matches(control, '[aria-expanded=true]') || optionsOf(control, shown).some(isNew);
}

/** @returns {Protocol.ListState} */
export function choiceState() {
  if (!dropDown || !isConnected(dropDown.control)) {
    return { isOpen: false, toggle: null, isField: false, hasChanged: true };
  }
  const { control, was, typed } = dropDown;
  const isField = !!textFieldOf(control);
  const closesByClick = !isField && isOpen() && !!findPoint(control, null).point;
  return {
    isOpen: isOpen(),
    toggle: closesByClick ? identify(control).id : null,
    isField,
    hasChanged: heldBy(control).join() !== was.join() || typedIn(control) !== typed,
  };
}

/** @returns {number} The id of what opens the drop-down: itself, or the box around a field that is too small to hit. */
export function choiceOpener() {
  const { control } = current();
  const isTiny = (/** @type {Element} */ each) => rectOf(each).width < 12 || rectOf(each).height < 6;
  return identify(standInOf(control) ? control : (climb(control, (each) => !isTiny(each)) ?? control)).id;
}

/** @returns {null} Closes a list by taking the focus from it. */
export function leaveChoice() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement) focused.blur();
  return null;
}
