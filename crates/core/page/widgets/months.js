// Finds the months that a calendar shows, by their runs of days.

import { climb, descend, holds, matches, parentOf, rectOf, tagOf, takesPart, textOf } from '../dom/nodes.js';
import { folded } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { standInOf } from '../rules/stand-ins.js';
import { valueOf } from '../aria/values.js';
import { monthNames } from './dates.js';

/** @typedef {{ days: Element[], grid: Element, month: number }} MonthPage `month` counts from the year 0. */

/** A calendar's heading and its buttons are at most this many levels above its days. */
export const PANEL_LEVELS = 6;

/** @param {string} text @param {string[][]} names @returns {number | null} The one month and year that it names. */
function monthIn(text, names) {
  const numeric = text.match(/\b(\d{4})\s?[-/.年년]\s?(\d\d?)(?!\d)/);
  if (numeric) return Number(numeric[1]) * 12 + Number(numeric[2]) - 1;
  const words = folded(text).split(/[^\p{L}]+/u);
  const month = words.map((word) => names.findIndex((each) => each.includes(word))).find((index) => index >= 0);
  const year = text.match(/(?<!\d)\d{4}(?!\d)/);
  return year && month !== undefined ? Number(year[0]) * 12 + month : null;
}

/** @param {Element} panel @param {Element} grid @param {Element} field @returns {string} What it shows around that. */
function headingOf(panel, grid, field) {
  const parts = descend(panel, (each) => each !== grid && tagOf(each) !== 'option' && takesPart(each));
  const said = (/** @type {Node} */ node) =>
    node instanceof Element ? (matches(node, 'input,select') && node !== field ? valueOf(node, '') : '') : textOf(node);
  return [...parts].map(said).join(' ');
}

/** @param {Element[]} days @param {string[][]} names @param {Element} field @returns {MonthPage | null} */
function pageOf(days, names, field) {
  const grid = climb(days[0], (each) => holds(each, days[days.length - 1]));
  if (!grid) return null;
  const cells = [days[14], parentOf(days[14]) ?? days[14]];
  const labels = cells.flatMap((cell) =>
    [...cell.attributes].filter(({ name }) => /label|title|date|day|value/.test(name)),
  );
  let month = labels.map(({ value }) => monthIn(value, names)).find((found) => found !== null) ?? null;
  let panel = parentOf(grid);
  for (let level = 0; month === null && panel && level < PANEL_LEVELS; level++, panel = parentOf(panel)) {
    month = monthIn(headingOf(panel, grid, field), names);
  }
  return month === null ? null : { days, grid, month };
}

/** @param {Element} field @returns {MonthPage[]} Each run of the numbers 1 to 28 or more, the nearest first. */
export function shownMonths(field) {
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
  const pages = runs
    .filter((run) => run.length >= 28 && run.length <= 31)
    .flatMap((run) => pageOf(run, names, field) ?? []);
  return pages.sort((one, other) => distance(one) - distance(other));
}
