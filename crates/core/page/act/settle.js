// Waits for the work that an action or a page load caused, and for no other.

import { action } from '../dom/action.js';
import { isPdf } from '../dom/embedded.js';
import { FIELD_SELECTOR, causedChanges, changedElements, updateIndex } from '../dom/mutations.js';
import { focusedElement, matches } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame, parsedOrLater } from '../dom/timing.js';
import { observe } from '../observe/observe.js';
import { isAnimatingSince } from './animations.js';
import { causedSince } from './caused.js';
import { releaseGuard } from './guard.js';
import { refreshOrder } from './loading.js';
import { wakePaintedApp } from './painted-apps.js';
import { Watch, ownWork } from './pending.js';
import { traceStep } from './trace.js';
import { newWall } from './walls.js';

/** A render can take several frames; a page that changes for longer, with no work pending, is animating. */
const MAX_RESTLESS_FRAMES = 40;
/** On a busy machine a frame can be this many timeouts late. Animations and observers report only in a frame. */
const MAX_LATE_FRAMES = 5;
/** Between two inputs of one action. */
const BRIEF_MS = 1000;

/** Kept from one settling of an action to the next. */
let watch = new Watch(0);
/** The action that settled last. */
let settledId = 0;
/**
 * Counts the actions and the settlings that have begun. A navigation interrupts a call, and if it turns out to be a
 * download, that call's settling runs on. It must not take the next one's changes.
 */
let turns = 0;
/** The action that followed a link that downloads. An observation that is interrupted must not lose that. */
let downloadingId = NaN;
/** Whether the document got its frames when it last settled. One that is hidden or off screen gets none. */
let getsFrames = true;

/** From now on, the page's changes and work count as caused. */
export function markStart() {
  updateIndex();
  action.start = performance.now();
  action.frameLag = action.start - Number(document.timeline.currentTime ?? action.start);
  action.changesAtStart = causedChanges;
  action.loadedBy = null;
  changedElements.clear();
}

export function beginAction() {
  turns++;
  markStart();
  action.chooser = action.guard = null;
  action.startsDownload = false;
  action.isActive = true;
}

/** @returns {null} Ends an action whose call ended before its result was observed, and what still waits for it. */
export function endAction() {
  action.endings++;
  action.isActive = action.startsDownload = false;
  return (action.guard = action.setting = null);
}

/**
 * @param {Partial<Protocol.SettleLimits> & { since: number, limit: number }} limits
 * @param {boolean} [expectsChange] Whether input has come whose only use is what the page makes of it.
 * @returns {Promise<Protocol.PageWork | null>} What is still being waited for.
 */
export async function settle({ action: id = 0, since, limit, otherFrame, patient }, expectsChange = false) {
  // WebKit's document for a PDF never finishes loading. The file is waited for when it is read.
  if (isPdf()) return null;
  const [began, { endings }, turn] = [performance.now(), action, ++turns];
  if (action.loadedBy === undefined) action.loadedBy = id;
  if (!action.isActive && !(id && id === settledId)) {
    action.start = action.loadedBy === id ? 0 : began - since;
    action.frameLag = 0;
    action.changesAtStart = causedChanges;
  }
  settledId = id;
  const start = action.start;
  if (watch.start !== start || patient) watch = new Watch(start, patient ? watch.named : null);
  while (start <= 0 && document.readyState === 'loading' && performance.now() - began < limit) await parsedOrLater();
  if (otherFrame && !watch.hasSureWork()) return null;
  for (let restless = 0, late = 0, wasAnimating = false; ;) {
    const changes = causedChanges + scrollEvents;
    const isDrawn = await nextFrame();
    late = isDrawn ? 0 : late + 1;
    getsFrames = isDrawn || (getsFrames && late <= MAX_LATE_FRAMES && window === top && !document.hidden);
    if (action.endings !== endings || turns !== turn) throw new Refusal('stale');
    const waited = performance.now() - began;
    const pending = watch.check(waited, expectsChange, patient);
    // An animation is over by the clock before the frame in which the page hears of that.
    const isStill = causedChanges + scrollEvents === changes && !wasAnimating && (isDrawn || !getsFrames);
    wasAnimating = pending?.kind === 'animation' || (wasAnimating && !isDrawn && getsFrames);
    const isOver = pending ? pending.isOverdue : isStill || ++restless > MAX_RESTLESS_FRAMES;
    if (isOver || waited > limit) return pending?.kind ? { kind: pending.kind, label: pending.label } : null;
  }
}

/** @returns {Promise<unknown>} */
export const settleBriefly = () => settle({ since: 0, limit: BRIEF_MS });

/** @returns {boolean} Whether the last action's work may still change a target. */
export function hasWorkUnderWay() {
  const work = ownWork(action.start);
  return isAnimatingSince(0) || ['request', 'timer', 'task'].some((kind) => work.has(kind));
}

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
  const waking = wakePaintedApp();
  if (waking) await waking;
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
  const focused = focusedElement();
  // A field changes without any mutation.
  const isClick = !!action.guard?.types.includes('click') && !(focused && matches(focused, FIELD_SELECTOR));
  const delivery = releaseGuard();
  const busy = await settle(limits, isClick);
  if (busy) traceStep('busy', 0, busy.kind);
  if (action.startsDownload) downloadingId = limits.action;
  return {
    delivery,
    busy,
    later: watch.later(!!busy),
    refresh: action.start <= 0 ? refreshOrder() : null,
    changed: causedChanges !== action.changesAtStart,
    chooser: action.isActive && !!action.chooser,
    download: downloadingId === limits.action,
    closing: closed,
    prompts: action.prompts.splice(0),
    caused: causedSince(action.start),
    wall: causedChanges !== action.changesAtStart || action.start <= 0 ? newWall() : null,
  };
}
