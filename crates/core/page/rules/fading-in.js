// fadesIn: words that keep their room in the page, and are transparent low on the screen or below it, mostly fade in
// when they are scrolled to. A line says that they are there. They are not given, since they may never show.

import { emOf, meets, pageScroller } from '../dom/geometry.js';
import { SEEN, attributeOf, isRendered, textOf } from '../dom/nodes.js';
import { hasWords } from '../dom/text.js';
import { decide } from '../model/trace.js';

/** @import { SizedBox } from '../dom/geometry.js' */
/** @import { Scope } from '../observe/walk.js' */

/** Libraries start to fade a section in before its top has passed the middle of the screen. */
const SHOWN_ABOVE = 0.5;

/** @param {Element} element Is hidden. @param {CSSStyleDeclaration} style @param {SizedBox} rect @param {Scope} up @returns {boolean} */
export function fadesIn(element, style, rect, up) {
  if (up.control || up.widget || up.isInRow || rect.top < SHOWN_ABOVE * innerHeight || !meets(rect, up.reach)) {
    return false;
  }
  const isInFlow = /static|relative/.test(style.position) && style.display !== 'inline' && rect.height > emOf(style);
  // Something must stand ready to show it: a transition, an animation, or a script that has hidden it.
  const isReady =
    /[1-9]/.test(style.transitionDuration) ||
    style.animationName !== 'none' ||
    /opacity|visibility/.test(attributeOf(element, 'style') ?? '');
  const canScroll = up.view !== up.reach && rect.bottom > up.view.bottom - SHOWN_ABOVE * innerHeight;
  if (!isInFlow || !isReady || !canScroll || !isRendered(up.element, SEEN) || !hasWords(textOf(element))) return false;
  // With nowhere to scroll to, it waits for something else.
  if (rect.top < up.view.bottom && pageScroller().scrollHeight <= scrollY + innerHeight + 1) return false;
  decide(element, 'fadesIn');
  return true;
}

/* Applies: sections below the first screen
<style>section { height: 400px; opacity: 0; transition: opacity .1s }</style>
<h1 style="height: 900px">Welcome</h1><section>Features</section><section>Prices</section><p>Imprint
= heading "Welcome" [level=1]\nmore (not shown yet: scroll down to it)\ntext "Imprint"
> read
= only partly drawn
> find Prices
= no match in what is drawn
*/

/* Does not apply: a message that waits for an error, and a tooltip below the screen
<input aria-label=Name><p style="opacity: 0; transition: opacity .1s">Required</p>
<p style="position: absolute; top: 2000px; opacity: 0; transition: opacity .1s">Hint
! more (
*/
