// undrawn, unloaded: a list that the window scrolls may hold more than the page has drawn or loaded. One that draws only
// the items in sight keeps room for the rest, by a length that its script writes. A feed watches for its end to come
// into sight.

import { contentBoxOf } from '../dom/geometry.js';
import { askHooksForElements } from '../dom/hooks.js';
import {
  attributeOf,
  childCountOf,
  climb,
  firstElementOf,
  isRendered,
  parentOf,
  previousElementOf,
  queryOne,
  rectOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { areAlike, isOrHoldsList, siblingsOf } from '../model/items.js';
import { decide } from '../model/trace.js';

/** @import { SizedBox } from '../dom/geometry.js' */

/** @param {Element} element Is higher than the screen. @param {SizedBox} rect @returns {boolean} */
export function keepsRoomForItems(element, rect) {
  if (!/(height|padding[\w-]*): [\d. px]*\d{3}/.test(attributeOf(element, 'style') ?? '')) return false;
  const isSpacer = !isSaid(textOf(element)) && !queryOne(element, 'img,svg,canvas,iframe,video');
  const list = isSpacer ? siblingsOf(element, 1).find(isOrHoldsList) : firstElementOf(element);
  const drawn = contentBoxOf(element);
  const hasRoom = isSpacer || Math.max(drawn.top - rect.top, rect.bottom - drawn.bottom) > innerHeight;
  // Such a list fills the screen wherever it is scrolled to, and a list with mere space after it need not.
  const items = list && (isSpacer ? contentBoxOf(parentOf(element) ?? list).height - rect.height : drawn.height);
  if (!hasRoom || !list || Number(items) < innerHeight / 2 || !isOrHoldsList(list)) return false;
  if (isSpacer && parentOf(element) === document.body) return false;
  decide(element, 'undrawn');
  return true;
}

/** @param {Element} element @returns {boolean} Whether it is a feed that says that it has more: https://www.w3.org/TR/wai-aria-1.2/#feed */
export function isUnendedFeed(element) {
  const size =
    attributeOf(element, 'role') === 'feed' && Number(attributeOf(firstElementOf(element) ?? element, 'aria-setsize'));
  return !!size && (size < 0 || size > childCountOf(element));
}

/** The mark at the end of a feed is empty, or says in a few words that more is coming. */
const MAX_MARK_CHARS = 30;

/** @returns {Element | undefined} A mark below the screen, just after a list, that the page is watching for. */
export function endOfFeed() {
  const isEnd = (/** @type {Element} */ mark) => {
    const last = previousElementOf(climb(mark, previousElementOf) ?? mark);
    const isBelow = isRendered(mark) && rectOf(mark).top > innerHeight;
    return isBelow && tidy(textOf(mark)).length <= MAX_MARK_CHARS && !areAlike(mark, last) && isOrHoldsList(last);
  };
  const end = askHooksForElements('watched')
    .map(([element]) => element)
    .findLast(isEnd);
  if (end) decide(end, 'unloaded');
  return end;
}

/* Applies: a list that draws the items in sight
<div id=list style="position: relative; height: 40000px"></div>
<script>for (let at = 0; at < 30; at++) list.innerHTML += `<p style="position: absolute; top: ${at * 40}px">Order ${at}`</script>
= more (only partly drawn: scroll for the rest)
> find Order 12
= 1 match in what is drawn
*/

/* Applies: a feed
<main id=feed></main><div id=end></div>
<script>feed.innerHTML = '<p style="height: 200px">Post'.repeat(8); new IntersectionObserver(() => {}).observe(end)</script>
= more (may load when scrolled to)
*/

/* Applies: a feed that says that its size is unknown
<div role=feed><article aria-setsize=-1>One</article></div>
= more (may load when scrolled to)
*/

/* Does not apply: a high box with a few words, and a section that the page watches
<div style="height: 4000px"><p>One<p>Two</div><div style="height: 4000px"></div><section id=last>A section that a menu follows as it passes</section>
<script>new IntersectionObserver(() => {}).observe(last)</script>
! more (
*/
