// Text whose layout matters: code, formulas, and the source of an XML document.

import { firstElementOf, queryAll, queryOne, renderedChildren, textOf } from '../dom/nodes.js';
import { isSaid, tidy } from '../dom/text.js';
import { decide } from '../model/trace.js';
import { linearOf } from '../rules/formulas.js';
import { meaningOf } from '../aria/meaning.js';
import { editorText } from '../aria/values.js';
import { recordOf } from '../identity/records.js';
import { LONG_TEXT } from './screen-edges.js';
import { MAX_CHARS } from './writer.js';

/** @import { Scope, Walk } from './walk.js' */
/** @import { Writer } from './writer.js' */

const CODE_CONTROLS = 'button,input,[role=button]';

/**
 * @param {Walk} walk
 * @param {Scope} scope Of a block of code.
 * @param {number} flags
 * @returns {boolean} False if it is an editor, or its links matter more than its spacing.
 */
export function writeCode(walk, scope, flags) {
  const { element, place, straddles } = scope;
  if (queryOne(element, 'textarea,[contenteditable]')) return false;
  const controls = queryAll(element, CODE_CONTROLS);
  const text = controls.length ? editorText(element, CODE_CONTROLS) : /** @type {HTMLElement} */ (element).innerText;
  const hasLinks = () => [...queryAll(element, 'a[href]')].some((link) => isSaid(textOf(link)));
  if (!walk.options.links && (hasLinks() || (straddles && text.length > LONG_TEXT))) return false;
  for (const control of walk.options.links ? [] : controls) walk.element(control, scope);
  const node = walk.out.add('code', text.slice(0, MAX_CHARS).replace(/\n$/, ''), place | flags);
  node.details = { kind: 'block' };
  if (flags) node.id = recordOf(element, meaningOf(element, '', false), false).id;
  return true;
}

/** @param {Walk} walk @param {Element} math @param {Scope} scope Of the element whose place it takes. */
export function writeFormula(walk, math, { element, place, flags, showsText }) {
  const text = tidy(linearOf(math));
  decide(element, 'formula');
  if (text && showsText !== false) walk.out.text(text, place | flags, element);
}

/** @returns {Element | null} The root of a document that the browser shows as a tree of tags. */
function xmlRoot() {
  if (!/^(application|text)\/(.*\+)?xml$/.test(document.contentType)) return null;
  // Chromium's viewer moves the source here.
  const kept = document.getElementById('webkit-xml-viewer-source-xml')?.firstElementChild;
  const root = document.documentElement;
  const isDrawn = /xhtml|svg|MathML/.test(root?.namespaceURI ?? '') || document.styleSheets.length > 0;
  return kept ?? (isDrawn ? null : root);
}

/** Indentation stops growing here, so that a deep document does not cost its depth on every line. */
const MAX_XML_INDENT = 40;

/** @param {Writer} out @returns {boolean} False unless the document is bare XML. */
export function writeXml(out) {
  const root = xmlRoot();
  if (!root) return false;
  const escaped = (/** @type {string} */ text) => text.replace(/&/g, '&amp;').replace(/</g, '&lt;');
  /** @type {[Node | string, number][]} */
  const stack = [[root, 0]];
  let text = '';
  for (let next; (next = stack.pop()) && text.length <= MAX_CHARS;) {
    const [node, depth] = next;
    let line = typeof node === 'string' ? node : node instanceof Text ? escaped(node.data.trim()) : '';
    if (node instanceof Element) {
      const attributes = [...node.attributes].map(
        ({ name, value }) => ` ${name}="${escaped(value).replace(/"/g, '&quot;')}"`,
      );
      const [start, end] = [`<${node.tagName}${attributes.join('')}`, `</${node.tagName}>`];
      line = firstElementOf(node)
        ? `${start}>`
        : textOf(node)
          ? `${start}>${escaped(textOf(node))}${end}`
          : `${start}/>`;
      if (firstElementOf(node)) {
        stack.push([end, depth]);
        for (const child of renderedChildren(node).reverse()) stack.push([child, depth + 1]);
      }
    }
    if (line) text += `${'  '.repeat(Math.min(depth, MAX_XML_INDENT))}${line}\n`;
  }
  out.add('code', text.trimEnd(), 0).details = { kind: 'block' };
  return true;
}
