// What a block holds, counted without a walk.

/** @typedef {{ shown: boolean, controls: number, landmarks: Element[] }} Census */

const OUTLINE_SELECTOR = 'h1,h2,h3,h4,[role=heading],table,form,nav,footer,iframe';

/** Kept until a mutation reaches the block. @type {WeakMap<Element, Census>} */
let censuses = new WeakMap();

/** @param {Element} block @returns {Census} */
function censusOf(block) {
  let census = censuses.get(block);
  if (census) return census;
  census = { shown: takesPart(block), controls: 0, landmarks: [] };
  censuses.set(block, census);
  if (!census.shown) return census;
  const inner = shadowRoots.size ? [...descend(block, takesPart)].filter((node) => node instanceof Element) : null;
  const find = (/** @type {string} */ selector) =>
    inner?.filter((each) => matches(each, selector)) ?? [
      ...(matches(block, selector) ? [block] : []),
      ...(firstElementOf(block) ? queryAll(block, selector) : []),
    ];
  for (const control of find(CONTROL_SELECTOR)) if (isRendered(control, SEEN)) census.controls++;
  const images = document.getElementsByTagName('map')[0] ? find('img[usemap]') : [];
  for (const image of images) if (isRendered(image, SEEN)) census.controls += linksOn(image).length;
  census.landmarks = find(OUTLINE_SELECTOR).filter((each) => isRendered(each, SEEN) && rectOf(each).height > 1);
  return census;
}
