// An input or a textarea that holds its own text, or a row of boxes that share a code.

import { attributeOf, descend, focusedElement, isConnected, takesPart } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { seal } from '../dom/seals.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { boxesAround, roomIn } from '../act/boxes.js';
import { isNativeField, textFieldOf, textIn } from '../act/fields.js';
import { KEY_EVENTS, armGuard } from '../act/guard.js';
import { breakSeal } from '../act/sealing.js';
import { inPattern } from './dates.js';
import {
  SELECT_ALL,
  TO_END,
  beginEdit,
  checkWritable,
  dropSelection,
  enter,
  firstWay,
  guardKeys,
  insertInto,
  isConsumed,
  moveCaretToEnd,
  strayOfKeys,
  takeFocus,
  wordsShownElsewhere,
} from './entering.js';
import { isExact, judge, lettersOf } from './judge.js';
import { shownMonths } from './months.js';
import { BY_SCRIPT, after, press } from './setting.js';

/** @import { Way } from './entering.js' */
/** @import { Reading } from './judge.js' */
/** @import { Moves, Setting, Widget } from './setting.js' */

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/** @param {Element} field @returns {string | null} A date that is edited in parts shows its pattern when empty. */
function read(field) {
  const value = isConnected(field) ? textIn(field) : null;
  return value && value === attributeOf(field, 'placeholder') && /(\p{L})\1[-/.:]/u.test(value) ? '' : value;
}

/** @param {Setting} setting @returns {HTMLInputElement[]} The boxes that its text is spread over, if it is. */
function boxesFor({ wish, field, text }) {
  const row = wish.place === 'end' ? [] : boxesAround(field);
  const boxes = row.slice(row.findIndex((box) => box === field));
  // Narrow fields side by side, such as a prefix and a number, are no boxes of a secret that they have no room for.
  if (wish.secret && text.length > boxes.reduce((sum, box) => sum + roomIn(box), 0)) return [];
  return boxes.length > 1 && text.length > roomIn(boxes[0]) ? boxes : [];
}

/** @param {Setting} setting @param {HTMLInputElement[]} boxes @returns {Moves<Reading>} */
async function* fillBoxes({ wish, text }, boxes) {
  const used = new Set([boxes[0]]);
  const chars = [...text];
  if (wish.secret) {
    yield BY_SCRIPT;
    seal(boxes[0], wish.secret.mask, boxes);
    for (const box of boxes) {
      if (!chars.length) break;
      used.add(box);
      box.focus({ preventScroll: true });
      box.select();
      insertInto(box, chars.splice(0, roomIn(box)).join(''));
      await after('work');
    }
  } else {
    armGuard(KEY_EVENTS, (focused) => boxes.some((box) => box === focused && used.add(box)));
    for (const char of chars) {
      const next = boxes.find((box) => box === focusedElement());
      if (next && !used.has(next)) next.select();
      yield press([], char);
      // The page passes the focus on.
      await after('work');
    }
  }
  return { as: 'line', now: isConnected(boxes[0]) ? [...used].map(textIn).join('') : null, stray: strayOfKeys() };
}

/** @param {Setting} setting @param {Way} way @param {string[]} chords @returns {Moves<Reading>} */
async function* fill(setting, way, chords) {
  const { field } = setting;
  guardKeys(field);
  yield* enter(setting, way, chords);
  const stray = strayOfKeys();
  await after(way === 'paste' ? 'work' : 'frame');
  const as = field instanceof HTMLInputElement ? 'line' : 'lines';
  return { as, now: read(field), stray, isConsumed: isConsumed(setting) };
}

/** @param {Setting} setting @param {Reading} reading @returns {Way | null} What may work, where the first way did not. */
function secondWay(setting, { as, now, stray }) {
  const { wish, text, field, was } = setting;
  if (wish.place !== 'whole' || wish.secret || now === null || !text) return null;
  if (stray) return shownMonths(field).length ? 'script' : null;
  // An editor may have indented or completed it.
  if (as === 'lines') return now && now !== was && /[\n([{"']/.test(text) ? 'paste' : null;
  // A field that is edited in parts drops keys, and takes a whole text. One that has made tags must not make more.
  const isTaken = lettersOf(now).includes(lettersOf(text)) || wordsShownElsewhere(setting)[0];
  return isTaken || !/\d\D+\d/.test(text) ? null : 'insert';
}

/** @param {Setting} setting @returns {Field | null} The one field of that name, if it has kept what was typed so far. */
function redrawn({ target, text, field: lost }) {
  const isLike = (/** @type {Element} */ each) => {
    const meaning = each.id === lost.id && roleOf(each) === target.role && meaningOf(each, target.role, true);
    return meaning && meaning.name === target.name && meaning.near === target.near;
  };
  const [field, other] = [...descend(document.documentElement, takesPart)].filter(
    (each) => each instanceof Element && isNativeField(each) && isLike(each),
  );
  const isIt =
    !other && field instanceof Element && isNativeField(field) && field.value && text.startsWith(field.value);
  return isIt ? field : null;
}

/**
 * A page may draw its field anew at each key, and the keys after the first are then stopped.
 * @param {Setting} setting
 * @returns {Moves<Reading | null>} What the new field holds after the whole text has gone into it at once.
 */
async function* fillRedrawn(setting) {
  await after('work');
  const field = redrawn(setting);
  if (!field) return null;
  yield* takeFocus({ ...setting, field });
  field.select();
  const reading = yield* fill({ ...setting, field }, 'script', []);
  return { ...reading, now: redrawn(setting)?.value ?? null };
}

/** @type {Widget} */
export const text = {
  match: (element) => textFieldOf(element),
  read,
  takesSecrets: true,

  async check(setting) {
    const { wish, field, text, was, target } = setting;
    if (!isNativeField(field)) throw new Refusal('notField', { target });
    await checkWritable(setting);
    if (field instanceof HTMLInputElement && text.includes('\n')) {
      throw new Refusal('badValue', { target, example: 'one line. Leave out the line break; submit presses Enter' });
    }
    const room = field.maxLength - (wish.place === 'end' ? (was ?? '').length : 0);
    if (field.maxLength >= 0 && text.length > room && !boxesFor(setting).length) {
      throw new Refusal('tooLong', { target, room: Math.max(room, 0) });
    }
  },

  async *moves(setting) {
    const { wish, text } = setting;
    const field = /** @type {Field} */ (setting.field);
    const boxes = boxesFor(setting);
    if (wish.place === 'whole') breakSeal(field);
    yield* takeFocus(setting);
    // Many fields show another text once they have the focus, such as a number without its currency.
    setting.was = read(field);
    if (wish.place === 'whole' ? setting.was === text && !wish.secret : !text) {
      if (wish.place !== 'caret') dropSelection(field);
      return { as: 'typed', read: { is: 'same' } };
    }
    const endEdit = beginEdit(field);
    if (wish.place === 'whole') field.select();
    const chords = wish.place === 'end' && !moveCaretToEnd(field) ? TO_END : [];
    let reading = yield* boxes.length ? fillBoxes(setting, boxes) : fill(setting, firstWay(setting), chords);
    if (reading.stray && !isConnected(field) && wish.place === 'whole' && !wish.secret && !boxes.length) {
      reading = (yield* fillRedrawn(setting)) ?? reading;
    }
    const way = boxes.length || isExact(setting, reading) ? null : secondWay(setting, reading);
    const written = (way && inPattern(text, field.placeholder)) || text;
    if (way) {
      yield* takeFocus(setting);
      field.select();
      reading = yield* fill({ ...setting, text: written }, way, way === 'insert' ? [SELECT_ALL] : []);
    }
    endEdit();
    if (reading.now === setting.was) dropSelection(field);
    return written !== text && reading.now === written
      ? { as: 'typed', read: { is: 'other', text: written } }
      : judge(setting, reading);
  },
};
