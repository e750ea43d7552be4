// Writes what is drawn on a canvas below its line.

import { ACTS, PARTIAL, SECONDARY } from '../dom/flags.js';
import { meets, placeOf } from '../dom/geometry.js';
import { matches } from '../dom/nodes.js';
import { folded } from '../dom/text.js';
import { pictureOf } from '../drawn/picture.js';
import { layersAt } from '../drawn/pixels.js';
import { cellAt } from '../drawn/sheets.js';
import { recordOfLabel } from '../identity/drawn.js';

/** @import { Grid } from '../drawn/grids.js' */
/** @import { Label } from '../drawn/joining.js' */
/** @import { Picture } from '../drawn/picture.js' */
/** @import { Sheet } from '../drawn/sheets.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { RawNode, Writer } from './writer.js' */

/** @param {Scope} scope Of a canvas. @returns {boolean} Whether the line of the lowest layer stands for it too. */
export const isUpperLayer = ({ element, up }) =>
  !!up?.up && !matches(element, '[aria-label],[title],[tabindex],:has(table)') && layersAt(element)[0] !== element;

/** @param {Writer} out @param {string[]} ticks @param {number} place */
export function writeAxis(out, ticks, place) {
  out.breakLine();
  out.add('text', ticks.join(' | '), place).details = { kind: 'axis' };
  out.breakLine();
}

/** Writes the labels of one picture. */
class Labels {
  /** @param {Walk} walk @param {Scope} scope @param {Picture} picture */
  constructor(walk, scope, picture) {
    this.walk = walk;
    this.out = walk.out;
    this.scope = scope;
    this.picture = picture;
  }

  /** @param {Label | null} label @returns {label is Label} Whether no box round the canvas cuts it off. */
  isInReach(label) {
    return !!label && meets(this.picture.toScreen(label.box), this.scope.reach);
  }

  /** @param {Label} label @returns {number} */
  placeOf({ box }) {
    const { straddles, place, view } = this.scope;
    return straddles ? placeOf(this.picture.toScreen(box), view) : place;
  }

  /** @param {Label} label @returns {boolean} */
  isSought({ text }) {
    return !!this.out.needle && folded(text).includes(this.out.needle);
  }

  /** @param {Label} label @returns {Label[]} It, or its lines if just one of them is sought. */
  linesOf(label) {
    return label.lines?.some(({ text }) => folded(text) === this.out.needle) ? label.lines : [label];
  }

  /** @param {string} role @param {string} name @param {number} flags @param {() => void} [inside] @returns {RawNode} */
  add(role, name, flags, inside) {
    this.out.breakLine();
    const node = this.out.add(role, name, flags);
    if (inside) (this.out.open(), inside(), this.out.close());
    this.out.breakLine();
    return node;
  }

  /** @param {Label} label @param {string} [role] @param {string} [name] @returns {RawNode} */
  label(label, role = 'text', name = label.text) {
    const place = this.placeOf(label);
    const node =
      role === 'text'
        ? this.add(role, name, place | ACTS)
        : this.add(role, name, place | ACTS | SECONDARY, () => this.add('text', name, place));
    node.id = recordOfLabel(this.picture, label).id;
    this.walk.controls++;
    return node;
  }

  /** @param {Grid} grid */
  grid(grid) {
    this.add('table', '', this.scope.place, () => {
      for (const row of grid) {
        const first = row.find((label) => this.isInReach(label));
        if (!first) continue;
        const place = this.placeOf(first);
        this.add('row', '', place, () =>
          row.forEach((label) => (this.isInReach(label) ? this.label(label, 'cell') : this.add('cell', '', place))),
        );
      }
    });
  }

  /** @param {Sheet} sheet Its blank rows, and the blank columns at its end, are left out. */
  sheet(sheet) {
    const { place } = this.scope;
    const has = (/** @type {string} */ address) => sheet.cells.has(address) && this.isInReach(cellAt(sheet, address));
    const rows = sheet.rows.filter((row) => sheet.columns.some(({ name }) => has(name + row.name)));
    const last = sheet.columns.findLastIndex(({ name }) => rows.some((row) => has(name + row.name)));
    const columns = sheet.columns.slice(0, last + 1);
    const head = (/** @type {string} */ role, /** @type {string} */ name, /** @type {number} */ where) =>
      this.add(role, '', where, () => this.add('text', name, where));
    this.add('table', '', place, () => {
      if (!rows.length) return;
      this.add('row', '', place, () =>
        ['#', ...columns.map(({ name }) => name)].map((name) => head('columnheader', name, place)),
      );
      for (const row of rows) {
        const cells = columns.map(({ name }) => /** @type {Label} */ (cellAt(sheet, name + row.name)));
        const where = this.placeOf(cells[0]);
        this.add('row', '', where, () => {
          head('rowheader', row.name, where);
          for (const cell of cells) {
            if (has(cell.address ?? '')) this.label(cell, 'cell').details = { kind: cell.address };
            else this.add('cell', '', where);
          }
        });
      }
    });
    // Any cell is found by its address, even an empty one.
    const sought = cellAt(sheet, this.out.needle.toUpperCase());
    if (this.isInReach(sought)) {
      this.label(sought, 'text', sought.address).details = { kind: 'cell', value: sought.text };
    }
  }

  all() {
    const { sheet, chart, parts } = this.picture;
    if (sheet) this.sheet(sheet);
    for (const part of parts) {
      if (this.out.isFull()) return;
      if (Array.isArray(part)) this.grid(part);
      else for (const label of this.linesOf(part)) if (this.isInReach(label)) this.label(label);
    }
    for (const axis of chart?.axes ?? []) {
      const ticks = axis.filter((tick) => this.isInReach(tick));
      if (ticks.some((tick) => this.isSought(tick))) ticks.forEach((tick) => this.label(tick));
      else {
        writeAxis(
          this.out,
          ticks.map(({ text }) => text),
          this.scope.place,
        );
      }
    }
  }
}

/**
 * @param {Walk} walk @param {RawNode} node The last that was written. @param {Scope} scope Of a canvas.
 * @param {boolean} isMirrored Whether the page gives its content in elements too.
 */
export function writePicture(walk, node, scope, isMirrored) {
  const picture = pictureOf(scope.element);
  const { layers, chart, sheet, labels, parts, pixels, look, unread, isCut } = picture;
  // A layer with a line of its own does not repeat what the lowest says.
  if (layers[0] !== scope.element && scope.up?.up) return;
  if (isMirrored) return void (node.details = { ...node.details, look });
  const start = walk.out.nodes.length;
  const writer = new Labels(walk, scope, picture);
  const title = writer.isInReach(chart?.title ?? null) ? chart?.title : undefined;
  // A table is read from the picture itself, with what is out of sight.
  if (!walk.options.positions) {
    walk.out.open();
    if (title && (node.name || writer.isSought(title) || walk.options.links)) writer.label(title);
    writer.all();
    walk.out.close();
  }
  node.name ||= title?.text ?? '';
  const hasText = !!sheet || labels.length > 0;
  const paint = sheet ? 'sheet' : chart ? 'chart' : parts.some(Array.isArray) ? 'table' : hasText ? 'text' : unread;
  const doubt = isCut ? 'some text is left out' : hasText && !pixels ? 'its text may be hidden' : '';
  node.details = { ...node.details, look, paint: paint || undefined, kind: doubt || undefined };
  if (sheet) node.flags |= PARTIAL;
  for (const layer of layers) walk.drawn.set(layer, walk.out.nodes.slice(start));
}
