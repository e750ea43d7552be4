// What a block holds, counted without a walk.

import { linksOn } from '../dom/areas.js';
import { cacheFor } from '../dom/cache.js';
import { shadowRoots } from '../dom/mutations.js';
import {
  SEEN,
  descend,
  firstElementOf,
  isRendered,
  matches,
  queryAll,
  rectOf,
  takesPart,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { showsWords } from '../model/text.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';

/** @import { NodeCache } from '../dom/cache.js' */

/** @typedef {{ shown: boolean, controls: number, landmarks: Element[], text?: boolean }} BlockCounts */

const OUTLINE_SELECTOR = 'h1,h2,h3,h4,[role=heading],table,form,nav,footer,iframe';

/** @type {NodeCache<BlockCounts>} */
const blockCounts = cacheFor('style');

/** @param {Element} block @returns {BlockCounts} */
export function countsOf(block) {
  let counts = blockCounts.get(block);
  if (counts) return counts;
  counts = { shown: takesPart(block), controls: 0, landmarks: [] };
  blockCounts.set(block, counts);
  if (!counts.shown) return counts;
  const inner = shadowRoots.size ? [...descend(block, takesPart)].filter((node) => node instanceof Element) : null;
  const find = (/** @type {string} */ selector) =>
    inner?.filter((each) => matches(each, selector)) ?? [
      ...(matches(block, selector) ? [block] : []),
      ...(firstElementOf(block) ? queryAll(block, selector) : []),
    ];
  for (const control of find(CONTROL_SELECTOR)) if (isRendered(control, SEEN)) counts.controls++;
  const images = document.getElementsByTagName('map')[0] ? find('img[usemap]') : [];
  for (const image of images) if (isRendered(image, SEEN)) counts.controls += linksOn(image).length;
  counts.landmarks = find(OUTLINE_SELECTOR).filter((each) => isRendered(each, SEEN) && rectOf(each).height > 1);
  counts.shown =
    counts.controls > 0 || isSaid(textOf(block)) || find('img,canvas,iframe,video,slot').length > 0 || !!inner;
  return counts;
}

/** @param {Element} block @returns {boolean} Whether it shows words that are no control's. */
export const holdsText = (block) =>
  (countsOf(block).text ??= !matches(block, CONTROL_SELECTOR) && showsWords(block, CONTROL_SELECTOR));
