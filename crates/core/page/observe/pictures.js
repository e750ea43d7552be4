// The page's images, and where nodes are in a screenshot.

import { frameBox, meets, pageScroller } from '../dom/geometry.js';
import { climb, descend, parentOf, rectOf, takesPart } from '../dom/nodes.js';
import { scrollsAlong } from '../model/scrolling.js';
import { shownBoxOfArea, standInOf } from '../rules/stand-ins.js';
import { isDrawn, screenBoxOf } from '../identity/drawn.js';
import { records } from '../identity/records.js';

/** @returns {Protocol.Image[]} The page's images, except inline ones. */
export function listImages() {
  const images = [...descend(document.documentElement, takesPart)].filter((node) => node instanceof HTMLImageElement);
  return images
    .map((image) => ({
      src: image.currentSrc || image.src,
      alt: image.alt,
      width: image.naturalWidth,
      height: image.naturalHeight,
    }))
    .filter(({ src }) => src && !src.startsWith('data:'));
}

/** @param {{ ids: number[] }} request @returns {Protocol.Measured} Where these nodes are on screen, and where the screen is. */
export function measure({ ids }) {
  const boxes = ids.map((id) => {
    const record = records.get(id);
    const element = record?.element.deref();
    if (!element) return null;
    if (element instanceof HTMLIFrameElement) return frameBox(element);
    const { left, top, right, bottom } =
      (isDrawn(record) ? screenBoxOf(record) : shownBoxOfArea(element)) ?? rectOf(standInOf(element) ?? element);
    return { x: left, y: top, width: right - left, height: bottom - top };
  });
  const page = pageScroller();
  const first = records.get(ids[0])?.element.deref();
  const box = first && climb(parentOf(first), (each) => each !== page && scrollsAlong(each, 'y'));
  return {
    boxes,
    isScrolledAway: !!box && !meets(rectOf(first), rectOf(box)),
    screen: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: [Math.max(page.scrollWidth, innerWidth), Math.max(page.scrollHeight, innerHeight)],
  };
}
