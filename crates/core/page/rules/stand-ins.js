// standIn: pages draw one thing and listen on another, such as a clipped input or a textarea of one pixel. What
// is drawn for such a field is its stand-in. A hidden field that nothing stands in for stays hidden.

import { areaImages, boxOfArea, faceOf } from '../dom/areas.js';
import { isClippedAway, isPainted, meets, overflowsToViewport, pageBox } from '../dom/geometry.js';
import { listening } from '../dom/hooks.js';
import { labelsOf } from '../dom/labels.js';
import { FIELD_SELECTOR, absolutes, fieldsAround } from '../dom/mutations.js';
import {
  SEEN,
  TEXT,
  attributeOf,
  childrenOf,
  climb,
  closest,
  descend,
  firstElementOf,
  holds,
  isRendered,
  isSaidText,
  matches,
  parentOf,
  rectOf,
  renderedChildren,
  textOf,
  typeOf,
} from '../dom/nodes.js';
import { isSeen } from '../model/sight.js';

/** A field that is no wider or higher than this shows a caret at most. */
const CARET_PX = 2;
/** The wrapper that hides a field is at most this many levels above it. */
const HIDING_LEVELS = 3;
const STAND_IN_LEVELS = 4;
/** Only an editor is drawn higher than this. */
export const MAX_FIELD_HEIGHT = 200;
const TOGGLE_SELECTOR = 'input[type=checkbox],input[type=radio],input[type=file]';
export const POPUP_SELECTOR =
  'dialog,[role=dialog],[role=listbox],[role=menu],[role=tree],[role=grid],[role=tooltip],[role=alert],[role=status]';

/** @param {Element} element @returns {boolean} */
export function isTiny(element) {
  const { width, height } = rectOf(element);
  return width <= CARET_PX || height <= CARET_PX;
}

/** @param {Element} field @returns {Element | null} The outermost of it and its wrappers that hides it, if any does. */
export function hiderOf(field) {
  const isShown = isRendered(field, SEEN);
  const isOffPage = absolutes.has(field) && !meets(rectOf(field), pageBox());
  let hider = !isShown || isOffPage || (!firstElementOf(field) && isTiny(field)) ? field : null;
  let element = /** @type {Element | null} */ (field);
  for (let level = 0; element && level <= HIDING_LEVELS; level++, element = parentOf(element)) {
    const isSmall = level > 0 && isTiny(element);
    if (isShown && !isSmall && !absolutes.has(element)) continue;
    const style = getComputedStyle(element);
    const isShut = isSmall && style.overflow !== 'visible' && !/^(contents|inline)$/.test(style.display);
    if (style.opacity === '0' || isClippedAway(style) || (isShut && !overflowsToViewport(element))) hider = element;
  }
  return hider;
}

/**
 * @param {Element} field
 * @returns {boolean} Whether it is kept from both keyboard and screen readers, like the copy of a widget's value that
 *   a form submits.
 */
export const isTwin = (field) =>
  attributeOf(field, 'tabindex') === '-1' && closest(field, '[aria-hidden=true]') !== null;

/** @param {Element} field @returns {boolean} Whether it takes keys for an editor or a terminal that draws its own text. */
export const takesLines = (field) =>
  matches(field, 'textarea,[role=textbox]:not(input),[role=textbox][aria-multiline=true]');

/** @param {Element} box @param {Element} hider @returns {boolean} Whether a field outside the hider shows in the box. */
export const holdsOtherField = (box, hider) =>
  !!fieldsAround
    .get(box)
    ?.some(
      (each) =>
        holds(box, each) &&
        !holds(hider, each) &&
        !isTwin(each) &&
        !hiderOf(each) &&
        climb(each, (up) => up === box || matches(up, POPUP_SELECTOR)) === box,
    );

/** @param {Element} hider @returns {boolean} Whether it hides words too, as a closed panel does. */
const hidesWords = (hider) =>
  descend(hider, (each) => !matches(each, FIELD_SELECTOR)).some(
    (node) => typeOf(node) === TEXT && /\p{L}/u.test(textOf(node)),
  );

/** @param {Element} box @returns {boolean} Whether it, or one of its main parts, invites a click. */
function takesPointer(box) {
  const firstOf = (/** @type {Element} */ element) => [...childrenOf(element)].slice(0, 12);
  return [box, ...firstOf(box).flatMap((child) => [child, ...firstOf(child)])].some(
    (each) =>
      !matches(each, `${FIELD_SELECTOR},a,button`) &&
      (listening.has(each) || /^(text|pointer)$/.test(getComputedStyle(each).cursor)),
  );
}

/** @param {Element} field @param {Element} hider @returns {Element | null} The nearest ancestor that draws something. */
function drawingAround(field, hider) {
  const draws = (/** @type {Element} */ box) =>
    isPainted(getComputedStyle(box)) ||
    renderedChildren(box).some(
      (node) => isSaidText(node) || (node instanceof Element && !holds(node, hider) && isSeen(node)),
    );
  let box = parentOf(hider);
  for (let level = 0; box && level < STAND_IN_LEVELS; level++, box = parentOf(box)) {
    if (matches(box, 'html,body,main,form,dialog') || holdsOtherField(box, hider)) return null;
    const { width, height } = rectOf(box);
    if (height > MAX_FIELD_HEIGHT && !takesLines(field)) return null;
    if (width < 8 || height < 8 || !isSeen(box) || !draws(box)) continue;
    // A trap for robots is a plain field beside plain text.
    return matches(field, '[role],[type=range],:focus') || takesPointer(box) ? box : null;
  }
  return null;
}

/**
 * What a person sees and clicks in place of a hidden field, or of an image map's area. A transparent input that lies
 * over its drawing takes the click, and so is its own stand-in.
 * @param {Element} element
 * @returns {Element | null} Null for an element that is seen itself, and for one that nothing stands in for.
 */
export function standInOf(element) {
  const image = areaImages.get(element);
  if (image) return isSeen(image) ? image : null;
  // It leaves the pointer to the box round it.
  if (matches(element, '[role=combobox] input') && getComputedStyle(element).pointerEvents === 'none') {
    const box = closest(parentOf(element) ?? element, '[role=combobox]');
    if (box && !hiderOf(element)) return box;
  }
  const hider = matches(element, FIELD_SELECTOR) ? hiderOf(element) : null;
  if (!hider) return null;
  const isToggle = matches(element, TOGGLE_SELECTOR);
  const around = parentOf(hider);
  if (!around || (isTwin(element) && (!isToggle || holdsOtherField(around, hider)))) return null;
  const label = isToggle && labelsOf(element).find(isSeen);
  if (label) return label;
  if (!isRendered(element, { visibilityProperty: true }) || (hider !== element && hidesWords(hider))) return null;
  if (isToggle || matches(element, 'select,[type=range]')) {
    const [rect, style] = [rectOf(element), getComputedStyle(element)];
    const isHit = hider === element && style.pointerEvents !== 'none' && !isClippedAway(style);
    if (isHit && rect.width > 4 && rect.height > 4 && isRendered(around, SEEN) && meets(rect, pageBox())) {
      return element;
    }
  }
  // Of the parts of a date, or of a group of radios, only one is in the tab order.
  const isReachable =
    attributeOf(element, 'tabindex') !== '-1' || matches(element, ':focus,[role=spinbutton],[type=radio]');
  return isReachable && matches(element, 'input,select,textarea,[tabindex],[contenteditable]')
    ? drawingAround(element, hider)
    : null;
}

/** @param {Element} element @returns {import('../dom/geometry.js').Box | undefined} Set for an area whose image can be seen. */
export function shownBoxOfArea(element) {
  const image = areaImages.get(element);
  return image && isSeen(image) ? boxOfArea(/** @type {HTMLAreaElement} */ (element), faceOf(image)) : undefined;
}

/* Applies: a clipped checkbox with a label, and a transparent input in a drawn frame
<label><input type=checkbox style="position: absolute; clip: rect(0 0 0 0)"> News</label>
<p style="border: 1px solid; cursor: pointer">Peru <input role=combobox aria-label=Market style="opacity: 0; width: 2px">
= checkbox "News"
= combobox "Market" = "Peru"
*/

/* Does not apply: a trap for robots
<p>Leave this empty <input aria-label=Website style="opacity: 0">
! textbox
*/
