// The parts of a widget, through shadow roots and slots.

import { descend, matches, takesPart } from '../dom/nodes.js';

/** @param {Element} element @param {string} selector @returns {Element[]} Its rendered descendants that match. */
export const renderedParts = (element, selector) =>
  [...descend(element, takesPart)]
    .filter((node) => node instanceof Element)
    .filter((each) => each !== element && matches(each, selector));

/** @param {Element} element @returns {number} The size of its type, in which a widget's measures hold at any zoom. */
export const emOf = (element) => parseFloat(getComputedStyle(element).fontSize);
