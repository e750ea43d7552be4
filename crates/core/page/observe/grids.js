// Grids and lists as they are drawn: in the screen's order, and with how much of them is not drawn.

import { ABOVE, BELOW, PARTIAL, SCROLLS } from '../dom/flags.js';
import { areaOf, boxOf, rectOfText } from '../dom/geometry.js';
import {
  attributeOf,
  childCountOf,
  childrenOf,
  firstElementOf,
  firstElementsIn,
  isSaidText,
  parentOf,
  queryAll,
  rectOf,
  renderedChildren,
  shadowOf,
  tagOf,
} from '../dom/nodes.js';
import { setOf } from '../dom/text.js';
import { areAlike } from '../model/items.js';
import { hidingRuleOf } from '../model/sight.js';
import { standsForPaint } from '../rules/painted-items.js';

/** @import { Scope, Walk } from './walk.js' */
/** @import { RawNode } from './writer.js' */

export const GRID_ROLES = setOf('table grid treegrid');

/** @param {RawNode[]} nodes @returns {RawNode[][]} Each outermost node with its descendants. */
export function subtrees(nodes) {
  const all = /** @type {RawNode[][]} */ ([]);
  for (const node of nodes) {
    const last = all.at(-1);
    if (last && node.depth > last[0].depth) last.push(node);
    else all.push([node]);
  }
  return all;
}

/** @param {RawNode[]} nodes @param {RawNode} grid @returns {RawNode[][]} Its rows and other parts, out of their wrappers. */
const partsOf = (nodes, grid) =>
  subtrees(nodes).flatMap((part) => {
    const [top] = part;
    if (top.role === 'row' || GRID_ROLES.has(top.role) || !part.some(({ role }) => role === 'row')) {
      const excess = top.depth - grid.depth - 1;
      for (const node of part) node.depth -= excess;
      return [part];
    }
    grid.flags |= top.flags & (SCROLLS | PARTIAL);
    return partsOf(part.slice(1), grid);
  });

/**
 * Puts the rows just written in the order of `aria-rowindex`, and joins the halves of a row that has pinned columns:
 * https://www.w3.org/TR/wai-aria-1.2/#aria-rowindex
 * @param {Walk} walk
 * @param {number} start Where the grid's children begin.
 */
export function arrangeRows({ out: { nodes }, gridIndexes }, start) {
  const parts = partsOf(nodes.splice(start), nodes[start - 1]);
  const indexOf = (/** @type {RawNode[]} */ [top]) => gridIndexes.get(top) ?? 0;
  const rows = parts.filter(([top]) => top.role === 'row');
  if (!rows.length || !rows.every(indexOf)) return parts.forEach((part) => part.forEach((node) => nodes.push(node)));
  /** @type {Map<number, RawNode[]>} */
  const joined = new Map();
  for (const row of rows.sort((one, other) => indexOf(one) - indexOf(other))) {
    const half = joined.get(indexOf(row));
    if (half && !(row[0].flags & (ABOVE | BELOW))) half[0].flags &= ~(ABOVE | BELOW);
    joined.set(indexOf(row), half ? half.concat(row.slice(1)) : row);
  }
  const ordered = [...joined.values()].map(([row, ...rest]) => {
    const cells = subtrees(rest);
    if (cells.every(indexOf)) cells.sort((one, other) => indexOf(one) - indexOf(other));
    return [row, ...cells.flat()];
  });
  const firstRow = parts.findIndex(([top]) => top.role === 'row');
  const before = parts.slice(0, firstRow).filter(([top]) => top.role !== 'gap');
  const after = parts.filter((part) => part[0].role !== 'row' && !before.includes(part));
  for (const node of [...before, ...ordered, ...after].flat()) nodes.push(node);
}

/** @param {Walk} walk @param {RawNode} node @param {Element} element A row or a cell. */
export function noteGridIndex(walk, node, element) {
  const name = node.role === 'row' ? 'aria-rowindex' : 'aria-colindex';
  // A row may leave its index to its cells.
  const holder = node.role === 'row' && attributeOf(element, name) === null ? firstElementOf(element) : element;
  const index = Number(holder && attributeOf(holder, name));
  if (index > 0) walk.gridIndexes.set(node, index);
}

/** @param {RawNode} node @param {number} total Not known if below 0. */
function markPartial(node, total) {
  node.flags |= PARTIAL;
  if (total > 0) node.details = { ...node.details, total: Math.min(Math.floor(total), 1e9) };
}

/** @param {RawNode} node @param {Element} grid Gives the true number of its rows, if it draws fewer. */
export function noteRowCount(node, grid) {
  const count = Number(attributeOf(grid, 'aria-rowcount'));
  if (!count) return;
  const countOf = (/** @type {string} */ selector) =>
    new Set([...queryAll(grid, selector)].map((row) => attributeOf(row, 'aria-rowindex') ?? row)).size;
  if (count > 0 && count <= countOf('tr,[role=row]')) node.flags &= ~PARTIAL;
  else {
    markPartial(node, count - countOf(':is(thead tr,tr:has(>th):not(:has(>td)),[role=row]:has([role=columnheader]))'));
  }
}

/** @param {RawNode} node @param {Element} list Gives the true number of its items, if it draws fewer. */
export function noteSetSize(node, list) {
  const first = firstElementsIn(list, 6).find((each) => attributeOf(each, 'aria-setsize') !== null);
  const size = Number(first && attributeOf(first, 'aria-setsize'));
  if (size < 0 || (size && size > queryAll(list, '[aria-setsize]').length)) markPartial(node, size);
}

/** A box that draws more texts than this is not saving any. */
const MAX_DRAWN_TEXTS = 2000;

/** @param {Element} box Scrolls. @returns {boolean} Whether a screen or more of its height, at either end, is blank. */
export function isVirtual(box) {
  const { scrollHeight, clientHeight, scrollTop } = box;
  if (clientHeight < 40 || scrollHeight < 2 * clientHeight || scrollTop < 0) return false;
  const start = rectOf(box).top - scrollTop;
  let [top, bottom] = [Infinity, -Infinity];
  const isFilledWith = (/** @type {DOMRect} */ rect) => {
    if (rect.height) [top, bottom] = [Math.min(top, rect.top), Math.max(bottom, rect.bottom)];
    return top < start + clientHeight && bottom > start + scrollHeight - clientHeight;
  };
  const isCopy = standsForPaint(box);
  // From both ends, which settles it at once for an ordinary box.
  const [forwards, backwards] = [0, 1].map(() => document.createTreeWalker(box, NodeFilter.SHOW_TEXT));
  let texts = [forwards.firstChild(), backwards.lastChild()];
  for (let count = 0; texts[0]; count++, texts = [forwards.nextNode(), backwards.previousNode()]) {
    const fills = (/** @type {Node | null} */ text) =>
      !!text &&
      isSaidText(text) &&
      (isCopy || !hidingRuleOf(parentOf(text) ?? box)) &&
      isFilledWith(rectOfText(/** @type {Text} */ (text)));
    if (count > MAX_DRAWN_TEXTS || texts.some(fills)) return false;
  }
  const painted = isCopy ? [...queryAll(box, '[aria-label]')] : [];
  if (painted.some((each) => isFilledWith(rectOf(each)))) return false;
  const others = [...queryAll(box, 'img,svg,canvas,iframe,video,input,textarea,slot')];
  return top < Infinity && !others.some((each) => tagOf(each) === 'slot' || isFilledWith(rectOf(each)));
}

/** More items than this are left in the order of the document. */
const MAX_MOVED_ITEMS = 1000;

/**
 * @param {Scope} scope Of an element whose children a style may have moved.
 * @returns {Element[] | null} Them in the order on screen, if they are like items and that is another order.
 */
export function movedItems({ element, style }) {
  const count = childCountOf(element);
  if (count < 2 || count > MAX_MOVED_ITEMS || !(element instanceof HTMLElement) || shadowOf(element)) return null;
  const items = [...childrenOf(element)];
  const alike = items.filter((item) => areAlike(item, items[count >> 1]));
  // A spacer or a header may stand among them.
  if (alike.length < Math.max(2, count - 2) || renderedChildren(element).some(isSaidText)) return null;
  const sign = style.direction === 'rtl' ? -1 : 1;
  const placed = alike.map((item) => ({ item, rect: boxOf(item) })).filter(({ rect }) => areaOf(rect) > 0);
  const sorted = placed.toSorted(({ rect: one }, { rect: other }) =>
    Math.abs(one.top - other.top) > Math.min(one.height, other.height) / 2
      ? one.top - other.top
      : sign * (one.left - other.left),
  );
  if (sorted.every((each, index) => each === placed[index])) return null;
  const replacements = new Map(placed.map(({ item }, index) => [item, sorted[index].item]));
  return items.map((item) => replacements.get(item) ?? item);
}
