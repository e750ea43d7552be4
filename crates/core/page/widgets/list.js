// A home-made list that is being worked: opened, searched, paged and closed.

import { climb, focusedElement, holds, isConnected, matches, parentOf, rectOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSealed } from '../dom/seals.js';
import { folded } from '../dom/text.js';
import { scrollsAlong } from '../model/scrolling.js';
import { standInOf } from '../rules/stand-ins.js';
import { isDisabled, isReadOnly } from '../aria/states.js';
import { findPoint } from '../act/aim.js';
import { TEXT_FIELD_SELECTOR, textFieldOf, textIn } from '../act/fields.js';
import { emOf } from '../act/parts.js';
import {
  OPTION_SELECTOR,
  floatsApart,
  labelOf,
  matchOptions,
  optionsOf,
  shownTexts,
  textsOfOption,
} from './options.js';
import { SETTLE, attempt, click, press } from './setting.js';

/** @import { Moves, Setting } from './setting.js' */

/** These show their options all the time. */
export const STANDING_SELECTOR = '[role=listbox],[role=radiogroup],[role=tree],[role=menu],[role=menubar]';
/** A list that draws only what is in sight is paged at most this many times, which is some thousands of options. */
const MAX_PAGES = 400;
/** A little of the last page stays in sight, so that no option falls between two. */
const PAGE_SHARE = 0.8;

export class List {
  /** After a choice, what floats with no role may be its result and not the list. */
  hasPicked = false;
  /** A search that has led to no choice yet, with the text that its field had. @type {[Element, string] | null} */
  search = null;

  /** Set where its control has had the click that opens it. */
  isClicked = false;

  /** @param {Setting} setting */
  constructor(setting) {
    this.setting = setting;
    this.control = setting.field;
    this.wasOpen = optionsOf(this.control, null).length > 0;
    this.shownBefore = new Set(shownTexts());
    this.focusedBefore = focusedElement();
  }

  /** @param {Setting} setting Of the field that a click on the control has made. @returns {List} */
  handedTo(setting) {
    return Object.assign(this, { setting, control: setting.field });
  }

  /** @param {boolean} [withSubmenus] @returns {Element[]} */
  options(withSubmenus) {
    if (!isConnected(this.control)) throw new Refusal('stale');
    return optionsOf(this.control, this.shownBefore, withSubmenus);
  }

  /** @returns {boolean} */
  isOpen() {
    const { control } = this;
    if (!isConnected(control) || matches(control, `${STANDING_SELECTOR},[aria-expanded=false]`)) return false;
    const isNew = (/** @type {Element} */ option) =>
      !this.shownBefore.has(option) &&
      (matches(option, `${OPTION_SELECTOR},li,a,label,[data-value]`) ||
        (!this.hasPicked && floatsApart(option, control)));
    return matches(control, '[aria-expanded=true]') || this.options().some(isNew);
  }

  /** @returns {Element | null} What a search replaces is typed back afterwards, so a sealed field is none. */
  searchField() {
    const focused = focusedElement();
    if (!focused || (focused === this.focusedBefore && !holds(this.control, focused))) return null;
    const takesText = matches(focused, TEXT_FIELD_SELECTOR) && !matches(focused, '[inputmode=none]');
    return takesText && !isReadOnly(focused) && !isSealed(focused) ? focused : null;
  }

  /** @returns {Moves} */
  *open() {
    const { control } = this;
    if (this.isOpen() || (this.wasOpen && this.options().length) || (this.isClicked && !this.hasPicked)) return;
    // A field with no room for a letter leaves the pointer to the box around it.
    const hasRoom = (/** @type {Element} */ each) =>
      rectOf(each).width >= emOf(each) * 0.75 && rectOf(each).height >= emOf(each) * 0.4;
    yield click(standInOf(control) ? control : (climb(control, hasRoom) ?? control));
    if (this.options().length || this.searchField()) return;
    // Some open only for the keyboard.
    if (matches(control, '[role=combobox],[aria-haspopup],[aria-autocomplete]')) yield* [press(['ArrowDown']), SETTLE];
  }

  /**
   * Brings more of the list into sight, since it may draw only that.
   * @param {Element[]} options
   * @param {boolean} fromStart
   * @returns {Moves<boolean>} False if there is no more.
   */
  *turnPage(options, fromStart) {
    const [first, last] = [options[0], options[options.length - 1]];
    const isOutside = (/** @type {Element} */ each) => holds(each, parentOf(this.control));
    const clips = (/** @type {Element} */ each) =>
      each.scrollHeight > each.clientHeight + emOf(each) / 4 &&
      each.clientHeight > rectOf(first).height &&
      getComputedStyle(each).overflowY !== 'visible';
    const box = first && climb(parentOf(first), (each) => isOutside(each) || clips(each));
    if (!box || isOutside(box)) return false;
    const [from, { x, y, width, height }] = [box.scrollTop, rectOf(box)];
    const below = Math.max(rectOf(last).top - y - rectOf(last).height, box.clientHeight * PAGE_SHARE);
    box.scrollTo({ top: fromStart && from > 0 ? 0 : from + below, behavior: 'instant' });
    if (box.scrollTop !== from) {
      yield SETTLE;
      return true;
    }
    if (scrollsAlong(box, 'y')) return false;
    const page = options.map(textOf).join();
    yield /** @type {const} */ ({
      move: 'wheel',
      point: { x: x + width / 2, y: y + height / 2 },
      pixels: height * PAGE_SHARE,
    });
    yield SETTLE;
    return this.options().map(textOf).join() !== page;
  }

  /**
   * The one option for a value. The list is searched if it has a field for that, and paged to its end.
   * @param {string} value
   * @param {() => Element[]} [level] The options of one level of a path, which no search would keep to.
   * @returns {Moves<Element>}
   */
  async *find(value, level) {
    const { target, set } = this.setting;
    const isLike = (/** @type {string} */ label) => folded(label).includes(folded(value));
    const seen = /** @type {Set<string>} */ (new Set());
    for (let pages = 0, hasSearched = false; pages < MAX_PAGES;) {
      const options = level?.() ?? this.options();
      const matching = matchOptions(options, textsOfOption, value);
      const found = matching.every(isDisabled) ? matching : matching.filter((each) => !isDisabled(each));
      if (found.length === 1) return found[0];
      if (found.length) throw new Refusal('noOption', { target, value, several: true, options: found.map(labelOf) });
      // A filtered list may hold a message, such as that nothing was found, in place of options.
      for (const label of options.map(labelOf)) if (!hasSearched || isLike(label)) seen.add(label);
      const field = hasSearched || level ? null : this.searchField();
      if (field) {
        hasSearched = true;
        this.search ??= [field, textIn(field) ?? ''];
        yield* attempt(set(field, value));
        yield SETTLE;
      } else if (!(yield* this.turnPage(level ? this.options(true) : options, !pages++ && !level))) break;
    }
    const options = [...seen].sort((one, other) => Number(isLike(other)) - Number(isLike(one)));
    throw new Refusal('noOption', { target, value, several: false, options });
  }

  /** @returns {Moves} Takes back a search that led to no choice, and closes what the action opened. */
  async *close() {
    const { control, search } = this;
    if (search) {
      yield* attempt(this.setting.set(...search));
      yield SETTLE;
    }
    if (this.wasOpen || !this.isOpen()) return;
    const focused = focusedElement();
    if (textFieldOf(control) && focused instanceof HTMLElement) {
      focused.blur();
      yield SETTLE;
    } else if (findPoint(control, null).point) yield* attempt([click(control), SETTLE]);
    // Escape comes last: it may cancel a choice that a list applies when it closes.
    if (this.isOpen()) yield* [press(['Escape']), SETTLE];
  }
}
