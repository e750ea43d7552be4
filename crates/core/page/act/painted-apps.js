// Flutter paints its whole app, and builds a tree of it only once a screen reader presses a hidden button:
// https://docs.flutter.dev/ui/accessibility/web-accessibility

import { everywhere, mutationCount, updateIndex } from '../dom/mutations.js';
import { nextFrame } from '../dom/timing.js';

const SWITCH = 'flt-semantics-placeholder';
/** The tree comes with the app's next frame, which is slow while the app starts. */
const TREE_MS = 3000;
const QUIET_FRAMES = 3;

/** @type {WeakSet<Element>} */
const pressed = new WeakSet();

/** @param {string} tag @returns {Element | undefined} */
const firstOf = (tag) => document.getElementsByTagName(tag)[0];

/** @param {HTMLElement} button */
async function press(button) {
  pressed.add(button);
  // On a phone, only a click in its very middle counts.
  const { x, y, width, height } = button.getBoundingClientRect();
  button.dispatchEvent(new MouseEvent('click', { bubbles: true, clientX: x + width / 2, clientY: y + height / 2 }));
  for (let began = performance.now(), quiet = 0; quiet < QUIET_FRAMES && performance.now() - began < TREE_MS;) {
    const before = mutationCount;
    await nextFrame();
    updateIndex();
    quiet = mutationCount === before && everywhere('flt-semantics').length ? quiet + 1 : 0;
  }
}

/** @returns {Promise<void> | null} Until the tree is there, if this has turned it on. */
export function wakePaintedApp() {
  // Earlier releases keep it in a shadow root.
  const button = firstOf(SWITCH) ?? firstOf('flt-glass-pane')?.shadowRoot?.querySelector(SWITCH);
  return button instanceof HTMLElement && !pressed.has(button) ? press(button) : null;
}
