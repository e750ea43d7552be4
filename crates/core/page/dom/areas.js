// The links of image maps. Browsers disagree on whether an area has a box or can be hit, so its shape is read here.
// https://html.spec.whatwg.org/multipage/image-maps.html#image-map-processing-model

import { areaOf, boxOf, overlap } from './geometry.js';
import { attributeOf, rootOf } from './nodes.js';

/** @import { Box, Point, SizedBox } from './geometry.js' */

/** The image on which each area was last shown. @type {WeakMap<Element, Element>} */
export const areaImages = new WeakMap();

/** @param {Element} image @returns {HTMLAreaElement[]} The areas of its map, topmost first. */
function areasOf(image) {
  const name = attributeOf(image, 'usemap')?.split('#')[1];
  if (!name) return [];
  const map = [...rootOf(image).querySelectorAll('map')].find((each) => each.name === name || each.id === name);
  return map ? [...map.querySelectorAll('area')] : [];
}

/** A circle is taken as a polygon with this many corners. */
const CIRCLE_CORNERS = 24;

/** @param {Element} image @returns {SizedBox} Its box inside its border, from which the areas are measured. */
export function faceOf(image) {
  const rect = boxOf(image);
  return { ...rect, left: rect.left + image.clientLeft, top: rect.top + image.clientTop };
}

/** @param {HTMLAreaElement} area @param {SizedBox} face @returns {Point[]} Its corners on screen. */
function cornersOf(area, face) {
  const shape = area.shape.toLowerCase();
  const coords =
    shape === 'default' ? [0, 0, face.width, face.height] : (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const at = (/** @type {number} */ x, /** @type {number} */ y) => ({ x: face.left + x, y: face.top + y });
  const corners = [];
  if (shape.startsWith('poly')) {
    for (let index = 1; index < coords.length; index += 2) corners.push(at(coords[index - 1], coords[index]));
  } else if (shape.startsWith('circ')) {
    const [x, y, radius] = coords;
    for (let step = 0; radius && step < CIRCLE_CORNERS; step++) {
      const angle = (2 * Math.PI * step) / CIRCLE_CORNERS;
      corners.push(at(x + radius * Math.cos(angle), y + radius * Math.sin(angle)));
    }
  } else if (coords.length >= 4) {
    const [left, top, right, bottom] = coords;
    corners.push(at(left, top), at(right, top), at(right, bottom), at(left, bottom));
  }
  return corners;
}

/** @param {HTMLAreaElement} area @param {SizedBox} face @returns {Box} The part of the image around it. */
export function boxOfArea(area, face) {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of cornersOf(area, face)) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return overlap(box, face);
}

/** @param {Point[]} corners @param {number} x @param {number} y @returns {boolean} */
function surround(corners, x, y) {
  // A point is inside if a line from it to the right crosses an odd number of edges.
  const crossed = corners.filter((from, index) => {
    const to = corners[(index + 1) % corners.length];
    return from.y > y !== to.y > y && x < from.x + ((y - from.y) * (to.x - from.x)) / (to.y - from.y);
  });
  return crossed.length % 2 === 1;
}

/** @param {Element} image @param {Point} point @returns {Element | undefined} What a click there would surely reach. */
export function areaAt(image, { x, y }) {
  const face = faceOf(image);
  // Browsers round differently on an edge, so the pixels around the point must agree.
  const [first, ...others] = [x - 1, x + 1].flatMap((across) =>
    [y - 1, y + 1].map((down) => areasOf(image).find((area) => surround(cornersOf(area, face), across, down))),
  );
  return others.every((area) => area === first) ? first : undefined;
}

/** @param {Element} image @returns {HTMLAreaElement[]} The areas that lead somewhere and lie on it. */
export function linksOn(image) {
  const links = areasOf(image).filter((area) => area.hasAttribute('href'));
  if (!links.length) return links;
  const face = faceOf(image);
  return links.filter((area) => areaOf(boxOfArea(area, face)) > 0);
}
