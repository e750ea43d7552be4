// Elements cannot travel in JSON, so a call sets them aside and the backend fetches them next.

/** The elements that the backend may ask for next. @type {Element[]} */
export let offeredElements = [];

/** @param {Element[]} elements */
export function offer(elements) {
  offeredElements = elements;
}
