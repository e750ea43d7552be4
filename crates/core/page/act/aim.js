// Finds a point that really hits an element.

import { action } from '../dom/action.js';
import { areaOf, meets, overlap, pageScroller, screenBox, strokeBoxOf, textRange } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { labelsOf } from '../dom/labels.js';
import { FIELD_SELECTOR, floatingElements } from '../dom/mutations.js';
import {
  climb,
  closest,
  firstElementsIn,
  focusedElement,
  holds,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  queryOne,
  rectOf,
  rectsOf,
  shadowOf,
  tagOf,
  takesPart,
} from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextChange, nextFrame } from '../dom/timing.js';
import { scrollsAlong } from '../model/scrolling.js';
import { isUnderGlass } from '../rules/glass.js';
import { hoverTriggerOf } from '../rules/hover.js';
import { scrollWindowTo } from '../rules/scripted-scrolling.js';
import { shareOfSymbol } from '../rules/shared-symbol.js';
import { POPUP_SELECTOR, isTwin, shownBoxOfArea, standInOf } from '../rules/stand-ins.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { isDisabled } from '../aria/states.js';
import { widgetOf } from '../aria/widgets.js';
import { forgetReadings, identify, mentionOf } from '../identity/records.js';
import { noteActedRow } from '../identity/recycling.js';
import { resolve } from '../identity/resolve.js';
import { observe } from '../observe/observe.js';
import { lastWindow } from '../observe/window.js';
import { isAnimated } from './animations.js';
import { mentionOfCover } from './covers.js';
import { renderedParts } from './parts.js';
import { beginAction, hasWorkUnderWay } from './settle.js';
import { traceStep } from './trace.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { NodeRecord } from '../identity/records.js' */

/** @typedef {{ element: Element, record: NodeRecord, point?: Point, scrolled: boolean }} Reached */

/** Where to try in a box, as shares of its width and height: the middle first, then outwards. */
export const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92].flatMap((across) => [0.5, 0.2, 0.8].map((down) => [across, down]));
/** How long a target may take to stop moving, or to be readied by work that is under way. */
const READY_MS = 2000;
/** Sections that are laid out only near the screen have their size this many frames after a scroll. */
const LAZY_FRAMES = 3;
const INNER_CONTROL_SELECTOR = `
  a[href], button, input, select, textarea,
  [role=button], [role=link], [role=checkbox], [role=option], [role=menuitem], [role=treeitem]
`;

/**
 * Whether a click on `hit` is a click on the element or on what is drawn for it, and not on another control inside.
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {boolean}
 */
export function lands(element, hit) {
  const standIn = standInOf(element);
  const control = element instanceof HTMLLabelElement ? element.control : null;
  const isIt = (/** @type {Element | null} */ each) =>
    !!each &&
    (each === element ||
      each === control ||
      (each === standIn && tagOf(element) !== 'area') ||
      (each instanceof HTMLLabelElement && each.control === element));
  return isIt(climb(hit, (each) => isIt(each) || matches(each, INNER_CONTROL_SELECTOR)));
}

/** @param {Element} field @returns {Element | null} Its frame, or a wrapper with no room for a second line. */
function ownBoxOf(field) {
  const [{ kind, box }, wrapper] = [widgetOf(field), parentOf(field)];
  if (kind === 'other' || (box && box !== field)) return box;
  return wrapper && rectOf(wrapper).height < 2 * rectOf(field).height ? wrapper : null;
}

/**
 * Whether a click on `hit` will do, where no point lands on the element itself. A wrapper that one control fills is that
 * control, and what is drawn in a field's own frame, such as its value or its label, is no cover.
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {boolean}
 */
export function landsOnPart(element, hit) {
  if (isUnderGlass(element, hit)) return true;
  if (holds(element, hit)) return renderedParts(element, CONTROL_SELECTOR).filter((each) => !isTwin(each)).length === 1;
  const box = hit && matches(element, FIELD_SELECTOR) ? ownBoxOf(element) : null;
  const isOther = (/** @type {Element} */ each) =>
    floatingElements.has(each) || matches(each, `${INNER_CONTROL_SELECTOR},${POPUP_SELECTOR}`);
  return !!box && hit !== box && climb(hit, (each) => each === box || isOther(each)) === box;
}

/** @param {Element} element @returns {Box[]} The boxes worth trying: its own, its labels', and those of its content. */
function boxesOf(element) {
  const area = shownBoxOfArea(element) ?? shareOfSymbol(element) ?? strokeBoxOf(element);
  if (area) return [area];
  const control = (element instanceof HTMLLabelElement && element.control) || [];
  const parts = [standInOf(element) ?? element, ...labelsOf(element), ...firstElementsIn(element, 10), control].flat();
  const isBoxless = getComputedStyle(element).display === 'contents';
  if (isBoxless) textRange.selectNodeContents(element);
  const loose = isBoxless ? [...textRange.getClientRects()] : [];
  const shadow = shadowOf(element) ? renderedParts(element, CONTROL_SELECTOR).slice(0, 1) : [];
  return [...[...parts, ...shadow].flatMap((part) => [...rectsOf(part)]), ...loose]
    .filter((box) => areaOf(box) > 0)
    .slice(0, 16);
}

/** @param {Element} element @returns {DOMRect} What a point inside it counts from. */
const frameOf = (element) => rectOf(standInOf(element) ?? element);

/**
 * @param {Element} element
 * @param {Point | null | undefined} offset
 * @returns {{ point?: Point, cover?: Element | null, isFilled?: boolean }} Controls inside it may leave it no point.
 */
export function findPoint(element, offset) {
  const screen = screenBox();
  const rect = frameOf(element);
  const points = offset
    ? [{ x: rect.left + offset.x, y: rect.top + offset.y }]
    : boxesOf(element)
        .map((box) => overlap(box, screen))
        .filter(areaOf)
        .flatMap((box) =>
          SPOTS.map(([across, down]) => ({
            x: Math.floor(box.left + (box.right - box.left) * across),
            y: Math.floor(box.top + (box.bottom - box.top) * down),
          })),
        );
  /** @type {Element | null} */
  let cover = null;
  /** @type {Point | undefined} */
  let onPart;
  let isFilled = false;
  for (const point of points) {
    const hit = elementAt(point.x, point.y);
    if (lands(element, hit)) return { point };
    if (!onPart && landsOnPart(element, hit)) onPart = point;
    if (holds(element, hit)) isFilled = true;
    else if (hit && (!cover || holds(cover, element))) cover = hit;
  }
  return onPart ? { point: onPart } : { cover, isFilled };
}

/** @param {Element} element @param {ScrollLogicalPosition} block @param {ScrollLogicalPosition} [inline] */
export function scrollInto(element, block, inline = 'nearest') {
  if (scrollWindowTo(element)) return;
  const drawn = standInOf(element) ?? element;
  const boxed = climb(drawn, (each) => getComputedStyle(each).display !== 'contents') ?? drawn;
  Element.prototype.scrollIntoView.call(boxed, { block, inline, behavior: 'instant' });
  // An element with no box of its own may lie anywhere in its parent's.
  const [box] = boxed === drawn ? [] : boxesOf(element);
  if (!box) return;
  const scroller = climb(boxed, (each) => scrollsAlong(each, 'y')) ?? pageScroller();
  const sight = scroller === pageScroller() ? screenBox() : overlap(rectOf(scroller), screenBox());
  scroller.scrollBy({ top: box.top - (sight.top + sight.bottom) / 2, behavior: 'instant' });
}

/**
 * Tries again, frame after frame, for as long as a target may take to be ready.
 * @template T
 * @param {() => T} attempt
 * @returns {Promise<T>}
 */
export async function retry(attempt) {
  for (const began = performance.now(); ; await nextChange()) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof Refusal) || performance.now() - began >= action.wait) throw error;
    }
  }
}

/** @param {Element} element @returns {boolean} */
const isHidden = (element) =>
  !standInOf(element) &&
  (!takesPart(element) || getComputedStyle(element).visibility !== 'visible' || !boxesOf(element).length);

/** @param {Element} element @returns {boolean} A part of a disabled button is disabled too. */
const isUnusable = (element) => isDisabled(element) || !!closest(element, 'button:disabled');

/**
 * Brings the element with this id to rest under a free point. It is checked again after every wait.
 * @param {number} id
 * @param {{ offset?: Point | null, disabledToo?: boolean }} how
 * @returns {Promise<Reached & { point: Point }>}
 */
export async function reach(id, { offset, disabledToo }) {
  const [began, { endings }] = [performance.now(), action];
  /** @type {ScrollLogicalPosition[]} */
  const blocks = ['center', 'end', 'start'];
  let scrolled = false;
  let lastPlace = '';
  let restingFrames = 0;
  for (; ; await nextFrame(), forgetReadings()) {
    if (action.endings !== endings) throw new Refusal('stale');
    const { element, record } = resolve(id);
    if (record.id !== id && !lastPlace) traceStep('redrawn', record.id);
    const target = mentionOf(record);
    const rect = frameOf(element);
    const waited = performance.now() - began;
    const place = placeKey(element);
    if (lastPlace && place !== lastPlace) restingFrames = scrolled && hasLazySections(element) ? LAZY_FRAMES : 1;
    lastPlace = place;
    const isMoving = restingFrames-- > 0 || isAnimated(element);
    if (offset && (offset.x < 0 || offset.y < 0 || offset.x >= rect.width || offset.y >= rect.height)) {
      throw new Refusal('outside', { target, size: [Math.round(rect.width), Math.round(rect.height)] });
    }
    /** @type {Refusal | null} */
    let refusal = null;
    if (isHidden(element)) refusal = new Refusal('hidden', { target });
    else if (!disabledToo && isUnusable(element)) refusal = new Refusal('disabled', { target });
    else if (!isMoving || waited >= READY_MS) {
      const { point, cover } = findPoint(element, offset);
      if (point) {
        traceStep('aimed', record.id, `${Math.round(point.x)},${Math.round(point.y)}`);
        return { element, record, point, scrolled };
      }
      if (cover && blocks.length) traceStep('covered', mentionOfCover(cover).id);
      const block = blocks.shift();
      if (block) {
        traceStep('scrolled', record.id, block);
        // Columns may be pinned at either side, as bars are at the top and the bottom.
        scrollInto(element, block, block === 'center' ? 'nearest' : block);
        [scrolled, lastPlace, restingFrames] = [true, placeKey(element), hasLazySections(element) ? LAZY_FRAMES : 0];
        if (restingFrames && waited < READY_MS && !meets(rect, screenBox())) blocks.unshift(block);
      } else if (cover && !holds(cover, element)) {
        refusal = new Refusal('covered', { target, cover: mentionOfCover(cover) });
      } else refusal = new Refusal('hidden', { target });
    }
    if (isMoving && !refusal) traceStep('moving', record.id);
    if (!refusal) continue;
    traceStep('waited', record.id, refusal.facts.why);
    const trigger = refusal.facts.why === 'hidden' && hoverTriggerOf(element);
    if (trigger) throw new Refusal('showsOnHover', { target, trigger: mentionOf(identify(trigger)) });
    if (waited >= action.wait && !(waited < READY_MS && hasWorkUnderWay())) throw refusal;
  }
}

/** @param {Element} element @returns {string} */
export function placeKey(element) {
  const { x, y, width, height } = frameOf(element);
  return [x, y, width, height].join();
}

/** @param {Element} element @returns {boolean} Whether it lies in or beside a section with `content-visibility: auto`. */
function hasLazySections(element) {
  const isLazy = (/** @type {Element | null} */ each) => !!each && getComputedStyle(each).contentVisibility === 'auto';
  return !!climb(element, (each) => isLazy(each) || isLazy(previousElementOf(each)) || isLazy(nextElementOf(each)));
}

/** @param {Reached} reached @returns {Protocol.Aimed} What an action must know before it sends input. */
export function aimed({ element, record, point, scrolled }) {
  // After scrolling, the last observation no longer shows what a change should be compared with.
  const before = (scrolled && !action.continues) || !lastWindow ? observe({ extent: 'baseline' }) : null;
  const focused = focusedElement();
  const blurs = !!focused && matches(focused, 'input,textarea,select,[contenteditable]') && !holds(focused, element);
  noteActedRow(record.context);
  beginAction();
  return {
    target: mentionOf(record),
    point: point ?? null,
    before,
    draggable: !!climb(element, (each) => each instanceof HTMLElement && each.draggable === true),
    // A control in it may show only under the pointer, and take the place that was aimed at.
    mayShift: scrolled || blurs || !!queryOne(element, INNER_CONTROL_SELECTOR),
  };
}
