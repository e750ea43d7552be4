// Which elements may have ::before or ::after text. Asking the browser costs more than the rest of a name, and most
// elements match no such rule.

import { callCount } from './cache.js';
import { shadowRoots } from './mutations.js';
import { matches } from './nodes.js';

/** @type {WeakMap<CSSStyleSheet, { rules: number, selectors: string[] | null }>} */
const sheetSelectors = new WeakMap();
/** For one call: a selector for the document's decorated elements; empty if it has none, null if any may be one. */
let decoratedSelector = /** @type {string | null} */ (null);
let decoratedInCall = -1;

/** @param {CSSRuleList} rules @returns {string[] | null} Null where the rules are too intricate to tell. */
function selectorsWithContent(rules, isNested = false) {
  const found = [];
  for (const rule of rules) {
    if (
      rule instanceof CSSStyleRule &&
      /:(before|after)/.test(rule.selectorText) &&
      !/^(|none|""|" ")$/.test(rule.style.content)
    ) {
      if (isNested) return null;
      found.push(
        rule.selectorText.replace(/(^|[\s>+~,])(?=::?(before|after))/g, '$1*').replace(/::?(before|after)\b/g, ''),
      );
    }
    const inner =
      rule instanceof CSSImportRule ? rule.styleSheet?.cssRules : /** @type {CSSGroupingRule} */ (rule).cssRules;
    const more = inner?.length ? selectorsWithContent(inner, isNested || rule instanceof CSSStyleRule) : [];
    if (!more) return null;
    found.push(...more);
  }
  return found;
}

/** With more selectors than this, matching them all is slower than asking the browser. */
const MAX_DECORATING_SELECTORS = 30;

/** @returns {string | null} */
function findDecoratedSelector() {
  const all = [];
  try {
    for (const sheet of [...document.styleSheets, ...Array.from(document.adoptedStyleSheets ?? [])]) {
      let known = sheetSelectors.get(sheet);
      if (known?.rules !== sheet.cssRules.length) {
        sheetSelectors.set(
          sheet,
          (known = { rules: sheet.cssRules.length, selectors: selectorsWithContent(sheet.cssRules) }),
        );
      }
      if (!known.selectors || all.length + known.selectors.length > MAX_DECORATING_SELECTORS) return null;
      all.push(...known.selectors);
    }
    if (all.length) matches(document.documentElement, all.join());
    return all.join();
  } catch {
    // A sheet from another origin cannot be read.
    return null;
  }
}

/** @param {Element} element @returns {boolean} */
export function mayHaveGeneratedText(element) {
  if (shadowRoots.size) return true;
  if (decoratedInCall !== callCount) [decoratedSelector, decoratedInCall] = [findDecoratedSelector(), callCount];
  return decoratedSelector === null || (decoratedSelector !== '' && matches(element, decoratedSelector));
}
