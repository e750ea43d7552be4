// Text that is raised, lowered or struck out means something else than the same text on the line.

import { queryOne } from './nodes.js';

/** @typedef {'' | 'raised' | 'lowered' | 'struck'} Mark */

const ON_LINE = '0123456789+-\u2212=()';
/** Compatibility forms of the characters above, so that a search for the plain text still finds them. */
const SHIFTED = { raised: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾', lowered: '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎' };

/** @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @returns {Mark} */
export function markOf(element, tag, style) {
  // A footnote's link is told from the text by being a link.
  if ((tag === 'sup' || tag === 'sub') && !queryOne(element, 'a')) return tag === 'sup' ? 'raised' : 'lowered';
  return style.textDecorationLine.includes('line-through') ? 'struck' : '';
}

/** @param {string} text @param {Mark} mark @returns {string} As in `$12⁹⁹`, `H₂O`, `e^x` and `~~$40~~`. */
export function marked(text, mark) {
  const core = text.trim();
  if (!mark || !core) return text;
  const written = () => {
    if (mark === 'struck') return `~~${core}~~`;
    if (/^[\d+\-\u2212=(). ,]+$/.test(core)) {
      return [...core].map((each) => SHIFTED[mark][ON_LINE.indexOf(each)] ?? each).join('');
    }
    // The ending of an ordinal, a word or a sign reads the same on the line.
    if (!/^\p{L}$|^[\p{L}\d].*[\d+\-\u2212]|^\d/u.test(core)) return core;
    return (mark === 'raised' ? '^' : '_') + (core.length > 1 ? `(${core})` : core);
  };
  return text.replace(core, written);
}
