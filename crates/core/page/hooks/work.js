// Follows which timers and requests descend from which moment, so that an action waits for its own work only.

import { NativeError, addListener, apply, clock, soon, then, wrap } from './wrap.js';

/**
 * One link in a chain of work. `start` is when the chain began, or BACKGROUND.
 * `what` and the stack of `site` tell whether a chain repeats itself.
 * @typedef {{ start: number, since: number, what: string | number, site: Error | null, steps: number,
 *   up: Cause | null }} Cause
 * @typedef {{ cause: Cause, kind: 'request' | 'stream' | 'timer' | 'long timer', label: string, until?: number }} Work
 *   A stream has no known end, so after `until` it counts only as a long timer does.
 */

const BACKGROUND = -1;
/** Debounces are shorter than a second; clocks, toasts and carousels are not. */
const SHORT_TIMER_MS = 1000;
/** A longer timer is never taken for a delayed result. */
export const LONG_TIMER_MS = 5000;
/** Fast loops that end, such as scripted animations, end by then. */
const LOOP_MS = 450;
/** A timer this short may be one turn of such a loop. */
const LOOP_TURN_MS = 50;
/** No result is this many requests and timers away from its click. */
const MAX_STEPS = 60;
/** Taking a stack costs many times what a timer does, so only this many are taken in each period. */
const MAX_STACKS = 20;
const STACK_PERIOD_MS = 100;
const KEPT_REQUESTS = 100;
/** A rejection is reported in a task of its own, before which others may run. */
const REJECTION_LAG_MS = 100;
/** Enough for the awaits of a client library between a response and the next request. */
const MICROTASK_HOPS = 32;

/** @type {Cause} */
const background = { start: BACKGROUND, since: 0, what: '', site: null, steps: 0, up: null };
/** @type {Map<unknown, Work>} */
export const pendingWork = new Map();
/** @type {Cause | null} */
let running = null;
/** The chain that ran last, unless input has come since. An exception is reported after its task. @type {Cause | null} */
let latest = null;
/** The youngest chain or input that ran lately, and when it did. */
let young = { start: BACKGROUND, at: -Infinity };
/** The addresses that chains asked for most lately. @type {{ start: number, text: string }[]} */
export const sentRequests = [];
/**
 * Why requests and their bodies failed. Chromium fires no event if nothing catches the failure of a body.
 * @type {{ start: number, text: string }[]}
 */
export const rejections = [];
let turn = 0;
let hasHadInput = false;

/**
 * Marks the rest of this task, with its promise jobs, as part of a chain.
 * @param {Cause} cause
 */
export function enter(cause) {
  running = latest = cause;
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

/** @param {Event} event */
function onInput(event) {
  if (event.isTrusted) [latest, young] = [null, { start: clock(), at: clock() }];
}

/** @returns {Cause | null} */
export function currentCause() {
  const source = window.event?.target;
  const isPushed = source instanceof WebSocket || source instanceof EventSource;
  return isPushed && pendingWork.get(source)?.cause !== running ? background : running;
}

let stackPeriodStart = 0;
let stacksTaken = 0;

/** @param {number} now @returns {Error | null} Its stack is written out only if it is read. */
function callSite(now) {
  if (now - stackPeriodStart > STACK_PERIOD_MS) [stackPeriodStart, stacksTaken] = [now, 0];
  return ++stacksTaken <= MAX_STACKS ? new NativeError() : null;
}

/**
 * The link for new work. Work that its own chain has done before is polling, unless it is a young fast loop.
 * @param {string | number} work An address, or a timer's delay.
 * @param {boolean} mayLoop
 * @returns {Cause}
 */
export function nextCause(work, mayLoop) {
  const up = currentCause();
  if (up && (up.start === BACKGROUND || up.steps > MAX_STEPS)) return background;
  const now = clock();
  const what = mayLoop ? 'loop' : work;
  const site = mayLoop ? null : callSite(now);
  let since = now;
  for (let earlier = up; earlier; earlier = earlier.up) {
    if (earlier.what !== what || (site && earlier.site && site.stack !== earlier.site.stack)) continue;
    if (!mayLoop) return background;
    if (earlier === up) since = earlier.since;
    break;
  }
  if (now - since > LOOP_MS) return background;
  return {
    start: up ? up.start : now,
    since,
    what,
    site,
    steps: (up ? up.steps : 0) + (since === now ? 1 : 0),
    up: since === now ? up : up && up.up,
  };
}

/**
 * @param {unknown} key
 * @param {Cause} cause
 * @param {Work['kind']} kind
 * @param {string} label
 */
function begin(key, cause, kind, label) {
  if (cause.start !== BACKGROUND) pendingWork.set(key, { cause, kind, label });
}

/**
 * @param {string} name
 * @param {string} cancel
 * @param {1 | -1} pool Timeouts and intervals share their ids; animation frames have their own.
 */
function followTimers(name, cancel, pool) {
  wrap(window, name, (native, self, args) => {
    const callback = args[0];
    const delay = Number(args[1]) || 0;
    if (typeof callback !== 'function') return apply(native, self, args);
    // Some schedulers debounce with an interval, so its first tick counts once there has been input.
    const counts = delay <= LONG_TIMER_MS && (name !== 'setInterval' || (hasHadInput && delay < SHORT_TIMER_MS));
    let cause = counts ? nextCause(delay, delay <= LOOP_TURN_MS) : background;
    // A fast interval may be an animation, which shows as one only from its second step.
    let ticksLeft = name === 'setInterval' && delay <= LOOP_TURN_MS ? 3 : 1;
    args[0] = /** @this {unknown} @param {unknown[]} given */ function (...given) {
      if (--ticksLeft <= 0) pendingWork.delete(pool * id);
      enter(cause);
      cause = background;
      return apply(callback, this, given);
    };
    const id = apply(native, self, args);
    begin(pool * id, cause, delay < SHORT_TIMER_MS ? 'timer' : 'long timer', '');
    return id;
  });
  wrap(window, cancel, (native, self, args) => {
    pendingWork.delete(pool * Number(args[0]));
    return apply(native, self, args);
  });
}

/** @param {{ start: number, text: string }[]} list @param {Cause} cause @param {string} text */
function keep(list, { start }, text) {
  if (start !== BACKGROUND && list.push({ start, text }) > KEPT_REQUESTS) list.shift();
}

/**
 * Returns a derived promise, so that a rejection that the page ignores is still reported as unhandled.
 * @param {Promise<unknown>} promise
 * @param {Cause} cause
 * @param {string} url
 * @returns {Promise<unknown>}
 */
function followPromise(promise, cause, url) {
  begin(promise, cause, 'request', url);
  const end = () => {
    pendingWork.delete(promise);
    enter(cause);
  };
  return apply(then, promise, [
    (/** @type {unknown} */ value) => (end(), value),
    (/** @type {unknown} */ error) => {
      end();
      if (error instanceof NativeError) keep(rejections, cause, error.message);
      throw error;
    },
  ]);
}

/** @param {string} url @returns {Cause} */
function requestCause(url) {
  // Polls differ only in their numbers.
  const cause = nextCause(url.replace(/[\d.]+/g, ''), false);
  if (!url.startsWith('data:')) keep(sentRequests, cause, url);
  return cause;
}

function followRequests() {
  wrap(window, 'fetch', (native, self, args) => {
    const promise = apply(native, self, args);
    const url = args[0] instanceof Request ? args[0].url : String(args[0]);
    return followPromise(promise, args[1]?.keepalive ? background : requestCause(url), url);
  });
  for (const read of ['json', 'text', 'blob', 'arrayBuffer', 'formData', 'bytes']) {
    wrap(Response.prototype, read, (native, self, args) =>
      followPromise(apply(native, self, args), running ?? nextCause(read, false), self.url),
    );
  }

  /** @type {WeakMap<XMLHttpRequest, string>} */
  const urls = new WeakMap();
  /** @type {WeakMap<XMLHttpRequest, Cause>} */
  const causes = new WeakMap();
  /** @this {XMLHttpRequest} */
  function onState() {
    if (this.readyState !== 4) return;
    pendingWork.delete(this);
    enter(causes.get(this) ?? background);
  }
  wrap(XMLHttpRequest.prototype, 'open', (native, self, args) => {
    const result = apply(native, self, args);
    pendingWork.delete(self);
    urls.set(self, String(args[1]));
    // Capturing listeners run first, so the page's own handlers are already inside the chain.
    for (const type of ['readystatechange', 'load', 'error', 'loadend']) {
      apply(addListener, self, [type, onState, true]);
    }
    return result;
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, self, args) => {
    const url = urls.get(self) ?? '';
    const cause = requestCause(url);
    causes.set(self, cause);
    const result = apply(native, self, args);
    if (self.readyState !== 4) begin(self, cause, 'request', url);
    return result;
  });
}

/** Apps that work offline draw nothing until their database has answered. */
function followDatabases() {
  /** @param {any} type @param {string} method @param {string[]} endings */
  const follow = (type, method, endings) =>
    wrap(type?.prototype ?? {}, method, (native, self, args) => {
      const work = apply(native, self, args);
      const cause = nextCause('database', true);
      begin(work, cause, 'timer', '');
      // The events of a transaction's requests pass through it first.
      apply(addListener, work, ['success', () => enter(cause), true]);
      for (const ending of endings) apply(addListener, work, [ending, () => (pendingWork.delete(work), enter(cause))]);
      return work;
    });
  follow(window.IDBFactory, 'open', ['success', 'error', 'blocked']);
  follow(window.IDBDatabase, 'transaction', ['complete', 'abort']);
}

/**
 * The most telling work of chains that began at or after a time, as `kind:label`.
 * @param {number} since
 * @returns {string}
 */
export function describeWork(since) {
  let found = '';
  pendingWork.forEach((work, key) => {
    const overdue = clock() - (work.until ?? Infinity);
    const kind = overdue > 0 ? 'long timer' : work.kind;
    if (overdue > LONG_TIMER_MS) pendingWork.delete(key);
    else if (work.cause.start < since || /^(request|stream)/.test(found)) return;
    else if (!found || kind !== 'long timer') found = `${kind}:${work.label}`;
  });
  return found;
}

/** Wraps every source of timers and requests. */
export function followWork() {
  followTimers('setTimeout', 'clearTimeout', 1);
  followTimers('setInterval', 'clearInterval', 1);
  followTimers('requestAnimationFrame', 'cancelAnimationFrame', -1);
  followRequests();
  followDatabases();
  for (const type of ['pointerdown', 'keydown', 'input']) addEventListener(type, () => (hasHadInput = true), true);
  for (const type of ['pointerover', 'pointerdown', 'pointerup', 'keydown', 'keyup', 'input', 'change']) {
    addEventListener(type, onInput, true);
  }
}
