// Waits for the work that an action or a page load caused, and for no other.

import { action } from '../dom/action.js';
import { askHooks } from '../dom/hooks.js';
import { causedChanges, floatingElements, freshElements, shadowRoots, updateIndex } from '../dom/mutations.js';
import {
  LEAF_TAGS,
  SEEN,
  descend,
  firstChildOf,
  isRendered,
  isSaidText,
  matches,
  tagOf,
  takesPart,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { nextFrame, parsedOrLater } from '../dom/timing.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { observe } from '../observe/observe.js';
import { releaseGuard } from './guard.js';

/** A render can take several frames; a page that changes for longer, with no work pending, is animating. */
const MAX_RESTLESS_FRAMES = 40;
/** Apps that start on the load event get this long for their images, or longer if the page itself came slowly. */
const LOAD_GRACE_MS = 1000;
const MAX_LOAD_GRACE_MS = 3000;
/** A usable new page is not held up longer by a request, which may be a long poll. */
const LOAD_REQUEST_MS = 2500;
/** A longer animation is decoration. */
const MAX_ANIMATION_MS = 2000;
const COSMETIC = /color|shadow|outline|background|border|fill|stroke|filter|decoration/;
const BUSY_SELECTOR = `
  [aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow]), [class*=spinner],
  [class*=loading], [role=status]
`;

export function beginAction() {
  updateIndex();
  action.start = performance.now();
  action.changesAtStart = causedChanges;
  action.chooser = action.guard = null;
  action.startsDownload = false;
  action.isActive = true;
  action.loadedBy = null;
}

/** @returns {Animation[]} Running animations that will end soon and that move, show or hide something. */
export function passingAnimations() {
  return [document, ...shadowRoots]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => {
      const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
      const target = effect?.target;
      if (
        animation.playState !== 'running' ||
        !target ||
        effect.pseudoElement ||
        animation.timeline !== document.timeline
      ) {
        return false;
      }
      if (Number(effect.getComputedTiming().endTime) > MAX_ANIMATION_MS) return false;
      if (animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) return false;
      // A ripple has no content. A backdrop has none either, but it blocks clicks.
      return !!firstChildOf(target) || floatingElements.has(target) || matches(target, CONTROL_SELECTOR);
    });
}

/** @returns {boolean} Whether the page tells a person to wait. */
function looksBusy() {
  const says = (/** @type {Element} */ element) =>
    /(…|\.\.\.)$|^(loading|saving|please wait)\b/i.test(tidy(textOf(element).slice(0, 200)));
  const signs = [...document.querySelectorAll(BUSY_SELECTOR)].filter(
    (each) => !matches(each, '[role=status]') || says(each),
  );
  return [...signs, ...[...freshElements].filter(says)].some((each) => isRendered(each, SEEN));
}

/** An app that has drawn nothing this long after its last download is taken to be meant to be blank. */
const BLANK_MS = 3000;

/** @returns {boolean} Whether the page has scripts, shows nothing, and may still be about to. */
function isStartingUp() {
  if (window !== top || !document.scripts.length || !document.body) return false;
  for (const node of descend(document.body, takesPart)) {
    if (
      node instanceof Element
        ? LEAF_TAGS.has(tagOf(node)) || tagOf(node) === 'button' || tagOf(node).includes('-')
        : isSaidText(node)
    ) {
      return false;
    }
  }
  const downloads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource')).filter(
    (each) => each.initiatorType === 'script',
  );
  return downloads.length > 0 && performance.now() - Math.max(...downloads.map((each) => each.responseEnd)) < BLANK_MS;
}

/** @param {number} start @returns {{ kind: string, label: string } | null} */
function pendingSince(start) {
  const isNewDocument = start <= 0;
  if (isNewDocument && document.readyState === 'loading') return { kind: 'document', label: '' };
  const [, kind, label] = askHooks('work', String(Math.max(start, 0))).match(/^([^:]*):(.*)$/s) ?? [];
  if (kind && (kind !== 'long timer' || looksBusy())) return { kind, label };
  if (
    passingAnimations().some((animation) => animation.startTime === null || Number(animation.startTime) >= start - 20)
  ) {
    return { kind: 'animation', label: '' };
  }
  if (isNewDocument && isStartingUp()) return { kind: 'blank', label: '' };
  if (!isNewDocument || document.readyState === 'complete' || !askHooks('load')) return null;
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const parsed = entry?.domInteractive ?? 0;
  return performance.now() - parsed < Math.min(Math.max(LOAD_GRACE_MS, 2 * parsed), MAX_LOAD_GRACE_MS)
    ? { kind: 'document', label: '' }
    : null;
}

/** @param {Protocol.SettleLimits} limits @returns {Promise<{ kind: string, label: string } | null>} What is still pending. */
export async function settle({ action: id, since, limit, otherFrame: isOtherFrame }) {
  const began = performance.now();
  if (action.loadedBy === undefined) action.loadedBy = id;
  if (!action.isActive) {
    action.start = action.loadedBy === id ? 0 : began - since;
    action.changesAtStart = causedChanges;
  }
  const start = action.start;
  while (start <= 0 && document.readyState === 'loading' && performance.now() - began < limit) await parsedOrLater();
  if (isOtherFrame && !pendingSince(start)) return null;
  for (let restless = 0; ;) {
    const changes = causedChanges + scrollEvents;
    await nextFrame();
    const pending = pendingSince(start);
    const waited = performance.now() - began;
    if (!pending && (causedChanges + scrollEvents === changes || ++restless > MAX_RESTLESS_FRAMES)) return null;
    const mayBePoll =
      start <= 0 &&
      pending?.kind === 'request' &&
      waited > LOAD_REQUEST_MS &&
      !looksBusy() &&
      document.querySelector(CONTROL_SELECTOR);
    if (waited > limit || mayBePoll) return pending;
  }
}

/** @param {Event} event */
export function onScroll(event) {
  // Smooth scrolling changes no node, and a step must not end in the middle of it.
  if (event.isTrusted) scrollEvents++;
}
let scrollEvents = 0;

/** @param {Protocol.Observe} request @returns {Promise<Protocol.RawPage>} */
export async function settleAndObserve(request) {
  const settled = request.settle ? await settleAction(request.settle) : undefined;
  const observation = observe(request);
  if (request.settle) action.isActive = action.startsDownload = false;
  return { ...observation, settled };
}

/** @param {Protocol.SettleLimits} limits @returns {Promise<Protocol.Settled>} */
export async function settleAction(limits) {
  const delivery = releaseGuard();
  const busy = await settle(limits);
  return {
    delivery,
    busy,
    changed: causedChanges !== action.changesAtStart,
    chooser: action.isActive && !!action.chooser,
    download: action.startsDownload,
    closing: closed,
  };
}
