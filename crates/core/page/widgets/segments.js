// A date or a time that a page takes in segments, one spin button for each unit.

import { attributeOf, matches, parentOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { tidy } from '../dom/text.js';
import { renderedParts } from '../act/parts.js';
import { parseDate, periodNames } from './dates.js';
import { takeFocus } from './entering.js';
import { lettersOf } from './judge.js';
import { shownMonths } from './months.js';
import { SETTLE, after, press } from './setting.js';

/** @import { DateParts } from './dates.js' */
/** @import { Moves, Setting, Widget } from './setting.js' */

const SEGMENT_SELECTOR = '[role=spinbutton]';
/** A segment may have wrappers of its own, for its separator and its direction of writing. */
const SEGMENT_LEVELS = 4;

/** @param {Element} element @returns {Element[]} The segments that it holds, or is one of. */
export function segmentsAround(element) {
  let group = /** @type {Element | null} */ (element);
  const levels = matches(element, SEGMENT_SELECTOR) ? SEGMENT_LEVELS : 1;
  for (let level = 0; group && level < levels; level++, group = parentOf(group)) {
    const segments = renderedParts(group, SEGMENT_SELECTOR);
    if (segments.length > 1) return segments;
  }
  return [];
}

/**
 * Names depend on the language, so a segment is known by its highest value, and by its place.
 * @param {Element[]} segments
 * @returns {(keyof DateParts | 'period' | null)[]}
 */
function unitsOf(segments) {
  const highest = segments.map((segment) => Number(attributeOf(segment, 'aria-valuemax') ?? NaN));
  const hasDate = highest.some((max) => max >= 999 || (max >= 28 && max <= 31));
  const taken = /** @type {Set<string>} */ (new Set());
  return highest.map((max) => {
    /** @type {(keyof DateParts | 'period')[]} */
    const likely =
      max >= 999
        ? ['year']
        : max === 59
          ? ['minute', 'second']
          : max >= 28 && max <= 31
            ? ['day']
            : taken.has('minute') && !(max > 12)
              ? ['period']
              : max === 12 && hasDate
                ? ['month', 'hour']
                : max >= 11 && max <= 24
                  ? ['hour']
                  : [];
    const unit = likely.find((each) => !taken.has(each)) ?? null;
    if (unit) taken.add(unit);
    return unit;
  });
}

/**
 * @param {Element} element
 * @param {string} text
 * @returns {{ segment: Element, unit: string, value: number }[]} None unless it has segments for all of a date.
 */
function planFor(element, text) {
  const parts = parseDate(text);
  const all = parts ? segmentsAround(element) : [];
  // Of a range's two dates, the one that was named.
  const half = all.length / 2;
  const isRange = unitsOf(all).indexOf(null) === half;
  const own = isRange ? (all.indexOf(element) >= half ? all.slice(half) : all.slice(0, half)) : all;
  const units = /** @type {(string | null)[]} */ (unitsOf(own));
  if (!parts || !Object.keys(parts).every((unit) => units.includes(unit))) return [];
  const { hour } = parts;
  const hasPeriod = units.includes('period') && hour !== undefined;
  const values = { ...parts, ...(hasPeriod && { hour: hour % 12 || 12, period: hour }) };
  // The year and the month come first, since they decide which days there are.
  return Object.entries(values).map(([unit, value]) => ({ segment: own[units.indexOf(unit)], unit, value }));
}

/**
 * @param {Setting} setting
 * @param {Element} field Has two values, in the widget's own language.
 * @param {number} hour
 * @returns {Moves<boolean>} False if its words are not known.
 */
async function* setPeriod(setting, field, hour) {
  const shows = (/** @type {number} */ at) =>
    periodNames(at)
      .map(lettersOf)
      .includes(lettersOf(textOf(field)));
  for (let presses = 0; presses < 2 && !shows(hour); presses++) {
    yield* takeFocus({ ...setting, field });
    yield press(['ArrowUp']);
    await after('work');
  }
  if (!shows((hour + 12) % 24)) return shows(hour);
  throw new Refusal('notReached', { target: setting.target, wanted: setting.text, holds: tidy(textOf(field)) });
}

/** @type {Widget} */
export const segments = {
  match: (element, { place, values }) =>
    place === 'whole' && planFor(element, values[0] ?? '').length ? element : null,
  read: (field) => segmentsAround(field).map(textOf).join(),

  async *moves(setting) {
    const { field, text } = setting;
    const hadCalendar = shownMonths(field).length > 0;
    let isSure = true;
    for (const { segment, unit, value } of planFor(field, text)) {
      if (unit === 'period') isSure = (yield* setPeriod(setting, segment, value)) && isSure;
      else {
        const held = yield* setting.set(segment, String(value).padStart(2, '0'));
        isSure &&= held.as === 'typed' && held.read.is !== 'unreadable';
      }
    }
    // Some open a calendar on the focus, which would cover what comes next.
    if (!hadCalendar) yield SETTLE;
    if (!hadCalendar && shownMonths(field).length) yield press(['Escape']);
    return { as: 'typed', read: { is: isSure ? 'same' : 'unreadable' } };
  },
};
