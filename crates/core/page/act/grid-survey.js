// Reads all of a grid that is drawn on a canvas, by scrolling it to its ends and back.

import { boxOf, meets, overlap, pageScroller, screenBox } from '../dom/geometry.js';
import { climb, firstElementsIn, parentOf } from '../dom/nodes.js';
import { nextFrame } from '../dom/timing.js';
import { scrollsAlong } from '../model/scrolling.js';
import { middleOf } from '../drawn/joining.js';
import { pictureOf } from '../drawn/picture.js';
import { forgetReadings } from '../identity/records.js';
import { markStart, settle } from './settle.js';

/** @import { Grid } from '../drawn/grids.js' */
/** @import { Picture } from '../drawn/picture.js' */
/** @import { Survey } from './survey.js' */

/** Stated in docs/drawn.md. */
const [MAX_MS, MAX_BLANK_ROWS, MAX_BLANK_COLUMNS] = [240000, 200, 26];
/** Each reading overlaps the last, beside the rows and columns that stay in place. */
const STEP_SHARE = 0.6;
/** A grid has drawn its new place by then, if it ever will. */
const DRAWING_FRAMES = 10;
const LOADING_MS = 5000;
/** A scroll bar of its own stands this near its canvas, in pixels, and at most this many levels from it. */
const [BAR_REACH, BAR_LEVELS] = [24, 4];

/** @param {Picture} picture @returns {Grid | undefined} Its largest. */
export const gridOf = ({ parts }) =>
  parts.filter((part) => Array.isArray(part)).sort((one, other) => other.flat().length - one.flat().length)[0];

/** @param {Element} canvas @param {'x' | 'y'} axis @returns {Element | null} A box that scrolls only to tell it where to draw. */
function barOf(canvas, axis) {
  const { left, top, right, bottom, width, height } = boxOf(canvas);
  const near = { left, top, right: right + BAR_REACH, bottom: bottom + BAR_REACH };
  const isBar = (/** @type {Element} */ each) => {
    if (each === pageScroller() || !scrollsAlong(each, axis) || each.textContent.trim().length > 0) return false;
    const box = boxOf(each);
    return meets(box, near) && (axis === 'x' ? box.width > width / 2 : box.height > height / 2);
  };
  let [stage, level] = [canvas, 0];
  const inside = () => [stage, ...firstElementsIn(stage, 500)].filter((each) => !canvas.contains(each));
  while (level++ < BAR_LEVELS && (stage = parentOf(stage) ?? stage)) {
    const bar = inside().find(isBar);
    if (bar) return bar;
  }
  return climb(parentOf(canvas), (each) => each !== pageScroller() && isBar(each));
}

/** Moves a grid one way, by its scroll bar or else by the wheel. */
class Mover {
  /** @param {Element} canvas @param {'x' | 'y'} axis */
  constructor(canvas, axis) {
    this.canvas = canvas;
    this.axis = axis;
    this.bar = barOf(canvas, axis);
    this.side = /** @type {'scrollLeft' | 'scrollTop'} */ (axis === 'x' ? 'scrollLeft' : 'scrollTop');
    this.home = this.bar?.[this.side] ?? 0;
    this.step = STEP_SHARE * boxOf(canvas)[axis === 'x' ? 'width' : 'height'];
    /** How many steps the wheel has moved it. */
    this.turns = 0;
  }

  /** @returns {string} */
  shown() {
    forgetReadings();
    const { sheet, labels } = pictureOf(this.canvas);
    const tracks = sheet && [...sheet.columns, ...sheet.rows].map(({ name, to }) => name + Math.round(to));
    return (tracks ?? labels.map(({ whole, box }) => whole + Math.round(box.left + box.top))).join();
  }

  /** @param {number} steps @returns {Survey<boolean>} Whether it moved. */
  async *by(steps) {
    const [{ bar, side, axis }, before, pixels] = [this, this.shown(), steps * this.step];
    const [from, page] = [bar?.[side], { left: scrollX, top: scrollY }];
    markStart();
    const began = performance.now();
    if (bar) bar.scrollBy({ [axis === 'x' ? 'left' : 'top']: pixels, behavior: 'instant' });
    else {
      const point = middleOf(overlap(boxOf(this.canvas), screenBox()));
      yield { move: 'wheel', point, by: axis === 'x' ? [pixels, 0] : [0, pixels] };
    }
    if (bar && bar[side] === from) return false;
    let now = before;
    for (let frame = 0, last = ''; frame < DRAWING_FRAMES && (now === before || now !== last); frame++) {
      await nextFrame();
      [last, now] = [now, this.shown()];
    }
    if (now === before || !pictureOf(this.canvas).sheet) await settle({ since: performance.now() - began, limit: LOADING_MS });
    // The wheel moves the page once the grid is at its end.
    scrollTo({ ...page, behavior: 'instant' });
    const hasMoved = this.shown() !== before;
    if (hasMoved) this.turns += steps;
    return hasMoved || !!bar;
  }

  /** @param {() => boolean} isLate @returns {Survey<void>} */
  async *toStart(isLate) {
    if (this.bar) yield* this.by(-this.bar[this.side] / this.step - 1);
    else while (!isLate() && (yield* this.by(-1)));
  }

  /** @returns {Survey<void>} */
  async *back() {
    if (this.bar) yield* this.by((this.home - this.bar[this.side]) / this.step);
    else for (let left = Math.abs(this.turns); left > 0 && (yield* this.by(-Math.sign(this.turns))); left--);
  }
}

/** @param {Element} canvas @param {Mover} across @param {Mover} down @param {() => boolean} isLate @returns {Survey<Protocol.Surveyed>} */
async function* readSheet(canvas, across, down, isLate) {
  /** By row, and then by column. @type {Map<number, Map<number, string>>} */
  const cells = new Map();
  /** @type {Map<number, string>} */
  const letters = new Map();
  let [isWhole, lastRow, lastColumn, rightmost] = [true, 0, 0, 0];
  do {
    yield* down.toStart(isLate);
    for (let lowest = 0, goesOn = true; goesOn;) {
      const { sheet, isCut } = pictureOf(canvas);
      if (!sheet || isCut || isLate()) isWhole = false;
      if (!sheet || isLate()) break;
      // Rows that are hidden leave a gap too, and so the reading must overlap the last.
      if (lowest && !sheet.rows.some(({ index }) => index === lowest || index === lowest + 1)) isWhole = false;
      for (const row of sheet.rows) {
        for (const column of sheet.columns) {
          const text = sheet.cells.get(column.name + row.name)?.whole;
          if (!text) continue;
          letters.set(column.index, column.name);
          // A text that runs over from a column out of sight seems to begin in the first that shows.
          const known = cells.get(row.index) ?? new Map();
          const isOverflow = column === sheet.columns[0] && column.index <= rightmost;
          if (!isOverflow) cells.set(row.index, known.set(column.index, text));
          [lastRow, lastColumn] = [Math.max(lastRow, row.index), Math.max(lastColumn, column.index)];
        }
      }
      lowest = sheet.rows[sheet.rows.length - 1].index;
      if (lowest - lastRow > MAX_BLANK_ROWS) isWhole = goesOn = false;
      else goesOn = yield* down.by(1);
    }
    const columns = pictureOf(canvas).sheet?.columns ?? [];
    if (rightmost && !columns.some(({ index }) => index === rightmost || index === rightmost + 1)) isWhole = false;
    rightmost = columns.at(-1)?.index ?? Infinity;
    if (rightmost - lastColumn > MAX_BLANK_COLUMNS) isWhole = false;
  } while (rightmost - lastColumn <= MAX_BLANK_COLUMNS && !isLate() && (yield* across.by(1)));
  const inOrder = (/** @type {Map<number, unknown>} */ map) => [...map.keys()].sort((a, b) => a - b);
  const rows = inOrder(cells).map((row) => [`${row}`, ...inOrder(letters).map((at) => cells.get(row)?.get(at) ?? '')]);
  const header = ['#', ...inOrder(letters).map((at) => letters.get(at) ?? '')];
  return { rows: [header, ...rows], hasHeader: true, doubt: isWhole ? null : 'unswept' };
}

/**
 * @param {Element} canvas @param {Mover} down @param {() => boolean} isLate
 * @returns {Survey<{ rows: string[][], isWhole: boolean }>} The rows have no numbers, so each reading is laid on the last.
 */
async function* readRows(canvas, down, isLate) {
  /** The middle and the sides of each column so far. @type {{ from: number, to: number }[]} */
  const columns = [];
  const read = () =>
    (gridOf(pictureOf(canvas)) ?? []).map((row) => {
      /** @type {string[]} */
      const texts = [];
      for (const { box, whole } of row.filter((label) => label !== null)) {
        const known = columns.findIndex(({ from, to }) => box.left < to && box.right > from);
        texts[known < 0 ? columns.push({ from: box.left, to: box.right }) - 1 : known] = whole;
      }
      return texts;
    });
  const isSame = (/** @type {string[]} */ one, /** @type {string[]} */ other) => `${one}` === `${other}`;
  yield* down.toStart(isLate);
  const rows = read();
  let isWhole = true;
  for (let last = [...rows]; !isLate() && (yield* down.by(1));) {
    const now = read();
    // A header stays in place.
    const pinned = now.findIndex((row, at) => !last[at] || !isSame(row, last[at]));
    const moved = pinned < 0 ? [] : now.slice(pinned);
    const shares = (/** @type {number} */ count) =>
      count <= rows.length && moved.slice(0, count).every((row, at) => isSame(row, rows[rows.length - count + at]));
    const overlaps = moved.map((_, at) => at + 1).filter(shares);
    // Like rows leave it open how far it has moved.
    if (moved.length ? overlaps.length !== 1 : !now.length) isWhole = false;
    rows.push(...moved.slice(overlaps.at(-1) ?? 0));
    last = now;
  }
  const order = columns.map((_, at) => at).sort((one, other) => columns[one].from - columns[other].from);
  return { rows: rows.map((row) => order.map((at) => row[at] ?? '')), isWhole: isWhole && !isLate() };
}

/** @param {Element} canvas @param {Mover} across @param {Mover} down @param {() => boolean} isLate @returns {Survey<Protocol.Surveyed>} */
async function* readGrid(canvas, across, down, isLate) {
  let { rows, isWhole } = yield* readRows(canvas, down, isLate);
  while (!isLate() && (yield* across.by(1))) {
    const next = yield* readRows(canvas, down, isLate);
    // Further columns are known by their names, and their rows only by their order.
    isWhole &&= next.isWhole && next.rows.length === rows.length && next.rows[0].some((name) => rows[0].includes(name));
    if (next.rows.length !== rows.length || !rows.length) break;
    const isNew = next.rows[0].map((name) => !!name && !rows[0].includes(name));
    rows = rows.map((row, at) => [...row, ...next.rows[at].filter((_, column) => isNew[column])]);
  }
  return { rows, hasHeader: false, doubt: isWhole && !isLate() ? null : 'unswept' };
}

/** @param {Element} canvas In sight, with a sheet or a grid. @returns {Survey<Protocol.Surveyed>} */
export async function* surveyGrid(canvas) {
  const began = performance.now();
  const isLate = () => performance.now() - began > MAX_MS;
  const [across, down, picture] = [new Mover(canvas, 'x'), new Mover(canvas, 'y'), pictureOf(canvas)];
  const grid = picture.sheet ? null : gridOf(picture);
  if (grid && !across.bar && !down.bar) {
    // The wheel may zoom a board, so it is turned only where the rows fill the canvas, as those of a grid do.
    const [first, last] = [grid[0], grid[grid.length - 1]].map((row) => middleOf(row.filter((label) => label !== null)[0].box).y);
    if (last - first < 0.7 * picture.frame.bottom) {
      const rows = grid.map((row) => row.map((label) => label?.whole ?? ''));
      return { rows, hasHeader: false, doubt: picture.isCut ? 'unswept' : null };
    }
  }
  yield* across.toStart(isLate);
  const read = yield* (grid ? readGrid : readSheet)(canvas, across, down, isLate);
  yield* across.back();
  yield* down.back();
  return read;
}
