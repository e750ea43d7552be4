// A field together with the elements that draw it. It gets one line, and they get none.

import { isPainted, meets, rectOfText } from '../dom/geometry.js';
import {
  SEEN,
  closest,
  holds,
  isRendered,
  matches,
  parentOf,
  queryAll,
  queryOne,
  rectOf,
  tagOf,
} from '../dom/nodes.js';
import { hasWords } from '../dom/text.js';
import { joinTexts, shownTexts } from '../model/text.js';
import {
  MAX_FIELD_HEIGHT,
  POPUP_SELECTOR,
  hiderOf,
  holdsOtherField,
  standInOf,
  takesLines,
} from '../rules/stand-ins.js';
import { drawnLines } from './drawn-lines.js';
import { roleOf } from './roles.js';

/**
 * @typedef {object} Widget
 * @property {Element} field
 * @property {'editor' | 'picker' | 'text' | 'other'} kind A picker is a combobox that is no `select`.
 * @property {Element | null} standIn
 * @property {Element | null} hider Set with the stand-in.
 * @property {Element | null} box Holds the parts that draw it.
 */

/** A picker with tags wraps its input this deeply. */
const FRAME_LEVELS = 6;
/** A tag, or the drawing of a switch, is no higher than this. */
const MAX_PART_HEIGHT = 44;

/** @param {Element} element @returns {boolean} Whether it draws a frame, or has a fieldset draw one. */
const isFramed = (element) => isPainted(getComputedStyle(element)) || queryOne(element, ':scope > fieldset') !== null;

/** @param {Element} field @param {Element} start @returns {Element | null} The frame that a person takes for the field. */
function frameAround(field, start) {
  let box = /** @type {Element | null} */ (start);
  for (let level = 0; box && level < FRAME_LEVELS; level++, box = parentOf(box)) {
    if (rectOf(box).height > MAX_FIELD_HEIGHT || matches(box, 'body,form') || holdsOtherField(box, field)) return null;
    if (isFramed(box)) return box !== field && queryOne(box, 'h1,h2,h3,nav') ? null : box;
  }
  return null;
}

/** @param {Element} field @returns {Widget} */
export function widgetOf(field) {
  const standIn = standInOf(field);
  const hider = standIn && hiderOf(field);
  const role = roleOf(field);
  const widget = { field, standIn, hider };
  if (role === 'combobox' && tagOf(field) !== 'select') {
    const isInput = matches(field, 'input,textarea');
    const start = standIn ?? field;
    return { ...widget, kind: 'picker', box: isInput ? (frameAround(field, start) ?? start) : start };
  }
  if (standIn && takesLines(field)) return { ...widget, kind: 'editor', box: standIn };
  if (role === 'textbox' || role === 'searchbox') {
    const box = frameAround(field, standIn ?? field);
    return { ...widget, kind: 'text', box: box === field ? null : box };
  }
  const around = hider && parentOf(hider);
  const isDrawing = around && rectOf(around).height <= MAX_PART_HEIGHT && rectOf(around).width <= 3 * MAX_PART_HEIGHT;
  return { ...widget, kind: 'other', box: isDrawing ? around : null };
}

/** @param {Element} part @param {Widget} widget @returns {Element | null} The tag, or chip, that it is or lies in. */
export function chipAround(part, { field, box }) {
  let chip = null;
  for (let each = /** @type {Element | null} */ (part); each && each !== box; each = parentOf(each)) {
    if (holds(each, field) || rectOf(each).height > MAX_PART_HEIGHT) break;
    const isOneTag = each !== part && queryAll(each, 'button,[role=button]').length === 1;
    if (isPainted(getComputedStyle(each)) || (!chip && isOneTag)) chip = each;
  }
  return chip;
}

/** @param {Element} top @returns {Text[]} The words that a person sees in it, outside popups and other fields. */
export const wordsIn = (top) =>
  [...shownTexts(top, `${POPUP_SELECTOR},label,legend,textarea,select`)].filter((text) => hasWords(text.data));

/** @param {Element} holder @param {Element} field @returns {boolean} */
function isPlaceholder(holder, field) {
  const named = closest(holder, '[class*=laceholder],[data-placeholder]');
  if (!named) return false;
  // Some pages draw the chosen value in the placeholder's element, and then in the colour of typed text.
  return named === field || getComputedStyle(holder).color !== getComputedStyle(field).color;
}

/**
 * What a picker shows as chosen.
 * @param {Widget} widget
 * @returns {{ chosen: string[], holders: Set<Element> }} With the elements whose text is that, or a placeholder.
 */
export function drawnChoice(widget) {
  const { field, box, standIn } = widget;
  const takesText = !standIn && matches(field, 'input:not([readonly]),textarea');
  /** @type {Map<Element | null, Text[]>} */
  const choices = new Map();
  const holders = /** @type {Set<Element>} */ (new Set());
  for (const word of box ? wordsIn(box) : []) {
    const holder = /** @type {Element} */ (parentOf(word));
    const chip = chipAround(holder, widget);
    const [rect, own] = [rectOfText(word), rectOf(field)];
    // Beside a field that shows its own text, other words are a prefix, a unit or a hint.
    const isBeside = chip ? rect.left >= own.right && rect.bottom > own.top : !meets(rect, own);
    if (takesText && isBeside) continue;
    holders.add(holder);
    if (!isPlaceholder(holder, field)) choices.set(chip, [...(choices.get(chip) ?? []), word]);
  }
  return { chosen: [...choices.values()].map(joinTexts), holders };
}

/** @param {Element} field @param {string} own What it holds itself. @returns {string} What a person reads in it. */
export function drawnValue(field, own) {
  const widget = widgetOf(field);
  if (widget.kind === 'editor' && widget.box) return drawnLines(widget.box).text || own.trim();
  if (widget.kind !== 'picker') return own;
  const { chosen } = drawnChoice(widget);
  const isOwnShown = own && !chosen.includes(own) && isRendered(field, SEEN);
  return (isOwnShown ? [...chosen, own] : chosen).join(', ');
}
