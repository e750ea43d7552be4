// Whether text can be seen, and which part of it is on screen.

/** @param {Text | null} first The element's first text, if it is at hand. @param {Scope} scope @returns {boolean} */
function showsText(first, { element, style, rect, reach }) {
  if (hasNoInk(style)) return false;
  const isBlock = style.display !== 'inline';
  if (isBlock && isClippedAway(style)) return false;
  // Only where the box leaves a doubt is the text itself measured.
  const isInDoubt =
    rect.width <= 1 ||
    rect.height <= 4 ||
    (isBlock && (style.textIndent[0] === '-' || (firstElementOf(element) && parseFloat(style.fontSize) < 2)));
  if (!isInDoubt) return true;
  const own = rectOfText(first ?? /** @type {Text} */ (renderedChildren(element).find(isSaidText)));
  return own.height > 2 && own.width > 0 && meets(own, reach);
}

/** @param {Element} element Has no area of its own. @returns {boolean} Whether something in it has. */
function showsContent(element) {
  if ([...queryAll(element, '*')].some(isSeen)) return true;
  textRange.selectNodeContents(element);
  return isSaid(textOf(element)) && textRange.getBoundingClientRect().height > 2;
}

/** @param {Scope} scope @returns {boolean} Whether all that flows in its lines can be reached. */
function isOrdinary({ element, up, style, rect, reach, showsText }) {
  const isUnclipped = reach === up?.reach || element === document.body;
  return (
    showsText !== false &&
    isUnclipped &&
    rect.height > 4 &&
    isWithin(rect, reach) &&
    style.textIndent[0] !== '-' &&
    style.clipPath === 'none'
  );
}

/** @param {Text} node @param {Box} view @returns {[string, number][]} Its parts above, on and below the screen. */
function splitAtScreen(node, view) {
  const { data } = node;
  const firstPast = (/** @type {(rect: DOMRect) => boolean} */ isPast) => {
    const at = bisect(data.length, (index) => isPast(rectOfText(node, 0, index + 1)));
    return at >= data.length ? at : Math.max(data.lastIndexOf(' ', at), data.lastIndexOf('\n', at), at - 40, 0);
  };
  const start = firstPast((rect) => rect.bottom > view.top);
  const end = firstPast((rect) => rect.bottom > view.bottom + 30);
  return [
    [data.slice(0, start), ABOVE],
    [data.slice(start, end), ON_SCREEN],
    [data.slice(end), BELOW],
  ];
}

/** @param {number} count @param {(index: number) => boolean} isPast @returns {number} The first index that is past. */
function bisect(count, isPast) {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
