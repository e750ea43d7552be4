// What class names and ids say, where a person chose them.

import { attributeOf } from './nodes.js';

const GENERATED_PREFIX = /^(css|sc|jss|jsx|svelte|ember|mui|radix|react|headlessui|rc|ng|ext|yui|gwt)[-_:]/i;
export const CHOSEN_CLASS = /(^|[\s_-])(selected|active|current|chosen|checked|pressed|on)(\s|$)/i;
export const DISABLED_CLASS = /(^|[\s_-])disabled(\s|$)/i;

/** @param {Element} element @returns {string} */
export const classesOf = (element) => attributeOf(element, 'class') ?? '';

/** @param {string} name An id or a class. @returns {boolean} Whether a tool made it up, or a counter is in it. */
export function seemsGenerated(name) {
  if (!/^[a-z_][a-z_-]*$/i.test(name) || GENERATED_PREFIX.test(name) || name.length > 40) return true;
  const words = name.split(/[-_]+|(?<=[a-z])(?=[A-Z])/).filter(Boolean);
  const isNoise = (/** @type {string} */ word) =>
    /[^aeiouy]{5}/i.test(word) || /[A-Z]{2}[a-z]/.test(word) || (word.length > 3 && !/[aeiouy]/i.test(word));
  return words.some(isNoise) || (/[A-Z]/.test(name) && words.filter((word) => word.length < 3).length > 1);
}
