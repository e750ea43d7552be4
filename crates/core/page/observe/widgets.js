// Writes a widget as one line, at the place of what is drawn for it.

import { areaOf, boxOf, meets } from '../dom/geometry.js';
import { absolutes } from '../dom/mutations.js';
import { matches, rectOf, tagOf, textOf } from '../dom/nodes.js';
import { POPUP_SELECTOR } from '../rules/stand-ins.js';
import { drawnChoice, widgetOf } from '../aria/widgets.js';
import { writeElement } from './describe.js';

/** @import { Widget } from '../aria/widgets.js' */
/** @import { Scope, Walk } from './walk.js' */

/** @typedef {Widget & { holders: Set<Element> }} OpenWidget With the elements whose text its line already gives. */

/** @param {Walk} walk @param {Element} field @returns {Widget} */
function widgetIn(walk, field) {
  let widget = walk.widgets.get(field);
  if (!widget) walk.widgets.set(field, (widget = widgetOf(field)));
  return widget;
}

/**
 * @param {Walk} walk
 * @param {Element} element
 * @param {Element[]} fields Those at or below it.
 * @param {Scope} up
 * @returns {boolean} Whether it hides fields that have stand-ins, and so holds nothing else to show.
 */
export function writeHiddenFields(walk, element, fields, up) {
  const hidden = fields.filter((field) => widgetIn(walk, field).hider === element);
  // The index keeps them in the order in which they last changed.
  hidden.sort((one, other) => (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  for (const field of hidden) {
    const rect = boxOf(widgetIn(walk, field).standIn ?? field);
    if (!meets(rect, up.reach) || walk.window?.skips(walk, field, rect, up)) continue;
    const scope = walk.scopeOf(field, up, getComputedStyle(field), rect, false);
    scope.tag = tagOf(field);
    scope.showsText = false;
    walk.out.space();
    walk.window?.enter(walk, field, scope);
    writeElement(walk, scope, scope.tag, 0, true);
    walk.out.space();
  }
  return hidden.length > 0;
}

/**
 * @param {Walk} walk
 * @param {Scope} scope Learns which widget its element helps to draw, if any.
 * @param {Element[] | null} fields Those at or below it.
 */
export function enterWidget(walk, scope, fields) {
  const { element } = scope;
  if (scope.widget?.box && (matches(element, POPUP_SELECTOR) || hangsOut(scope, scope.widget.box))) {
    scope.widget = null;
  }
  const widget = fields?.map((field) => widgetIn(walk, field)).find(({ box }) => box === element);
  if (widget && (!scope.widget || scope.widget.kind === 'text')) {
    scope.widget = { ...widget, holders: widget.kind === 'picker' ? drawnChoice(widget).holders : new Set() };
  }
  const kind = scope.widget?.kind;
  const isArrow = kind === 'picker' && !/[\p{L}\p{N}]/u.test(textOf(element));
  if (kind === 'editor' || isArrow || scope.widget?.holders.has(element)) scope.showsText = false;
}

/** @param {Scope} scope @param {Element} box @returns {boolean} Whether it is a list or a hint that opens from the box. */
const hangsOut = ({ element, rect, widget }, box) =>
  widget?.kind !== 'editor' && absolutes.has(element) && areaOf(rect) > 0 && !meets(rect, rectOf(box));
