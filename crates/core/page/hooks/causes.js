// Chains of work: which moment the code that runs now descends from.

import { NativeError, clock, soon } from './wrap.js';

/**
 * One link in a chain of work. `what` and the stack of `site` tell whether a chain repeats itself.
 * @typedef {object} Cause
 * @property {number} start When the chain began, or BACKGROUND once it only repeats itself.
 * @property {number} origin When the chain began, in either case. BACKGROUND if that is not known.
 * @property {number} since When its loop began.
 * @property {number} turns How often that loop has gone round.
 * @property {string | number} what
 * @property {Error | null} site
 * @property {string} url What it asks for. For a chain that repeats itself, what it polls.
 * @property {number} steps
 * @property {Cause | null} up
 */

export const BACKGROUND = -1;
/** Fast loops that end, such as scripted animations, end by then. A slow machine gets the turns too. */
const LOOP_MS = 450;
const LOOP_TURNS = 8;
/** No result is this many requests and timers away from its click. */
const MAX_STEPS = 60;
/** Taking a stack costs many times what a timer does, so only this many are taken in each period. */
const MAX_STACKS = 20;
const STACK_PERIOD_MS = 100;
/** A rejection is reported in a task of its own, before which others may run. */
const REJECTION_LAG_MS = 100;
/** Enough for the awaits of a client library between a response and the next request. */
const MICROTASK_HOPS = 32;

/** @param {number} start @param {number} origin @param {string} [url] @returns {Cause} */
const firstLink = (start, origin, url = '') => ({
  start,
  origin,
  since: origin,
  turns: 0,
  what: '',
  site: null,
  url,
  steps: 0,
  up: null,
});

export const background = firstLink(BACKGROUND, BACKGROUND);
/** @type {Cause | null} */
let running = null;
/** Promise jobs run between an event's listeners, so `running` ends before the page's own listener begins. */
let dispatching = /** @type {{ event: Event, cause: Cause } | null} */ (null);
/** The chain that ran last, unless input has come since. An exception is reported after its task. @type {Cause | null} */
let latest = null;
/** The youngest chain or input that ran lately, and when it did. */
let young = { start: BACKGROUND, at: -Infinity };
let turn = 0;
export let hasHadInput = false;

/**
 * A scheduler that has a turn coming asks for no other, so that turn also does the work of whatever runs before it.
 * @type {Set<{ cause: Cause }>}
 */
export const sharedTurns = new Set();

/** @param {Cause} cause */
function joinSharedTurns(cause) {
  sharedTurns.forEach((shared) => cause.start > shared.cause.start && (shared.cause = cause));
}

/**
 * Marks the rest of this task, with its promise jobs, as part of a chain.
 * @param {Cause} cause
 * @param {Event} [event] Its other listeners are a part too.
 */
export function enter(cause, event) {
  running = latest = cause;
  if (event) dispatching = { event, cause };
  joinSharedTurns(cause);
  const now = clock();
  if (cause.start >= young.start || now - young.at > REJECTION_LAG_MS) young = { start: cause.start, at: now };
  const mine = ++turn;
  let hops = 0;
  const hop = () => {
    if (mine !== turn) return;
    if (++hops < MICROTASK_HOPS) soon(hop);
    else running = null;
  };
  soon(hop);
}

/** @returns {{ last: number, lately: number }} When the chain that ran last began, and the youngest that ran lately. */
export function latestStarts() {
  const last = latest?.start ?? clock();
  return { last, lately: Math.max(last, clock() - young.at < REJECTION_LAG_MS ? young.start : BACKGROUND) };
}

/** @returns {Cause | null} Null in a task that no hook saw coming, such as that of input. */
export function currentCause() {
  if (dispatching && !dispatching.event.eventPhase) dispatching = null;
  return running ?? dispatching?.cause ?? null;
}

/** @returns {Cause} For work that only carries on what runs now, and so is no step of its own. */
export function sameCause() {
  const now = clock();
  return currentCause() ?? firstLink(now, now);
}

/** @param {Cause} cause @param {string} [url] @returns {Cause} Its chain, as one that only repeats itself. */
export const repeating = (cause, url) =>
  cause.start === BACKGROUND ? cause : firstLink(BACKGROUND, cause.origin, url);

let stackPeriodStart = 0;
let stacksTaken = 0;

/** @param {number} now @returns {Error | null} Its stack is written out only if it is read. */
function callSite(now) {
  if (now - stackPeriodStart > STACK_PERIOD_MS) [stackPeriodStart, stacksTaken] = [now, 0];
  return ++stacksTaken <= MAX_STACKS ? new NativeError() : null;
}

/**
 * The link for new work. Work that its own chain has done before is polling, unless it is a young fast loop.
 * @param {string | number} work A kind of work, or a timer's delay.
 * @param {boolean} mayLoop
 * @param {string} [url]
 * @returns {Cause}
 */
export function nextCause(work, mayLoop, url = '') {
  const up = sameCause();
  if (up.start === BACKGROUND) return url && up !== background ? firstLink(BACKGROUND, up.origin, url) : up;
  if (up.steps > MAX_STEPS) return repeating(up, url);
  const now = clock();
  if (mayLoop && up.what === 'loop') {
    return now - up.since > LOOP_MS && up.turns >= LOOP_TURNS ? repeating(up) : { ...up, turns: up.turns + 1 };
  }
  const site = mayLoop ? null : callSite(now);
  for (let earlier = mayLoop ? null : up, polled = url; earlier; earlier = earlier.up) {
    polled ||= earlier.url;
    const isRepeat = earlier.what === work && !(site && earlier.site && site.stack !== earlier.site.stack);
    if (isRepeat) return repeating(up, polled);
  }
  return { ...up, since: now, turns: 0, what: mayLoop ? 'loop' : work, site, url, steps: up.steps + 1, up };
}

/** @param {Event} event */
function onInput(event) {
  if (!event.isTrusted) return;
  [latest, young] = [null, { start: clock(), at: clock() }];
  joinSharedTurns(firstLink(young.start, young.start));
}

export function followInput() {
  for (const type of ['pointerdown', 'keydown', 'input']) addEventListener(type, () => (hasHadInput = true), true);
  for (const type of ['pointerover', 'pointerdown', 'pointerup', 'keydown', 'keyup', 'input', 'change']) {
    addEventListener(type, onInput, true);
  }
}
