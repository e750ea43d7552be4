// formula: MathML is written on one line, as a person would type it. Libraries that draw a formula from boxes hide that
// drawing from screen readers and put the MathML beside it, so there the MathML stands for the drawing.

import {
  attributeOf,
  childCountOf,
  childrenOf,
  firstElementOf,
  isSaidText,
  parentOf,
  renderedChildren,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';

/** Deeper parts are written as their bare text, so that they cannot overflow the stack. */
const MAX_DEPTH = 40;
/** The drawing is a sibling of the MathML, or of its wrapper. */
const WRAPPERS = 2;

/** @param {string} part @returns {string} In brackets, unless it is one number, one name or in brackets already. */
const grouped = (part) => (/^([\p{L}\p{N}.,]*|.|\([^()]*\))$/u.test(part) ? part : `(${part})`);

/** @param {Element} element @returns {string} */
export function linearOf(element, depth = 0) {
  const tag = tagOf(element);
  if (/^(annotation|mphantom)/.test(tag)) return '';
  const text = () => tidy(textOf(element).replace(/[\u2061-\u2064]/g, ''));
  // The unseen operator that applies a function, as in `sin x`.
  if (textOf(element) === '\u2061') return ' ';
  if (tag === 'mo') return /^[=<>≤≥≈≠→]$/.test(text()) ? ` ${text()} ` : text();
  if (!firstElementOf(element) || depth > MAX_DEPTH) return text();
  const parts = [...childrenOf(element)].map((child) => linearOf(child, depth + 1));
  const [base, second, third] = [0, 1, 2].map((index) => grouped(tidy(parts[index] ?? '')));
  /** @type {Record<string, string>} */
  const forms = {
    mfrac: `${base}/${second}`,
    msup: `${base}^${second}`,
    mover: `${base}^${second}`,
    msub: `${base}_${second}`,
    munder: `${base}_${second}`,
    msubsup: `${base}_${second}^${third}`,
    munderover: `${base}_${second}^${third}`,
    msqrt: `√${grouped(parts.join(''))}`,
    mroot: `${base}^(1/${second})`,
    mtable: `[${parts.join('; ')}]`,
    mtr: parts.join(', '),
  };
  // What ends in a raised or lowered part must not run into the next.
  return Object.hasOwn(forms, tag) ? ` ${forms[tag]} ` : parts.join('');
}

/** @returns {Map<Element, Element>} Each formula, by the element whose place it takes. */
export function formulas() {
  const found = new Map();
  for (const math of document.getElementsByTagName('math')) {
    let [host, level] = [/** @type {Element | null} */ (math), 0];
    const isDrawing = (/** @type {Element} */ each) => attributeOf(each, 'aria-hidden') === 'true' && isSeen(each);
    const holdsOnlyBoth = (/** @type {Element} */ each) =>
      childCountOf(each) === 2 && [...childrenOf(each)].some(isDrawing) && !renderedChildren(each).some(isSaidText);
    while (host && level++ <= WRAPPERS && !holdsOnlyBoth(host)) host = parentOf(host);
    found.set(host && level <= WRAPPERS + 1 ? host : math, math);
  }
  return found;
}

/* Applies: MathML, alone and beside a drawing
<p>Take <math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac><mo>=</mo><msqrt><mi>x</mi></msqrt></math> now
<p><span><span style="position: absolute; clip: rect(0 0 0 0)"><math><semantics><msup><mn>10</mn><mn>3</mn></msup>
<annotation>source</annotation></semantics></math></span><span aria-hidden=true>10<span>3</span></span></span> mg
= text "Take (a+1)/2 = √x now"\ntext "10^3 mg"
*/

/* Does not apply: hidden MathML with no drawing
<p>Dose <span style="position: absolute; clip: rect(0 0 0 0)"><math><mn>99</mn></math></span>
! 99
*/
