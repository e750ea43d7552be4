// Remembers toasts and alerts as they show, because one may be gone again before the page is next observed.

import { action } from '../dom/action.js';
import { contentBoxOf, isClippedAway, meets, pageBox } from '../dom/geometry.js';
import { watcher } from '../dom/mutations.js';
import {
  SEEN,
  childCountOf,
  climb,
  closest,
  isConnected,
  isRendered,
  matches,
  parentOf,
  queryOne,
  rectOf,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';

/** @typedef {{ region: Element, text: string, isAlert: boolean, toldIn: number | null }} Message */

const LIVE_SELECTOR = '[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]';
/** A longer text is page content. */
const MAX_MESSAGE_CHARS = 300;
const MAX_MESSAGES = 5;
/** Of a large change, only the first parts are looked at. */
const MAX_CHANGED = 40;

/** @type {Set<Element>} */
const changed = new Set();
/** @type {Message[]} */
let messages = [];

// An element is looked at in the next frame, where styles cost nothing extra.
watcher.onChanged = (element) => {
  if (!changed.size) requestAnimationFrame(noteMessages);
  if (changed.size < MAX_CHANGED) changed.add(element);
};

/** @param {Element} element @returns {Element | null} The live region, or the bare fixed box, that it is, holds or is in. */
function regionOf(element) {
  const live = closest(element, LIVE_SELECTOR) ?? (childCountOf(element) < 9 ? queryOne(element, LIVE_SELECTOR) : null);
  if (live) return live;
  const fixed = [element, parentOf(element)].find((each) => each && getComputedStyle(each).position === 'fixed');
  const OTHER = '[role],dialog,a,li,input,select,textarea,button ~ button';
  return fixed && !matches(fixed, OTHER) && !queryOne(fixed, OTHER) ? element : null;
}

/** @param {Element} region @returns {string} Empty unless it shows, or is fading in. */
function shownMessage(region) {
  if (!(region instanceof HTMLElement) || textOf(region).length > 4 * MAX_MESSAGE_CHARS) return '';
  const isFading = () =>
    isRendered(region, { visibilityProperty: true }) && climb(region, (each) => each.getAnimations().length);
  // The track of a carousel is a live region whose own box leaves the page.
  const isOnPage = () =>
    Math.min(rectOf(region).width, rectOf(region).height) > 1 && meets(contentBoxOf(region), pageBox());
  const isShown = isRendered(region, SEEN) ? isOnPage() : rectOf(region).width > 1 && isFading();
  return isShown && !isClippedAway(getComputedStyle(region)) ? tidy(String(region.innerText)) : '';
}

function noteMessages() {
  for (const region of new Set([...changed].filter(isConnected).map(regionOf))) {
    const text = region ? shownMessage(region) : '';
    const isProgress = /(…|\.\.\.)$/.test(text) || !/\p{L}/u.test(text);
    if (!region || isProgress || text.length > MAX_MESSAGE_CHARS) continue;
    const isAlert = matches(region, '[role=alert],[aria-live=assertive]');
    // A status that is replaced was a step on the way to the next.
    messages = messages.filter((each) => each.text !== text && (each.region !== region || each.isAlert));
    messages = [...messages.slice(1 - MAX_MESSAGES), { region, text, isAlert, toldIn: null }];
  }
  changed.clear();
}

/**
 * @param {(text: string) => boolean} wasShown Whether the last observation had it.
 * @returns {Message[]} Those that came and went unseen. They are given until the next action, which may observe twice.
 */
export function missedMessages(wasShown) {
  messages = messages.filter(({ region, text, isAlert, toldIn }) => {
    if (toldIn !== null) return toldIn === action.start;
    const now = isConnected(region) && isRendered(region, SEEN) ? shownMessage(region) : '';
    return (isAlert ? !now.includes(text) : !now) && !wasShown(text);
  });
  for (const message of messages) message.toldIn = action.start;
  return messages;
}

/* Applies: an alert that comes and goes between two replies
<div id=box></div><script>later = (then) => requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(then)))</script>
> run new Promise((done) => { box.innerHTML = '<p role=alert>Not saved'; later(() => done((box.innerHTML = ''))) })
> view
= alert "Not saved" (gone now)
*/

/* Does not apply: a sign of progress
<div id=box></div><script>later = (then) => requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(then)))</script>
> run new Promise((done) => { box.innerHTML = '<p role=status>Saving…'; later(() => done((box.innerHTML = ''))) })
> view
! gone now
*/
