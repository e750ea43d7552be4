// The one layout of a table: which column each cell stands in, and what a cell that is only an icon says.

import { cacheFor } from '../dom/cache.js';
import { ABOVE, BELOW } from '../dom/flags.js';
import {
  attributeOf,
  childCountOf,
  childrenOf,
  closest,
  firstElementOf,
  firstElementsIn,
  isRendered,
  matches,
  nextElementOf,
  queryOne,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { iconHint } from '../rules/icon-hints.js';
import { CELL_ROLES } from '../aria/roles.js';
import { drawnPartOf, rowsOfLooseCells } from './drawn-tables.js';
import { GRID_ROLES, arrangeRows, subtrees } from './grids.js';
import { placeIdOf, positionOf, spansOf } from './positions.js';

/** @import { NodeCache } from '../dom/cache.js' */
/** @import { Position } from './positions.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { RawNode } from './writer.js' */

const CELL_SELECTOR = 'td,th,[role$=cell],[role$=header]';
/** HTML's own limit on a span. */
const MAX_COLUMNS = 1000;
/** An icon's label is no longer than a name. */
const MAX_LABEL_CHARS = 80;

/** The cells and rows that were written, until their row or table ends. @type {WeakMap<Walk, Map<RawNode, Element>>} */
const written = new WeakMap();
/** @param {Walk} walk @param {RawNode} node @returns {Element | undefined} That of a cell or a row. */
export const elementOfPart = (walk, node) => written.get(walk)?.get(node);
/** For a group of rows: the first column of each cell, or null if none spans rows. @type {NodeCache<Map<Element, number> | null>} */
const layouts = cacheFor('call');
/** @type {NodeCache<boolean>} */
const spansRows = cacheFor('subtree');

/**
 * https://html.spec.whatwg.org/multipage/tables.html#forming-a-table
 * @param {Iterable<Element>} rows
 * @returns {Map<Element, number>} The first column of each cell, from 0. One that is invisible keeps its place.
 */
function layOut(rows) {
  const columns = new Map();
  /** The first row in which each column is free again. @type {number[]} */
  const freeAt = [];
  let at = 0;
  for (const row of rows) {
    if (getComputedStyle(row).display === 'none') continue;
    let column = 0;
    for (const cell of childrenOf(row)) {
      if (!matches(cell, CELL_SELECTOR) || !isRendered(cell)) continue;
      while (freeAt[column] > at) column++;
      columns.set(cell, column);
      const { down, across } = spansOf(cell);
      const end = Math.min(column + (across || 1), MAX_COLUMNS);
      if (down > 1) for (let each = column; each < end; each++) freeAt[each] = at + down;
      column = end;
    }
    at++;
  }
  return columns;
}

/** @param {Element} row @param {number} count How many of its cells were written. @returns {Map<Element, number> | null} Null if they stand as they come. */
function columnsIn(row, count) {
  const group = row.parentElement;
  if (!group) return null;
  if (spansRows.get(group) ?? spansRows.set(group, !!queryOne(group, '[rowspan]:not([rowspan="1"]),[aria-rowspan]'))) {
    return layouts.get(group) ?? layouts.set(group, layOut(childrenOf(group)));
  }
  const isPlain = count === childCountOf(row) && !queryOne(row, '[colspan]:not([colspan="1"]),[aria-colspan]');
  return isPlain ? null : layOut([row]);
}

/** @param {Walk} walk @param {RawNode} row @param {Element} element @param {number} start @param {Map<RawNode, Element>} known */
function placeCells({ out: { nodes }, options, gridIndexes }, row, element, start, known) {
  let count = 0;
  for (let at = start; at < nodes.length; at++) {
    // A grid that numbers its cells may draw only some columns.
    if (gridIndexes.has(nodes[at])) return;
    if (nodes[at].depth === row.depth + 1) count++;
  }
  const columns = columnsIn(element, count);
  if (!columns) return;
  let next = 0;
  for (const part of subtrees(nodes.splice(start))) {
    const [cell] = part;
    const column = columns.get(known.get(cell) ?? element) ?? next;
    if (options.positions && cell.details?.position) cell.details.position.index = column + 1;
    const flags = cell.flags & (ABOVE | BELOW);
    for (; next < column && !options.positions; next++) {
      nodes.push({ depth: cell.depth, role: 'cell', name: '', flags, id: 0, details: undefined });
    }
    next = Math.max(next, column) + 1;
    for (const node of part) nodes.push(node);
  }
}

/** @param {Element} element @returns {boolean} */
function isIcon(element) {
  if (/^(svg|img)$/.test(tagOf(element))) return isSeen(element);
  if (firstElementOf(element) || !isSeen(element)) return false;
  const [style, before] = [getComputedStyle(element), getComputedStyle(element, '::before')];
  return /^"./.test(before.content.slice(0, -1)) || /url\(/.test(`${style.backgroundImage}${style.maskImage}`);
}

/** @param {Element} cell Shows no text. @returns {[role: string, name: string] | null} What its icon says. */
function iconIn(cell) {
  const parts = firstElementsIn(cell, 12);
  const icon = parts.find(isIcon);
  if (!icon) return null;
  const displayed = [cell, ...parts].filter((part) => isRendered(part));
  const label = [
    ...displayed.filter((part) => !firstElementOf(part) && !matches(part, 'svg *')).map(textOf),
    ...displayed.map((part) => attributeOf(part, 'aria-label') ?? attributeOf(part, 'title')),
  ].find(isSaid);
  if (label) return ['img', tidy(label).slice(0, MAX_LABEL_CHARS)];
  const hint = iconHint(icon);
  return ['text', hint ? `(icon ${hint})` : '(icon)'];
}

/** @param {RawNode[]} nodes @param {number} start @param {Map<RawNode, Element>} known Moves the rows of a foot to the end, where they are drawn. */
function lowerFoot(nodes, start, known) {
  const parts = subtrees(nodes.splice(start));
  const isFoot = (/** @type {RawNode[]} */ [row]) => known.get(row)?.parentElement?.localName === 'tfoot';
  for (const node of [...parts.filter((part) => !isFoot(part)), ...parts.filter(isFoot)].flat()) nodes.push(node);
}

/**
 * A table whose header stays in place may draw it in a table with no role, and keep only a flattened copy.
 * @param {RawNode[]} nodes @param {number} start @param {Element} table
 */
function addUnseenHeader(nodes, start, table) {
  const row = queryOne(table, 'thead > tr:only-child');
  const holdsText = (/** @type {RawNode} */ node, /** @type {number} */ at) =>
    node.role === 'columnheader' && nodes[at + 1]?.depth > node.depth;
  if (
    !row ||
    !isRendered(row) ||
    table.contains(closest(row, CELL_SELECTOR)) ||
    nodes.slice(start).some((node, at) => holdsText(node, start + at))
  ) {
    return;
  }
  const depth = nodes[start - 1].depth + 1;
  /** @param {number} level @param {string} role @param {string} name @param {Position} position @returns {RawNode} */
  const nodeOf = (level, role, name, position) => ({
    depth: depth + level,
    role,
    name,
    flags: 0,
    id: 0,
    details: { position },
  });
  const cells = [...childrenOf(row)].filter((cell) => isRendered(cell)).slice(0, MAX_COLUMNS);
  const names = cells.flatMap((cell) => [
    nodeOf(1, 'columnheader', '', { across: spansOf(cell).across }),
    nodeOf(2, 'text', tidy(cell instanceof HTMLElement ? cell.innerText : '').slice(0, MAX_LABEL_CHARS), {}),
  ]);
  nodes.splice(start, 0, nodeOf(0, 'row', '', { header: true }), ...names);
}

/**
 * Completes a node whose children have been written, if it is a part of a table or is read for one.
 * @param {Walk} walk @param {RawNode} node @param {Scope} scope @param {string} role
 * @param {number} start Where its children begin.
 */
export function finishTablePart(walk, node, { element, tag }, role, start) {
  const { out, options } = walk;
  const drawn = drawnPartOf(walk, element);
  if (options.positions) {
    const position = { ...positionOf(element, role), ...drawn?.position };
    if (role === 'link' && out.nodes.length === start && !isSaid(textOf(element))) position.unwritten = true;
    node.details = { ...node.details, position };
    // The last of a run tells the page script which run is meant.
    const isLast = /^(listitem|article|)$/.test(role) && nextElementOf(element)?.className !== element.className;
    if (isLast && !node.id) node.id = placeIdOf(element);
  }
  const isCell = CELL_ROLES.has(role);
  if (!isCell && !drawn && role !== 'row' && !GRID_ROLES.has(role)) return;
  const known = written.get(walk) ?? new Map();
  written.set(walk, known);
  if (GRID_ROLES.has(role)) {
    if (drawn?.rows) rowsOfLooseCells(walk, start, drawn.rows, known);
    else if (drawn) arrangeRows(walk, start);
    else if (element instanceof HTMLTableElement && element.tFoot && nextElementOf(element.tFoot)) {
      lowerFoot(out.nodes, start, known);
    }
    if (options.positions && !drawn) addUnseenHeader(out.nodes, start, element);
    return;
  }
  known.set(node, element);
  if (role === 'row' && !drawn) placeCells(walk, node, element, start, known);
  // An unnamed picture says nothing. A header's icon only sorts or filters.
  const isMute = isCell && role !== 'columnheader' && tag !== 'th' && out.nodes.length <= start + 1;
  const only = out.nodes[start];
  const icon = isMute && (!only || (only.role === 'img' && !only.name)) && iconIn(element);
  if (icon) {
    const flags = node.flags & (ABOVE | BELOW);
    out.nodes[start] = { depth: node.depth + 1, role: icon[0], name: icon[1], flags, id: 0, details: undefined };
  }
}
