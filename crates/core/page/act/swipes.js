// A wheel to the side that the page does not take is a swipe, and goes back in the history.

import { nextFrame } from '../dom/timing.js';

/** @param {Event} event */
function stopSwipe(event) {
  event.preventDefault();
  allowSwipes();
}

/** @returns {Promise<void>} Keeps the next turn of the wheel from being one. */
export async function preventSwipe() {
  addEventListener('wheel', stopSwipe, { capture: true, passive: false });
  // The browser learns of that listener with the next frame.
  await nextFrame();
}

export const allowSwipes = () => removeEventListener('wheel', stopSwipe, true);
