// Tables that no markup names: a CSS grid of cells, or rows of boxes whose columns line up.

import { ABOVE, BELOW } from '../dom/flags.js';
import { boxOf } from '../dom/geometry.js';
import {
  attributeOf,
  childCountOf,
  childrenOf,
  isRendered,
  isSaidText,
  queryOne,
  renderedChildren,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { subtrees } from './grids.js';

/** @import { SizedBox } from '../dom/geometry.js' */
/** @import { Position } from './positions.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { RawNode } from './writer.js' */

/**
 * @typedef {object} Part
 * @property {string} role
 * @property {Position} [position]
 * @property {Element[][]} [rows] Of a table whose cells have no row round them.
 */

const MIN_ROWS = 3;
/** A snapshot is taken at every step, so it measures only a small grid. */
const MAX_VIEWED_CELLS = 400;
/** Edges this near are one. */
const NEAR = 2;
const MAX_HEADING_CHARS = 40;
/** How deep in wrappers the first row may lie, and any other. */
const FIRST_ROW_LEVELS = 2;
const MAX_LEVELS = 24;

/** @type {WeakMap<Walk, Map<Element, Part>>} */
const found = new WeakMap();

/** @param {Walk} walk @param {Element} element @returns {Part | undefined} */
export const drawnPartOf = (walk, element) => found.get(walk)?.get(element);

/** @param {Element} element @returns {Element[]} Its children that take room in it. */
const boxesIn = (element) =>
  [...childrenOf(element)].filter((child) => {
    const { display, position } = getComputedStyle(child);
    return display === 'contents' || (isRendered(child) && position !== 'fixed');
  });

/** @param {Element} cell @returns {boolean} */
const isFigure = (cell) => /^\P{L}*\d\P{L}*(\p{L}{1,3})?$/u.test(textOf(cell).trim());

/** @param {Element[][]} rows @returns {boolean} Whether the first only names the columns of the others. */
function hasHeader([first, second, ...rest]) {
  const texts = first.map((cell) => tidy(textOf(cell)));
  if (texts.some((text) => text.length > MAX_HEADING_CHARS) || texts.filter(Boolean).length < first.length - 1) {
    return false;
  }
  const looks = (/** @type {Element[]} */ row) => {
    const cell = row[row.length - 1];
    const [style, around] = [cell, cell.parentElement ?? cell].map((each) => getComputedStyle(each));
    return [style.fontWeight, style.textTransform, style.backgroundColor, around.backgroundColor].join();
  };
  const body = [second, ...rest.slice(0, 20)];
  const namesFigures = first.some(
    (cell, at) => isSaid(textOf(cell)) && !isFigure(cell) && body.every((row) => row[at] && isFigure(row[at])),
  );
  // A form or a list of terms has a label at the left of every row, and no header.
  const hasGaps = first.length > 2 && body.some((row) => row.length < first.length || !row.every(hasContent));
  return namesFigures || (hasGaps && texts.slice(1).every(Boolean)) || body.every((row) => looks(row) !== looks(first));
}

/** @param {Element} cell @returns {boolean} */
const hasContent = (cell) => childCountOf(cell) > 0 || isSaid(textOf(cell));

/** @param {number[]} edges @returns {number[]} Each once, in order. */
const distinct = (edges) =>
  edges.sort((one, other) => one - other).filter((edge, at) => !at || edge > edges[at - 1] + NEAR);

/** @param {Scope} scope Of a CSS grid. @returns {Map<Element, Part> | null} */
function looseCells({ element, style, rect }) {
  const tracks = [...style.gridTemplateColumns.replace(/\[.*?\]/g, '').matchAll(/[\d.]+(?=px)/g)].map(Number);
  if (tracks.length < 2 || childCountOf(element) < tracks.length + MIN_ROWS - 1) return null;
  const sign = style.direction === 'rtl' ? -1 : 1;
  const cells = boxesIn(element).map((cell) => ({ cell, box: boxOf(cell) }));
  // A card has a picture or a heading of its own.
  const isCard = (/** @type {Element} */ cell) =>
    !!queryOne(cell, 'h1,h2,h3,h4,picture,table,ul,input,select,textarea');
  if (cells.some(({ cell, box }) => !box.width || attributeOf(cell, 'role') || isCard(cell))) return null;
  const startOf = (/** @type {SizedBox} */ box) => (sign > 0 ? box.left - rect.left : rect.right - box.right);
  const heads = cells.slice(0, tracks.length).filter(({ box }) => box.top < cells[0].box.bottom - NEAR);
  if (heads.length < Math.max(2, tracks.length - 1)) return null;
  const gap = parseFloat(style.columnGap) || 0;
  let edge = (parseFloat(style.paddingInlineStart) || 0) - sign * element.scrollLeft;
  const ends = tracks.map((width) => (edge += width + gap));
  const columnAt = (/** @type {number} */ x) => Math.max(0, ends.findIndex((end) => x < end - NEAR) >>> 0);
  // Cells that are centred or at the foot of their row have no common top, so a row ends where its shortest cell does.
  /** @type {{ bottom: number, cells: typeof cells }[]} */
  const lines = [];
  for (const each of cells.toSorted((one, other) => one.box.top - other.box.top)) {
    const last = lines.at(-1);
    const bottom = each.box.height > NEAR ? each.box.bottom : Infinity;
    if (last && each.box.top < last.bottom - NEAR) {
      last.cells.push(each);
      last.bottom = Math.min(last.bottom, bottom);
    } else lines.push({ bottom, cells: [each] });
  }
  const tops = distinct(lines.map((line) => line.cells[0].box.top));
  /** @type {Map<Element, Part>} */
  const parts = new Map();
  const rows = lines.map((line, at) => {
    line.cells.sort((one, other) => startOf(one.box) - startOf(other.box));
    for (const { cell, box } of line.cells) {
      const [first, last] = [NEAR, box.width - 2 * NEAR].map((x) =>
        Math.min(columnAt(startOf(box) + x), ends.length - 1),
      );
      let down = 1;
      while (tops[at + down] < box.bottom - NEAR) down++;
      const position = { index: first + 1, across: Math.max(1, last - first + 1), down };
      parts.set(cell, { role: at ? 'cell' : 'columnheader', position });
    }
    return line.cells.map(({ cell }) => cell);
  });
  // The last row of tiles may be short, which is no gap.
  const judged =
    rows.length > MIN_ROWS ? rows.slice(0, -1) : rows.filter((row, at) => at < 2 || row.length === rows[0].length);
  return rows.length >= MIN_ROWS && hasHeader(judged) ? parts.set(element, { role: 'table', rows }) : null;
}

/** @param {Element} element @returns {Element[] | null} Its children, if they are boxes side by side and it has no text. */
function stripOf(element) {
  if (childCountOf(element) < 2 || renderedChildren(element).some(isSaidText)) return null;
  const cells = boxesIn(element);
  const boxes = cells.map(boxOf);
  const isBeside = (/** @type {SizedBox} */ box, /** @type {number} */ at) => {
    const before = boxes[at - 1];
    return !at || box.left >= before.right - NEAR || box.right <= before.left + NEAR;
  };
  const isBoxed = cells.every((cell) => !/^(inline|contents)$/.test(getComputedStyle(cell).display));
  return cells.length > 1 && isBoxed && boxes.every(isBeside) ? cells : null;
}

/** @param {Element} holder @returns {Map<Element, Part> | null} */
function alignedRows(holder) {
  /** @type {Map<Element, Part>} */
  const parts = new Map();
  /** @type {Element[][]} */
  const rows = [];
  let [others, isNested] = [0, false];
  /** @type {SizedBox[]} */
  let first = [];
  const linesUp = (/** @type {Element[]} */ cells) =>
    cells.length === first.length &&
    cells.map(boxOf).every((box, at) => {
      const isNear = (/** @type {'left' | 'right'} */ side) => Math.abs(box[side] - first[at][side]) <= NEAR;
      // The first cell of a tree is indented.
      return !at || isNear('left') || isNear('right');
    });
  /** @param {Element} element @param {number} level @returns {boolean} False as soon as it is no table. */
  const gather = (element, level) => {
    if (attributeOf(element, 'role') || /^(table|nav|form|svg)$/.test(tagOf(element))) return false;
    const cells = stripOf(element);
    if (cells && !rows.length) first = cells.map(boxOf);
    if (cells && linesUp(cells)) {
      parts.set(element, { role: 'row' });
      cells.forEach((cell, at) => parts.set(cell, { role: 'cell', position: { index: at + 1 } }));
      return rows.push(cells) > 0;
    }
    const isWrapper = !cells && level < (rows.length ? MAX_LEVELS : FIRST_ROW_LEVELS) && childCountOf(element) > 0;
    if (isWrapper && !renderedChildren(element).some(isSaidText)) {
      isNested ||= rows.length > 0 && /^[ou]l$/.test(tagOf(element)) && element.parentElement?.localName === 'li';
      parts.set(element, { role: '' });
      return boxesIn(element).every((child) => gather(child, level + 1));
    }
    if (!isSaid(textOf(element))) return true;
    // Such as the heading of a section.
    parts.set(element, { role: 'row' });
    cells?.forEach((cell) => {
      const box = boxOf(cell);
      const column = first.findIndex(({ left, right }) => Math.min(right, box.right) - Math.max(left, box.left) > NEAR);
      parts.set(cell, { role: 'cell', position: { index: column + 1 } });
    });
    return rows.length > 0 && ++others <= 1 + rows.length / 2 && (!!cells || textOf(element).length < 200);
  };
  if (!boxesIn(holder).every((child) => gather(child, 0)) || rows.length < Math.max(MIN_ROWS, 3 * others)) return null;
  const [head, next] = [rows[0], rows[1]].map(([cell]) => cell.parentElement ?? cell);
  const isCards = rows
    .slice(0, 2)
    .some((row) => row.some((cell) => queryOne(cell, 'h1,h2,h3,h4') || /^h\d$/.test(tagOf(cell))));
  const classesOf = (/** @type {Element} */ row) =>
    [row, row.parentElement ?? row].map((each) => attributeOf(each, 'class')).join();
  const isHeaded = (/head/i.test(classesOf(head)) && !/head/i.test(classesOf(next))) || hasHeader(rows);
  if (isCards || !(isHeaded || isNested)) return null;
  if (isHeaded) for (const cell of rows[0]) parts.set(cell, { ...parts.get(cell), role: 'columnheader' });
  return parts.set(holder, { role: 'table' });
}

/**
 * @param {Walk} walk @param {Scope} scope @param {string} role That of its markup.
 * @returns {string} The role that it has in a table which is only drawn, or else the same.
 */
export function drawnRole(walk, scope, role) {
  if (role && role !== 'list' && role !== 'listitem') return role;
  const { element, style } = scope;
  const known = drawnPartOf(walk, element);
  if (known) return known.role;
  if (
    scope.control ||
    scope.isInRow ||
    scope.widget ||
    role === 'listitem' ||
    !/^(div|section|[oud]l)$|-/.test(scope.tag)
  ) {
    return role;
  }
  const isRead = walk.options.positions || walk.options.links;
  const isGrid =
    style.display.endsWith('grid') &&
    (isRead || (childCountOf(element) <= MAX_VIEWED_CELLS && !queryOne(element, CONTROL_SELECTOR)));
  const parts = (isGrid && looseCells(scope)) || (isRead && childCountOf(element) > 1 && alignedRows(element));
  if (!parts) return role;
  const all = found.get(walk) ?? new Map();
  found.set(walk, all);
  for (const [part, what] of parts) all.set(part, what);
  // A row cannot be told without all its cells.
  scope.spare = Infinity;
  return 'table';
}

/**
 * Puts the cells just written into rows.
 * @param {Walk} walk @param {number} start @param {Element[][]} rows @param {Map<RawNode, Element>} elements
 */
export function rowsOfLooseCells(walk, start, rows, elements) {
  const { nodes } = walk.out;
  const depth = nodes[start - 1].depth + 1;
  const parts = subtrees(nodes.splice(start));
  const partOf = new Map(parts.map((part) => [elements.get(part[0]), part]));
  /** @param {string} role @param {number} depth @param {number} flags @returns {RawNode} */
  const nodeOf = (role, depth, flags) => ({ depth, role, name: '', flags, id: 0, details: undefined });
  for (const row of rows) {
    const cells = row.filter((cell) => partOf.has(cell));
    const places = cells.map((cell) => (partOf.get(cell)?.[0].flags ?? 0) & (ABOVE | BELOW));
    const place = places.includes(0) ? 0 : (places[0] ?? 0);
    if (cells.length) nodes.push(nodeOf('row', depth, place));
    let next = 1;
    for (const cell of cells) {
      const column = drawnPartOf(walk, cell)?.position?.index ?? next;
      for (; next < column && !walk.options.positions; next++) nodes.push(nodeOf('cell', depth + 1, place));
      next++;
      for (const node of partOf.get(cell) ?? []) {
        node.depth++;
        nodes.push(node);
      }
    }
  }
  for (const node of parts.filter(([top]) => !elements.has(top)).flat()) nodes.push(node);
}
