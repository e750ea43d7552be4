// Writes the raw tree: a flat list of nodes in document order, with adjacent text merged.

import { ABOVE, BELOW, JOINED, LABEL, PARTIAL, SPACED } from '../dom/flags.js';
import { emOf } from '../dom/geometry.js';
import { marked } from '../dom/marks.js';
import { climb, firstElementOf, textOf } from '../dom/nodes.js';
import { folded, tidy, withoutZeroWidth } from '../dom/text.js';
import { standApart } from '../rules/word-gaps.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { identify, recordOf } from '../identity/records.js';
import { kindOfText } from './positions.js';

/** @import { Mark } from '../dom/marks.js' */
/** @import { Position } from './positions.js' */

/**
 * `More`, `Paint` and `Details` in the snapshot crate.
 * @typedef {'text' | 'table' | 'sheet' | 'chart' | 'gpu' | 'worker'} Paint
 * @typedef {'sideways' | 'wide' | 'beside' | 'clipped' | 'fading' | 'undrawn' | 'unloaded'} More
 * @typedef {{ value?: string, level?: number, icon?: string, near?: string, placeholder?: string, error?: string, href?: string,
 *   kind?: string, items?: number, total?: number, origin?: number, gone?: boolean,
 *   controls?: number, covers?: number, more?: More, text?: boolean, marker?: string, size?: [number, number], look?: number, paint?: Paint,
 *   position?: import('./positions.js').Position }} Details
 * @typedef {{ depth: number, role: string, name: string, flags: number, id: number, details: Details | undefined }} RawNode
 */

/** Stated in docs/security.md. A page past these is shown up to there, with a mark. */
const MAX_NODES = 300000;
export const MAX_CHARS = 8000000;

/** @param {Element} one @param {Element} other @returns {boolean} Whether its text is smaller by a tenth or more. */
const isSmaller = (one, other) => emOf(getComputedStyle(one)) < 0.9 * emOf(getComputedStyle(other));

/** @param {string} text Follows a number in a smaller font, and so is no part of that number. @returns {string} */
const withRaisedCents = (text) => text.replace(/^\d+/, (digits) => marked(digits, 'raised'));

/** @param {string} text @returns {string} With one pair of marks around neighbours that are struck out. */
const joinStruck = (text) => (text.includes('~~') ? text.replace(/(?<=[^~\s])~~(\s*)~~(?=[^~\s])/g, '$1') : text);

/** @param {RawNode} node @returns {unknown[]} As `RawNode` in the snapshot crate reads it. Names would double its size. */
export const packed = ({ depth, role, name, flags, id, details }) =>
  details ? [depth, role, name, flags, id, details] : id ? [depth, role, name, flags, id] : [depth, role, name, flags];

export class Writer {
  /** @param {string} needle Text that holds this gets an id. Folded; empty for none.
   * @param {boolean} [namesKinds] Whether texts of different kinds, such as a name and a price, are kept apart. */
  constructor(needle, namesKinds) {
    this.namesKinds = namesKinds;
    this.kind = '';
    /** @type {RawNode[]} */
    this.nodes = [];
    this.depth = 0;
    this.chars = 0;
    this.needle = needle;
    this.run = '';
    this.runFlags = 0;
    /** The elements that the run's text came from. @type {Element[]} */
    this.sources = [];
    /** One element may hold thousands of matches, and is read once. @type {Map<Element, boolean>} */
    this.holders = new Map();
    /** @type {Map<Element, number>} */
    this.matchIds = new Map();
    /** How the next node attaches to the last one: JOINED on one line, and SPACED. */
    this.joint = 0;
    /** @type {Mark} */
    this.mark = '';
    /** The element of the run's last text, unless a space has followed it. @type {Element | null} */
    this.lastSource = null;
    this.lastText = '';
    /** The readings above the run's words, which follow it so that its sentence stays whole. @type {string[]} */
    this.readings = [];
  }

  /** @returns {boolean} */
  isFull() {
    return this.nodes.length > MAX_NODES || this.chars > MAX_CHARS;
  }

  /** @param {string} text Not blank. @param {number} flags @param {Element} source */
  text(text, flags, source) {
    if (this.run && (flags ^ this.runFlags) & LABEL) this.flush();
    if (this.namesKinds) this.beginKind(kindOfText(source));
    // A run is on screen if any of it is.
    if (!this.run || !(flags & (ABOVE | BELOW))) this.runFlags = flags;
    const last = this.run && !this.mark && source !== this.lastSource ? this.lastSource : null;
    const joint = last ? this.lastText[this.lastText.length - 1] + text[0] : '';
    if (last && /^\d\d/.test(joint) && isSmaller(source, last)) this.run += withRaisedCents(text);
    else if (last && /^[\p{L}\p{N}:.,][\p{L}\p{N}\p{Sc}]/u.test(joint) && standApart(last, source)) {
      this.run += ` ${text}`;
    } else this.run += this.mark ? marked(text, this.mark) : text;
    this.lastSource = source;
    this.lastText = text;
    this.chars += text.length;
    if (this.needle) this.sources.push(source);
  }

  /** @param {string} kind */
  beginKind(kind) {
    if (kind && kind !== this.kind) this.flush();
    if (!this.run) this.kind = kind;
  }

  space() {
    this.lastSource = null;
    if (this.run) this.run += ' ';
    else this.joint |= SPACED;
  }

  breakLine() {
    if (this.run) this.flush();
    this.joint = 0;
  }

  flush() {
    if (!this.run) return;
    if (this.readings.length) this.run += ` (${this.readings.splice(0).join(' ')})`;
    const run = joinStruck(withoutZeroWidth(this.run));
    const text = tidy(run.length > MAX_CHARS ? run.slice(0, MAX_CHARS) : run);
    const node = this.nodeOf('text', text, this.runFlags | (run[0] !== text[0] ? SPACED : 0));
    if (this.needle && folded(text).includes(this.needle)) node.id = this.idOfMatch();
    if (this.kind) [node.id, node.details] = [0, { kind: this.kind }];
    this.nodes.push(node);
    this.run = '';
    if (this.needle) this.sources = [];
    this.joint = JOINED | (run.at(-1) !== text.at(-1) ? SPACED : 0);
  }

  /** @returns {number} The id of the smallest element that holds the needle in the current run. */
  idOfMatch() {
    const holdsNeedle = (/** @type {Element} */ element) => {
      if (!this.holders.has(element)) this.holders.set(element, folded(textOf(element)).includes(this.needle));
      return this.holders.get(element);
    };
    const holder =
      this.sources.findLast((each) => !firstElementOf(each) && holdsNeedle(each)) ??
      climb(this.sources[0], holdsNeedle) ??
      this.sources[0];
    const id = this.matchIds.get(holder) ?? identify(holder).id;
    this.matchIds.set(holder, id);
    return id;
  }

  /** @param {string} role @param {string} name @param {number} flags @returns {RawNode} */
  nodeOf(role, name, flags) {
    return { depth: this.depth, role, name, flags: flags | this.joint, id: 0, details: undefined };
  }

  /** @param {string} role @param {string} name @param {number} flags @returns {RawNode} */
  add(role, name, flags) {
    this.flush();
    const node = this.nodeOf(role, name, flags);
    this.nodes.push(node);
    this.chars += name.length + 20;
    this.joint = JOINED;
    return node;
  }

  /**
   * Says that the page holds more here than it shows. Several such places in a row get one line.
   * @param {More} more @param {Element} element @param {number} place
   */
  more(more, element, place) {
    this.breakLine();
    if (this.nodes.at(-1)?.details?.more === more) return;
    const node = this.add('more', '', place | (more === 'wide' ? 0 : PARTIAL));
    node.details = { more };
    if (more !== 'wide') node.id = recordOf(element, meaningOf(element, roleOf(element), false), false).id;
    this.breakLine();
  }

  /** What is written from here to `close` belongs to the last node. */
  open() {
    this.depth++;
    this.joint = this.nodes[this.nodes.length - 1].flags & (JOINED | SPACED);
  }

  close() {
    this.flush();
    this.depth--;
  }
}
