// Finds a day in a calendar that a field has opened, turning its pages as a person would.

import { isSeen } from '../dom/geometry.js';
import {
  attributeOf,
  climb,
  descend,
  holds,
  matches,
  parentOf,
  rectOf,
  tagOf,
  takesPart,
  textOf,
} from '../dom/nodes.js';
import { folded } from '../dom/text.js';
import { nameOf } from '../aria/names.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { standInOf } from '../aria/stand-ins.js';
import { isDisabled } from '../aria/states.js';
import { valueOf } from '../aria/values.js';
import { identify } from '../identity/records.js';
import { parseDate } from './dates.js';
import { renderedParts } from './parts.js';

/** @typedef {{ days: Element[], grid: Element, month: number }} MonthPage `month` counts from the year 0. */

/** A calendar's heading and its buttons are at most this many levels above its days. */
const PANEL_LEVELS = 6;
const MAX_BUTTON_PX = 100;
const BACK = /prev|back|earlier|left|[<«‹←]/i;
const FORWARD = /next|forward|later|right|[>»›→]/i;

/**
 * @type {{ field: Element, moves: Map<number, number>, last: { button: number, month: number } | null,
 *   tried: Set<string> } | null} `moves` is how many months each button has been seen to turn.
 */
let turning = null;

/** @param {Element} field */
export function beginCalendar(field) {
  turning = { field, moves: new Map(), last: null, tried: new Set() };
}

/** @returns {string[][]} For each month, its names in the page's language and in English. */
function monthNames() {
  const locales = [document.documentElement.lang.match(/^[a-z]{2,3}(?=-|$)/i)?.[0], navigator.language, 'en'];
  const formats = locales.flatMap((locale) =>
    /** @type {const} */ (['long', 'short']).map((month) => new Intl.DateTimeFormat(locale, { month })),
  );
  return Array.from({ length: 12 }, (_, month) =>
    formats.map((format) => folded(format.format(new Date(2000, month, 15))).replace('.', '')),
  );
}

/** @param {string} text @param {string[][]} names @returns {number | null} The one month and year that it names. */
function monthIn(text, names) {
  const numeric = text.match(/\b(\d{4})\s?[-/.年년]\s?(\d\d?)(?!\d)/);
  if (numeric) return Number(numeric[1]) * 12 + Number(numeric[2]) - 1;
  const words = folded(text).split(/[^\p{L}]+/u);
  const month = words.map((word) => names.findIndex((each) => each.includes(word))).find((index) => index >= 0);
  const year = text.match(/(?<!\d)\d{4}(?!\d)/);
  return year && month !== undefined ? Number(year[0]) * 12 + month : null;
}

/** @param {Element} panel @param {Element} grid @returns {string} What it shows outside the grid, with fields' values. */
function headingOf(panel, grid) {
  const parts = descend(panel, (each) => each !== grid && tagOf(each) !== 'option' && takesPart(each));
  const said = (/** @type {Node} */ node) =>
    node instanceof Element
      ? matches(node, 'input,select') && node !== turning?.field
        ? valueOf(node, '')
        : ''
      : textOf(node);
  return [...parts].map(said).join(' ');
}

/** @param {Element[]} days @param {string[][]} names @returns {MonthPage | null} */
function pageOf(days, names) {
  const grid = climb(days[0], (each) => holds(each, days[days.length - 1]));
  if (!grid) return null;
  const cells = [days[14], parentOf(days[14]) ?? days[14]];
  const labels = cells.flatMap((cell) =>
    [...cell.attributes].filter(({ name }) => /label|title|date|day|value/.test(name)),
  );
  let month = labels.map(({ value }) => monthIn(value, names)).find((found) => found !== null) ?? null;
  let panel = parentOf(grid);
  for (let level = 0; month === null && panel && level < PANEL_LEVELS; level++, panel = parentOf(panel)) {
    month = monthIn(headingOf(panel, grid), names);
  }
  return month === null ? null : { days, grid, month };
}

/** @param {Element} field @returns {MonthPage[]} Each run of the numbers 1 to 28 or more, the nearest first. */
function shownMonths(field) {
  /** @type {Element[][]} */
  const runs = [];
  for (const node of descend(document.documentElement, takesPart)) {
    const day = node instanceof Text && /^\s*\d\d?\s*$/.test(node.data) ? Number(node.data) : 0;
    const cell = day && parentOf(node);
    if (!cell || (day !== 1 && runs.at(-1)?.length !== day - 1) || !isSeen(cell)) continue;
    if (day === 1) runs.push([]);
    runs.at(-1)?.push(cell);
  }
  const names = monthNames();
  const from = rectOf(standInOf(field) ?? field);
  const distance = (/** @type {MonthPage} */ { grid }) => Math.hypot(rectOf(grid).x - from.x, rectOf(grid).y - from.y);
  const pages = runs.filter((run) => run.length >= 28 && run.length <= 31).flatMap((run) => pageOf(run, names) ?? []);
  return pages.sort((one, other) => distance(one) - distance(other));
}

/** @param {MonthPage} page @param {string} selector @returns {Element[]} What can be used above the days. */
function controlsAbove({ grid, days }, selector) {
  const isControl = (/** @type {Element} */ each) =>
    matches(each, selector) || (selector === CONTROL_SELECTOR && getComputedStyle(each).cursor === 'pointer');
  let panel = /** @type {Element | null} */ (grid);
  for (let level = 0; panel && level <= PANEL_LEVELS && !holds(panel, turning?.field ?? null); level++) {
    const above = renderedParts(panel, '*').filter(
      (each) => rectOf(each).bottom <= rectOf(days[0]).top + 1 && isControl(each) && isSeen(each),
    );
    const outermost = above.filter((each) => !above.some((other) => other !== each && holds(other, each)));
    const small = outermost.filter((each) => selector !== CONTROL_SELECTOR || isArrow(each));
    if (small.length) return small;
    panel = parentOf(panel);
  }
  return [];
}

/** @param {Element} control @returns {string} Its name, and what its markup calls it. */
const wordsOf = (control) =>
  [nameOf(control, true), attributeOf(control, 'title'), attributeOf(control, 'class')].join(' ');

/** @param {Element} control @returns {boolean} */
function isArrow(control) {
  const says = BACK.test(wordsOf(control)) || FORWARD.test(wordsOf(control));
  const isMute = !/[\p{L}\p{N}]/u.test(nameOf(control, true));
  return (
    rectOf(control).width < MAX_BUTTON_PX &&
    !matches(control, 'input,select') &&
    !/\d/.test(textOf(control)) &&
    (says || isMute)
  );
}

/** @param {MonthPage} page @param {number} wanted @returns {Protocol.CalendarMove | null} By a year's or month's field. */
function jump(page, wanted) {
  const [year, month] = [String(Math.floor(wanted / 12)), monthNames()[wanted % 12]];
  for (const field of controlsAbove(page, 'input,select')) {
    const now = valueOf(field, '') ?? '';
    const labels = field instanceof HTMLSelectElement ? [...field.options].map((option) => option.label) : [year];
    const isYear = /^\d{4}$/.test(now);
    const text = labels.find((label) =>
      isYear ? label.trim() === year : month.includes(folded(label).replace('.', '')),
    );
    if (!text || text === now || turning?.tried.has(text)) continue;
    turning?.tried.add(text);
    return { move: field instanceof HTMLSelectElement ? 'choose' : 'type', id: identify(field).id, text };
  }
  return null;
}

/** @param {Protocol.CalendarStep} request @returns {Protocol.CalendarMove} */
export function calendarStep({ date }) {
  const { year = 0, month = 1, day = 1 } = parseDate(date) ?? {};
  const wanted = year * 12 + month - 1;
  const pages = turning ? shownMonths(turning.field) : [];
  if (!turning || !pages.length) return { move: 'noCalendar' };
  if (!date) return { move: 'outOfRange' };
  const cell = pages.find((page) => page.month === wanted)?.days[day - 1];
  if (cell) return isDisabled(cell) ? { move: 'outOfRange' } : { move: 'pick', id: identify(cell).id };

  const [page] = pages;
  const { moves, last } = turning;
  if (last) moves.set(last.button, page.month - last.month);
  turning.last = null;
  const byField = jump(page, wanted);
  if (byField) return byField;
  const left = wanted - page.month;
  const arrows = [...new Set(pages.flatMap((each) => controlsAbove(each, CONTROL_SELECTOR)))];
  const guess = (/** @type {Element} */ arrow, /** @type {number} */ index) =>
    FORWARD.test(wordsOf(arrow)) !== BACK.test(wordsOf(arrow))
      ? FORWARD.test(wordsOf(arrow))
      : index >= arrows.length / 2;
  const useful = arrows
    .map((arrow, index) => ({ arrow, index, months: moves.get(index) }))
    .filter(({ arrow, index, months }) =>
      months === undefined
        ? guess(arrow, index) === left > 0
        : months * left > 0 && Math.abs(months) < 2 * Math.abs(left),
    )
    .filter(({ arrow }) => !isDisabled(arrow))
    .sort((one, other) => Math.abs(other.months ?? 0) - Math.abs(one.months ?? 0));
  // A button that has not been tried may turn a whole year.
  const best = (Math.abs(left) > 6 && useful.find(({ months }) => months === undefined)) || useful[0];
  if (!best) return { move: 'outOfRange' };
  turning.last = { button: best.index, month: page.month };
  return { move: 'turn', id: identify(best.arrow).id };
}

/** @param {Protocol.ShowsDate} request @returns {boolean | null} Whether a text is that date in some format. Null if it is no date. */
export function showsDate({ text, date }) {
  const { year = 0, month = 1, day = 1 } = parseDate(date) ?? {};
  // The time of day is no part of it.
  const numbers = (text.replace(/\d+:[\d:]+/g, '').match(/\d+/g) ?? []).map(Number);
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
