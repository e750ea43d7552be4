// What all widgets share: the state of one setting, and the moves that the core makes for it.

import { flushMutations } from '../dom/mutations.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { forgetReadings, identify } from '../identity/records.js';
import { settleBriefly } from '../act/settle.js';

/**
 * The core makes each move that is yielded before the next line runs. One that it cannot make is thrown in as
 * `MoveFailed`.
 * @template [Result=void]
 * @typedef {AsyncGenerator<Protocol.Move, Result, void> | Generator<Protocol.Move, Result, void>} Moves
 */

/**
 * @typedef {object} Widget
 * @property {(element: Element, wish: Protocol.Wish) => Element | null} match The field to work, if it is of this kind.
 * @property {(field: Element) => string | null} read What it holds. Null if that cannot be known.
 * @property {(setting: Setting) => unknown} [check] Refuses what cannot work, before the page is touched.
 * @property {(setting: Setting) => Moves<Protocol.Held>} moves
 * @property {boolean} [takesSeveral] Whether it takes any number of values, and not just one.
 * @property {boolean} [takesSecrets]
 * @property {boolean} [isDrawn] Whether it is a label on a canvas, and no element.
 * @property {boolean} [mayBeHidden] Whether it is set without first being brought into sight.
 */

/**
 * One widget on its way to one value. It lives no longer than its action.
 * @typedef {object} Setting
 * @property {Widget} widget
 * @property {Protocol.Wish} wish
 * @property {string} text The first value.
 * @property {Element} element What was named.
 * @property {Element} field What holds the value.
 * @property {Protocol.Mention} target
 * @property {string | null} was What it held at first.
 * @property {Protocol.Held | null} meanwhile What is true if the page goes on at this move.
 * @property {(part: Element, text: string, intent?: Protocol.Intent) => Moves<Protocol.Held>} set Sets a part of it.
 */

export class MoveFailed extends Error {}

/** The browser needs no input for this, but it counts as input: the page may end in the change that follows. */
export const BY_SCRIPT = /** @type {const} */ ({ move: 'script' });
/** Waits for all the work that the moves so far have caused. */
export const SETTLE = /** @type {const} */ ({ move: 'settle' });

/** @param {Element} element @returns {Protocol.Move} It settles too. */
export const click = (element) => ({ move: 'click', id: identify(element).id });

/** @param {string[]} chords @param {string} [text] Typed after them. @returns {Protocol.Move} */
export const press = (chords, text = '') => ({ move: 'keys', chords, text });

/** @param {'frame' | 'work'} time Lets the page answer the last move, so that it can be read. */
export async function after(time) {
  await (time === 'work' ? settleBriefly() : nextFrame());
  flushMutations();
  forgetReadings();
}

/** @param {Moves<unknown> | Protocol.Move[]} moves For a step that the page may well refuse, such as a search. @returns {Moves} */
export async function* attempt(moves) {
  try {
    yield* moves;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof MoveFailed)) throw error;
  }
}
