// The page script's end of the link to the hooks. What they report are hints: a page can forge them.

import { closedRoots } from './nodes.js';

/** @type {HTMLElement | null} */
export let hookChannel = null;
/** Elements that have a click, mouse or pointer listener. @type {WeakSet<Element>} */
export const listening = new WeakSet();

/** @param {HTMLElement} channel The detached element that the hooks have offered. */
export function connectHooks(channel) {
  hookChannel = channel;
}

export function greetHooks() {
  if (hookChannel?.ownerDocument !== document) dispatchEvent(new Event('tabhand-hello'));
}

/**
 * @param {'listeners' | 'work' | 'cause' | 'caused' | 'load' | 'written' | 'internals' | 'watched'} question
 * @param {string} [argument]
 * @returns {string} Empty where there are no hooks.
 */
export function askHooks(question, argument = '') {
  if (!hookChannel) return '';
  hookChannel.title = argument;
  hookChannel.dispatchEvent(new Event(question));
  return hookChannel.title;
}

/**
 * @param {'internals' | 'watched'} question
 * @returns {[Element, Record<string, string>][]} The elements that the hooks name, with what they say of each.
 */
export function askHooksForElements(question) {
  const found = /** @type {[Element, Record<string, string>][]} */ ([]);
  const note = (/** @type {Event} */ event) => {
    const [element] = /** @type {Element[]} */ (event.composedPath());
    const facts = new URLSearchParams(hookChannel?.title);
    // From inside a closed root, the event seems to come from its host.
    if (facts.get('tag') === element.localName) found.push([element, Object.fromEntries(facts)]);
  };
  addEventListener('tabhand-names', note, true);
  askHooks(question);
  removeEventListener('tabhand-names', note, true);
  return found;
}

/** @param {Element} canvas @param {string} argument @returns {string} Empty if the hooks have not seen it drawn on. */
export function askHooksAbout(canvas, argument) {
  if (!hookChannel) return '';
  hookChannel.title = argument;
  canvas.dispatchEvent(new Event('tabhand-drawn'));
  return hookChannel.title === argument ? '' : hookChannel.title;
}

/** @param {Event} event */
export function onListens(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  // From outside a closed root the event seems to come from its host; the root's own listener knows better.
  const isInsideRoot = closedRoots.has(target) && event.currentTarget !== closedRoots.get(target);
  if (!isInsideRoot) listening.add(target);
}

/** @param {Element[]} elements */
export function markListening(...elements) {
  for (const element of elements) listening.add(element);
}
