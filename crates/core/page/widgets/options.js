// The options that a control shows, and the one that a value means.

import { boxOf, meets } from '../dom/geometry.js';
import { absolutes, floatingElements, updateIndex } from '../dom/mutations.js';
import {
  attributeOf,
  climb,
  descend,
  firstElementOf,
  holds,
  isSaidText,
  matches,
  parentOf,
  queryAll,
  queryOne,
  rectOf,
  referencedBy,
  takesPart,
  textOf,
} from '../dom/nodes.js';
import { folded, tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { joinTexts } from '../model/text.js';
import { standInOf } from '../rules/stand-ins.js';
import { hasHandler, holdsLikeItems } from '../aria/clickable.js';
import { nameOf } from '../aria/names.js';
import { isChecked } from '../aria/states.js';
import { widgetOf, wordsIn } from '../aria/widgets.js';
import { emOf, renderedParts } from '../act/parts.js';

export const OPTION_SELECTOR = `
  [role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem], [role=radio],
  input[type=radio]
`;
const NESTED_SELECTOR = '[role=group],[role=menu],[role=treeitem],[role=menuitem]';
/** An option with no role has a label, a description and a note at most. What is larger is the list. */
const [MAX_OPTION_LINES, MAX_OPTION_TEXTS] = [5, 3];
/** More new texts than this are a new page, and each costs a walk up the tree. */
const MAX_PLAIN_OPTIONS = 2000;

/** @param {Element} element @param {Element} control @returns {boolean} Whether it is in a pop-up. */
export function floatsApart(element, control) {
  updateIndex();
  return !!climb(element, (each) => (floatingElements.has(each) || absolutes.has(each)) && !holds(each, control));
}

/**
 * The one option that a value means: by its exact label, then blind to case and accents, then by its value or a part.
 * @template T
 * @param {T[]} options
 * @param {(option: T) => string[]} textsOf Its label first.
 * @param {string} value
 * @returns {T[]} Several if the value is ambiguous.
 */
export function matchOptions(options, textsOf, value) {
  const wanted = folded(value);
  const texts = options.map(textsOf);
  /** @type {((texts: string[]) => boolean)[]} */
  const tests = [
    ([label]) => label === tidy(value),
    ([label]) => folded(label) === wanted,
    (all) => all.slice(0, 3).some((text) => folded(text) === wanted),
    // A label often ends in a description or a code, as in "Norway (+47)".
    ([label]) =>
      !!wanted &&
      /^ ?[(,:|\u2013\u2014]/.test(folded(label).startsWith(wanted) ? folded(label).slice(wanted.length) : ''),
    (all) => all.some((text) => folded(text) === wanted),
  ];
  for (const test of tests) {
    const found = options.filter((_, index) => test(texts[index]));
    if (found.length) return found;
  }
  return [];
}

/** @param {Element} option @param {string} selector @returns {Element[]} Its parts, without the options that it holds. */
export const ownParts = (option, selector) =>
  renderedParts(option, selector).filter(
    (each) => climb(parentOf(each), (up) => up === option || matches(up, NESTED_SELECTOR)) === option,
  );

/** @param {Element} option @returns {string} Its name, without those of its icons and of the options that it holds. */
export function labelOf(option) {
  const holdsMore = queryOne(option, `${NESTED_SELECTOR},[role=img][aria-label]`);
  if (!holdsMore || matches(option, '[aria-label],[aria-labelledby]')) return nameOf(option, true);
  const isOwn = (/** @type {Text} */ word) =>
    climb(parentOf(word), (up) => up === option || matches(up, NESTED_SELECTOR)) === option;
  return joinTexts(wordsIn(option).filter(isOwn)) || nameOf(option, true);
}

/** @param {Element} option @returns {string[]} Its label, its first line, its value, and its other lines. */
export function textsOfOption(option) {
  const isLine = (/** @type {Element} */ each) => getComputedStyle(each).display !== 'inline';
  const lines = ownParts(option, '*')
    .filter((each) => isLine(each) && !matches(each, NESTED_SELECTOR))
    .map((line) => tidy(textOf(line)))
    .filter(Boolean);
  return [labelOf(option), lines[0] ?? '', attributeOf(option, 'data-value') ?? '', nameOf(option, true), ...lines];
}

/** @returns {Element[]} Visible elements that hold text of their own, or are marked as options. */
export function shownTexts() {
  const found = /** @type {Set<Element>} */ (new Set());
  for (const node of descend(document.documentElement, takesPart)) {
    const isOption = node instanceof Element && matches(node, OPTION_SELECTOR);
    const element = isOption ? node : isSaidText(node) ? parentOf(node) : null;
    if (element && (isSeen(element) || standInOf(element))) found.add(element);
  }
  return [...found];
}

/**
 * @param {Element} control
 * @param {Set<Element> | null} shownBefore What showed before it was opened.
 * @param {boolean} [withSubmenus] Whether those count too that have appeared outside its own list.
 * @returns {Element[]} The options that it shows now.
 */
export function optionsOf(control, shownBefore, withSubmenus = false) {
  const owners = [control, ...queryAll(control, '[aria-controls],[aria-owns]')];
  const owned = owners.flatMap((owner) => [
    ...referencedBy(owner, 'aria-controls'),
    ...referencedBy(owner, 'aria-owns'),
  ]);
  const popups = [control, ...owned];
  const shown = shownTexts().filter((each) => each !== control);
  const { box } = widgetOf(control);
  // A tag that a choice has added to the control is no option.
  const isTag = (/** @type {Element} */ each) => !!box && holds(box, each) && meets(rectOf(each), rectOf(box));
  const fresh = shown.filter((each) => shownBefore && !shownBefore.has(each) && !isTag(each));
  const marked = (/** @type {Element[]} */ elements) => elements.filter((each) => matches(each, OPTION_SELECTOR));
  const own = marked(shown).filter((each) => popups.some((popup) => holds(popup, each)));
  if (own.length && withSubmenus) return marked(shown).filter((each) => own.includes(each) || fresh.includes(each));
  if (own.length || marked(fresh).length) return own.length ? own : marked(fresh);
  const rows = owned.flatMap((popup) => [...queryAll(popup, '[role=row]')]).filter(isSeen);
  if (rows.length) return rows;
  // With no roles, an option is the clickable thing or the list item around text that has just appeared.
  const isOption = (/** @type {Element} */ each) =>
    matches(each, 'li,a,button,label,[data-value]') || (hasHandler(each) && !holdsLikeItems(each));
  const around = (/** @type {Element} */ text) => {
    const option = climb(text, isOption);
    return option &&
      !holds(option, control) &&
      rectOf(option).height < MAX_OPTION_LINES * Math.max(rectOf(text).height, emOf(text)) &&
      renderedParts(option, '*').filter((each) => !firstElementOf(each) && tidy(textOf(each))).length <=
        MAX_OPTION_TEXTS
      ? option
      : text;
  };
  // What shows in the control's own line, such as its row's button under the pointer, is in no list.
  const line = { ...boxOf(control), left: -Infinity, right: Infinity };
  const isListed = (/** @type {Element} */ each) => !meets(rectOf(each), line) || floatsApart(each, control);
  return [...new Set(fresh.slice(0, MAX_PLAIN_OPTIONS).filter(isListed).map(around))];
}

/** @param {Element} option @returns {Element | null} The one box in it. */
export function boxIn(option) {
  const boxes = ownParts(option, 'input[type=checkbox],input[type=radio],[role=checkbox]');
  return option instanceof HTMLLabelElement ? option.control : boxes.length === 1 ? boxes[0] : null;
}

/** @param {Element} option @returns {boolean} Whether it, or the one box in it, is ticked. */
export function isTicked(option) {
  const box = boxIn(option);
  if (box && matches(option, '[role=treeitem]')) return isChecked(box) || isChecked(option);
  return (
    isChecked(option) ||
    (!!box && isChecked(box)) ||
    (matches(option, '[aria-selected=true]') && !!climb(option, (each) => matches(each, '[aria-multiselectable=true]')))
  );
}
