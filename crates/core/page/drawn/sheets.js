// A spreadsheet: letters over its columns and numbers beside its rows, which give each cell an address.

import { extended, inRows, joinLines, labelOf, middleOf } from './joining.js';
import { difference, offsetAt } from './pixels.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Piece } from './ink.js' */
/** @import { Label } from './joining.js' */

/**
 * @typedef {{ name: string, index: number, from: number, to: number }} Track A column or a row. The index is from 1.
 * @typedef {{ columns: Track[], rows: Track[], cells: Map<string, Label>, others: Piece[] }} Sheet
 */

const MIN_TRACKS = 3;
/** Of 255. The rule between two headers is faint. */
const MIN_RULE_CONTRAST = 6;

/** @param {string} letters @returns {number} */
const indexOfColumn = (letters) => [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0);

/** @param {number[]} indexes @returns {boolean} Whether they count upwards, mostly by one. Some may be hidden. */
function counts(indexes) {
  const steps = indexes.slice(1).map((index, at) => index - indexes[at]);
  const isRising = indexes.length >= MIN_TRACKS && steps.every((step) => step > 0);
  return isRising && 2 * steps.filter((step) => step === 1).length >= steps.length;
}

/**
 * @param {Piece[]} headers In order.
 * @param {'x' | 'y'} axis
 * @param {ImageData | null} pixels
 * @param {number[]} limits Where the first may begin, and the last end.
 * @returns {number[]} The edges round them: the rules in the picture, or else half way.
 */
function edgesRound(headers, axis, pixels, limits) {
  const [near, far] = /** @type {(keyof Box)[]} */ (axis === 'x' ? ['left', 'right'] : ['top', 'bottom']);
  const middles = headers.map(({ box }) => middleOf(box)[axis]);
  const level = middleOf(headers[0].box)[axis === 'x' ? 'y' : 'x'];
  const between = middles.slice(1).map((middle, at) => {
    const half = (middle + middles[at]) / 2;
    if (!pixels) return half;
    const offset = (/** @type {number} */ along) =>
      axis === 'x' ? offsetAt(pixels, along, level) : offsetAt(pixels, level, along);
    let [edge, sharpest] = [half, MIN_RULE_CONTRAST];
    for (let along = headers[at].box[far] + 2; along < headers[at + 1].box[near] - 2; along++) {
      const contrast = difference(pixels, offset(along), offset(along + 1));
      if (contrast > sharpest) [edge, sharpest] = [along + 1, contrast];
    }
    return edge;
  });
  // A header stands in the middle of its track.
  const last = 2 * middles[middles.length - 1] - between[between.length - 1];
  return [Math.max(limits[0], 2 * middles[0] - between[0]), ...between, Math.min(limits[1], last)];
}

/** @param {Piece} piece @returns {number} The place that tells its column, though it may run over into others. */
function anchorOf({ box, em, mark }) {
  const inset = Math.min(em / 2, (box.right - box.left) / 2);
  const { textAlign } = mark.style;
  return textAlign === 'center' ? middleOf(box).x : /right|end/.test(textAlign) ? box.right - inset : box.left + inset;
}

/** @param {Piece[]} pieces @param {ImageData | null} pixels @param {Box} frame @returns {Sheet | null} */
export function sheetIn(pieces, pixels, frame) {
  const letters = inRows(pieces.filter(({ text }) => /^[A-Z]{1,3}$/.test(text))).find((row) =>
    counts(row.map(({ text }) => indexOfColumn(text))),
  );
  if (!letters) return null;
  const [{ box: first, em }] = letters;
  const figures = pieces.filter(
    ({ text, box }) => /^[1-9]\d*$/.test(text) && box.right < first.left && box.top > first.bottom,
  );
  const margin = figures.reduce((least, { box }) => Math.min(least, box.right), Infinity);
  const numbers = figures.filter(({ box }) => box.left < margin).sort((one, other) => one.box.top - other.box.top);
  if (!counts(numbers.map(({ text }) => Number(text)))) return null;
  const side = Math.max(...numbers.map(({ box }) => box.right));
  /** @param {Piece[]} headers @param {number[]} edges @returns {Track[]} */
  const tracks = (headers, edges) =>
    headers.map(({ text }, at) => ({
      name: text,
      index: Number(text) || indexOfColumn(text),
      from: edges[at],
      to: edges[at + 1],
    }));
  const columns = tracks(letters, edgesRound(letters, 'x', pixels, [side + em / 4, frame.right]));
  const rows = tracks(numbers, edgesRound(numbers, 'y', pixels, [first.bottom + em / 4, frame.bottom]));
  // The cells of a board game are square.
  if (columns.every(({ from, to }) => to - from < 1.5 * (rows[1].to - rows[1].from))) return null;
  const headers = new Set([...letters, ...numbers]);
  /** @type {Map<string, Piece[]>} */
  const contents = new Map();
  const others = [];
  for (const piece of pieces.filter((each) => !headers.has(each))) {
    const [x, { y }] = [anchorOf(piece), middleOf(piece.box)];
    const column = columns.find(({ from, to }) => x >= from && x < to);
    const row = rows.find(({ from, to }) => y >= from && y < to);
    if (column && row) contents.set(column.name + row.name, [...(contents.get(column.name + row.name) ?? []), piece]);
    else others.push(piece);
  }
  const cells = new Map();
  for (const [address, content] of contents) {
    const lines = joinLines(content).map(labelOf);
    if (lines.length) cells.set(address, { ...lines.reduce((all, line) => extended(all, line, ' ')), address });
  }
  return { columns, rows, cells, others };
}

/** @param {Sheet} sheet @param {string} address @returns {Label | null} The whole cell, even an empty one, if it is in sight. */
export function cellAt({ columns, rows, cells }, address) {
  const [, letters, number] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
  const [column, row] = [columns.find(({ name }) => name === letters), rows.find(({ name }) => name === number)];
  if (!column || !row) return null;
  const box = { left: column.from, top: row.from, right: column.to, bottom: row.to };
  const empty = { text: '', whole: '', em: (row.to - row.from) / 2, isLevel: true, isBold: false, address };
  return { ...empty, ...cells.get(address), box, spot: box };
}
