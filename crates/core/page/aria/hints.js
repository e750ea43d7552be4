// Guesses at what an unnamed control is for. They are always marked as guesses.

import { seemsGenerated } from '../dom/class-names.js';
import { FIELD_SELECTOR } from '../dom/mutations.js';
import {
  ELEMENT,
  SEEN,
  TEXT,
  attributeOf,
  closest,
  firstChildOf,
  firstElementsIn,
  isRendered,
  matches,
  nextOf,
  parentOf,
  previousOf,
  queryOne,
  tagOf,
  textOf,
  typeOf,
} from '../dom/nodes.js';
import { setOf, tidy } from '../dom/text.js';
import { isTwin } from './stand-ins.js';
import { widgetOf } from './widgets.js';

/** Words in class and file names that say how an icon is drawn, not what it shows. */
const ICON_NOISE = setOf(`
  icon icons ico fa fas far fab fal bi mdi glyphicon octicon lucide material symbols svg img image btn button sm md
  lg xl xs fw solid regular outline outlined light small large px png jpg gif webp ui js primary secondary default
  active root wrapper container inner outer content body layer cell item focus auto base font size medium core static
  visible unstyled
`);
/** What tools for styles in scripts put before a hash. */
const HASHED_CLASS = /^(css|sc|jss|jsx|svelte|astro|m)[-_]|[:[]/;
const ICON_CLASS = /icon|^(fa|bi|mdi|ti|ri|pi|lucide|i|ico|btn)[-_]/i;

/** @param {string | null | undefined} source @returns {string} */
function iconWords(source) {
  const words = (source ?? '')
    .split(/[^a-z\d]+/i)
    .filter((part) => /^[a-z]+\d?$/.test(part) || !seemsGenerated(part))
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
  return [...new Set(words.filter((word) => /^[a-z]{1,14}$/.test(word) && !ICON_NOISE.has(word)))]
    .slice(0, 3)
    .join(' ');
}

/** @param {Element} element @returns {string[]} Without generated ones, hashes, and a library's prefix. */
function chosenClasses(element) {
  const names = (attributeOf(element, 'class') ?? '').split(/\s+/).filter((name) => !HASHED_CLASS.test(name));
  const prefixOf = (/** @type {string} */ name) => name.match(/^[a-z]+-|^[A-Z][a-z]{1,2}(?=[A-Z])/)?.[0] ?? '';
  return names.map((name) => {
    const prefix = prefixOf(name);
    const isShared = prefix.length <= 4 || names.some((other) => other !== name && prefixOf(other) === prefix);
    return (isShared && !ICON_CLASS.test(prefix) ? name.slice(prefix.length) : name).replace(
      /__(?=[\w-]*[A-Z\d])[\w-]{5,8}$/,
      '',
    );
  });
}

/** @param {Element} element @returns {string} Plain lower-case words, or nothing. */
export function iconHint(element) {
  const parts = [element, ...firstElementsIn(element, 8)];
  const fileName = (/** @type {string | null | undefined} */ url) =>
    url?.startsWith('data:') ? '' : url?.split('?')[0].split(/[/#]/).pop();
  /** @type {((part: Element) => string | null | undefined)[]} */
  const sources = [
    (part) => attributeOf(part, 'data-icon') ?? attributeOf(part, 'data-tooltip') ?? attributeOf(part, 'title'),
    (part) => attributeOf(part, 'data-testid')?.match(/.*icon$/i)?.[0],
    (part) => (tagOf(part) === 'use' ? fileName(attributeOf(part, 'href') ?? attributeOf(part, 'xlink:href')) : ''),
    (part) =>
      chosenClasses(part)
        .filter((name) => ICON_CLASS.test(name))
        .join(' '),
    (part) => fileName(attributeOf(part, 'src') ?? getComputedStyle(part).backgroundImage.match(/url\("(.*?)"/)?.[1]),
    (part) =>
      chosenClasses(part)
        .filter((name) => !/\d/.test(name))
        .join(' '),
  ];
  for (const source of sources) {
    for (const part of parts) {
      const words = iconWords(source(part));
      if (words) return words;
    }
  }
  return '';
}

/** A label is at most this many levels away from its field, or this many if they are bare wrappers, and no longer than a name. */
const NEAR_LEVELS = 3;
const NEAR_WRAPPERS = 8;
const NEAR_CHARS = 80;

/** @param {Element} field @param {(node: Node) => Node | null} step @returns {string} */
function textBeside(field, step) {
  /** @type {Element | null} */
  let from = field;
  for (
    let level = 0, wrappers = 0;
    from && level < NEAR_LEVELS && wrappers < NEAR_WRAPPERS;
    wrappers++, from = parentOf(from)
  ) {
    if (previousOf(from) || nextOf(from)) level++;
    for (let node = step(from); node; node = step(node)) {
      if (typeOf(node) === ELEMENT) {
        const element = /** @type {Element} */ (node);
        if (!isRendered(element, SEEN) || (matches(element, FIELD_SELECTOR) && isTwin(element))) continue;
        if (matches(element, 'input,select,textarea,button') || queryOne(element, 'input,select,textarea,button')) {
          return '';
        }
      } else if (typeOf(node) !== TEXT) continue;
      const text = tidy(node instanceof HTMLElement ? node.innerText : textOf(node));
      if (/[\p{L}\p{N}]/u.test(text)) return text.length <= NEAR_CHARS ? text : '';
    }
  }
  return '';
}

/** @param {Element} field @param {string} role @returns {string} The text that a person would take for its label. */
export function nearText(field, role) {
  const start =
    (/combobox|textbox|searchbox/.test(role) && widgetOf(closest(field, '[role=combobox]') ?? field).box) || field;
  const [first, second] = /checkbox|radio|switch/.test(role) ? [nextOf, previousOf] : [previousOf, nextOf];
  // What follows a widget that has text of its own is more likely its value than its label.
  return (
    textBeside(start, first) ||
    (firstChildOf(field) && tagOf(field) !== 'select' && tagOf(field) !== 'textarea' ? '' : textBeside(start, second))
  );
}
