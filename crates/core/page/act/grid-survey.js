// Reads all of a grid that is drawn on a canvas, by scrolling it to its ends and back.

import { attributeOf, childrenOf, descend, isSaidText, rectOf, textOf } from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { middleOf } from '../drawn/joining.js';
import { gridOf, pictureOf } from '../drawn/picture.js';
import { Mover } from './movers.js';

/** @import { Survey } from './survey.js' */

/** Stated in docs/drawn.md. */
const [MAX_MS, MAX_BLANK_ROWS, MAX_BLANK_COLUMNS] = [240000, 200, 78];

/** @returns {() => boolean} Whether the time is up. */
function deadline() {
  const began = performance.now();
  return () => performance.now() - began > MAX_MS;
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
 * @param {() => string[][]} read @param {Mover} down @param {() => boolean} isLate
 * @returns {Survey<{ rows: string[][], isWhole: boolean }>} The rows have no numbers, so each reading is laid on the last.
 */
async function* readRows(read, down, isLate) {
  const isSame = (/** @type {string[]} */ one, /** @type {string[]} */ other) => `${one}` === `${other}`;
  yield* down.toStart(isLate);
  const rows = read();
  let isWhole = true;
  for (let last = [...rows]; !isLate() && (yield* down.by(1));) {
    const now = read();
    // A header stays in place. So do all rows, where only more have come.
    const pinned = now.findIndex((row, at) => !last[at] || !isSame(row, last[at]));
    // The first row below it may be half hidden.
    const moved = pinned < 0 ? [] : now.slice(pinned + Number(pinned < last.length && now.length - pinned > 3));
    // The row at the edge may have lacked a cell.
    const fits = (/** @type {string[]} */ row, /** @type {number} */ at) =>
      at < rows.length - 1 ? isSame(row, rows[at]) : rows[at].every((text) => row.includes(text));
    const shares = (/** @type {number} */ count) =>
      count <= rows.length && moved.slice(0, count).every((row, at) => fits(row, rows.length - count + at));
    const overlaps = pinned === last.length ? [0] : moved.map((_, at) => at + 1).filter(shares);
    // Like rows leave it open how far it has moved.
    if (moved.length ? overlaps.length !== 1 : !now.length) isWhole = false;
    const shared = overlaps.at(-1) ?? 0;
    rows.splice(rows.length - shared, shared, ...moved);
    last = now;
  }
  return { rows, isWhole: isWhole && !isLate() };
}

/** @param {Element} canvas @param {Mover} down @param {() => boolean} isLate @returns {ReturnType<typeof readRows>} Those in sight. */
async function* readColumns(canvas, down, isLate) {
  /** In the order in which they were met. @type {{ from: number, to: number }[]} */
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
  const { rows, isWhole } = yield* readRows(read, down, isLate);
  const order = columns.map((_, at) => at).sort((one, other) => columns[one].from - columns[other].from);
  return { rows: rows.map((row) => order.map((at) => row[at] ?? '')), isWhole };
}

/** @param {Element} canvas @param {Mover} across @param {Mover} down @param {() => boolean} isLate @returns {Survey<Protocol.Surveyed>} */
async function* readGrid(canvas, across, down, isLate) {
  let { rows, isWhole } = yield* readColumns(canvas, down, isLate);
  while (!isLate() && (yield* across.by(1))) {
    const next = yield* readColumns(canvas, down, isLate);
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
  const shown = () => {
    const { sheet, labels } = pictureOf(canvas);
    const tracks = sheet && [...sheet.columns, ...sheet.rows].map(({ name, to }) => name + Math.round(to));
    return (tracks ?? labels.map(({ whole, box }) => whole + Math.round(box.left + box.top))).join();
  };
  const [across, down] = [new Mover(canvas, 'x', shown), new Mover(canvas, 'y', shown)];
  const [picture, isLate] = [pictureOf(canvas), deadline()];
  const grid = picture.sheet ? null : gridOf(picture);
  const levels = grid?.map((row) => middleOf(row.filter((label) => label !== null)[0].box).y) ?? [];
  const isFilled = !grid || levels[levels.length - 1] - levels[0] > 0.7 * picture.frame.bottom;
  // The wheel may zoom a board, so it is turned only where the rows fill the canvas, as those of a grid do.
  if (grid && !isFilled && !across.bar && !down.bar) {
    const rows = grid.map((row) => row.map((label) => label?.whole ?? ''));
    return { rows, hasHeader: false, doubt: picture.isCut ? 'unswept' : null };
  }
  yield* across.toStart(isLate);
  const read = yield* (grid ? readGrid : readSheet)(canvas, across, down, isLate);
  yield* across.back();
  yield* down.back();
  // Rows that fill their canvas and did not move may be moved in some other way.
  return isFilled && !down.hasMoved ? { ...read, doubt: 'unswept' } : read;
}

/** @param {Element} list Whose items stand for painted rows. @returns {Survey<Protocol.Surveyed>} */
export async function* surveyList(list) {
  const textsOf = (/** @type {Node} */ node) =>
    node instanceof Element
      ? (attributeOf(node, 'aria-label') ?? '').split('\n')
      : isSaidText(node)
        ? textOf(node).split('\n')
        : [];
  const read = () =>
    [...childrenOf(list)]
      .sort((one, other) => rectOf(one).top - rectOf(other).top)
      .map((item) => [...descend(item)].flatMap(textsOf).filter(isSaid).map(tidy))
      .filter((row) => row.length);
  const down = new Mover(list, 'y', () => `${list.scrollTop},${read()}`);
  const { rows, isWhole } = yield* readRows(read, down, deadline());
  yield* down.back();
  // No row is its header.
  return { rows: [[], ...rows], hasHeader: true, doubt: isWhole ? null : 'unswept' };
}
