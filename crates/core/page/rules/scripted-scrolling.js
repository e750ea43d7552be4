// scrolledByScript: for smooth scrolling, a page puts all its content into a fixed box that clips it, and moves the
// content as the window scrolls. The sign is that the content is as high as the page.

import { pageScroller } from '../dom/geometry.js';
import { floatingElements } from '../dom/mutations.js';
import { climb, firstElementOf, rectOf } from '../dom/nodes.js';
import { scrollsAlong } from '../model/scrolling.js';
import { decide } from '../model/trace.js';

/** Margins and rounding may set the two heights this share apart. */
const TOLERANCE = 0.05;

/** @param {Element} box @returns {boolean} Whether scrolling the window moves its content. */
export function followsWindow(box) {
  if (!floatingElements.has(box) || getComputedStyle(box).position !== 'fixed') return false;
  const [content, { scrollHeight }] = [firstElementOf(box), pageScroller()];
  if (!content || scrollHeight <= (1 + TOLERANCE) * innerHeight || scrollsAlong(box, 'y')) return false;
  const follows = Math.abs(rectOf(content).height - scrollHeight) < TOLERANCE * scrollHeight;
  if (follows) decide(box, 'scrolledByScript');
  return follows;
}

/** @param {Element} element @returns {boolean} False unless it is in such a box, which the browser itself would scroll. */
export function scrollWindowTo(element) {
  const box = climb(element, followsWindow);
  const content = box && firstElementOf(box);
  if (!content) return false;
  scrollTo({ top: rectOf(element).top - rectOf(content).top - innerHeight / 2, behavior: 'instant' });
  return true;
}

/* Applies: content that follows the window
<body style="height: 3000px; margin: 0"><div style="position: fixed; inset: 0; overflow: hidden"><div id=content>
<h1 style="height: 2900px; margin: 0">Welcome</h1><p style="height: 100px; margin: 0"><button>Prices</button></div></div>
<script>onscroll = () => (content.style.translate = `0 ${-scrollY}px`)</script>
= button "Prices"
> view
= Welcome
> click button "Prices"
= clicked
> run [content.parentNode.scrollTop, scrollY > 2000]
= [0,true]
*/

/* Does not apply: a fixed panel over a long page
<body style="height: 3000px"><div style="position: fixed; inset: 0; overflow: hidden"><div>
<h1 style="height: 900px">Welcome</h1><p>Prices</div></div>
! Prices
*/
