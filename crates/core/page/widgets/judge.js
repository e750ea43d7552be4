// The one answer to whether a widget holds what was asked for.

import { Refusal } from '../dom/refusal.js';
import { folded } from '../dom/text.js';
import { isSecretField } from '../aria/values.js';
import { isOtherAmount } from './amounts.js';
import { isOtherDate, showsDate, showsOtherTime } from './dates.js';

/** @import { Setting } from './setting.js' */

/**
 * What a widget holds after its moves.
 * @typedef {object} Reading
 * @property {'line' | 'lines' | 'code' | 'keys' | 'number' | 'date'} as Code is drawn with no space at the ends of its
 *   lines. What only takes keys, such as a terminal, need not keep them.
 * @property {string | null} now Null if it cannot be read.
 * @property {boolean} [isPartial] Whether only a part of the text is drawn.
 * @property {boolean} [isConsumed] Whether the text has turned up outside the field, as a tag does.
 * @property {Protocol.Mention} [stray] What took the focus, so that keys were stopped.
 * @property {number} [nearest] Where a slider's keys stopped, before it was set back.
 */

/** @param {string} text @returns {string} What stays of a text whatever a mask does to it. */
export const lettersOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** @param {string} one @param {string} other @returns {boolean} */
export const isSameLabel = (one, other) => folded(one) === folded(other);

/** @param {number} now @param {number} goal @returns {boolean} Steps such as 0.1 do not add up exactly. */
export const isAt = (now, goal) => Math.abs(now - goal) <= 1e-9 * Math.max(Math.abs(goal), 1);

/** @param {Setting} setting @param {Reading} reading @returns {boolean} Whether it is just what was asked for. */
export function isExact({ wish, text, was }, { as, now, isPartial }) {
  if (now === null) return false;
  if (as === 'number') return isAt(parseFloat(now), Number(text)) || isSameLabel(now, text);
  if (as === 'date') return now === text.trim();
  if (as === 'keys') return now !== was && now.includes(text.trim());
  const drawn = (/** @type {string} */ each) => (as === 'code' ? each.replace(/[^\S\n]+$/gm, '').trim() : each);
  if (wish.place === 'whole') {
    return isPartial ? now !== was && !!now && drawn(text).includes(drawn(now)) : drawn(now) === drawn(text);
  }
  if (wish.place === 'end' && !isPartial) return drawn(now) === drawn((was ?? '') + text);
  return now !== was && drawn(now).includes(drawn(text));
}

/** @param {string} text @param {Reading} reading @returns {boolean | null} Null if it may be another spelling. */
function meansSame(text, { as, now, isPartial }) {
  if (!now) return null;
  if (as === 'date') return !showsOtherTime(now, text) && showsDate(now, text);
  const [wanted, held] = [lettersOf(text), lettersOf(now)];
  if (wanted === held) return !isOtherAmount(text, now);
  if (isOtherAmount(text, now) || (as === 'line' && isOtherDate(text, now))) return false;
  // An editor may take marks out of a text, but one that holds more or only its beginning holds another.
  return as !== 'line' && !isPartial && (held.length > wanted.length || wanted.startsWith(held)) ? false : null;
}

/**
 * @param {Setting} setting
 * @param {Reading} reading
 * @returns {Protocol.Held} Throws unless the widget holds what was asked for, or may.
 */
export function judge(setting, reading) {
  const { wish, text, was, field, target } = setting;
  const { as, now, stray, nearest } = reading;
  const typed = (/** @type {Protocol.ReadAs} */ read) => /** @type {const} */ ({ as: 'typed', read });
  if (isExact(setting, reading)) return typed({ is: 'same' });
  const holds = now && (wish.secret || isSecretField(field)) ? null : now;
  if (stray) throw new Refusal('keysStopped', { target, stray, holds });
  if (now === null || as === 'keys') return typed({ is: 'unreadable' });
  if (as === 'number') throw new Refusal('notReached', { target, wanted: text.trim(), nearest, holds: now });
  const isSame = meansSame(text, reading);
  if (!isSame && (now === was || !now)) {
    if (reading.isConsumed) return typed({ is: 'consumed' });
    throw new Refusal('notTaken', { target, holds });
  }
  if (isSame === false && wish.place === 'whole' && holds) {
    throw new Refusal('otherValue', { target, wanted: text, holds });
  }
  return typed({ is: 'other', text: holds });
}
