// Waits for the work that an action or a page load caused, and for no other.

import { action } from '../dom/action.js';
import { holdsDocument, isPdf } from '../dom/embedded.js';
import { areaOf } from '../dom/geometry.js';
import { askHooks } from '../dom/hooks.js';
import { causedChanges, freshElements, updateIndex } from '../dom/mutations.js';
import {
  LEAF_TAGS,
  SEEN,
  descend,
  firstElementOf,
  isRendered,
  isSaidText,
  matches,
  rectOf,
  shadowOf,
  tagOf,
  takesPart,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { nextFrame, parsedOrLater } from '../dom/timing.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { observe } from '../observe/observe.js';
import { isAnimatingSince } from './animations.js';
import { causedSince } from './caused.js';
import { releaseGuard } from './guard.js';
import { newWall } from './walls.js';

/** A render can take several frames; a page that changes for longer, with no work pending, is animating. */
const MAX_RESTLESS_FRAMES = 40;
/** Apps that start on the load event get this long for their images, or longer if the page itself came slowly. */
const LOAD_GRACE_MS = 1000;
const MAX_LOAD_GRACE_MS = 3000;
/** A usable new page is not held up longer by a request, which may be a long poll. */
const LOAD_REQUEST_MS = 2500;
const BUSY_SELECTOR = `
  [aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow]), [class*=spinner],
  [class*=loading], [role=status], img[alt$='...'], img[alt$='…'], [role=img]:is([aria-label$='...'],[aria-label$='…'])
`;

/** Without preload scripts, no hook saw what the page asked for while it loaded. */
const hasMissedLoad = document.readyState !== 'loading';

export function beginAction() {
  updateIndex();
  action.start = performance.now();
  action.changesAtStart = causedChanges;
  action.chooser = action.guard = null;
  action.startsDownload = false;
  action.isActive = true;
  action.loadedBy = null;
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

/** An app that has drawn nothing this long after its last download or work is taken to be meant to be blank. */
const BLANK_MS = 3000;
const BUSY_FRAME_MS = 500;
const startUp = { checkedAt: 0, workedAt: 0, size: 0 };

/** @returns {boolean} Whether the page has scripts, shows nothing, and may still be about to. */
function isStartingUp() {
  if (window !== top || !document.scripts.length || !document.body) return false;
  // A custom element that has a size and no content to be seen draws it in a closed root.
  const isDrawn = (/** @type {Element} */ each) =>
    LEAF_TAGS.has(tagOf(each)) ||
    tagOf(each) === 'button' ||
    (tagOf(each).includes('-') &&
      !shadowOf(each) &&
      !firstElementOf(each) &&
      matches(each, ':defined') &&
      areaOf(rectOf(each)) > 0);
  for (const node of descend(document.body, takesPart)) {
    if (node instanceof Element ? isDrawn(node) : isSaidText(node)) return false;
  }
  const downloads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource')).filter(
    (each) => each.initiatorType === 'script',
  );
  const [now, size] = [performance.now(), document.getElementsByTagName('*').length];
  // It is at work for as long as it builds elements, or keeps the thread busy.
  if (startUp.checkedAt && (size !== startUp.size || now - startUp.checkedAt > BUSY_FRAME_MS)) startUp.workedAt = now;
  Object.assign(startUp, { checkedAt: now, size });
  return (
    downloads.length > 0 && now - Math.max(startUp.workedAt, ...downloads.map((each) => each.responseEnd)) < BLANK_MS
  );
}

/** @returns {boolean} An `embed` or an `object` has no frame to wait for until its file has begun to come. */
const awaitsEmbedded = () =>
  document.readyState !== 'complete' &&
  performance.now() < MAX_LOAD_GRACE_MS &&
  [...document.querySelectorAll('embed,object[data]')].some((each) => tagOf(each) === 'object' || holdsDocument(each));

/** @param {number} start @returns {{ kind: string, label: string } | null} */
function pendingSince(start) {
  const isNewDocument = start <= 0;
  if (isNewDocument && document.readyState === 'loading') return { kind: 'document', label: '' };
  if (isNewDocument && awaitsEmbedded()) return { kind: 'document', label: '' };
  const [, kind, label] = askHooks('work', String(Math.max(start, 0))).match(/^([^:]*):(.*)$/s) ?? [];
  if (kind && (kind !== 'long timer' || looksBusy())) return { kind, label };
  if (isAnimatingSince(start)) return { kind: 'animation', label: '' };
  if (isNewDocument && hasMissedLoad && looksBusy()) return { kind: 'document', label: '' };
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
  // WebKit's document for a PDF never finishes loading. The file is waited for when it is read.
  if (isPdf()) return null;
  const began = performance.now();
  if (action.loadedBy === undefined) action.loadedBy = id;
  if (!action.isActive) {
    action.start = action.loadedBy === id ? 0 : began - since;
    action.changesAtStart = causedChanges;
  }
  const start = action.start;
  while (start <= 0 && document.readyState === 'loading' && performance.now() - began < limit) await parsedOrLater();
  if (isOtherFrame && !pendingSince(start)) return null;
  for (let restless = 0, hasSaidBusy = false; ;) {
    const changes = causedChanges + scrollEvents;
    await nextFrame();
    const pending = pendingSince(start);
    const waited = performance.now() - began;
    if (!pending && (causedChanges + scrollEvents === changes || ++restless > MAX_RESTLESS_FRAMES)) {
      // Nothing is left to wait for, such as a socket that has gone quiet, and yet the page says that it works.
      return hasSaidBusy && looksBusy() ? { kind: 'said', label: '' } : null;
    }
    hasSaidBusy ||= pending?.kind === 'long timer';
    const mayBePoll =
      start <= 0 &&
      /request|stream/.test(pending?.kind ?? '') &&
      waited > LOAD_REQUEST_MS &&
      !looksBusy() &&
      document.querySelector(CONTROL_SELECTOR);
    if (waited > limit || mayBePoll) return pending;
  }
}

/** Between two inputs of one action. */
const BRIEF_MS = 1000;

/** @returns {Promise<unknown>} */
export const settleBriefly = () => settle({ action: 0, since: 0, limit: BRIEF_MS, otherFrame: false });

/** @returns {boolean} Whether the last action's work may still change a target. */
export const hasWorkUnderWay = () =>
  isAnimatingSince(0) || /^(timer|request)/.test(askHooks('work', String(action.start)));

/** @param {Event} event */
export function onScroll(event) {
  // Smooth scrolling changes no node, and a step must not end in the middle of it.
  if (event.isTrusted) scrollEvents++;
}
let scrollEvents = 0;

/** Whether the last walk was stopped from outside, so that no script of the page is to blame. */
export let isWalkCutOff = false;

/** @param {Protocol.Observe} request @returns {Promise<Protocol.RawPage>} */
export async function settleAndObserve(request) {
  const settled = request.settle ? await settleAction(request.settle) : undefined;
  isWalkCutOff = true;
  let observation;
  // Stopping a script from outside skips even this `finally`.
  try {
    observation = observe(request);
  } finally {
    isWalkCutOff = false;
  }
  if (request.settle) action.isActive = action.startsDownload = false;
  return { ...observation, settled };
}

/** @param {Protocol.SettleLimits} limits @returns {Promise<Protocol.Settled>} */
export async function settleAction(limits) {
  isWalkCutOff = false;
  const delivery = releaseGuard();
  const busy = await settle(limits);
  return {
    delivery,
    busy,
    changed: causedChanges !== action.changesAtStart,
    chooser: action.isActive && !!action.chooser,
    download: action.startsDownload,
    closing: closed,
    prompts: action.prompts.splice(0),
    caused: causedSince(action.start),
    wall: causedChanges !== action.changesAtStart || action.start <= 0 ? newWall() : null,
  };
}
