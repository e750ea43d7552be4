// Writes the controls that hovering would show, marked so.

import { ON_HOVER, SECONDARY } from '../dom/flags.js';
import { meets } from '../dom/geometry.js';
import { listening } from '../dom/hooks.js';
import { SEEN, descend, firstElementsIn, isRendered, matches, queryOne, rectOf, tagOf } from '../dom/nodes.js';
import { showsOnHover } from '../rules/hover.js';
import { CONTROL_SELECTOR, roleOf } from '../aria/roles.js';
import { describe } from './describe.js';

/** @import { Scope, Walk } from './walk.js' */

/** A larger menu is opened by hovering. */
const MAX_HOVER_CONTROLS = 200;

/** @param {Element} element @returns {boolean} */
const takesClicks = (element) =>
  matches(element, CONTROL_SELECTOR) || (listening.has(element) && !queryOne(element, CONTROL_SELECTOR));

/**
 * A transparent control is there to be clicked, so every walk has it. Others, whole menus among them, are only searched.
 * @param {Walk} walk
 * @param {Element} element Is hidden, in a parent that is not.
 * @param {Scope} up
 * @returns {boolean} Whether it wrote any.
 */
export function writeHoverControls(walk, element, up) {
  if (up.control || up.widget || walk.options.links) return false;
  if (!walk.options.needle) {
    if (!isRendered(element, { visibilityProperty: true })) return false;
    const { opacity, pointerEvents } = getComputedStyle(element);
    if (opacity !== '0' || pointerEvents === 'none' || !meets(rectOf(element), up.reach)) return false;
  }
  if (!takesClicks(element) && !queryOne(element, CONTROL_SELECTOR) && !firstElementsIn(element, 8).some(takesClicks)) {
    return false;
  }
  if (!isRendered(up.element, SEEN) || !showsOnHover(element)) return false;
  const controls = /** @type {Element[]} */ ([]);
  const enters = (/** @type {Element} */ each) => {
    if (each !== element && getComputedStyle(each).display === 'none' && !showsOnHover(each)) return false;
    return !takesClicks(each) || (controls.push(each), false);
  };
  for (const nodes = descend(element, enters); !nodes.next().done && controls.length < MAX_HOVER_CONTROLS;);
  for (const control of controls) {
    const role = roleOf(control);
    walk.out.space();
    const node = walk.out.add(role || 'clickable', '', up.place | ON_HOVER | SECONDARY);
    describe(walk, node, { ...up, element: control, isPlain: false }, tagOf(control), role, true, false);
    walk.out.space();
  }
  return controls.length > 0;
}
