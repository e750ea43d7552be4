// The work that is pending, each piece with its chain, so that an action waits for its own work only.

import { BACKGROUND, enter } from './causes.js';
import { apply, clock, then } from './wrap.js';

/** @import { Cause } from './causes.js' */

/**
 * `act/pending.js` says what each kind means to an action.
 * @typedef {'request' | 'stream' | 'timer' | 'task' | 'image' | 'long timer' | 'far timer' | 'open stream' | 'answer'
 *   | 'poll' | 'loop' | 'frames' | ''} Kind
 *
 * @typedef {object} Work
 * @property {Cause} cause
 * @property {Kind} kind
 * @property {string} label
 * @property {number} [until] For work that may never end: when it turns into the kind `later`.
 * @property {Kind} [later]
 * @property {boolean} [isFrame] Whether it is an animation frame.
 * @property {() => boolean} [isOver] For work that can end without an event.
 */

/** Work that has lapsed for this long is forgotten. */
const KEPT_MS = 60000;
/** Only a question clears lapsed work away, and a page may go unasked for days. Past this, what can lapse goes. */
const MAX_PENDING = 10000;

/** @type {Map<unknown, Work>} */
export const pendingWork = new Map();
let pendingLimit = MAX_PENDING;

/** @param {unknown} key @param {Work} work */
export function begin(key, work) {
  if (work.cause.origin === BACKGROUND) return;
  if (pendingWork.size >= pendingLimit) {
    pendingWork.forEach(({ until }, other) => until && pendingWork.delete(other));
    pendingLimit = MAX_PENDING + pendingWork.size;
  }
  pendingWork.set(key, work);
}

/**
 * Returns a derived promise, so that a rejection that the page ignores is still reported as unhandled.
 * @param {Promise<unknown>} promise
 * @param {Work} work
 * @param {(error: unknown) => void} [onRejection]
 * @returns {Promise<unknown>}
 */
export function followPromise(promise, work, onRejection) {
  begin(promise, work);
  const end = () => {
    pendingWork.delete(promise);
    enter(work.cause);
  };
  return apply(then, promise, [
    (/** @type {unknown} */ value) => (end(), value),
    (/** @type {unknown} */ error) => {
      end();
      onRejection?.(error);
      throw error;
    },
  ]);
}

/**
 * The work of chains that began at or after a time: a line `kind:label` for the latest of each kind.
 * @param {number} since
 * @returns {string}
 */
export function describeWork(since) {
  /** @type {Map<Kind, string>} */
  const found = new Map();
  const now = clock();
  pendingWork.forEach((work, key) => {
    const { cause, until = Infinity } = work;
    if (now - until > KEPT_MS) return void pendingWork.delete(key);
    if (cause.origin < since) return;
    if (work.isOver?.()) return void pendingWork.delete(key);
    const kind = now > until ? (work.later ?? '') : work.kind;
    if (!kind) return;
    if (cause.start !== BACKGROUND) found.set(kind, work.label);
    else if (cause.url) found.set('poll', cause.url);
    else found.set(work.isFrame ? 'frames' : 'loop', '');
  });
  let lines = '';
  found.forEach((label, kind) => (lines += `${kind}:${label.replace(/\n/g, '')}\n`));
  return lines;
}
