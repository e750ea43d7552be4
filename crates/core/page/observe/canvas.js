// What a canvas or a drawing shows, where the page says so in elements too.

import { areaOf, boxOf, overlap } from '../dom/geometry.js';
import { canvases } from '../dom/mutations.js';
import {
  childrenOf,
  descend,
  isRendered,
  isSaidText,
  matches,
  parentOf,
  queryAll,
  queryOne,
  rectOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { paintedLinesOf } from '../rules/painted-items.js';
import { currentRecords } from '../identity/records.js';
import { noteRowCount, subtrees } from './grids.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { RawNode, Writer } from './writer.js' */

/** A smaller canvas is an icon or a sparkline. */
export const MIN_CANVAS_AREA = 2500;

/**
 * @param {Writer} out
 * @param {Scope} scope Of a canvas. Its fallback content has no boxes:
 *   https://html.spec.whatwg.org/multipage/canvas.html#the-canvas-element
 * @returns {boolean} Whether it mirrors a table there.
 */
export function writeCanvasTable(out, { element, place }) {
  const table = queryOne(element, 'table,[role=grid],[role=table]');
  const rows = table ? [...queryAll(table, 'tr,[role=row]')] : [];
  if (!table || !rows.length) return false;
  const nest = (/** @type {string} */ role, /** @type {() => void} */ write) => {
    out.breakLine();
    const node = out.add(role, '', place);
    out.open();
    write();
    out.close();
    return node;
  };
  const writeRow = (/** @type {Element} */ row) => {
    for (const cell of childrenOf(row)) {
      const role = matches(cell, 'th,[role=columnheader]') ? 'columnheader' : 'cell';
      nest(role, () => isSaid(textOf(cell)) && out.text(textOf(cell), place, element));
    }
  };
  out.open();
  noteRowCount(
    nest('table', () => rows.forEach((row) => out.isFull() || nest('row', () => writeRow(row)))),
    table,
  );
  out.close();
  return true;
}

/** @param {Walk} walk @param {Box} box Of transparent text. @returns {boolean} Whether it is a copy of a canvas's text. */
export function liesOnCanvas(walk, box) {
  walk.canvasBoxes ??= [...canvases].filter(isSeen).map((canvas) => ({ canvas, rect: boxOf(canvas) }));
  const under = walk.canvasBoxes.find(
    ({ rect }) => areaOf(rect) >= MIN_CANVAS_AREA && areaOf(overlap(box, rect)) > 0.9 * areaOf(box),
  );
  if (under) walk.copiedCanvases.add(under.canvas);
  return !!under;
}

/** @param {Walk} walk @param {Element} layer Is hidden. @param {Scope} up Writes its text if it is a transparent cover of a canvas. */
export function writeTextLayer(walk, layer, up) {
  if (!canvases.size || up.widget || !isRendered(layer, { visibilityProperty: true }) || !isSaid(textOf(layer))) return;
  const box = boxOf(layer);
  // A tooltip that has faded out lies on its chart too, but does not cover it.
  const covers = (/** @type {Element} */ canvas) => areaOf(overlap(box, rectOf(canvas))) > 0.9 * areaOf(rectOf(canvas));
  if (![...canvases].some(covers) || !liesOnCanvas(walk, box)) return;
  for (const node of descend(layer, (each) => isRendered(each, { visibilityProperty: true }))) {
    if (!isSaidText(node)) continue;
    walk.out.breakLine();
    walk.out.text(textOf(node), up.place, parentOf(node) ?? layer);
  }
  walk.out.breakLine();
}

/** @param {Walk} walk @param {Scope} scope Writes its label as text, if it stands for paint. */
export function writePaintedLines({ out }, { element, place }) {
  const text = paintedLinesOf(element).join(' ');
  if (!text) return;
  out.text(text, place, element);
  out.breakLine();
}

/** @param {Walk} walk Its canvases that have a copy of their text over them no longer say that they have none, or repeat it. */
export function markCopiedCanvases(walk) {
  const ids = new Set([...walk.copiedCanvases].map((canvas) => currentRecords.get(canvas)?.id));
  for (const node of ids.size ? walk.out.nodes : []) {
    if (node.role !== 'canvas' || !ids.has(node.id)) continue;
    const paint = /gpu|worker/.test(node.details?.paint ?? '') ? undefined : node.details?.paint;
    node.details = { ...node.details, paint, kind: 'with the text beside it' };
  }
  const drawn = new Set([...walk.copiedCanvases].flatMap((canvas) => walk.drawn.get(canvas) ?? []));
  if (!drawn.size) return;
  const lettersOf = (/** @type {RawNode} */ { name }) => name.replace(/[\s…|]/g, '');
  const copy = walk.out.nodes
    .filter((node) => !drawn.has(node))
    .map(lettersOf)
    .join('');
  const repeated = new Set(
    subtrees([...drawn])
      .filter((part) => part.every((node) => copy.includes(lettersOf(node))))
      .flat(),
  );
  walk.out.nodes = walk.out.nodes.filter((node) => !repeated.has(node));
}
