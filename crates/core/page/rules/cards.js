// container: like cards that no markup calls a list. A long run of them is folded, and a few are kept apart where it
// would be unclear whose a control is.

import { cacheFor } from '../dom/cache.js';
import { isPainted } from '../dom/geometry.js';
import {
  attributeOf,
  childCountOf,
  childrenOf,
  nextElementOf,
  queryAll,
  queryOne,
  rectOf,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { areAlike, siblingsOf } from '../model/items.js';

/** @import { NodeCache } from '../dom/cache.js' */

/** A run of like items is long from here on, as `LONG_RUN` in the snapshot crate says too. */
export const LONG_RUN = 12;

/**
 * @param {Element} element
 * @returns {boolean} Whether its children are a long run of cards that no markup calls a list.
 */
export function holdsCards(element) {
  const count = childCountOf(element);
  if (count < LONG_RUN) return false;
  const children = childrenOf(element);
  const spread = [0.25, 0.5, 0.75].map((share) => children[Math.floor(count * share)]);
  const [card] = spread;
  // A box that is higher than the screen is a section, and one with a text field is a row of a form.
  if (!/^(div|article)$|-/.test(tagOf(card)) || rectOf(card).height > innerHeight) return false;
  if (queryOne(card, 'input[type=text],input:not([type]),textarea')) return false;
  const all = spread.flatMap((each) => [each, nextElementOf(each) ?? each]);
  // One or two may have gained a part, as the card under the pointer does.
  const isUsual = (/** @type {Element} */ one) =>
    all.filter((other) => childCountOf(other) === childCountOf(one)).length >= all.length - 2;
  return all.every((each) => areAlike(each, card)) && all.some(isUsual);
}

/** @param {Element} element @returns {Element | null} One of its children, if they are a few cards. */
export function sampleCard(element) {
  const known = samples.get(element);
  return known === undefined ? samples.set(element, findCard(element)) : known;
}

/** @type {NodeCache<Element | null>} */
const samples = cacheFor('style');
/** A card's own controls come first. */
const MAX_COMPARED_CONTROLS = 8;

/** @param {Element} element @returns {Element | null} */
function findCard(element) {
  const count = childCountOf(element);
  if (count < 2) return null;
  const card = childrenOf(element)[count >> 1];
  if (childCountOf(card) < 1 || !/^(div|section)$|-/.test(tagOf(card))) return null;
  const other = siblingsOf(card, 1).find((each) => areAlike(each, card));
  if (!other || rectOf(card).height > innerHeight) return null;
  const labelsIn = (/** @type {Element} */ each) =>
    [...queryAll(each, 'a[href],button,[role=button]')]
      .slice(0, MAX_COMPARED_CONTROLS)
      .map((control) => attributeOf(control, 'aria-label') ?? tidy(textOf(control)));
  const [own, theirs] = [labelsIn(card), labelsIn(other)];
  const repeats = own.some((label) => label && theirs.includes(label));
  return repeats || (own.length > 0 && theirs.length > 0 && isPainted(getComputedStyle(card))) ? card : null;
}

/* Applies: a few cards with the same button
<div><div><b>Lamp</b> 12 <button>Buy</button></div><div><b>Desk</b> 90 <button>Buy</button></div></div>
= listitem "Lamp 12"\n  button "Buy"\nlistitem "Desk 90"
*/

/* Applies: a long run, of which one has gained a part
<div id=rows style="height: 100px; overflow: auto"></div>
<script>for (let at = 0; at < 16; at++) rows.innerHTML += `<div role=button style="height: 40px"><b>Row ${at}</b>${at == 8 ? '<i></i>' : ''}</div>`</script>
> view
= 16 items, 3 shown
*/

/* Does not apply: two parts of a page
<div><div><b>Account</b> <button>Save</button></div><div><b>Danger</b> <button>Close</button></div></div>
! listitem
*/
