// Keeps the calls of one turn in the model's order. Frameworks start them all at once.

import { TabhandError } from './reply.js';

// A guardrail or a middleware may keep a call from ever coming, and no framework says so.
const PATIENCE_MS = 15_000;
const KEPT = 1000;
const SKIPPED =
  'not done: an earlier call of this turn has not run. Look at the page, and call this again if it still fits.';

class Call {
  hasCome = false;
  /** @type {(ran: Promise<boolean>) => void} */
  come = () => {};
  /** Settles when the call comes. Its `ran` settles when it ends. @type {Promise<{ ran: Promise<boolean> }>} */
  came = new Promise((resolve) => (this.come = (ran) => resolve({ ran })));

  /** @param {Call} [earlier] */
  constructor(earlier) {
    this.earlier = earlier;
  }
}

/** A call that it expects waits for the one before. Any other runs at once. */
export class Order {
  /** @type {Map<unknown, Call>} */
  #calls = new Map();
  /** @type {Call | undefined} */
  #last;
  #patience;

  /** @param {number} [patience] In milliseconds. */
  constructor(patience = PATIENCE_MS) {
    this.#patience = patience;
  }

  /** @returns {void} */
  beginTurn() {
    this.#last = undefined;
  }

  /** @param {unknown} key @returns {void} */
  expect(key) {
    this.#calls.delete(key);
    this.#calls.set(key, (this.#last = new Call(this.#last)));
    if (this.#calls.size > KEPT) this.#calls.delete(this.#calls.keys().next().value);
  }

  /** A whole turn, unless another of its calls has told of it. @param {unknown[]} keys @returns {void} */
  expectTurn(keys) {
    if (keys.every((key) => this.#calls.has(key))) return;
    this.beginTurn();
    keys.forEach((key) => this.expect(key));
  }

  /**
   * @template T
   * @param {unknown} key
   * @param {() => Promise<T>} work
   * @returns {Promise<T>}
   */
  async run(key, work) {
    const call = this.#calls.get(key);
    // A call that is tried again has had its place.
    if (!call || call.hasCome) return work();
    call.hasCome = true;
    const mayRun = this.#hasRun(call.earlier);
    const result = mayRun.then((may) => (may ? work() : Promise.reject(new TabhandError('refused', SKIPPED))));
    call.come(Promise.allSettled([result]).then(() => mayRun));
    return result;
  }

  /** @type {(call?: Call) => Promise<boolean>} */
  #hasRun = async (call) => {
    if (!call) return true;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    /** @type {Promise<null>} */
    const late = new Promise((resolve) => (timer = setTimeout(resolve, this.#patience, null)));
    const came = await Promise.race([call.came, late]);
    clearTimeout(timer);
    return came?.ran ?? false;
  };
}
