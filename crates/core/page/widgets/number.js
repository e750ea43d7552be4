// A slider, a splitter or a spin button, brought to an exact value by keys whose effect is learnt from the page.

import { attributeOf, climb, isConnected, matches, parentOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { hiderOf } from '../rules/stand-ins.js';
import { announceChange, setValue } from '../act/fields.js';
import { renderedParts } from '../act/parts.js';
import { checkWritable, guardKeys, takeFocus } from './entering.js';
import { isAt, isExact, judge } from './judge.js';
import { BY_SCRIPT, after, press } from './setting.js';

/** @import { Moves, Setting, Widget } from './setting.js' */

const SELECTOR = '[role=slider],[role=spinbutton]:not(input),[role=separator][aria-valuenow],input[type=range]';
/** The keys for more and for less. */
const [ACROSS, UPWARDS, PAGES] = [
  ['ArrowRight', 'ArrowLeft'],
  ['ArrowUp', 'ArrowDown'],
  ['PageUp', 'PageDown'],
];
/** With more steps than this to go, learning what the page keys do is the shorter way. */
const MANY_STEPS = 60;
/** Some widgets drop keys that come faster than they draw, so the value is read again after this many. */
const MAX_BURST = 200;

/**
 * @param {Element} element
 * @returns {Element | null} The one that it is or wraps, if arrow keys are the way to set that. A page that draws its
 *   own slider over a hidden one often commits the value on a key.
 */
export function steppedFieldOf(element) {
  const found = matches(element, SELECTOR) ? [element] : renderedParts(element, SELECTOR);
  const [field] = found;
  if (found.length !== 1 || (field !== element && renderedParts(element, 'input:not([type=range])').some(isSeen))) {
    return null;
  }
  return field instanceof HTMLInputElement && (field.type !== 'range' || !hiderOf(field)) ? null : field;
}

/** @param {Element} field @returns {string | null} Its number, or else its text. */
function read(field) {
  if (!isConnected(field)) return null;
  return field instanceof HTMLInputElement ? field.value : (attributeOf(field, 'aria-valuenow') ?? tidy(textOf(field)));
}

/** @param {Element} field @returns {number} */
const numberIn = (field) => parseFloat(read(field) ?? '');

/** @param {HTMLInputElement} field @param {string} value @returns {string} What the browser would make of the value. */
export function valueMadeOf(field, value) {
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  return trial.value;
}

/** @param {Setting} setting Refuses a number that the field cannot hold. */
export function checkNumber({ field, text, target }) {
  const isNative = field instanceof HTMLInputElement;
  const [min, max] = isNative
    ? [Number(field.min || 0), Number(field.max || 100)]
    : ['min', 'max'].map((end) => parseFloat(attributeOf(field, `aria-value${end}`) ?? ''));
  const wanted = text.trim() ? Number(text) : NaN;
  // A part of a date may take a word.
  if (Number.isNaN(wanted) && field instanceof HTMLElement && field.isContentEditable) return;
  const range = min <= max ? ` from ${min} to ${max}` : '';
  if (!Number.isFinite(wanted) || wanted < min || wanted > max) {
    throw new Refusal('badValue', { target, example: `a number${range}` });
  }
  if (isNative && Number(valueMadeOf(field, String(wanted))) !== wanted) {
    throw new Refusal('badValue', { target, example: `a number${range}, in steps of ${Number(field.step) || 1}` });
  }
}

/** @param {Setting} setting A thumb that is moved past another on its track pushes that one, or trades places with it. */
function checkOtherThumbs({ field, text, target }) {
  const track = parentOf((field instanceof HTMLInputElement && parentOf(field)) || field);
  const thumbs =
    track && matches(field, '[role=slider],input') ? renderedParts(track, '[role=slider],input[type=range]') : [];
  const isOnTrack = (/** @type {Element} */ thumb) =>
    getComputedStyle(climb(thumb, (each) => parentOf(each) === track) ?? thumb).position === 'absolute';
  if (!thumbs.includes(field) || !thumbs.every(isOnTrack)) return;
  // Thumbs come in the order of their values, which tells two apart that stand on the same one.
  const at = thumbs.indexOf(field);
  const [below, above] = [thumbs[at - 1], thumbs[at + 1]].map((thumb) => (thumb ? numberIn(thumb) : NaN));
  if (below > numberIn(field) || above < numberIn(field)) return;
  const limit = Number(text) < below ? `from ${below}` : Number(text) > above && `up to ${above}`;
  if (limit) {
    throw new Refusal('badValue', {
      target,
      example: `a number ${limit}, where the other thumb stands. Move that one first`,
    });
  }
}

/** @param {Element} field @param {string} key @param {number} times @returns {Moves<number>} What that added. */
async function* pressAndRead(field, key, times) {
  const [before, was] = [numberIn(field), read(field)];
  yield press(Array(times).fill(key));
  await after('frame');
  if (read(field) === was) await after('work');
  return numberIn(field) - before || 0;
}

/**
 * Goes as near to the goal as one pair of keys can.
 * @param {Element} field
 * @param {string[]} keys
 * @param {number} goal
 * @returns {Moves<boolean>} False if they do nothing.
 */
async function* approach(field, keys, goal) {
  const gap = () => goal - numberIn(field);
  const sign = Math.sign(gap());
  const step = sign * (yield* pressAndRead(field, keys[sign > 0 ? 0 : 1], 1));
  if (!step) return false;
  if (keys !== PAGES && Math.abs(gap() / step) > MANY_STEPS) yield* approach(field, PAGES, goal);
  for (let last = Infinity, steps; Math.abs(gap()) < last && (steps = Math.round(gap() / step));) {
    last = Math.abs(gap());
    yield* pressAndRead(field, keys[steps > 0 ? 0 : 1], Math.min(Math.abs(steps), MAX_BURST));
  }
  return true;
}

/** @param {Element} field @param {number} goal @returns {Moves} */
async function* stepTo(field, goal) {
  // A slider may run the other way and be at its end, where the key that seems right does nothing.
  const pairs = matches(field, '[role=spinbutton]') ? [UPWARDS] : [ACROSS, UPWARDS];
  // An empty spin button gets a value from its first key.
  if (Number.isNaN(numberIn(field))) yield* pressAndRead(field, pairs[0][0], 1);
  for (const keys of [...pairs, ...pairs.map((pair) => pair.toReversed())]) {
    if (Number.isNaN(numberIn(field)) || isAt(numberIn(field), goal) || (yield* approach(field, keys, goal))) return;
  }
}

/** @type {Widget} */
export const number = {
  match: (element, { place }) => (place === 'whole' ? steppedFieldOf(element) : null),
  read,

  async check(setting) {
    await checkWritable(setting);
    checkNumber(setting);
    checkOtherThumbs(setting);
  },

  async *moves(setting) {
    const { field } = setting;
    const [text, goal, start] = [setting.text.trim(), Number(setting.text), numberIn(field)];
    const isWord = Number.isNaN(goal);
    const reading = () => /** @type {const} */ ({ as: 'number', now: isWord ? tidy(textOf(field)) : read(field) });
    const isThere = () => isExact(setting, reading());
    yield* takeFocus(setting);
    guardKeys(field);
    if (!isThere() && matches(field, '[role=spinbutton]')) {
      // A word is chosen by its first letter, and the part of a date then passes the focus on.
      yield press([], isWord ? text.slice(0, 1) : text);
      await after('frame');
      if (!isThere()) yield* takeFocus(setting);
      guardKeys(field);
    } else if (!isThere() && field instanceof HTMLInputElement) {
      // The last step is left to a key, on which the page commits the value.
      yield BY_SCRIPT;
      setValue(field, String(goal - (Number(field.step) || 1) * Math.sign(goal - start)));
      announceChange(field);
      await after('frame');
    }
    if (!isWord) yield* stepTo(field, goal);
    const nearest = numberIn(field);
    if (!isThere() && !Number.isNaN(start)) yield* stepTo(field, start);
    return judge(setting, { ...reading(), nearest: nearest === start ? undefined : nearest });
  },
};
