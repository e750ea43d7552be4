// Boxes: what can be reached by scrolling, and what is on screen.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

/** @typedef {Box & { width: number, height: number }} SizedBox */

/** @param {Element} element @returns {SizedBox} A copy, because each read of a DOMRect is a call into the browser. */
function boxOf(element) {
  const { left, top, width, height } = rectOf(element);
  return { left, top, right: left + width, bottom: top + height, width, height };
}

/** @param {Box} one @param {Box} other @returns {Box} */
const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

/** @param {Box} one @param {Box} other @returns {boolean} Whether they share more than a hairline. */
const meets = (one, other) =>
  one.right > other.left + 1 && one.left < other.right - 1 && one.bottom > other.top + 1 && one.top < other.bottom - 1;

/** @param {Box} inner @param {Box} outer @returns {boolean} */
const isWithin = (inner, outer) =>
  inner.top >= outer.top && inner.bottom <= outer.bottom && inner.left >= outer.left && inner.right <= outer.right;

/** @param {Box} box @returns {number} */
const areaOf = (box) => Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);

/** @returns {Box} */
const screenBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @returns {Element} */
const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** @returns {Box} The part of the plane that scrolling the page can bring on screen. */
function pageBox() {
  const isRightToLeft = getComputedStyle(document.body ?? document.documentElement).direction === 'rtl';
  const width = Math.max(pageScroller().scrollWidth, innerWidth);
  const left = (isRightToLeft ? innerWidth - width : 0) - scrollX;
  return { left, top: -scrollY, right: left + width, bottom: Infinity };
}

/** @param {Box} box @param {Box} view @returns {number} */
const placeOf = (box, view) =>
  meets(box, view)
    ? ON_SCREEN
    : box.bottom <= view.top + 1 || (box.right <= view.left + 1 && box.top < view.bottom)
      ? ABOVE
      : BELOW;

const textRange = document.createRange();

/** @param {Text} text @returns {DOMRect} */
function rectOfText(text, start = 0, end = text.length) {
  textRange.setStart(text, start);
  textRange.setEnd(text, end);
  return textRange.getBoundingClientRect();
}

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether `clip` or `clip-path` leaves nothing. */
function isClippedAway(style) {
  const edges =
    style.position === 'absolute' || style.position === 'fixed' ? style.clip.match(/-?[\d.]+/g)?.map(Number) : null;
  if (edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1)) return true;
  return /^(inset\(([5-9]\d|100)%\)|circle\(0(px|%)?[ )]|polygon\((0px 0px,? ?)+\))/.test(style.clipPath);
}

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether text in this style leaves no mark. */
function hasNoInk(style) {
  const { color } = style;
  const isTransparent = color.startsWith('rgba') ? color.endsWith(' 0)') : color.endsWith('/ 0)');
  return isTransparent && !style.backgroundClip.includes('text') && style.textShadow === 'none';
}

/** @param {Element} element @returns {boolean} Whether a person can see it, judged without its ancestors' clipping. */
function isSeen(element) {
  if (!isRendered(element, SEEN)) return false;
  const rect = rectOf(element);
  return (
    rect.width > 1 && rect.height > 1 && rect.right + scrollX > -innerWidth && !isClippedAway(getComputedStyle(element))
  );
}

/**
 * What a person clicks in place of an input that the page has made invisible in order to draw its own, or in place
 * of an image map's area.
 * @param {Element} element
 * @returns {Element | null}
 */
function proxyOf(element) {
  const image = areaImages.get(element);
  if (image) return isSeen(image) ? image : null;
  if (
    !(element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type)) &&
    !(element instanceof HTMLSelectElement)
  ) {
    return null;
  }
  const parent = parentOf(element);
  const rect = rectOf(element);
  const isOnPage = meets(rect, pageBox());
  if (isSeen(element) && isOnPage) return null;
  const label = element instanceof HTMLInputElement && labelsOf(element).find(isSeen);
  if (label) return label;
  // A transparent input laid over the drawing takes the click itself.
  const isLaidOver =
    parent &&
    isRendered(parent, SEEN) &&
    isRendered(element, { visibilityProperty: true }) &&
    rect.width > 4 &&
    rect.height > 4;
  return isLaidOver && isOnPage ? element : null;
}

/** @param {Element} element @param {'x' | 'y'} axis @returns {boolean} Whether a person can scroll it. */
function scrollsAlong(element, axis) {
  const hasMore =
    axis === 'y' ? element.scrollHeight > element.clientHeight + 1 : element.scrollWidth > element.clientWidth + 1;
  if (!hasMore || element === pageScroller()) return hasMore;
  const style = getComputedStyle(element);
  return !overflowsToViewport(element) && /auto|scroll/.test(axis === 'y' ? style.overflowY : style.overflowX);
}

/** @param {Element} element @returns {boolean} Whether its `overflow` applies to the viewport and not to itself. */
function overflowsToViewport(element) {
  return (
    element === document.documentElement ||
    (element === document.body && getComputedStyle(document.documentElement).overflow === 'visible')
  );
}
