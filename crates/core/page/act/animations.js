// What is still moving: animations of the browser's, and those that a script drives by rewriting a style.

import { hasBegunSince } from '../dom/action.js';
import { allAnimations, floatingElements } from '../dom/mutations.js';
import { firstChildOf, holds, matches } from '../dom/nodes.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';

/** A longer animation is decoration. */
const MAX_ANIMATION_MS = 2000;
/** A script that animates rewrites a style at least this often. */
const MAX_STEP_MS = 70;
const MAX_PAUSE_MS = 500;
const COSMETIC = /color|shadow|outline|background|border|fill|stroke|filter|decoration/;

/** When each element's run of style changes began, and its latest. @type {WeakMap<Node, { since: number, at: number }>} */
const restyled = new WeakMap();
/** The run that began last and has had a second step. */
let scripted = { since: -Infinity, at: -Infinity };
/** On a busy machine a long time can pass between two steps, but not many frames. */
const MAX_STEP_FRAMES = 3;
let framesSinceStep = 0;

const styleObserver = new MutationObserver((mutations) => {
  const now = performance.now();
  for (const { target } of mutations) {
    const run = restyled.get(target);
    if (!run || now - run.at > MAX_PAUSE_MS) restyled.set(target, { since: now, at: now });
    else {
      // Two changes in one frame are one step.
      if (now - run.since > 8 && run.since >= scripted.since && showsSomething(/** @type {Element} */ (target))) {
        scripted = run;
      }
      run.at = now;
      if (run === scripted) framesSinceStep = 0;
    }
  }
});

export function watchStyles() {
  styleObserver.observe(document, { subtree: true, attributeFilter: ['style'] });
}

/** @param {Element} element @returns {boolean} A ripple has no content. A backdrop has none either, but it blocks clicks. */
const showsSomething = (element) =>
  !!firstChildOf(element) || floatingElements.has(element) || matches(element, CONTROL_SELECTOR);

/** @returns {Animation[]} Running animations that will end soon and that move, show or hide something. */
function passingAnimations() {
  return allAnimations().filter((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    const target = effect?.target;
    return (
      animation.playState === 'running' &&
      !!target &&
      !effect.pseudoElement &&
      animation.timeline === document.timeline &&
      Number(effect.getComputedTiming().endTime) <= MAX_ANIMATION_MS &&
      !(animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) &&
      showsSomething(target)
    );
  });
}

/** @param {number} start @returns {boolean} Whether an animation that began since then is still running. */
export function isAnimatingSince(start) {
  const now = performance.now();
  const isScripted =
    scripted.since >= start &&
    (now - scripted.at < MAX_STEP_MS || ++framesSinceStep < MAX_STEP_FRAMES) &&
    now - scripted.since < MAX_ANIMATION_MS;
  return isScripted || passingAnimations().some((animation) => hasBegunSince(animation, start));
}

/** @param {Element} element @returns {boolean} */
export const isAnimated = (element) =>
  passingAnimations().some(({ effect }) =>
    holds(/** @type {Element} */ (/** @type {KeyframeEffect} */ (effect).target), element),
  );
