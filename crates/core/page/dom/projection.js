// From a point of an element's content to where it is on screen.

import { parentOf, rectOf } from './nodes.js';

/** @import { Point } from './geometry.js' */

/**
 * @param {HTMLElement} element
 * @returns {(inner: Point) => Point} Where a point of its content box is drawn, however the element or its ancestors
 *   are scaled, turned or mirrored.
 */
export function projectionOf(element) {
  let matrix = new DOMMatrix();
  for (let each = /** @type {Element | null} */ (element); each; each = parentOf(each)) {
    const { transform, rotate, scale } = getComputedStyle(each);
    const [across, down = across] = scale === 'none' ? [1] : scale.split(' ').map(Number);
    const turn = /^-?[\d.]+deg$/.test(rotate) ? parseFloat(rotate) : 0;
    matrix = new DOMMatrix().rotate(turn).scale(across, down).multiply(new DOMMatrix(transform)).multiply(matrix);
  }
  const { a, b, c, d } = matrix;
  const [rect, style] = [rectOf(element), getComputedStyle(element)];
  const [width, height] = [element.offsetWidth, element.offsetHeight];
  // What the transforms do not explain is zoom.
  const zoom = rect.width / (Math.abs(a) * width + Math.abs(c) * height || 1);
  const left = element.clientLeft + parseFloat(style.paddingLeft) - width / 2;
  const top = element.clientTop + parseFloat(style.paddingTop) - height / 2;
  const middle = { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
  return (inner) => {
    const [x, y] = [zoom * (left + inner.x), zoom * (top + inner.y)];
    return { x: middle.x + a * x + c * y, y: middle.y + b * x + d * y };
  };
}
