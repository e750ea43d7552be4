// Follows a path such as `File > Export > CSV` through menus, trees and cascades.

import { rectOfText } from '../dom/geometry.js';
import { attributeOf, closest, holds, matches, parentOf, rectOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isDisabled } from '../aria/states.js';
import { wordsIn } from '../aria/widgets.js';
import { identify } from '../identity/records.js';
import { emOf } from '../act/parts.js';
import { isSameLabel } from './judge.js';
import { labelOf, matchOptions, optionsOf, ownParts, textsOfOption } from './options.js';
import { SETTLE, attempt, click, press } from './setting.js';

/** @import { List } from './list.js' */
/** @import { Moves } from './setting.js' */

const LIST_SELECTOR = 'ul,ol,[role=menu],[role=menubar],[role=listbox],[role=tree]';

/** @param {Element} option @returns {Element} */
const listOf = (option) => closest(option, LIST_SELECTOR) ?? parentOf(option) ?? option;

/** @param {Element} option @returns {number} How far its label stands from the start of the line, in em. */
function indentOf(option) {
  const [word] = wordsIn(option);
  const { left, right } = word ? rectOfText(word) : rectOf(option);
  return (getComputedStyle(option).direction === 'rtl' ? -right : left) / emOf(option);
}

/** @param {Element} option @param {Element} other @returns {boolean} Whether it is of a lower level, in the same list. */
function isBelow(option, other) {
  const [level, otherLevel] = [option, other].map((each) => Number(attributeOf(each, 'aria-level')));
  if (level && otherLevel) return level > otherLevel;
  if (listOf(option) !== listOf(other)) return holds(listOf(other), option);
  // A tree that draws its rows flat indents each level by a letter or more. An icon alone may shift a menu's label.
  return matches(option, '[role=treeitem]') && (holds(other, option) || indentOf(option) > indentOf(other) + 0.5);
}

/** @param {Element[]} options @param {string} name @returns {Element[]} Those that it means, of the highest level. */
function named(options, name) {
  const found = matchOptions(options, textsOfOption, name);
  return found.filter((option) => !found.some((other) => other !== option && isBelow(option, other)));
}

/** @param {List} list @param {string[]} path @returns {Element[]} The options that show at its end. */
function optionsAt(list, path) {
  const all = list.options(true);
  const passed = /** @type {Element[]} */ ([]);
  return path.reduce((options, name) => {
    const [parent] = named(options, name);
    if (!parent || matches(parent, '[aria-expanded=false]')) return [];
    passed.push(listOf(parent));
    const later = all.slice(all.indexOf(parent) + 1);
    const end = later.findIndex((each) => !isBelow(each, parent));
    const below = end < 0 ? later : later.slice(0, end);
    const own = below.length ? below : optionsOf(parent, null);
    if (own.length || matches(parent, '[role=treeitem]')) return own;
    // A submenu or a cascade's next column is a list of its own.
    const apart = all.filter((each) => !passed.some((level) => holds(level, each)));
    return apart.filter((each) => holds(listOf(apart[0]), each));
  }, all);
}

/** @param {Element} item @param {Element[]} all @returns {boolean} By its role, or where none says so, by an arrow. */
function leadsOn(item, all) {
  const says = (/** @type {Element} */ each) =>
    matches(each, '[aria-expanded],[aria-haspopup]:not([aria-haspopup=false])');
  if (all.some(says)) return says(item);
  const word = wordsIn(item).at(-1);
  const follows = (/** @type {Element} */ icon) => !!word && rectOf(icon).left >= rectOfText(word).right;
  return ownParts(item, 'svg,i,img').some(follows) || /[>›»▸▶►]\s*$/.test(textOf(item));
}

/** @param {Element} branch @param {() => Element[]} children @returns {Moves} */
async function* openBranch(branch, children) {
  const isOpen = () => children().length > 0;
  if (matches(branch, '[role=treeitem]')) {
    // A click on its label may choose it, and one on the icon before that opens it.
    const icon = ownParts(branch, 'svg,i,img,button,[role=button]').find(
      (each) => !closest(each, '[role=checkbox],label'),
    );
    const [word] = wordsIn(branch);
    const leads = icon && word && icon.compareDocumentPosition(word) === Node.DOCUMENT_POSITION_FOLLOWING;
    if (!isOpen() && leads) yield* attempt([click(icon)]);
    if (!isOpen() && branch instanceof HTMLElement && matches(branch, '[tabindex]')) {
      branch.focus({ preventScroll: true });
      yield* [press(['ArrowRight']), SETTLE];
    }
  } else if (!matches(branch, '[aria-expanded=true]') || !isOpen()) {
    // What shows beside it may belong to another item.
    const before = children().map(labelOf).join();
    yield { move: 'hover', id: identify(branch).id };
    const hasOpened =
      isOpen() && (matches(branch, '[aria-expanded=true]') || children().map(labelOf).join() !== before);
    if (!hasOpened) yield click(branch);
  }
  if (!isOpen()) yield click(branch);
}

/**
 * @param {List} list It is open.
 * @param {string} value A label, or a path of them.
 * @returns {Moves<{ option: Element, label: string }>}
 */
export async function* follow(list, value) {
  const { target } = list.setting;
  const top = list.options();
  const names = value.split(/\s+>\s+/);
  // A path may begin with the menu's own button.
  if (names.length > 1 && !named(top, names[0]).length && isSameLabel(names[0], target.name)) names.shift();
  // A label may hold the sign too, as in "Price > 100".
  const branches =
    named(top, names[0]).length > 0 || top.some((each) => matches(each, '[aria-expanded],[aria-haspopup]'));
  if (names.length < 2 || !branches || named(top, value).length) {
    const option = yield* list.find(names.length < 2 ? names[0] : value);
    return { option, label: labelOf(option) };
  }
  const path = /** @type {string[]} */ ([]);
  for (;;) {
    const name = names[path.length];
    const option = yield* list.find(name, () => {
      const options = optionsAt(list, path);
      const found = named(options, name);
      return found.length ? found : options;
    });
    path.push(labelOf(option));
    if (path.length === names.length) return { option, label: path.join(' > ') };
    if (isDisabled(option)) throw new Refusal('optionDisabled', { target, value: path.join(' > ') });
    const children = () => optionsAt(list, path);
    // A click on an item that leads nowhere would use it.
    if (leadsOn(option, list.options(true))) yield* openBranch(option, children);
    else if (!children().length) yield { move: 'hover', id: identify(option).id };
    if (!children().length) {
      throw new Refusal('noOption', { target, value, several: false, options: [path.join(' > ')] });
    }
  }
}
