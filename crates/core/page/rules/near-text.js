// nameByNearText: a field with no name is told by the text that a person would take for its label: the nearest in the
// markup, if it stands on the field's line or just above it, with no other field between.

import { cacheFor } from '../dom/cache.js';
import { emOf, isPainted, meets, rectOfText } from '../dom/geometry.js';
import { FIELD_SELECTOR } from '../dom/mutations.js';
import {
  attributeOf,
  closest,
  matches,
  nextOf,
  parentOf,
  previousElementOf,
  previousOf,
  queryAll,
  queryOne,
  rectOf,
  takesPart,
} from '../dom/nodes.js';
import { joinTexts, shownTexts, showsWords } from '../model/text.js';
import { CELL_SELECTOR } from '../aria/roles.js';
import { widgetOf } from '../aria/widgets.js';
import { isTwin, standInOf } from './stand-ins.js';

/** A label is at most this many levels away from its field, or this many if they are bare wrappers. */
const NEAR_LEVELS = 3;
const NEAR_WRAPPERS = 8;
/** A longer text is no name. */
const NEAR_CHARS = 80;
/** A label above its field leaves less room than an empty line or two. */
const ABOVE_EMS = 2.5;
const OTHER_CONTROL = `${FIELD_SELECTOR},input,button`;

/**
 * @param {Node} from
 * @param {(node: Node) => Node | null} step
 * @returns {Text[] | null} The texts of its next sibling that has words. Null if a control comes first.
 */
function textsBeside(from, step) {
  for (let node = step(from); node; node = step(node)) {
    const element = node instanceof Element ? node : null;
    if (element && (!takesPart(element) || (matches(element, FIELD_SELECTOR) && isTwin(element)))) continue;
    if (element && (matches(element, OTHER_CONTROL) || queryOne(element, OTHER_CONTROL))) return null;
    const texts = element ? [...shownTexts(element).take(NEAR_CHARS)] : node instanceof Text ? [node] : [];
    // A bare number is a value, and two capitals are the initials in a person's picture.
    if (
      /\p{L}/u.test(joinTexts(texts)) &&
      !/^\p{Lu}{2}$/u.test(element && isPainted(getComputedStyle(element)) ? joinTexts(texts) : '')
    ) {
      return texts;
    }
  }
  return [];
}

/** @type {import('../dom/cache.js').NodeCache<Element[]>} */
const gridHeaders = cacheFor('call');

/** @param {Element} cell @returns {Element | null | undefined} */
function headerOf(cell) {
  const [grid, row] = [closest(cell, '[role=grid],[role=treegrid],[role=table]'), closest(cell, '[role=row]')];
  const all = grid ? (gridHeaders.get(grid) ?? gridHeaders.set(grid, [...queryAll(grid, '[role=columnheader]')])) : [];
  const index = attributeOf(cell, 'aria-colindex');
  // The last is the column's own, below those of its groups.
  if (all.length && index) return all.findLast((header) => attributeOf(header, 'aria-colindex') === index);
  const cells = row ? [...queryAll(row, CELL_SELECTOR)] : [];
  if (all.length && all.length === cells.length) return all[cells.indexOf(cell)];
  if (!(cell instanceof HTMLTableCellElement)) return null;
  const headers = cell.closest('table')?.tHead?.rows[0]?.cells;
  return headers?.length === cell.parentElement?.childElementCount ? headers?.[cell.cellIndex] : null;
}

/** @param {Element} cell @returns {string} Its column's header. The cell before it holds another value, not a label. */
function columnOf(cell) {
  const header = headerOf(cell);
  return header ? joinTexts([...shownTexts(header)]).slice(0, NEAR_CHARS) : '';
}

/**
 * @param {Element} field
 * @param {string} role
 * @param {boolean} [hasName] A placeholder names it already, so only what is clearly a label is worth its tokens.
 * @returns {string}
 */
export function nearText(field, role, hasName) {
  const cell = closest(field, CELL_SELECTOR);
  // A box is labelled by the words in its cell, and at the start of a row by those that name the row.
  const hasOwnLabel = (/** @type {Element} */ its) =>
    /checkbox|radio/.test(role) && (showsWords(its) || !previousElementOf(previousElementOf(its) ?? its));
  const column = cell && !hasOwnLabel(cell) ? columnOf(cell) : '';
  if (column) return hasName ? '' : column;
  const start =
    (/combobox|textbox|searchbox/.test(role) && widgetOf(closest(field, '[role=combobox]') ?? field).box) || field;
  const [rect, em] = [rectOf(standInOf(start) ?? start), emOf(getComputedStyle(start))];
  const isLabel = (/** @type {Text[]} */ texts) => {
    const boxes = texts.map((text) => rectOfText(text));
    const [top, bottom] = [boxes[0].top, Math.max(...boxes.map((box) => box.bottom))];
    const isAbove = bottom <= rect.top + em / 2 && rect.top - bottom < ABOVE_EMS * em;
    const holder = parentOf(texts[0]) ?? start;
    // An editor may draw its own text under a transparent field.
    if (matches(field, 'textarea') && boxes.some((box) => meets(box, rectOf(field)))) return false;
    if (!hasName) return isAbove || (top < rect.bottom && bottom > rect.top);
    if (closest(holder, 'label:not([for])') || /:\s*$/.test(joinTexts(texts))) return true;
    const isAligned = Math.abs(boxes[0].left - rect.left) < em && rect.top - bottom < em && bottom - top < 2 * em;
    return isAbove && isAligned && !closest(holder, 'h1,h2,h3,h4,a');
  };
  // What follows any other field is more likely its unit or its value than its label.
  let steps = /checkbox|radio/.test(role)
    ? [nextOf, previousOf]
    : /switch|^$/.test(role)
      ? [previousOf, nextOf]
      : [previousOf];
  let from = /** @type {Element | null} */ (start);
  for (let level = 0, wrappers = 0; from && level < NEAR_LEVELS && wrappers++ < NEAR_WRAPPERS; from = parentOf(from)) {
    if (previousOf(from) || nextOf(from)) level++;
    for (const step of steps) {
      const texts = textsBeside(from, step);
      if (texts?.length && isLabel(texts) && joinTexts(texts).length <= NEAR_CHARS) return joinTexts(texts);
      if (texts?.length !== 0) steps = steps.filter((each) => each !== step);
    }
  }
  return '';
}

/* Applies: words on the field's line, on either side, and a label above a placeholder
<style>section { display: flex; justify-content: space-between }</style>
<section><span>Night heating</span><label><input type=checkbox></label></section><section>Roof vents</section>
<p><input type=checkbox> Remember me</p><div><label style="display: block">Start</label><input placeholder=YYYY-MM-DD></div>
= checkbox (near "Night heating")\ntext "Roof vents"\ncheckbox (near "Remember me")\ntextbox "YYYY-MM-DD" (near "Start")
> type label "Start" <- 2031
= typed
*/

/* Applies: a field in a table goes by its column
<table><thead><tr><th>Carrier<th>Contact<th>Paid<tbody><tr><td>FastShip<td><input><td><input type=checkbox></table>
<div role=grid><div role=row><b role=columnheader aria-colindex=1>Name</b> <b role=columnheader aria-colindex=2>Role</b></div>
<div role=row><span role=gridcell aria-colindex=1>Ann</span> <span role=gridcell aria-colindex=2><input></span></div></div>
= textbox (near "Contact")
= checkbox (near "Paid")
= textbox (near "Role")
*/

/* Does not apply: a heading over a search, words below a field, and the bubble of another thumb
<h1>Orders</h1><input placeholder=Search><div><input><p>Thank you</div>
<div style="display: flex"><b role=slider tabindex=0 aria-valuenow=1>0.125</b><b role=slider tabindex=0 aria-valuenow=5 style="width: 9px"></b></div>
! near
*/
