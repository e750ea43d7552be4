// The cells of a column, by the text of its header and by where they are drawn.

import { isRendered, rectOf } from '../dom/nodes.js';
import { folded } from '../dom/text.js';
import { updateIndex } from '../dom/mutations.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { nameOf } from '../aria/names.js';
import { CELL_ROLES } from '../aria/roles.js';
import { whileWalking } from '../identity/recycling.js';
import { modalParts } from '../rules/modal.js';
import { elementOfPart } from './cells.js';
import { GRID_ROLES } from './grids.js';
import { Walk } from './walk.js';

/** @typedef {{ element: Element, isHeader: boolean }[]} Row */

/** @returns {Row[][]} The tables that the walk finds, drawn ones too. */
function tables() {
  updateIndex();
  const walk = new Walk({ window: null, placed: false, links: false, positions: true, needle: '' });
  const modal = document.body ? modalParts() : [];
  whileWalking(() => (modal.length ? modal : [document.documentElement]).forEach((root) => walk.from(root)));
  const [all, open] = /** @type {[Row[][], { depth: number, rows: Row[] }[]]} */ ([[], []]);
  for (const node of walk.out.nodes) {
    while (open.length && open[open.length - 1].depth >= node.depth) open.pop();
    const [rows, element] = [open.at(-1)?.rows, elementOfPart(walk, node)];
    if (GRID_ROLES.has(node.role)) open.push({ depth: node.depth, rows: all[all.push([]) - 1] });
    else if (node.role === 'row') rows?.push([]);
    else if (element && CELL_ROLES.has(node.role)) {
      rows?.at(-1)?.push({ element, isHeader: node.role === 'columnheader' });
    }
  }
  return all.map((rows) => rows.filter((row) => row.length));
}

/** @param {string} text @returns {string} Without the arrow that shows the order, or the star of a required field. */
const bare = (text) => folded(text).replace(/[\s*:\u2190-\u21ff\u25b2-\u25c5\p{Co}]+$/u, '');

/** @param {Element} cell @param {Element} header @returns {boolean} Whether most of the narrower one lies under the other. */
function isUnder(cell, header) {
  const [one, other] = [rectOf(cell), rectOf(header)];
  const shared = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  return isRendered(cell) && shared > Math.min(one.width, other.width) / 2;
}

/** @param {Row} row @returns {boolean} */
const isHeaderRow = (row) => row.some((cell) => cell.isHeader);

/** @param {string} text @returns {Element[]} */
export function cellsOfColumn(text) {
  const says = (/** @type {Element} */ cell) =>
    [joinTexts([...shownTexts(cell)]), nameOf(cell, true)].some((said) => bare(said) === bare(text));
  const all = tables();
  return all.flatMap((rows, at) => {
    const heads = rows.some(isHeaderRow) ? rows.filter(isHeaderRow) : rows.slice(0, 1);
    const headers = heads.flat().flatMap(({ element }) => (says(element) ? element : []));
    // A header that stays in place may be a table of its own.
    const next = all[at + 1]?.some(isHeaderRow) ? [] : (all[at + 1] ?? []);
    const body = heads.length === rows.length ? next : rows.filter((row) => !heads.includes(row));
    return body.flat().flatMap(({ element }) => (headers.some((header) => isUnder(element, header)) ? element : []));
  });
}
