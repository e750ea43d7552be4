// Brings a place into sight for a look or a picture, and scrolls back afterwards.

import { meets, overflowsToViewport } from '../dom/geometry.js';
import { climb, parentOf, rectOf } from '../dom/nodes.js';
import { standInOf } from '../rules/stand-ins.js';
import { elementWithId } from '../identity/records.js';
import { scrollInto } from './aim.js';

/** Remembers where each box was before it was scrolled. */
export class Scrolls {
  /** @type {Map<Element, [number, number]>} */
  #positions = new Map();

  /** @param {Element} element @param {ScrollLogicalPosition} [block] */
  bring(element, block = 'center') {
    for (let box = parentOf(standInOf(element) ?? element); box && !this.#positions.has(box); box = parentOf(box)) {
      this.#positions.set(box, [box.scrollLeft, box.scrollTop]);
    }
    scrollInto(element, block);
  }

  restore() {
    for (const [box, [left, top]] of this.#positions) {
      if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: 'instant' });
    }
    this.#positions.clear();
  }
}

const forPictures = new Scrolls();

/** @param {Protocol.Bring} request @returns {null} */
export function bring({ node }) {
  const element = node === null ? null : elementWithId(node);
  if (element) forPictures.bring(element);
  else forPictures.restore();
  return null;
}

/** @param {Protocol.CutOff} request @returns {number[]} Those that a box has scrolled out of its sight. */
export function cutOff({ ids }) {
  return ids.filter((id) => {
    const element = elementWithId(id);
    if (!element) return true;
    const drawn = standInOf(element) ?? element;
    const rect = rectOf(drawn);
    const hides = (/** @type {Element} */ box) =>
      /auto|scroll/.test(getComputedStyle(box).overflow) && !overflowsToViewport(box) && !meets(rect, rectOf(box));
    return !!climb(parentOf(drawn), hides);
  });
}
