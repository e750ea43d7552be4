// Dates and times as texts: the standard form that an agent gives, and the forms that pages show.

import { folded } from '../dom/text.js';

/** @typedef {Partial<Record<'year' | 'month' | 'day' | 'hour' | 'minute' | 'second', number>>} DateParts */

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

/** @returns {(string | undefined)[]} Those that a widget is likely to speak: the page's, the browser's and English. */
const languages = () => [document.documentElement.lang.match(/^[a-z]{2,3}(?=-|$)/i)?.[0], navigator.language, 'en'];

/** @returns {string[][]} The names of each month. */
export function monthNames() {
  const formats = languages().flatMap((language) =>
    /** @type {const} */ (['long', 'short']).map((month) => new Intl.DateTimeFormat(language, { month })),
  );
  return Array.from({ length: 12 }, (_, month) =>
    formats.map((format) => folded(format.format(new Date(2000, month, 15))).replace('.', '')),
  );
}

/** @param {number} hour @returns {string[]} What its half of the day is called, such as PM or 午後. */
export const periodNames = (hour) =>
  languages().flatMap((language) =>
    new Intl.DateTimeFormat(language, { hour: 'numeric', hour12: true })
      .formatToParts(new Date(2000, 0, 1, hour))
      .flatMap(({ type, value }) => (type === 'dayPeriod' ? value : [])),
  );

/** @param {string} text @returns {number[]} */
const numbersIn = (text) => (text.match(/\d+/g) ?? []).map(Number);

/** @param {string} text @param {string} date @returns {boolean | null} Whether it is that day. Null if it is no date. */
export function showsDate(text, date) {
  const { year = 0, month = 1, day = 1 } = parseDate(date) ?? {};
  // The time of day is no part of it.
  const numbers = numbersIn(text.replace(/\d+:[\d:]+/g, ''));
  const words = folded(text).split(/[^\p{L}]+/u);
  const named = monthNames().flatMap((names, index) => (words.some((word) => names.includes(word)) ? index + 1 : []));
  const parts = [...numbers, ...named];
  // A year of another calendar, or digits with no mark between them, cannot be compared.
  if (parts.length < 2 || numbers.some((number) => number > 99 && Math.abs(number - 2000) > 200)) return null;
  const take = (/** @type {number[]} */ ...forms) => {
    const at = parts.findIndex((part) => forms.includes(part));
    return at >= 0 && parts.splice(at, 1).length > 0;
  };
  const isDay = named.length ? named.includes(month) && numbers.includes(day) : true;
  if (!isDay || !take(day)) return false;
  // A month may be named in a language that is not known here.
  const hasMonth = take(month) || (!named.length && numbers.length < 3 && /\p{L}{3}/u.test(text));
  return hasMonth && (!parts.length || take(year, year % 100));
}

/** @param {string} text @param {string} date @returns {boolean} Whether both have a time of day, and not the same. */
export function showsOtherTime(text, date) {
  const { hour, minute } = parseDate(date) ?? {};
  const [shownHour, shownMinute] = numbersIn(text.match(/\d\d?:\d\d/)?.[0] ?? '');
  if (hour === undefined || shownHour === undefined) return false;
  const words = folded(text).split(/[^\p{L}]+/u);
  const isIn = (/** @type {number} */ half) => periodNames(half).some((name) => words.includes(folded(name)));
  const meant = isIn(0) || isIn(12) ? (shownHour % 12) + (isIn(12) ? 12 : 0) : shownHour;
  return meant !== hour || shownMinute !== minute;
}

/** A day or a time of day, written in digits in any order. */
const IN_DIGITS = /^\s*(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}|\d\d?:\d\d)(?![-/.\d])/;

/** @param {string} wanted @param {string} now @returns {boolean} Whether a date or a time has lost one of its parts. */
export function isOtherDate(wanted, now) {
  if (parseDate(wanted)?.day && showsDate(now, wanted) === false) return true;
  const digits = wanted.match(IN_DIGITS)?.[1];
  // A month that is shown by its name has no number to compare.
  if (!digits || !/^[\d\p{L}]+([-/.:])[\d\p{L}]+/u.test(now) || /\p{Lu}\p{Ll}{2}/u.test(now)) return false;
  const held = numbersIn(now);
  const hasPeriod = digits.includes(':') && /\p{L}/u.test(now);
  return numbersIn(digits).some(
    (part, at) => !held.includes(part) && !held.includes(hasPeriod && !at ? part % 12 || 12 : part % 100),
  );
}

/**
 * The letters depend on the language, as in TT.MM.JJJJ, but the year is the longest part and the month is MM.
 * @param {string} text A date in the standard form.
 * @param {string} pattern Such as `MM/DD/YYYY`, `hh:mm aa` or both.
 * @returns {string | null} The date as that pattern has it.
 */
export function inPattern(text, pattern) {
  const { year, month, day, hour, minute, second = 0 } = parseDate(text) ?? {};
  const [, dayPart = '', timePart = '', period] =
    pattern.match(/^(\p{L}{2,4}[-/.]\p{L}{2,4}(?:[-/.]\p{L}{2,4})?)? ?(\p{L}{2}(?::\p{L}{2})+)?( \S+)?$/u) ?? [];
  if (!dayPart !== (year === undefined) || !timePart !== (hour === undefined) || (!dayPart && !timePart)) return null;
  const padded = (/** @type {number | undefined} */ number) => String(number).padStart(2, '0');
  const date = dayPart.replace(/\p{L}+/gu, (part) => padded(part.length > 2 ? year : /mm/i.test(part) ? month : day));
  const clock = [period ? Number(hour) % 12 || 12 : hour, minute, second];
  const time = timePart.replace(/\p{L}+/gu, () => padded(clock.shift()));
  const written = [date, time, period && periodNames(hour ?? 0)[0]].filter(Boolean).join(' ');
  return written.includes('undefined') ? null : written;
}
