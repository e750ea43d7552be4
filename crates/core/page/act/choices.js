// Options of native selects and of home-made drop-downs.

import { action } from '../dom/action.js';
import { isSeen, pageScroller, scrollsAlong } from '../dom/geometry.js';
import {
  attributeOf,
  climb,
  closest,
  descend,
  focusedElement,
  holds,
  isConnected,
  isSaidText,
  matches,
  parentOf,
  queryAll,
  rectOf,
  referencedBy,
  takesPart,
} from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { folded, tidy } from '../dom/text.js';
import { hasHandler, holdsLikeItems } from '../aria/clickable.js';
import { nameOf } from '../aria/names.js';
import { standInOf } from '../aria/stand-ins.js';
import { isChecked, isReadOnly } from '../aria/states.js';
import { valueOf } from '../aria/values.js';
import { identify, mentionOf, records } from '../identity/records.js';
import { textOfRow } from '../identity/rows.js';
import { aimed } from './aim.js';
import { TEXT_FIELD_SELECTOR, announceChange, reachField, textFieldOf, textIn } from './fields.js';

const OPTION_SELECTOR = `
  [role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem], [role=radio],
  input[type=radio]
`;

/**
 * The drop-down being worked, and what showed before it opened.
 * @type {{ control: Element, shown: Set<Element>, focused: Element | null } | null}
 */
let dropDown = null;

/**
 * The one option that a value means: by its exact label, then blind to case and accents, then by its value or title.
 * @template T
 * @param {T[]} options
 * @param {(option: T) => string[]} textsOf Its label first.
 * @param {string} value
 * @returns {T[]} Several if the value is ambiguous.
 */
function matchOptions(options, textsOf, value) {
  const wanted = folded(value);
  /** @type {((texts: string[]) => boolean)[]} */
  const tests = [
    ([label]) => label === tidy(value),
    ([label]) => folded(label) === wanted,
    (texts) => texts.some((text) => folded(text) === wanted),
    // A label often ends in a description or a code, as in "Norway (+47)".
    ([label]) =>
      !!wanted &&
      /^ ?[(,:|\u2013\u2014]/.test(folded(label).startsWith(wanted) ? folded(label).slice(wanted.length) : ''),
  ];
  return tests.map((test) => options.filter((option) => test(textsOf(option)))).find((found) => found.length) ?? [];
}

/** @returns {Element[]} Visible elements that hold text of their own, or are marked as options. */
function shownTexts() {
  const found = /** @type {Set<Element>} */ (new Set());
  for (const node of descend(document.documentElement, takesPart)) {
    const element =
      node instanceof Element
        ? matches(node, OPTION_SELECTOR)
          ? node
          : null
        : isSaidText(node)
          ? parentOf(node)
          : null;
    if (element && (isSeen(element) || standInOf(element))) found.add(element);
  }
  return [...found];
}

/** @param {Element} control @returns {Element[]} The options that it shows now. */
function optionsOf(control) {
  const owners = [control, ...queryAll(control, '[aria-controls],[aria-owns]')];
  const popups = [
    control,
    ...owners.flatMap((owner) => [...referencedBy(owner, 'aria-controls'), ...referencedBy(owner, 'aria-owns')]),
  ];
  const shown = shownTexts().filter((each) => each !== control);
  const fresh = shown.filter((each) => dropDown && !dropDown.shown.has(each));
  const marked = (/** @type {Element[]} */ elements) => elements.filter((each) => matches(each, OPTION_SELECTOR));
  const own = marked(shown).filter((each) => popups.some((popup) => holds(popup, each)));
  if (own.length || marked(fresh).length) return own.length ? own : marked(fresh);
  // With no roles, an option is the clickable thing or the list item around text that has just appeared.
  const isOption = (/** @type {Element} */ each) =>
    matches(each, 'li,a,button,label,[data-value]') || (hasHandler(each) && !holdsLikeItems(each));
  const around = (/** @type {Element} */ text) => {
    const option = climb(text, isOption);
    return option &&
      !holds(option, control) &&
      rectOf(option).height < 4 * rectOf(text).height + 20 &&
      fresh.filter((each) => holds(option, each)).length < 4
      ? option
      : text;
  };
  return [...new Set(fresh.slice(0, 2000).map(around))];
}

/** @param {Element} option @returns {string[]} */
const textsOfOption = (option) => [
  nameOf(option, true),
  textOfRow(option).pieces[0] ?? '',
  attributeOf(option, 'data-value') ?? '',
];

/**
 * Readies the choice on a native select, or notes what a home-made one shows before it is opened.
 * @param {{ id: number, values: string[] }} request
 * @returns {Promise<Protocol.Ready<Protocol.Choice>>}
 */
export async function readyChoice({ id, values }) {
  const reached = await reachField(id);
  const { element, record } = reached;
  const target = mentionOf(record);
  if (!(element instanceof HTMLSelectElement)) {
    dropDown = null;
    const isOpen = optionsOf(element).length > 0;
    dropDown = { control: element, shown: new Set(shownTexts()), focused: focusedElement() };
    return { aimed: aimed(reached), more: { isOpen, chosen: null } };
  }
  const was = valueOf(element, '');
  const options = [...element.options].filter((option) => !option.hidden && !matches(option, ':disabled'));
  if (values.length !== 1 && !element.multiple) throw new Refusal('oneValue', { target });
  const chosen = values.map((value) => {
    const found = matchOptions(options, (option) => [tidy(option.label), option.value], value);
    if (new Set(found.map((option) => option.value)).size === 1) return found[0];
    throw new Refusal('noOption', {
      target,
      value,
      several: found.length > 1,
      options: (found.length ? found : options).map((option) => (found.length ? option.value : option.label)),
    });
  });
  action.readiedChange = () => {
    element.focus({ preventScroll: true });
    for (const option of element.options) option.selected = chosen.includes(option);
    announceChange(element);
    // A page may move the choice elsewhere or rebuild the list; only an option that is there, unselected, was refused.
    const isUndone = chosen.some((option) => element.contains(option) && !option.selected);
    if (isUndone && valueOf(element, '') === was && element.selectedIndex >= 0) {
      throw new Refusal('reverted', { target, value: was ?? '' });
    }
  };
  return { aimed: aimed(reached), more: { isOpen: false, chosen: chosen.map((option) => option.label) } };
}

/** @param {{ value: string | null }} request With no value, it only lists. @returns {Protocol.Listed} */
export function findOption({ value }) {
  if (!dropDown) throw new Refusal('stale');
  const options = optionsOf(dropDown.control);
  const found = value === null ? [] : matchOptions(options, textsOfOption, value);
  const focused = focusedElement();
  const search =
    focused &&
    matches(focused, TEXT_FIELD_SELECTOR) &&
    (focused !== dropDown.focused || holds(dropDown.control, focused)) &&
    !isReadOnly(focused)
      ? focused
      : null;
  const [option] = found.length === 1 ? found : [];
  const list = options.length
    ? climb(
        options[0],
        (each) =>
          each !== pageScroller() &&
          scrollsAlong(each, 'y') &&
          !holds(each, /** @type {Element} */ (dropDown?.control)),
      )
    : null;
  // A long list may draw only the options in sight.
  const scrolled =
    value !== null &&
    !found.length &&
    !search &&
    !!list &&
    list.scrollTop + list.clientHeight < list.scrollHeight - 1 &&
    rectOf(/** @type {Element} */ (options.at(-1))).bottom < rectOf(list).top + list.scrollHeight - list.scrollTop - 40;
  if (scrolled) list.scrollBy({ top: list.clientHeight, behavior: 'instant' });
  return {
    option: option ? mentionOf(identify(option)) : null,
    several: found.length > 1,
    search: search && identify(search).id,
    scrolled,
    selected:
      !!option &&
      (isChecked(option) ||
        (matches(option, '[aria-selected=true]') && !!closest(option, '[aria-multiselectable=true]'))),
    options: (found.length ? found : options).map((each) => nameOf(each, true)),
  };
}

/** @returns {Protocol.ListState} Whether the drop-down is still open, and what it shows as its value. */
export function choiceState() {
  const control = dropDown?.control;
  if (!control || !isConnected(control)) return { isOpen: false, toggle: null };
  const isOpen =
    !matches(control, '[role=listbox],[role=radiogroup],[role=tree],[role=menu],[aria-expanded=false]') &&
    optionsOf(control).some(
      (option) => !dropDown?.shown.has(option) && matches(option, `${OPTION_SELECTOR},li,a,[data-value]`),
    );
  return { isOpen, toggle: isOpen && !textFieldOf(control) ? identify(control).id : null };
}

/** @returns {number} The id of what opens the drop-down: itself, or the box around a field that is too small to hit. */
export function choiceOpener() {
  if (!dropDown || !isConnected(dropDown.control)) throw new Refusal('stale');
  const { control } = dropDown;
  const isTiny = (/** @type {Element} */ each) => rectOf(each).width < 12 || rectOf(each).height < 6;
  return identify(climb(control, (each) => !isTiny(each)) ?? control).id;
}

/** @returns {null} Closes a list by taking the focus from it. Escape might cancel the choice, or close a dialog. */
export function leaveChoice() {
  const focused = focusedElement();
  if (focused instanceof HTMLElement) focused.blur();
  return null;
}

/**
 * @param {{ id: number }} request An option whose click changed no node.
 * @returns {boolean} Whether nothing else shows that it was taken.
 */
export function isIgnored({ id }) {
  const option = records.get(id)?.element.deref();
  const field = dropDown && textFieldOf(dropDown.control);
  return (
    !!option &&
    isSeen(option) &&
    !isChecked(option) &&
    !matches(option, '[aria-selected=true]') &&
    !(field && textIn(field))
  );
}
