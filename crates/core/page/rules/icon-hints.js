// nameByIcon: what a control with no name is for, by its tooltip, its icon or its classes. It is marked as a guess.

import { classesOf, seemsGenerated } from '../dom/class-names.js';
import { attributeNamesOf, attributeOf, firstElementsIn, matches, tagOf } from '../dom/nodes.js';
import { setOf } from '../dom/text.js';
import { CELL_SELECTOR } from '../aria/roles.js';

/** Words in class and file names that say how an icon is drawn, not what it shows. */
const ICON_NOISE = setOf(`
  icon icons ico fa fas far fab fal bi mdi glyphicon octicon lucide material symbols svg img image btn button sm md
  lg xl xs fw solid regular outline outlined light small large px png jpg gif webp ui js primary secondary default
  active root wrapper container inner outer content body layer cell item focus auto base font size medium core static
  visible invisible unstyled iconfont
`);
/** What tools for styles in scripts put before a hash. */
const HASHED_CLASS = /^(css|sc|jss|jsx|svelte|astro|m)[-_]|[:[]/;
const TOOLTIP_ATTRIBUTE = /^data-([a-z-]*-)?(icon|tips?|tooltip|title)(-content)?$/;
/** An element with more classes is styled by utilities, which say nothing of its purpose. */
const MAX_TELLING_CLASSES = 3;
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
  const names = classesOf(element)
    .split(/\s+/)
    .filter((name) => !HASHED_CLASS.test(name));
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

/**
 * A style sheet's colour is a theme, and changes under the pointer. One that is written on the element is its data.
 * @param {Element[]} parts
 * @returns {string} Such as `color e53935`, for a control that shows a colour and nothing else.
 */
function swatchOf(parts) {
  const colours = parts
    .filter((part) => /(^|;)\s*background(-color)?\s*:/.test(attributeOf(part, 'style') ?? ''))
    .flatMap((part) => getComputedStyle(part).backgroundColor.match(/(?<=^rgb\().*(?=\))/) ?? []);
  if (new Set(colours).size !== 1) return '';
  const channels = colours[0].split(',').map((channel) => Number(channel).toString(16).padStart(2, '0'));
  return `color ${channels.join('')}`;
}

/** @param {Element} element @returns {string} Plain lower-case words, a colour, or nothing. */
export function iconHint(element) {
  // The picture itself says more than the boxes round it.
  const all = [element, ...firstElementsIn(element, 8)];
  const parts = [...all.filter((part) => matches(part, 'svg,i,img')), ...all];
  const fileName = (/** @type {string | null | undefined} */ url) =>
    url?.startsWith('data:') ? '' : url?.split('?')[0].split(/[/#]/).pop();
  /** @type {((part: Element) => string | null | undefined)[]} */
  const sources = [
    (part) => attributeOf(part, attributeNamesOf(part).find((name) => TOOLTIP_ATTRIBUTE.test(name)) ?? 'title'),
    (part) => attributeOf(part, 'data-testid')?.match(/.*icon$/i)?.[0],
    (part) => (tagOf(part) === 'use' ? fileName(attributeOf(part, 'href') ?? attributeOf(part, 'xlink:href')) : ''),
    (part) =>
      chosenClasses(part)
        .filter((name) => ICON_CLASS.test(name))
        .join(' '),
    (part) => fileName(attributeOf(part, 'src') ?? getComputedStyle(part).backgroundImage.match(/url\("(.*?)"/)?.[1]),
  ];
  const otherClasses = (/** @type {Element} */ part) =>
    chosenClasses(part)
      .filter((name, _, all) => !/\d/.test(name) && (all.length <= MAX_TELLING_CLASSES || /[A-Z_]|-.+-/.test(name)))
      .join(' ');
  const wordsOf = (/** @type {typeof sources} */ some) => {
    for (const source of some) {
      for (const part of parts) {
        const words = iconWords(source(part));
        if (words) return words;
      }
    }
    return '';
  };
  // The classes of an empty cell tell how its grid works.
  const isCell = matches(element, CELL_SELECTOR);
  const hasPicture = parts.length > all.length;
  return wordsOf(sources) || (!hasPicture && swatchOf(all)) || (isCell ? '' : wordsOf([otherClasses]));
}

/* Applies: a tooltip's attribute, an icon's class, and a label on the only wrapper
<style>[role=button] { width: 24px; height: 24px }</style>
<div role=button data-tips="Fewer decimals"></div><div role=button><i class="fa fa-trash"></i></div>
<div aria-label="Add item"><div role=button></div></div>
= button (icon fewer decimals)\nbutton (icon trash)\nbutton "Add item"
*/

/* Applies: the swatches of a palette
<style>button { width: 24px; height: 24px }</style>
<button class=swatch style="background: crimson"></button><button><div style="background-color: #008; height: 9px"></div></button>
= button (icon color dc143c)\nbutton (icon color 000088)
> click button (icon color 000088)
= clicked
*/

/* Does not apply: hashed classes and utilities
<style>[role=button] { width: 24px; height: 24px }</style>
<div role=button class="css-1x9zk3"></div><div role=button class="rounded-full border cursor-pointer shadow flex"></div>
! icon
*/
