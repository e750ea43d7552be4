// The parts that only draw a widget or wrap controls, and get no line.

import { ACTS, LABEL } from '../dom/flags.js';
import { areaOf } from '../dom/geometry.js';
import { FIELD_SELECTOR } from '../dom/mutations.js';
import {
  attributeOf,
  holds,
  isRendered,
  matches,
  parentOf,
  rectOf,
  referencedBy,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { seemsClickable } from '../aria/clickable.js';
import { CONTROL_ROLES, roleOf } from '../aria/roles.js';
import { isTiny, isTwin } from '../aria/stand-ins.js';
import { chipAround, wordsIn } from '../aria/widgets.js';

/** @import { Scope } from './walk.js' */
/** @import { RawNode } from './writer.js' */

/** @param {Scope} scope @param {string} role @returns {boolean} Whether it is a part of a widget that needs no line. */
export function onlyDraws(scope, role) {
  const { element, widget, rect } = scope;
  if (!widget || widget.kind === 'text' || element === widget.field) return false;
  if (matches(element, FIELD_SELECTOR)) return isTwin(element) || !matches(element, 'input,textarea,select,[tabindex]');
  if (CONTROL_ROLES.has(role) || tagOf(element) === 'label') return false;
  // A terminal may paint its text, and then the canvas is all there is to look at.
  if (role === 'canvas') return !widget.box || areaOf(rect) < areaOf(rectOf(widget.box)) / 2;
  if (widget.kind === 'other') return !isSaid(textOf(element));
  return !removesChip(scope);
}

/** @param {Scope} scope @returns {boolean} Whether it takes clicks in a picker's tag, and holds none of its words. */
export function removesChip({ element, widget, control }) {
  const chip =
    widget?.kind === 'picker' && control !== 'button' && seemsClickable(element) && chipAround(element, widget);
  return !!chip && !wordsIn(element).length && wordsIn(chip).length > 0;
}

/**
 * @param {Element} element Seems to take clicks, and holds controls.
 * @param {string} role
 * @param {RawNode[]} nodes
 * @param {number} start Where its children begin.
 * @returns {boolean} Whether it shows nothing but them and their labels, or is the track of a slider.
 */
export function wrapsControls(element, role, nodes, start) {
  if ((role && role !== 'listitem') || attributeOf(element, 'draggable') === 'true') return false;
  if (rectOf(element).height < 60 && nodes.slice(start, start + 9).some((node) => node.role === 'slider')) return true;
  for (let index = start, inside = Infinity; index < nodes.length; index++) {
    const { depth, role: kind, flags } = nodes[index];
    if (depth > inside) continue;
    inside = flags & ACTS ? depth : Infinity;
    if (!(flags & (ACTS | LABEL)) && /^(text|img|canvas|code)$/.test(kind)) return false;
  }
  return true;
}

/**
 * Some pickers keep a hidden list for screen readers, and draw the options beside it with no roles.
 * @param {Element | null} focused
 * @returns {Element | null} The box that holds both, if the focus is in such a picker and that is open.
 */
export function drawnListOf(focused) {
  const [list] =
    focused && matches(focused, '[role=combobox][aria-expanded=true]') ? referencedBy(focused, 'aria-controls') : [];
  const box = list && roleOf(list) === 'listbox' && isRendered(list) && isTiny(list) ? parentOf(list) : null;
  return box && focused && !holds(box, focused) && box !== document.body ? box : null;
}
