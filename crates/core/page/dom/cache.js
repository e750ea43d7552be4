// What is remembered about nodes, and for how long.

/**
 * A WeakMap that can be emptied.
 * @template T
 */
export class NodeCache {
  /** @type {WeakMap<Node, T>} */
  #values = new WeakMap();

  /** @param {Node} node @returns {T | undefined} */
  get(node) {
    return this.#values.get(node);
  }

  /** @param {Node} node @param {T} value @returns {T} */
  set(node, value) {
    this.#values.set(node, value);
    return value;
  }

  /** @param {Node} node */
  delete(node) {
    this.#values.delete(node);
  }

  clear() {
    this.#values = new WeakMap();
  }
}

/**
 * How long a value holds: for one call; until a mutation in the node's subtree; or until that or any change that may
 * restyle the subtree.
 * @typedef {'call' | 'subtree' | 'style'} Lifetime
 */

/** @type {Record<Lifetime, NodeCache<unknown>[]>} */
const caches = { call: [], subtree: [], style: [] };

/** Goes up whenever the caches of one call are emptied. */
export let callCount = 0;

/** @template T @param {Lifetime} lifetime @returns {NodeCache<T>} */
export function cacheFor(lifetime) {
  const cache = /** @type {NodeCache<T>} */ (new NodeCache());
  caches[lifetime].push(cache);
  return cache;
}

/** @param {Lifetime} lifetime */
export function clearCaches(lifetime) {
  if (lifetime === 'call') callCount++;
  for (const cache of caches[lifetime]) cache.clear();
}

/** @param {Element} element Something in its subtree has changed. */
export function forgetSubtree(element) {
  for (const cache of caches.subtree) cache.delete(element);
  for (const cache of caches.style) cache.delete(element);
}
