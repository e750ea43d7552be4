// Accessible names, by https://www.w3.org/TR/accname-1.2/. The letters in the comments are its steps.

import { plainElements } from '../dom/content.js';
import { mayHaveGeneratedText } from '../dom/generated.js';
import { boxOf, hasNoInk } from '../dom/geometry.js';
import { ariaOf, internals } from '../dom/internals.js';
import { labelsOf } from '../dom/labels.js';
import { markOf, marked } from '../dom/marks.js';
import {
  ELEMENT,
  TEXT,
  UNSHOWN_TAGS,
  attributeOf,
  childrenOf,
  closest,
  firstChildOf,
  firstElementOf,
  isRendered,
  matches,
  nextOf,
  queryAll,
  queryOne,
  referencedBy,
  renderedChildren,
  shadowOf,
  tagOf,
  takesPart,
  textOf,
  typeOf,
} from '../dom/nodes.js';
import { isSaid, setOf, tidy } from '../dom/text.js';
import { decide } from '../model/trace.js';
import { linearOf } from '../rules/formulas.js';
import { isLetterBox } from '../rules/word-gaps.js';
import { FIELD_ROLES, roleOf } from './roles.js';
import { isSecretField, valueOf } from './values.js';

/**
 * @typedef {object} Naming
 * @property {Element} target The element being named.
 * @property {Set<Element>} visited
 * @property {boolean} [referenced] Inside an aria-labelledby traversal.
 * @property {boolean} [isInvisible] The target is invisible until it is hovered, and has the name that it has then.
 * @property {boolean} [withoutButtons] The target is a cell, whose buttons have lines of their own.
 * @property {boolean} [withHidden] The traversal began at a hidden element, so hidden content counts.
 */

/** Deeper content adds nothing to a name that is cut at 80 characters, and must not overflow the stack. */
const MAX_NAME_DEPTH = 60;
const BUTTON_DEFAULTS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
  ['image', 'Submit'],
]);
const CAPTION_TAGS = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['figure', 'figcaption'],
  ['svg', 'title'],
]);
const SELF_NAMING_TAGS = setOf('input select textarea button meter progress output img area fieldset table figure svg');

/** @param {Element} element @param {Protocol.Rule} rule @param {string} name @returns {string} The name. */
export function named(element, rule, name) {
  if (name) decide(element, rule);
  return name;
}

/** @param {Element} element @returns {boolean} */
function isHiddenFromNames(element) {
  return (
    !takesPart(element) ||
    getComputedStyle(element).visibility !== 'visible' ||
    closest(element, '[aria-hidden=true]') !== null
  );
}

let leavesOutMarks = false;

/** @template T @param {() => T} read @returns {T} What it gives if the bullets and icons of styles name nothing. */
export function withoutStyleMarks(read) {
  leavesOutMarks = true;
  try {
    return read();
  } finally {
    leavesOutMarks = false;
  }
}

/** @param {string} text Of a style. @returns {boolean} Whether it is a word, a number or a currency. */
export const isWording = (text) => /\p{L}.*\p{L}|[\p{N}\p{Sc}\p{Ideographic}]/u.test(text);

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether it draws a word as a picture. */
export const hasIconFont = (style) => /icon|symbol|awesome/i.test(style.fontFamily);

/**
 * The text of ::before or ::after. Its alternative text, after a slash, wins:
 * https://www.w3.org/TR/css-content-3/#alt
 * @param {Element} element
 * @param {string} pseudo
 * @returns {string}
 */
export function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (content === 'none' || content === 'normal' || style.display === 'none' || style.visibility !== 'visible') {
    return '';
  }
  // A mark that is there on every item, and shows on the chosen one.
  if (style.opacity === '0' || hasNoInk(style)) return '';
  let text = '';
  let isAlternative = false;
  for (const [token, quoted, attribute] of content.matchAll(
    /url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|\//g,
  )) {
    if (token === '/') [text, isAlternative] = ['', true];
    else if (attribute) text += attributeOf(element, attribute) ?? '';
    else if (quoted) {
      text += quoted.replace(
        /\\([\da-f]{1,2}) ?|\\(.)/g,
        (_, code, plain) => plain ?? String.fromCharCode(parseInt(code, 16)),
      );
    }
  }
  text = text.replace(PRIVATE_USE, '');
  if (leavesOutMarks && !isAlternative && (!isWording(text) || hasIconFont(style))) return '';
  return text && (isAlternative || style.display !== 'inline') ? ` ${text} ` : text;
}

/** @param {Element} element @param {Naming} naming @param {number} depth @returns {string} 2F */
function contentName(element, naming, depth, showsText = true) {
  const isDecorated = showsText && mayHaveGeneratedText(element);
  if (
    showsText &&
    !isDecorated &&
    plainElements.get(element)?.flows &&
    !firstElementOf(element) &&
    !shadowOf(element)
  ) {
    return textOf(element);
  }
  let text = isDecorated ? generatedText(element, '::before') : '';
  for (const child of plainElements.get(element)
    ? renderedChildren(element)
    : [...renderedChildren(element), ...referencedBy(element, 'aria-owns')]) {
    const type = typeOf(child);
    if (type === TEXT && showsText) text += /** @type {Text} */ (child).data;
    else if (type === ELEMENT && depth < MAX_NAME_DEPTH) {
      text += childName(/** @type {Element} */ (child), naming, depth + 1);
    }
  }
  return isDecorated ? text + generatedText(element, '::after') : text;
}

/**
 * @param {Element} child
 * @param {Naming} naming
 * @param {number} depth
 * @returns {string} With the spaces that its box implies.
 */
function childName(child, naming, depth) {
  const tag = tagOf(child);
  if (tag === 'br') return ' ';
  if (tag === 'math') return linearOf(child);
  if (
    UNSHOWN_TAGS.has(tag) ||
    tag === 'rt' ||
    (naming.visited.has(child) && attributeOf(child, 'aria-labelledby') === null)
  ) {
    return '';
  }
  const style = plainElements.get(child)?.style ?? getComputedStyle(child);
  const { display } = style;
  if (!naming.withHidden) {
    if (display === 'none' || attributeOf(child, 'aria-hidden') === 'true') return '';
    // 2A: a visible descendant of an invisible element still counts.
    if (style.visibility !== 'visible' && !naming.isInvisible) return contentName(child, naming, depth, false);
  }
  // The items of a submenu or a subtree do not name their parent.
  if (!naming.referenced && /^(group|menu|tree)$/.test(attributeOf(child, 'role') ?? '')) return '';
  if (naming.withoutButtons && matches(child, 'button,[role=button]')) return '';
  const mark = tag === 'sup' || tag === 'sub' ? markOf(child, tag, style) : '';
  const text = marked(textAlternative(child, naming, depth), mark === 'struck' ? '' : mark);
  const isPicture = tag === 'img' || (child instanceof SVGElement && tag !== 'svg' && tag !== 'tspan');
  const isInLine =
    /^(inline|contents|ruby)$/.test(display) || (text.length < 3 && isLetterBox(child, style, boxOf(child)));
  return isInLine && !isPicture ? text : ` ${text} `;
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {string | null} 2C: what a control inside a label contributes.
 */
function embeddedValue(element, role) {
  if (!FIELD_ROLES.has(role) || /checkbox|radio|switch/.test(role)) return null;
  if (isSecretField(element)) return '';
  if (role === 'listbox' ? tagOf(element) !== 'select' : role === 'combobox' && queryOne(element, '[role=option]')) {
    return [...queryAll(element, '[aria-selected=true]')].map(textOf).join(' ');
  }
  return valueOf(element, role) ?? textOf(element);
}

/** @param {Element[]} elements @param {Naming} naming @param {number} depth @returns {string} */
function joinedNames(elements, naming, depth) {
  return elements
    .map((each) =>
      textAlternative(each, { ...naming, withHidden: naming.withHidden || isHiddenFromNames(each) }, depth + 1),
    )
    .join(' ');
}

/**
 * @param {Element} element
 * @param {string} tag
 * @param {Naming} naming
 * @param {number} depth
 * @returns {string | null} 2E
 */
function hostName(element, tag, naming, depth) {
  if (tag === 'img' || tag === 'area') return attributeOf(element, 'alt');
  const captionTag = CAPTION_TAGS.get(tag);
  if (captionTag) {
    const caption = [...childrenOf(element)].find((child) => tagOf(child) === captionTag);
    return !caption ? null : tag === 'svg' ? textOf(caption) : joinedNames([caption], naming, depth);
  }
  const labelled = joinedNames(
    labelsOf(element).filter((label) => !naming.visited.has(label)),
    naming,
    depth,
  );
  if (
    isSaid(labelled) ||
    !(element instanceof HTMLInputElement) ||
    !/^(button|submit|reset|image)$/.test(element.type)
  ) {
    return labelled;
  }
  const ownTexts = [
    element.type === 'image' ? element.alt : '',
    attributeOf(element, 'value'),
    element.type === 'image' ? element.title : '',
  ];
  return ownTexts.find(isSaid) ?? BUTTON_DEFAULTS.get(element.type) ?? null;
}

/** @param {Element} element @param {Naming} naming @param {number} depth @returns {string} */
function textAlternative(element, naming, depth, fromContent = true) {
  const plain = plainElements.get(element);
  if (plain && fromContent && !SELF_NAMING_TAGS.has(plain.tag) && !naming.visited.has(element)) {
    naming.visited.add(element);
    const content = contentName(element, naming, depth);
    if (isSaid(content) || plain.tag === 'slot') return named(element, 'nameByContent', content);
    const title = attributeOf(element, 'title');
    return title === null ? content : named(element, 'nameByTitle', title);
  }
  if (!naming.referenced) {
    const labels = referencedBy(element, 'aria-labelledby').filter((label) => !naming.visited.has(label));
    const labelled = labels.length ? joinedNames(labels, { ...naming, referenced: true }, depth) : '';
    if (isSaid(labelled)) return named(element, 'nameByLabelledBy', labelled);
  }
  if (depth > 0 && naming.visited.has(element) && !naming.referenced) return '';
  naming.visited.add(element);
  const tag = tagOf(element);
  if (tag === 'slot') return contentName(element, naming, depth);
  const isSelfNaming = SELF_NAMING_TAGS.has(tag) || internals().has(element);
  const givenRole = attributeOf(element, 'role');
  const embedded =
    element !== naming.target && (isSelfNaming || givenRole) ? embeddedValue(element, roleOf(element)) : null;
  if (embedded !== null) return embedded;
  const label = ariaOf(element, 'aria-label');
  if (isSaid(label)) return named(element, 'nameByAriaLabel', label);
  if (tag === 'img' && (givenRole === 'none' || givenRole === 'presentation')) return '';
  const native = isSelfNaming ? hostName(element, tag, naming, depth) : null;
  if (isSaid(native)) return named(element, 'nameByHost', native);
  const content = fromContent && tag !== 'select' && tag !== 'textarea' ? contentName(element, naming, depth) : '';
  if (isSaid(content)) return named(element, 'nameByContent', content);
  const title = ['title', 'placeholder', 'aria-placeholder'].map((name) => attributeOf(element, name)).find(isSaid);
  return title ? named(element, 'nameByTitle', title) : content;
}

/** @param {Element} link @returns {boolean} Whether it holds one piece of text, and has no label. Most links do. */
export function isNamedByItsText(link) {
  const only = firstChildOf(link);
  if (!only || typeOf(only) !== TEXT || nextOf(only)) return false;
  return attributeOf(link, 'aria-label') === null && attributeOf(link, 'aria-labelledby') === null;
}

const VISIBLE = { visibilityProperty: true };
/** Icon fonts draw characters that mean nothing as text. */
export const PRIVATE_USE = /\p{Co}/gu;

/**
 * @param {Element} element
 * @param {boolean} fromContent
 * @returns {string}
 */
export function nameOf(element, fromContent) {
  const isPlain = fromContent && tagOf(element) === 'a' && isNamedByItsText(element) && !mayHaveGeneratedText(element);
  const plain = isPlain && tidy(textOf(element));
  if (plain) return named(element, 'nameByContent', plain);
  /** @type {Naming} */
  const naming = { target: element, visited: new Set() };
  if (fromContent && firstElementOf(element)) {
    naming.isInvisible = !isRendered(element, VISIBLE);
    naming.withoutButtons = /header|cell/.test(attributeOf(element, 'role') ?? '');
  }
  return tidy(textAlternative(element, naming, 0, fromContent).replace(PRIVATE_USE, ''));
}
