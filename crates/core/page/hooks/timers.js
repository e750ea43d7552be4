// Follows callbacks that the page schedules: timers, animation frames, idle callbacks and posted tasks.

import { background, enter, hasHadInput, nextCause, repeating, sameCause } from './causes.js';
import { begin, followPromise, pendingWork } from './work.js';
import { apply, clock, wrap } from './wrap.js';

/** @import { Cause } from './causes.js' */
/** @import { Work } from './work.js' */

/** Debounces are shorter than a second; clocks, toasts and carousels are not. */
const SHORT_TIMER_MS = 1000;
/** A timer this long is rarely a delayed result: it ends a toast, or gives up on something. */
export const LONG_TIMER_MS = 5000;
/** A longer one ends a session or refreshes a token. */
const FAR_TIMER_MS = 60000;
/** A timer this short may be one turn of a fast loop. */
const LOOP_TURN_MS = 50;

/** @param {number} delay @returns {Work} */
function timerWork(delay) {
  const kind = delay < SHORT_TIMER_MS ? 'timer' : delay < LONG_TIMER_MS ? 'long timer' : 'far timer';
  const cause = delay > FAR_TIMER_MS ? background : nextCause(delay, delay <= LOOP_TURN_MS);
  return { cause, kind, label: `${delay}` };
}

/** @param {Work} work @returns {Cause} What its callback runs as. What follows a long wait is the page's own. */
const causeAfter = ({ kind, cause }) => (kind === 'far timer' ? repeating(cause) : cause);

/**
 * @param {string} name
 * @param {string} cancel
 * @param {number} pool Timeouts and intervals share their ids; the others have their own.
 * @param {(argument: unknown) => Work} workOf
 */
function followCallbacks(name, cancel, pool, workOf) {
  const keyOf = (/** @type {unknown} */ id) => Number(id) * 3 + pool;
  wrap(window, name, (native, self, args) => {
    const callback = args[0];
    const isCode = typeof callback === 'string' && name === 'setTimeout';
    if (typeof callback !== 'function' && !isCode) return apply(native, self, args);
    const work = workOf(args[1]);
    let cause = causeAfter(work);
    // A fast interval may be an animation, which shows as one only from its second step.
    let ticksLeft = name === 'setInterval' && Number(work.label) <= LOOP_TURN_MS ? 3 : 1;
    /** @this {unknown} @param {unknown[]} given */
    function run(...given) {
      enter(cause);
      if (name !== 'setInterval') pendingWork.delete(key);
      else {
        cause = repeating(cause);
        if (--ticksLeft <= 0) work.cause = cause;
      }
      return isCode ? undefined : apply(callback, this, given);
    }
    if (!isCode) args[0] = run;
    const id = apply(native, self, args);
    const key = keyOf(id);
    // Code in a string cannot be wrapped, so a timer of our own ends just after it.
    if (isCode) apply(native, self, [run, args[1]]);
    begin(key, work);
    return id;
  });
  wrap(window, cancel, (native, self, args) => {
    pendingWork.delete(keyOf(args[0]));
    return apply(native, self, args);
  });
}

/** @param {unknown} delay @returns {Work} Some schedulers debounce with an interval, so after input its first tick counts. */
function intervalWork(delay) {
  const work = timerWork(Number(delay) || 0);
  return hasHadInput && work.kind === 'timer' ? work : { ...work, cause: repeating(work.cause) };
}

/** https://wicg.github.io/scheduling-apis/ */
function followScheduler() {
  const owner = /** @type {any} */ (window).Scheduler?.prototype ?? {};
  wrap(owner, 'postTask', (native, self, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return apply(native, self, args);
    const [delay, signal] = [Number(args[1]?.delay) || 0, args[1]?.signal];
    /** @type {Work} */
    const work = delay ? timerWork(delay) : { cause: sameCause(), kind: 'task', label: '' };
    work.isOver = () => !!signal?.aborted;
    args[0] = () => {
      pendingWork.delete(work);
      enter(causeAfter(work));
      return callback();
    };
    begin(work, work);
    return apply(native, self, args);
  });
  wrap(owner, 'yield', (native, self, args) =>
    followPromise(apply(native, self, args), { cause: sameCause(), kind: 'task', label: '' }),
  );
}

export function followTimers() {
  followCallbacks('setTimeout', 'clearTimeout', 0, (delay) => timerWork(Number(delay) || 0));
  followCallbacks('setInterval', 'clearInterval', 0, intervalWork);
  followCallbacks('requestAnimationFrame', 'cancelAnimationFrame', 1, () => ({ ...timerWork(0), isFrame: true }));
  // A page that draws all the time may never be idle.
  followCallbacks('requestIdleCallback', 'cancelIdleCallback', 2, () => ({
    ...timerWork(0),
    until: clock() + SHORT_TIMER_MS,
    later: 'loop',
  }));
  followScheduler();
}
