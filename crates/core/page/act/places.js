// Where to drop an item so that it comes before or after another, and whether it did.

import { attributeOf, childrenOf, climb, isConnected, parentOf, rectOf, tagOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSeen } from '../model/sight.js';
import { resolve } from '../identity/resolve.js';

/** @import { Point } from '../dom/geometry.js' */

/** Lists read the half of an item as its side, and trees a third or a quarter. */
const EDGE_SHARE = 0.15;
/** An item is at most this many times higher than its handle or its title. What is higher is its list. */
const MAX_ITEM_HEIGHTS = 8;

/** @param {Element} item @returns {Element[]} It and its like siblings, which share its tag and a class or a role. */
function likeItems(item) {
  const isLike = (/** @type {Element} */ each) =>
    tagOf(each) === tagOf(item) &&
    attributeOf(each, 'role') === attributeOf(item, 'role') &&
    (each.classList.length
      ? [...each.classList].some((name) => item.classList.contains(name))
      : !item.classList.length);
  return [...childrenOf(parentOf(item) ?? item)].filter((each) => isLike(each) && isSeen(each));
}

/** @param {Element} element @returns {Element} The item that it is, or is the handle of. */
function itemOf(element) {
  const isItem = (/** @type {Element} */ each) => /[\p{L}\p{N}]/u.test(textOf(each)) && likeItems(each).length > 1;
  const item = climb(element, isItem);
  return item && rectOf(item).height <= MAX_ITEM_HEIGHTS * rectOf(element).height ? item : element;
}

/** @param {Element} item @returns {{ items: Element[], isRow: boolean, isRightToLeft: boolean }} In the order on screen. */
function listOf(item) {
  const isRightToLeft = getComputedStyle(item).direction === 'rtl';
  const isBeside = (/** @type {Element} */ one, /** @type {Element} */ other) =>
    Math.abs(rectOf(one).top - rectOf(other).top) < rectOf(one).height / 2;
  const items = likeItems(item).sort((one, other) =>
    isBeside(one, other)
      ? (rectOf(one).x - rectOf(other).x) * (isRightToLeft ? -1 : 1)
      : rectOf(one).y - rectOf(other).y,
  );
  return { items, isRow: items.length > 1 && isBeside(items[0], items[1]), isRightToLeft };
}

/**
 * Some lists give an item the place of the one that it is dropped on, and others go by the side of that. Both agree on
 * the far edge of the last item that it must pass.
 * @param {Element | null} source Null if it is of another document.
 * @param {Element} target
 * @param {Protocol.Side} side
 * @returns {Point}
 */
export function pointBeside(source, target, side) {
  const item = itemOf(target);
  const { items, isRow, isRightToLeft } = listOf(item);
  const [from, gap] = [source ? items.indexOf(itemOf(source)) : -1, items.indexOf(item) + Number(side === 'after')];
  const isAtEnd = from < 0 ? side === 'after' : from < gap;
  const { x, y, width, height } = rectOf((from >= 0 && items[gap - Number(isAtEnd)]) || item);
  const share = isAtEnd === (isRow && isRightToLeft) ? EDGE_SHARE : 1 - EDGE_SHARE;
  if (isRow) return { x: x + width * share, y: y + height / 2 };
  // It moves straight along its own list, since a tree reads a move to the side as a change of level.
  const handle = from >= 0 && source ? rectOf(source) : { x, width };
  return { x: handle.x + handle.width / 2, y: y + height * share };
}

/** @param {Protocol.On<Protocol.IsBeside>} request @returns {boolean | null} Null if either is no longer known. */
export function isBeside({ id, other, side }) {
  try {
    const [source, target] = [id, other].map((each) => itemOf(resolve(each).element));
    const { items } = listOf(target);
    return isConnected(source) && items[items.indexOf(target) + (side === 'after' ? 1 : -1)] === source;
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}
