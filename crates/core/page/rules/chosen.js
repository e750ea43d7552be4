// seemsChosen: a state that only a class or a style shows, by setting one control apart from like ones. It is marked as
// a guess.

import { CHOSEN_CLASS, DISABLED_CLASS, classesOf } from '../dom/class-names.js';
import {
  CHECKED,
  COLLAPSED,
  CURRENT,
  DISABLED,
  EXPANDED,
  PRESSED,
  SEEMS_DISABLED,
  SEEMS_SELECTED,
  SELECTED,
} from '../dom/flags.js';
import { emOf, isPainted } from '../dom/geometry.js';
import {
  firstElementOf,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  queryOne,
  rectOf,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { areAlike, siblingsOf } from '../model/items.js';
import { isSeen } from '../model/sight.js';
import { decide } from '../model/trace.js';
import { drawnSwitchState } from './drawn-switch.js';

const CHOSEN_SELECTOR =
  ':is([data-active],[data-selected]):not([data-active=false],[data-selected=false]),[data-state=active],[data-state=on]';
/** The main button of a row stands out too, and is not chosen. */
const MAIN_CLASS = /primary|danger|submit|cta\b|confirm/i;
/** So does the second of three striped rows. */
const STRIPE_CLASS = /(?<![a-z])(even|odd)(?![a-z])|stripe/i;
/** What a script adds to a control under the pointer. */
const POINTER_CLASS = /\s*\S*(hover|\bover\b|focus)\S*/gi;
/** Enough to tell the odd one from the rest. */
const PEERS_EACH_SIDE = 3;
/** So many neighbours may all be chosen. */
const MAX_CHOSEN_RUN = 50;
/** A row with more text stands out for other reasons too, such as being unread. */
const MAX_CHOICE_CHARS = 30;
/** Like controls differ in height by no more than a border and a bolder font do. */
const SAME_HEIGHT_EMS = 0.3;

/** @param {Element} element @returns {boolean} */
const saysChosen = (element) => CHOSEN_CLASS.test(classesOf(element)) || matches(element, CHOSEN_SELECTOR);

/** The classes with which each control did not stand out, away from the pointer. @type {WeakMap<Element, string>} */
const ordinaryClasses = new WeakMap();

/** @param {Element} control @param {Element[]} peers @returns {boolean} Whether it stands out, and not by the pointer. */
function standsOut(control, peers) {
  const [isHovered, classes] = [matches(control, ':hover'), classesOf(control).replace(POINTER_CLASS, '').trim()];
  if (isHovered && ordinaryClasses.get(control) === classes) return false;
  const isOdd = looksOdd(control, peers);
  if (isOdd) ordinaryClasses.delete(control);
  else if (!isHovered) ordinaryClasses.set(control, classes);
  return isOdd;
}

/** @param {Element} control @param {Element[]} peers @returns {boolean} Whether they all look alike, and it does not. */
function looksOdd(control, peers) {
  if (peers.length < 2 || tidy(textOf(control)).length > MAX_CHOICE_CHARS) return false;
  const [own, theirs] = [classesOf(control), classesOf(peers[0])];
  if (own === theirs || peers.some((peer) => classesOf(peer) !== theirs)) return false;
  if (MAIN_CLASS.test(own) || STRIPE_CLASS.test(own)) return false;
  // The odd one among chosen ones is the one that is not, and so is one that merely lacks a class of theirs.
  if (peers.some(saysChosen) || own.split(/\s+/).every((name) => peers[0].classList.contains(name))) return false;
  const looks = (/** @type {Element} */ element) => {
    const { backgroundColor, borderBottomColor, borderBottomStyle, boxShadow } = getComputedStyle(element);
    return [backgroundColor, borderBottomStyle !== 'none' && borderBottomColor, boxShadow].join();
  };
  const other = peers.find((peer) => !matches(peer, ':hover')) ?? peers[0];
  const isAlike =
    Math.abs(rectOf(control).height - rectOf(other).height) < SAME_HEIGHT_EMS * emOf(getComputedStyle(control)) &&
    isSeen(other);
  return isAlike && isPainted(getComputedStyle(control)) && looks(control) !== looks(other);
}

/** @param {Element} control @returns {boolean} Whether it is the chosen one among like controls. */
function seemsChosen(control) {
  const parent = parentOf(control);
  const isWrapped = !!parent && (tagOf(parent) === 'li' || !(previousElementOf(control) || nextElementOf(control)));
  const item = isWrapped ? parent : control;
  const inner = (/** @type {Element} */ peer) => (isWrapped && firstElementOf(peer)) || peer;
  // A class that every enabled control has, for its pressed look, is missing from a disabled one.
  const isPeer = (/** @type {Element} */ each) =>
    tagOf(each) === tagOf(item) && !matches(inner(each), ':disabled,[aria-disabled=true]');
  const peers = siblingsOf(item, PEERS_EACH_SIDE).filter(isPeer);
  if (!peers.length) return false;
  if (saysChosen(control) || (isWrapped && saysChosen(parent))) {
    // The marks that a slider has passed are lit, and none of them is a choice.
    if (queryOne(parentOf(parentOf(item) ?? item) ?? item, ':scope > [role=slider]')) return false;
    const isOther = (/** @type {Element} */ peer) =>
      isPeer(peer) && areAlike(inner(peer), control) && !saysChosen(peer) && !saysChosen(inner(peer));
    if (siblingsOf(item, MAX_CHOSEN_RUN).some(isOther)) return true;
  }
  return !matches(control, 'a[href]:not([href^="#"])') && standsOut(control, peers.map(inner));
}

/** @param {Element} control @param {string} role @param {number} known Its states by its markup. @returns {number} */
export function guessedStates(control, role, known) {
  if (known & DISABLED) return 0;
  if (DISABLED_CLASS.test(classesOf(control))) return SEEMS_DISABLED;
  // In a list that is open, what stands out is where the pointer or the arrow keys are.
  if (/^(option|menuitem)/.test(role) && !/selected|chosen|checked/i.test(classesOf(control))) return 0;
  const isMarkedUp = known & (CHECKED | SELECTED | PRESSED | CURRENT | EXPANDED | COLLAPSED);
  if (isMarkedUp || matches(control, '[aria-pressed],[aria-selected],[aria-checked]')) return 0;
  if (!(drawnSwitchState(control) ?? seemsChosen(control))) return 0;
  decide(control, 'seemsChosen');
  return SEEMS_SELECTED;
}

/* Applies: a class that says so, and a look that stands out
<style>.x { background: teal }</style>
<p><button class="tab active">Day</button><button class=tab>Week</button>
<p><button class=y>S</button><button class="y x">M</button><button class=y>L</button>
= button "Day" [selected?]\nbutton "Week"\nbutton "S"\nbutton "M" [selected?]\nbutton "L"
*/

/* Applies: the first of many that are chosen
<p id=days></p><script>for (let day = 1; day < 9; day++) days.innerHTML += `<button class="day ${day < 8 ? 'on' : ''}">${day}</button>`</script>
= button "1" [selected?]
*/

/* Does not apply: the marks of a slider
<div><b role=slider aria-valuenow=0 tabindex=0>o</b><p><button class="mark active">0</button><button class=mark>50</button></div>
! selected?
*/

/* Does not apply: the one that is not chosen, a class of every enabled button, and the main button
<style>.row { background: white } .on, .primary { background: teal }</style>
<p><button class="row on">Ada</button><button class=row>Ben</button><button class="row on">Cy</button>
<p><button class="ui-active ui">Save</button><button class=ui disabled>Undo</button>
<p><button>Back</button><button>Skip</button><button class=primary>Next</button>
= button "Ada" [selected?]\nbutton "Ben"\n
! "Save" [selected?]
! "Next" [selected?]
*/

/* Does not apply: a stripe
<style>p { cursor: pointer } .row-even { background: silver }</style>
<div><p class=row-odd onclick=1>Ada<p class=row-even onclick=1>Ben<p class=row-odd onclick=1>Cy</div>
! selected?
*/

/* Does not apply: the look of a button under the pointer
<style>.ui:hover, .is-hovered { background: teal }</style>
<p><button class="ui first">Cut</button><button class=ui>Copy</button><button class=ui>Paste</button>
<p onmouseover="event.target.classList.add('is-hovered')"><button class=b>S</button><button class=b>M</button><button class=b>L</button>
> hover button "Cut"
! selected?
> hover button "M"
! selected?
*/
