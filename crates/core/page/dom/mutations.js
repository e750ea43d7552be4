// The index: what is known about the page without walking it, such as where its floating parts are and what changed.
// Mutations keep it current, so that a view of the screen costs the same on a page of any size.

import { action } from './action.js';
import { clearCaches, forgetSubtree } from './cache.js';
import { forgetContent, plainElements } from './content.js';
import { askHooks } from './hooks.js';
import {
  ELEMENT,
  OBSERVED,
  UNSHOWN_TAGS,
  climb,
  firstChildOf,
  firstElementOf,
  isConnected,
  isRendered,
  matches,
  nextElementOf,
  parentOf,
  queryAll,
  shadowOf,
  tagOf,
  takesPart,
  typeOf,
} from './nodes.js';

/** Elements that may show on screen wherever their ancestors are: fixed, sticky or far-anchored boxes, and messages. */
export const floatingElements = /** @type {Set<Element>} */ (new Set());
/** Absolutely placed elements, which clipping treats differently. @type {WeakSet<Element>} */
export const absolutes = new WeakSet();
/** Elements whose children a style has put in another order, or may have. @type {WeakSet<Element>} */
export const rearranged = new WeakSet();
/** @type {Set<Element>} */
export const canvases = new Set();
/** For each field and its near ancestors, the fields at or below it. @type {WeakMap<Element, Element[]>} */
export const fieldsAround = new WeakMap();
/** Undisplayed elements, which a style rule can bring back without any mutation. @type {Set<Element>} */
const undisplayed = new Set();
/** @type {Set<ShadowRoot>} */
export const shadowRoots = new Set();
/** Subtrees to look through again, each with how many elements are worth it. @type {Map<Element, number>} */
const staleSubtrees = new Map();
/** Elements whose content the current action added or changed. @type {Set<Element>} */
export const freshElements = new Set();
/**
 * The latest elements that the current action changed, each with when, and whether its content is new or only an attribute.
 * @type {Map<Element, { at: number, isNew: boolean }>}
 */
export const changedElements = new Map();
/**
 * How often, and when last, an interval, a poll or a socket changed each element's own text.
 * @type {WeakMap<Node, { count: number, at: number }>}
 */
export const textChanges = new WeakMap();
/** Hears of each element that was added, or may have been shown. @type {{ onChanged: (element: Element) => void }} */
export const watcher = { onChanged() {} };
let isIndexed = false;
/** Counts mutations that may have made the page shorter. */
export let shrinkCount = 0;
/** Counts added nodes and changed texts, any of which may give a lone control its look-alikes. */
export let mutationCount = 0;
/** Counts batches of mutations that no ticker or poll explains. */
export let causedChanges = 0;

export const MESSAGE_SELECTOR =
  'dialog,[role=dialog],[role=alertdialog],[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]';
/** A new class rarely moves a distant descendant; showing one is caught through `undisplayed`. */
const RESTYLE_REACH = 1500;
export const FIELD_SELECTOR =
  'input:not([type=hidden],[type=button],[type=submit],[type=reset],[type=image]),select,textarea,[role=textbox],' +
  '[role=searchbox],[role=combobox],[role=slider],[role=spinbutton],[role=switch],[role=checkbox],[role=radio]';
const MOVED_SELECTOR = '[style*=translate]';
/** One test rules out most elements. */
const NOTABLE_SELECTOR = `${MESSAGE_SELECTOR},${FIELD_SELECTOR},${MOVED_SELECTOR},canvas`;
/** A widget's box is at most this many levels above its field, and holds no more fields than a range of times. */
const WIDGET_LEVELS = 7;
const MAX_WIDGET_FIELDS = 16;
/** More changes than a reply could show. */
const MAX_FRESH = 30;
const MAX_CHANGED = 100;
/** Past this many changed subtrees, one new index is cheaper than keeping the list. */
const MAX_UNSURVEYED = 20000;

/** @param {MutationRecord[]} mutations */
function noteMutations(mutations) {
  if (!mutations.length) return;
  const now = performance.now();
  const cause = Number(askHooks('cause') || now);
  const isCaused = cause >= action.start;
  if (isCaused) causedChanges++;
  const touched = /** @type {Set<Element>} */ (new Set());
  for (const { type, target, addedNodes, removedNodes } of mutations) {
    const element =
      typeOf(target) === ELEMENT
        ? /** @type {Element} */ (target)
        : (parentOf(target) ?? /** @type {ShadowRoot} */ (target).host);
    if (type === 'childList' ? removedNodes.length : type === 'characterData' || firstChildOf(target)) shrinkCount++;
    if (type === 'attributes') {
      if (isCaused) noteChanged(element, false, now);
      plainElements.delete(element);
      if (floatingElements.has(element) || undisplayed.has(element)) watcher.onChanged(element);
      if (!staleSubtrees.has(element)) staleSubtrees.set(element, RESTYLE_REACH);
      if (firstElementOf(element)) clearCaches('style');
    } else forgetContent(target);
    for (const node of type === 'characterData' ? [target] : addedNodes) {
      const isElement = typeOf(node) === ELEMENT;
      const fresh = isElement ? /** @type {Element} */ (node) : element;
      if (isElement) staleSubtrees.set(fresh, Infinity);
      mutationCount++;
      if (isElement && /^(style|link)$/.test(tagOf(fresh))) {
        clearCaches('style');
        plainElements.clear();
      }
      if (fresh) watcher.onChanged(fresh);
      if (!isElement && element && cause < 0) noteTick(element, now);
      if (fresh && isCaused && freshElements.size < MAX_FRESH) freshElements.add(fresh);
      if (fresh && isCaused) noteChanged(fresh, true, now);
    }
    for (let up = /** @type {Element | null} */ (element); up && !touched.has(up); up = parentOf(up)) {
      touched.add(up);
      forgetSubtree(up);
    }
  }
  if (staleSubtrees.size > MAX_UNSURVEYED) reindex();
}

/** @param {Element} element @param {boolean} isNew @param {number} at */
function noteChanged(element, isNew, at) {
  changedElements.set(element, { at, isNew: isNew || !!changedElements.get(element)?.isNew });
  // What comes first is as telling as what comes last, so the middle is what goes.
  if (changedElements.size < 2 * MAX_CHANGED) return;
  for (const each of [...changedElements.keys()].slice(MAX_CHANGED / 2, -MAX_CHANGED / 2)) changedElements.delete(each);
}

/** @param {Element} element @param {number} now */
function noteTick(element, now) {
  const last = textChanges.get(element);
  // A slow poll is no counter, however often it comes.
  if (last?.at !== now) {
    textChanges.set(element, { count: last && now - last.at < TICKING_MS ? last.count + 1 : 1, at: now });
  }
}

const mutationObserver = new MutationObserver(noteMutations);

/** Takes in the mutations that the observer has not delivered yet. */
export function flushMutations() {
  noteMutations(mutationObserver.takeRecords());
}

/** Starts again at the next update, for a new document. */
export function forgetIndex() {
  isIndexed = false;
}

/** @param {Element} element Its subtree has changed in a way that no observer saw. */
export function markStale(element) {
  if (isIndexed) staleSubtrees.set(element, Infinity);
  clearCaches('subtree');
}

function reindex() {
  staleSubtrees.clear();
  clearCaches('style');
  if (document.documentElement) staleSubtrees.set(document.documentElement, Infinity);
}

/** @param {ShadowRoot} root */
export function noteShadowRoot(root) {
  if (shadowRoots.has(root)) return;
  shadowRoots.add(root);
  mutationObserver.observe(root, OBSERVED);
}

/** @returns {Animation[]} */
export const allAnimations = () => [document, ...shadowRoots].flatMap((root) => root.getAnimations());

/** @param {string} selector @returns {Element[]} Its matches in the document and in every shadow root. */
export const everywhere = (selector) =>
  [document, ...shadowRoots].flatMap((root) => [...root.querySelectorAll(selector)]);

/** @param {Element} element @returns {boolean} */
function floats(element) {
  const { position, order } = getComputedStyle(element);
  if (position === 'absolute' || order !== '0') noteMoved(element);
  if (position === 'absolute') {
    absolutes.add(element);
    const anchor = /** @type {HTMLElement} */ (element).offsetParent;
    if (!anchor || anchor === document.body || anchor.clientHeight > innerHeight) return true;
  }
  return position === 'fixed' || position === 'sticky';
}

/** @param {Element} element */
function noteMoved(element) {
  const parent = parentOf(element);
  if (parent) rearranged.add(parent);
}

/** @param {Element} field */
function noteField(field) {
  let element = /** @type {Element | null} */ (field);
  for (let level = 0; element && level <= WIDGET_LEVELS; level++, element = parentOf(element)) {
    const others = fieldsAround.get(element)?.filter((each) => each !== field && isConnected(each)) ?? [];
    if (others.length >= MAX_WIDGET_FIELDS) return;
    fieldsAround.set(element, [...others, field]);
  }
}

/** @param {Element} top @param {number} limit */
function indexSubtree(top, limit) {
  const queue = [top];
  for (let index = 0; index < queue.length && index < limit; index++) {
    const element = queue[index];
    plainElements.delete(element);
    if (!takesPart(element)) {
      // It may have changed unobserved, while it was out of the document.
      if (limit === Infinity && firstElementOf(element)) {
        for (const inner of queryAll(element, '*')) plainElements.delete(inner);
      }
      if (!UNSHOWN_TAGS.has(tagOf(element)) && tagOf(element) !== 'option') undisplayed.add(element);
      continue;
    }
    if (floats(element)) floatingElements.add(element);
    if (matches(element, NOTABLE_SELECTOR)) {
      if (matches(element, MESSAGE_SELECTOR)) floatingElements.add(element);
      if (matches(element, FIELD_SELECTOR)) noteField(element);
      if (matches(element, MOVED_SELECTOR)) noteMoved(element);
      if (tagOf(element) === 'canvas') canvases.add(element);
    }
    const root = shadowOf(element);
    if (root) noteShadowRoot(root);
    for (let child = root?.firstElementChild; child; child = nextElementOf(child)) queue.push(child);
    for (let child = firstElementOf(element); child && queue.length < limit; child = nextElementOf(child)) {
      queue.push(child);
    }
  }
}

/** Brings the index up to date. */
export function updateIndex() {
  if (!isIndexed) {
    isIndexed = true;
    mutationObserver.observe(document, OBSERVED);
    // A style sheet that arrives late can move anything.
    document.addEventListener('load', (event) => event.target instanceof HTMLLinkElement && reindex(), true);
    reindex();
  }
  flushMutations();
  for (const element of undisplayed) {
    const isBack = isRendered(element);
    if (isBack) staleSubtrees.set(element, Infinity);
    if (isBack) clearCaches('style');
    if (isBack || !isConnected(element)) undisplayed.delete(element);
  }
  for (const [element, limit] of staleSubtrees) {
    const isInsideAnother = climb(parentOf(element), (up) => staleSubtrees.get(up) === Infinity);
    if (isConnected(element) && !isInsideAnother) indexSubtree(element, limit);
  }
  staleSubtrees.clear();
  for (const element of floatingElements) if (!isConnected(element)) floatingElements.delete(element);
  for (const canvas of canvases) if (!isConnected(canvas)) canvases.delete(canvas);
  for (const root of shadowRoots) if (!isConnected(root)) shadowRoots.delete(root);
}
/** A counter that changed twice, and this recently, is still running. */
export const TICKING_MS = 1500;
