// The parts that only draw a widget or wrap controls, and get no line.

import { areaOf } from '../dom/geometry.js';
import { FIELD_SELECTOR } from '../dom/mutations.js';
import { attributeOf, matches, rectOf, tagOf, textOf } from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { isTwin } from '../rules/stand-ins.js';
import { seemsClickable } from '../aria/clickable.js';
import { CONTROL_ROLES } from '../aria/roles.js';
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

/** @param {Scope} scope Of a field that has no value. @returns {string} What it shows in place of one. */
export function placeholderOf({ element, widget }) {
  const drawn = widget?.field === element ? [...widget.holders].flatMap((holder) => [...shownTexts(holder)]) : [];
  return joinTexts(drawn) || tidy(attributeOf(element, 'placeholder') ?? '');
}
