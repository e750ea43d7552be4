// What the style sheets can do to an element, beyond what its computed style says now.

import { cacheFor, callCount } from './cache.js';
import { shadowRoots } from './mutations.js';
import { matches, rootOf } from './nodes.js';

/** @import { NodeCache } from './cache.js' */

/**
 * Selectors of the elements that may have ::before or ::after text; that may have words there; that hovering shows;
 * and of the inputs whose `:checked` state draws something.
 * @typedef {'generated' | 'words' | 'hover' | 'checked'} Effect
 * @typedef {Record<Effect, string[]>} Selectors
 * @typedef {{ selectors: Selectors, isComplete: boolean, joined: Partial<Record<Effect, string>> }} Styles
 */

/** @type {WeakMap<CSSStyleSheet, { rules: number, selectors: Selectors }>} */
const sheetSelectors = new WeakMap();
/** @type {NodeCache<Styles>} */
const rootStyles = cacheFor('call');
/** States that change without a mutation. A selector that names one is taken to match. */
const PASSING_STATE = /:not\(:(hover|focus|checked|active)\)|:(hover|focus(-\w+)?|checked|active|(in)?valid)\b/g;

/** @returns {Selectors} */
const noSelectors = () => ({ generated: [], words: [], hover: [], checked: [] });

/** @param {string} list @returns {string[]} Its selectors: commas in brackets and strings part none. */
function splitSelectors(list) {
  const parts = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/\\.|"(?:[^"\\]|\\.)*"|[^\\"(),]+|./gs)) {
    depth += Number(token === '(') - Number(token === ')');
    if (token === ',' && !depth) parts.push('');
    else parts[parts.length - 1] += token;
  }
  return parts;
}

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether it could bring a hidden element into sight. */
const reveals = (style) =>
  parseFloat(style.opacity) > 0 ||
  style.opacity.startsWith('var') ||
  style.visibility === 'visible' ||
  !/^(none|)$/.test(style.display) ||
  style.position === 'static' ||
  style.left === 'auto';

/** @param {string} list @param {CSSStyleDeclaration} style @param {Selectors} found */
function noteRule(list, style, found) {
  for (const selector of splitSelectors(list)) {
    const owner = selector.replace(/(^|[\s>+~(])(?=::?(before|after))/g, '$1*').replace(/::?(before|after)\b/g, '');
    const always = `:is(${owner.replace(PASSING_STATE, ':is(*)')})`;
    const [input] = selector.match(/^[^(]*?(?=:checked)|(?<=\()[^()]*(?=:checked)/) ?? [];
    if (input !== undefined) found.checked.push(`:is(${input}:is(*))`);
    if (owner === selector) {
      if (/(?<!:not\():hover/.test(selector) && reveals(style)) found.hover.push(always);
    } else if (!/^(|none|""|" ")$/.test(style.content)) {
      found.generated.push(always);
      if (/^"[^"]*[\p{L}\p{N}\p{Sc}]|attr\(|var\(/u.test(style.content)) found.words.push(always);
    }
  }
}

/** @param {CSSRuleList} rules @param {string} outer The selector that they are nested in. @param {Selectors} found */
function noteRules(rules, outer, found) {
  for (const rule of rules) {
    const own = rule instanceof CSSStyleRule ? rule.selectorText : '&';
    // https://www.w3.org/TR/css-nesting-1/#nest-selector
    const selector = own === '&' ? outer : outer ? own.replaceAll('&', () => `:is(${outer})`) : own;
    if (/:(before|after|hover|checked)/.test(selector) && 'style' in rule) {
      noteRule(selector, /** @type {CSSStyleRule} */ (rule).style, found);
    }
    const inner =
      rule instanceof CSSImportRule ? rule.styleSheet?.cssRules : /** @type {CSSGroupingRule} */ (rule).cssRules;
    if (inner?.length) noteRules(inner, selector, found);
  }
}

/** @param {CSSStyleSheet} sheet @returns {Selectors} */
function selectorsIn(sheet) {
  let known = sheetSelectors.get(sheet);
  if (known?.rules !== sheet.cssRules.length) {
    known = { rules: sheet.cssRules.length, selectors: noSelectors() };
    noteRules(sheet.cssRules, '', known.selectors);
    sheetSelectors.set(sheet, known);
  }
  return known.selectors;
}

/** @param {Document | ShadowRoot} root @returns {Styles} */
function stylesOf(root) {
  const known = rootStyles.get(root);
  if (known) return known;
  /** @type {Styles} */
  const styles = { selectors: noSelectors(), isComplete: true, joined: {} };
  for (const sheet of [...(root.styleSheets ?? []), ...Array.from(root.adoptedStyleSheets ?? [])]) {
    try {
      const own = selectorsIn(sheet);
      for (const effect of /** @type {Effect[]} */ (Object.keys(own))) {
        styles.selectors[effect] = styles.selectors[effect].concat(own[effect]);
      }
    } catch {
      // A sheet from another origin cannot be read: https://www.w3.org/TR/cssom-1/#dom-cssstylesheet-cssrules
      styles.isComplete = false;
    }
  }
  return rootStyles.set(root, styles);
}

/** Most pages have one root, which is asked about for every name. @type {{ call: number, styles: Styles } | undefined} */
let latest;

/** @returns {Styles} */
function documentStyles() {
  if (latest?.call !== callCount) latest = { call: callCount, styles: stylesOf(document) };
  return latest.styles;
}

/**
 * @param {Element} element
 * @param {Effect} effect
 * @param {number} [limit] With more selectors than this, none is tried.
 * @returns {boolean | null} Whether a rule has that effect on it; null if that cannot be told.
 */
export function isStyledFor(element, effect, limit = Infinity) {
  const { selectors, isComplete, joined } = shadowRoots.size ? stylesOf(rootOf(element)) : documentStyles();
  const { length } = selectors[effect];
  if (length > limit) return null;
  if (length && matches(element, (joined[effect] ??= selectors[effect].join()))) return true;
  return isComplete ? false : null;
}
