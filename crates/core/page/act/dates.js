// Dates and times that a page takes in segments, one spin button for each unit.

import { attributeOf, matches, parentOf } from '../dom/nodes.js';
import { identify } from '../identity/records.js';
import { renderedParts } from './parts.js';

/** @typedef {Partial<Record<'year' | 'month' | 'day' | 'hour' | 'minute' | 'second', number>>} DateParts */

const SEGMENT_SELECTOR = '[role=spinbutton]';
const SEGMENT_LEVELS = 4;

/** @param {string} text @returns {DateParts | null} A date, a time or both, in the form of ISO 8601. */
export function parseDate(text) {
  const form =
    /^(?:(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?)?[T ]?(?:(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d))?)?$/;
  const given = Object.entries(text.trim().match(form)?.groups ?? {}).filter(([, digits]) => digits);
  /** @type {DateParts} */
  const parts = Object.fromEntries(given.map(([unit, digits]) => [unit, Number(digits)]));
  const { year = 2000, month = 1, day = 1, hour = 0, minute = 0, second = 0 } = parts;
  const exists = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
  return given.length && exists && hour < 24 && minute < 60 && second < 60 ? parts : null;
}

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
 * @returns {Protocol.Segment[]} What to type where, if the text is a date and the element has segments for all of it.
 */
export function planSegments(element, text) {
  const parts = parseDate(text);
  const all = parts ? segmentsAround(element) : [];
  // Of a range's two dates, the one that was named.
  const half = all.length / 2;
  const isRange = unitsOf(all).indexOf(null) === half;
  const segments = isRange ? (all.indexOf(element) >= half ? all.slice(half) : all.slice(0, half)) : all;
  const units = unitsOf(segments);
  if (!parts || !Object.keys(parts).every((unit) => units.some((each) => each === unit))) return [];
  const { hour } = parts;
  const hasPeriod = units.includes('period') && hour !== undefined;
  const values = { ...parts, ...(hasPeriod && { hour: hour % 12 || 12, period: hour < 12 ? 'AM' : 'PM' }) };
  // The year and the month come first, since they decide which days there are.
  return Object.entries(values).map(([unit, value]) => ({
    id: identify(segments[units.findIndex((each) => each === unit)]).id,
    text: String(value).padStart(2, '0'),
  }));
}
