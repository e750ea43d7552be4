// States that only a class or a style shows. They are always marked as guesses.

import { CHOSEN_CLASS, DISABLED_CLASS } from '../dom/class-names.js';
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
import { isPainted, isSeen } from '../dom/geometry.js';
import {
  attributeOf,
  firstElementOf,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  rectOf,
  tagOf,
} from '../dom/nodes.js';

const CHOSEN_SELECTOR =
  ':is([data-active],[data-selected]):not([data-active=false],[data-selected=false]),[data-state=active],[data-state=on]';
/** The main button of a row stands out too, and is not chosen. */
const MAIN_CLASS = /primary|danger|submit|cta\b|confirm/i;
const PEERS_EACH_SIDE = 3;

/** @param {Element} item @returns {Element[]} Its nearest siblings with the same tag. */
function peersOf(item) {
  const peers = [];
  for (const step of [previousElementOf, nextElementOf]) {
    for (let each = step(item), count = 0; each && count < PEERS_EACH_SIDE; each = step(each), count++) {
      if (tagOf(each) === tagOf(item)) peers.push(each);
    }
  }
  return peers;
}

/** @param {Element} element @returns {string} */
const classesOf = (element) => attributeOf(element, 'class') ?? '';

/** @param {Element} element @returns {boolean} */
const saysChosen = (element) => CHOSEN_CLASS.test(classesOf(element)) || matches(element, CHOSEN_SELECTOR);

/** @param {Element} control @param {Element[]} peers @returns {boolean} Whether they all look alike, and it does not. */
function standsOut(control, peers) {
  if (peers.length < 2) return false;
  const [own, theirs] = [classesOf(control), classesOf(peers[0])];
  if (own === theirs || peers.some((peer) => classesOf(peer) !== theirs) || MAIN_CLASS.test(own)) return false;
  const looks = (/** @type {Element} */ element) => {
    const { backgroundColor, borderBottomColor, borderBottomStyle, boxShadow } = getComputedStyle(element);
    return [backgroundColor, borderBottomStyle !== 'none' && borderBottomColor, boxShadow].join();
  };
  const other = peers.find((peer) => !matches(peer, ':hover')) ?? peers[0];
  const isAlike = Math.abs(rectOf(control).height - rectOf(other).height) < 5 && isSeen(other);
  return isAlike && isPainted(getComputedStyle(control)) && looks(control) !== looks(other);
}

/** @param {Element} control @returns {boolean} Whether it is the chosen one among like controls. */
function seemsChosen(control) {
  const parent = parentOf(control);
  const isWrapped = !!parent && (tagOf(parent) === 'li' || !(previousElementOf(control) || nextElementOf(control)));
  const peers = peersOf(isWrapped ? parent : control);
  const inner = (/** @type {Element} */ peer) => (isWrapped && firstElementOf(peer)) || peer;
  if (!peers.length) return false;
  if (saysChosen(control) || (isWrapped && saysChosen(parent))) {
    if (peers.some((peer) => !saysChosen(peer) && !saysChosen(inner(peer)))) return true;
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
  return !isMarkedUp && seemsChosen(control) && !matches(control, '[aria-pressed],[aria-selected],[aria-checked]')
    ? SEEMS_SELECTED
    : 0;
}
