// How a page tells a person to wait. Only a sign that the action or the load brought counts, and only while it shows.

import { hasBegunSince } from '../dom/action.js';
import { meets, screenBox } from '../dom/geometry.js';
import { allAnimations, changedElements } from '../dom/mutations.js';
import {
  ELEMENT,
  attributeOf,
  closest,
  firstChildOf,
  isConnected,
  matches,
  parentOf,
  queryOne,
  rectOf,
  shadowOf,
  textOf,
  typeOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';

/**
 * `sure` means nothing else. `likely` mostly means it. `faint` means it only beside work that is pending.
 * @typedef {'sure' | 'likely' | 'faint' | null} Sign
 */

const DECLARED = '[aria-busy=true],progress:not([value]),[role=progressbar]:not([aria-valuenow])';
const MARKED = `${DECLARED},img,[role=img]`;
const LIVE = '[role=status],[role=alert],[aria-live=polite],[aria-live=assertive],output';
const FIELD = 'input,textarea,[contenteditable],[role=combobox]';
/** An ellipsis also ends a text that was cut, a prompt and a command, in every language. A sign is a few words. */
const TRAILS_OFF = /^(\S+ ){0,4}\S*\p{L} ?(…|\.\.\.)$/u;
const MAX_SIGN_CHARS = 48;
/** For a page that gives no other sign than its words. */
const ENGLISH_WORDS = 'loading|saving|please\\s+wait';
const ENGLISH = new RegExp(`^(${ENGLISH_WORDS})\\b`, 'i');
const ANY_SIGN = new RegExp(`…|\\.\\.\\.|${ENGLISH_WORDS}`, 'i');
/** How many nodes are looked at: in all, and below an element of which only an attribute changed. */
const MAX_NODES = 1500;
const MAX_RESTYLED_NODES = 12;
/** A larger or slower thing that turns is decoration. */
const MAX_SPINNER_PIXELS = 160;
const MAX_SPINNER_MS = 3000;

/** @param {Element} element @returns {boolean} */
const shows = (element) => isSeen(element) && meets(rectOf(element), screenBox());

/** @param {Animation} animation @returns {boolean} */
const isEndless = ({ effect }) => effect?.getComputedTiming().iterations === Infinity;

/** @param {Element} element @returns {boolean} A bar that runs out by itself times a toast. */
function isDeclared(element) {
  if (!matches(element, DECLARED) || !shows(element)) return false;
  const animations = matches(element, '[role=progressbar]') ? element.getAnimations({ subtree: true }) : [];
  return !animations.length || animations.some(isEndless);
}

/** @param {string} written @returns {boolean} One test rules out most texts. */
const mayBeSign = (written) => written.length <= 4 * MAX_SIGN_CHARS && ANY_SIGN.test(written);

/** @param {string} written @param {Element} element @returns {Sign} */
function signInText(written, element) {
  if (!mayBeSign(written)) return null;
  const text = tidy(written);
  const [trailsOff, isEnglish] = [text.length <= MAX_SIGN_CHARS && TRAILS_OFF.test(text), ENGLISH.test(text)];
  if (!(trailsOff || isEnglish) || !shows(element) || closest(element, 'code,pre,textarea,[contenteditable]')) {
    return null;
  }
  if (!trailsOff) return /^(loading|please wait)\W*$/i.test(text) && closest(element, LIVE) ? 'likely' : 'faint';
  const control = closest(element, CONTROL_SELECTOR);
  if (isEnglish || (control && matches(control, 'button:disabled'))) return 'sure';
  const [parent, live] = [parentOf(element), closest(element, LIVE)];
  if (live && !control && tidy(textOf(live)) === text) return 'sure';
  const isPrompt = !!parent && parent !== document.body && !!queryOne(parent, FIELD);
  const isItem = !!closest(element, 'li,td,[role=listitem],[role=gridcell]');
  return control || isPrompt || isItem || getComputedStyle(element).cursor === 'pointer' ? 'faint' : 'likely';
}

/** @param {Node} node @returns {Sign} */
function signIn(node) {
  if (typeOf(node) !== ELEMENT) {
    const parent = parentOf(node);
    return parent && signInText(textOf(node), parent);
  }
  const element = /** @type {Element} */ (node);
  if (!matches(element, MARKED)) return null;
  if (isDeclared(element)) return 'sure';
  return signInText(attributeOf(element, 'alt') ?? attributeOf(element, 'aria-label') ?? '', element);
}

/** @param {Animation} animation @param {number} start @returns {Sign} A spinner, or the shimmer of a placeholder. */
function signInAnimation(animation, start) {
  const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
  const target = effect?.target;
  if (!target || animation.playState !== 'running' || !isEndless(animation)) return null;
  // One that turns all the time may just have been uncovered.
  const isUncovered = [target, parentOf(target)].some((each) => each && Number(changedElements.get(each)?.at) >= start);
  const isFresh = hasBegunSince(animation, start);
  if (!(isFresh || isUncovered) || Number(effect.getComputedTiming().duration) > MAX_SPINNER_MS || !shows(target)) {
    return null;
  }
  const turns = effect
    .getKeyframes()
    .some(({ transform, rotate }) => /\b(3[56]\d(\.\d+)?deg|1turn)/.test(`${transform} ${rotate}`));
  const { width, height } = rectOf(target);
  const isSmall = !!effect.pseudoElement || Math.max(width, height) <= MAX_SPINNER_PIXELS;
  if (turns && isSmall) return 'sure';
  return !firstChildOf(target) && width > 3 * height ? 'likely' : 'faint';
}

/**
 * Every page load pays for this, so it leaves the walking to the browser.
 * @param {Node} root @param {number} limit @param {Node[]} found Gets the nodes that may be signs.
 * @returns {number} How many nodes were looked at, which is past the limit if there are more.
 */
function findCandidates(root, limit, found) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let count = 0;
  for (let node = /** @type {Node | null} */ (root); node && count++ < limit; node = walker.nextNode()) {
    if (node instanceof Element) {
      if (matches(node, MARKED)) found.push(node);
      const shadow = shadowOf(node);
      if (shadow) count += findCandidates(shadow, limit - count, found);
    } else if (node instanceof Text && mayBeSign(node.data)) found.push(node);
  }
  return count;
}

/** @param {number} start @returns {Generator<Sign>} */
function* signsSince(start) {
  for (const animation of allAnimations()) yield signInAnimation(animation, start);
  /** @type {[Element, { at: number, isNew: boolean }][]} */
  const roots =
    start > 0 ? [...changedElements].reverse() : document.body ? [[document.body, { at: 0, isNew: true }]] : [];
  let left = MAX_NODES;
  for (const [root, { at, isNew }] of roots) {
    if (at < start || !isConnected(root)) continue;
    if (!isNew && /^(wait|progress)$/.test(getComputedStyle(root).cursor) && shows(root)) yield 'sure';
    const found = /** @type {Node[]} */ ([]);
    const count = findCandidates(root, isNew ? Math.max(left, 1) : MAX_RESTYLED_NODES, found);
    // What a large part holds was there before its attribute changed.
    const isOld = !isNew && count > MAX_RESTYLED_NODES;
    left -= isOld ? 1 : count;
    for (const node of isOld ? [root] : found) yield signIn(node);
  }
}

/** @param {number} start @returns {Sign} The surest sign that has come since then. */
export function busySign(start) {
  /** @type {Sign} */
  let found = null;
  for (const sign of signsSince(start)) {
    if (sign === 'sure') return sign;
    if (sign && found !== 'likely') found = sign;
  }
  return found;
}

/* Applies: words that trail off, in any language, are waited on
<p id=note role=status></p><button onclick="note.textContent = 'Wird geladen…'; setTimeout(() => (note.textContent = 'Fertig'), 1200)">Los</button>
> click button "Los"
= Fertig
*/

/* Does not apply: a command that opens a dialog
<p id=menu></p><button onclick="menu.innerHTML = '<button>Save as…</button>'">File</button>
> click button "File"
! still busy
*/
