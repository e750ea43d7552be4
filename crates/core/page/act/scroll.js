// Chooses what a scroll moves, and confirms that it moved.

import { areaOf, meets, overlap, pageScroller, screenBox } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { climb, descend, firstElementsIn, holds, matches, rectOf, takesPart, textOf } from '../dom/nodes.js';
import { nextFrame } from '../dom/timing.js';
import { scrollBoxOf, scrollsAlong } from '../model/scrolling.js';
import { isMap } from '../rules/maps.js';
import { modalParts } from '../rules/modal.js';
import { resolve } from '../identity/resolve.js';
import { SPOTS, scrollInto } from './aim.js';
import { beginAction } from './settle.js';
import { preventSwipe } from './swipes.js';

/** A little of the last screen stays in sight, so that nothing falls between two views. */
const SCROLL_SHARE = 0.85;

/** A lower box that clips its content is a teaser or a line that is cut short. */
const MIN_PANE_PX = 80;

/** @type {{ box: Element, left: number, top: number, fromLeft: number, fromTop: number } | null} */
let scrolling = null;
/** A box with no scroll bar, which the page may move by the wheel. @type {{ box: Element, shown: string } | null} */
let pane = null;

/** @param {Element} box @returns {boolean} */
function isClippedPane(box) {
  const { top, bottom, height } = rectOf(box);
  if (
    height < MIN_PANE_PX ||
    box === document.documentElement ||
    !/hidden|clip/.test(getComputedStyle(box).overflowY)
  ) {
    return false;
  }
  return firstElementsIn(box, 200).some(
    (each) => rectOf(each).bottom > bottom + 20 || (rectOf(each).top < top - 20 && rectOf(each).height > 0),
  );
}

/** @param {Element} box @returns {string} Changes when its content moves, or is drawn anew. */
const shownIn = (box) =>
  firstElementsIn(box, 200)
    .map((each) => Math.round(rectOf(each).top - rectOf(box).top))
    .join() + textOf(box).slice(0, 2000);

/**
 * @param {(box: Element) => boolean} scrolls
 * @returns {Element | null} The page if it scrolls, or else the largest box on screen that does.
 */
function mainScroller(scrolls) {
  const [modal] = modalParts();
  const screen = screenBox();
  if (!modal && scrolls(pageScroller())) return pageScroller();
  const shown = (/** @type {Element} */ element) => areaOf(overlap(rectOf(element), screen));
  const inSight = descend(
    modal ?? document.documentElement,
    (each) => takesPart(each) && (shown(each) > 0 || !areaOf(rectOf(each))),
  );
  const boxes = [...inSight].filter((node) => node instanceof Element).filter(scrolls);
  return (
    boxes.sort((one, other) => shown(other) - shown(one))[0] ??
    climb(modal ?? null, (each) => each !== pageScroller() && scrolls(each))
  );
}

/**
 * @param {Protocol.On<Protocol.ReadyScroll>} request
 * @returns {Promise<Protocol.Wheel>} Where to turn the wheel, if anywhere, and by how much.
 */
export async function readyScroll({ id, direction, skipsClipped }) {
  const axis = /left|right/.test(direction) ? 'x' : 'y';
  const scrolls = (/** @type {Element} */ each) => scrollsAlong(each, axis);
  const element = id ? resolve(id).element : null;
  const box =
    element instanceof HTMLCanvasElement || element instanceof HTMLIFrameElement
      ? null
      : element
        ? scrollBoxOf(element, axis)
        : mainScroller(scrolls);
  beginAction();
  const clipped =
    skipsClipped || axis === 'x'
      ? null
      : element
        ? climb(element, (each) => each === box || isClippedPane(each))
        : !box && mainScroller(isClippedPane);
  pane = clipped && clipped !== box && !(box && holds(clipped, box)) ? { box: clipped, shown: shownIn(clipped) } : null;
  const mover = pane?.box ?? box ?? element ?? document.documentElement;
  const isPage = mover === pageScroller() || mover === document.documentElement;
  if (!isPage && !meets(rectOf(mover), screenBox())) scrollInto(mover, 'nearest');
  const sight = isPage ? screenBox() : overlap(rectOf(mover), screenBox());
  const isToEnd = /top|bottom|most/.test(direction);
  const sign = /up|left|top/.test(direction) ? -1 : 1;
  const step =
    sign *
    Math.round(
      isToEnd
        ? box && !pane
          ? Math.max(box.scrollHeight, box.scrollWidth)
          : 1e5
        : SCROLL_SHARE * (axis === 'x' ? sight.right - sight.left : sight.bottom - sight.top),
    );
  const [left, top] = axis === 'x' ? [step, 0] : [0, step];
  scrolling = box && { box, left, top, fromLeft: box.scrollLeft, fromTop: box.scrollTop };
  // The wheel moves whatever is under the pointer, and at the end of a box it would move the page. At the end of the page,
  // a feed may load more on it.
  const hasRoom =
    !box ||
    !!pane ||
    (axis === 'y' &&
      (isPage || (sign < 0 ? box.scrollTop > 0 : box.scrollTop + box.clientHeight < box.scrollHeight - 1)));
  const point = SPOTS.map(([across, down]) => ({
    x: sight.left + (sight.right - sight.left) * across,
    y: sight.top + (sight.bottom - sight.top) * down,
  })).find(
    ({ x, y }) =>
      !box ||
      (climb(elementAt(x, y), (each) => scrolls(each) || matches(each, 'iframe,canvas,input,select') || isMap(each)) ??
        pageScroller()) === box,
  );
  if (axis === 'x' && !box) await preventSwipe();
  return { point: hasRoom && (!isToEnd || !box || !!pane) ? (point ?? null) : null, by: [left, top], isGuess: !!pane };
}

/** A wheel turn has moved the page by the third frame, if it ever will. */
const WHEEL_FRAMES = 3;
/** A feed loads when its end comes into sight, so a jump to the bottom stops at each screen that a footer may fill. */
const FOOTER_SCREENS = 4;

/**
 * @param {{ wheeled: boolean }} request
 * @returns {Promise<boolean | null>} Whether the box moved; null if there is none to ask.
 */
export async function finishScroll({ wheeled }) {
  if (pane) {
    const { box, shown } = pane;
    const hasMoved = () => shownIn(box) !== shown || (!!scrolling && scrolling.box.scrollTop !== scrolling.fromTop);
    for (let frame = 0; frame < 2 * WHEEL_FRAMES && !hasMoved(); frame++) await nextFrame();
    return hasMoved();
  }
  if (!scrolling) return null;
  const { box, left, top, fromLeft, fromTop } = scrolling;
  const hasMoved = () => box.scrollLeft !== fromLeft || box.scrollTop !== fromTop;
  for (let frame = 0; wheeled && frame < WHEEL_FRAMES && !hasMoved(); frame++) await nextFrame();
  if (hasMoved()) return true;
  const end = Math.min(fromTop + top, box.scrollHeight - box.clientHeight);
  for (let screens = FOOTER_SCREENS; screens > 0; screens--) {
    const stop = end - screens * SCROLL_SHARE * box.clientHeight;
    if (stop <= fromTop + 1) continue;
    box.scrollTo({ top: stop, behavior: 'instant' });
    await nextFrame();
  }
  box.scrollTo({ left: fromLeft + left, top: fromTop + top, behavior: 'instant' });
  return hasMoved();
}
