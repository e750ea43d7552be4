// Labels that stand in rows and columns.

import { inRows } from './joining.js';

/** @import { Label } from './joining.js' */

/** @typedef {(Label | null)[][]} Grid */
/** @typedef {{ from: number, to: number }} Span */

const MIN_ROWS = 3;
/** In ems. Rows with a picture are this high at most. */
const MAX_PITCH = 6;
const MIN_FILLED = 0.6;

/** @param {Span} span @param {Label} label @returns {boolean} */
const crosses = ({ from, to }, { box }) => box.left < to && box.right > from;

/** @param {Span[]} columns @param {Label[]} row @returns {Span[] | null} With that row too, unless it would join two. */
function widened(columns, row) {
  const next = columns.map((column) => ({ ...column }));
  const used = new Set();
  for (const label of row) {
    const [column, second] = next.filter((each) => crosses(each, label));
    if (second || used.has(column)) return null;
    const own = column ?? { from: Infinity, to: -Infinity };
    if (!column) next.push(own);
    [own.from, own.to] = [Math.min(own.from, label.box.left), Math.max(own.to, label.box.right)];
    used.add(own);
  }
  return next.sort((one, other) => one.from - other.from);
}

/** @param {Grid} grid @param {number} at @returns {boolean} Whether the labels below its first share an edge or a middle. */
function linesUp(grid, at) {
  const labels = grid.slice(1).flatMap((row) => row[at] ?? []);
  return [0, 0.5, 1].some((share) => {
    const places = labels.map(({ box }) => box.left + share * (box.right - box.left)).sort((a, b) => a - b);
    const usual = places[places.length >> 1];
    return places.filter((place) => Math.abs(place - usual) < labels[0].em / 2).length >= 0.75 * places.length;
  });
}

/** @param {Label[][]} rows @returns {{ grid: Grid | null, length: number }} The one that the first row begins. */
function gridFrom(rows) {
  let [columns, length] = [/** @type {Span[]} */ ([]), 0];
  for (const row of rows) {
    const last = rows[length - 1]?.[0];
    const next = last && row[0].box.top - last.box.top > MAX_PITCH * last.em ? null : widened(columns, row);
    if (!next || (!last && row.length < 2)) break;
    [columns, length] = [next, length + 1];
  }
  while (length && rows[length - 1].length < 2) length--;
  const taken = rows.slice(0, length);
  columns = columns.filter((column) => taken.some((row) => row.some((label) => crosses(column, label))));
  const grid = taken.map((row) => columns.map((column) => row.find((label) => crosses(column, label)) ?? null));
  const isFilled = length >= MIN_ROWS && taken.flat().length >= MIN_FILLED * length * columns.length;
  const isGrid = isFilled && columns.filter((_, at) => linesUp(grid, at)).length >= 0.75 * columns.length;
  return { grid: isGrid ? grid : null, length };
}

/** @param {Label[]} labels @returns {(Label | Grid)[]} From the top. */
export function arranged(labels) {
  const rows = inRows(labels.filter(({ isLevel }) => isLevel));
  /** @type {(Label | Grid)[]} */
  const parts = [];
  for (let at = 0; at < rows.length;) {
    const { grid, length } = gridFrom(rows.slice(at));
    parts.push(...(grid ? [grid] : rows[at]));
    at += grid ? length : 1;
  }
  return [...parts, ...labels.filter(({ isLevel }) => !isLevel)];
}
