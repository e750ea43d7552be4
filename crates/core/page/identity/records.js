// Node ids. An id names one element with one meaning; when the meaning changes, the element gets a new id.

import { callCount, clearCaches } from '../dom/cache.js';
import { flushMutations } from '../dom/mutations.js';
import { attributeOf, closest, descend, isConnected, matches } from '../dom/nodes.js';
import { isTicking, withoutClocks } from '../rules/clocks.js';
import { meaningOf } from '../aria/meaning.js';
import { nameOf } from '../aria/names.js';
import { TEXT_ROLES, roleOf } from '../aria/roles.js';
import { differsOnlyUnderPointer, followContext } from './recycling.js';
import { contextIn, contextOf, linkTarget, rowTexts, rowsBeside, rowsOfValues } from './rows.js';

/** @import { Meaning } from '../aria/meaning.js' */
/** @import { Context } from './rows.js' */

/**
 * @typedef {object} NodeRecord
 * @property {number} id
 * @property {WeakRef<Element>} element
 * @property {Meaning} meaning
 * @property {boolean} acts Whether it was shown as something to act on, not only as a place.
 * @property {string} link
 * @property {Context | null} context
 * @property {Context | null} own Its own text, if it may be a row that is itself the control.
 * @property {string} url The page's address when it was last seen.
 * @property {number} born The call in which it was first seen.
 * @property {number} seen The last call in which it was seen.
 * @property {boolean} hasTwin Whether another element had the very same meaning.
 * @property {import('./drawn.js').Drawn} [drawn] For a label on a canvas, which is then its element.
 */

/** Tells this document from every other, including an earlier one at the same address. */
export let documentToken = '';
/** @type {Document | null} */
let knownDocument = null;
/** @type {Map<number, NodeRecord>} */
export const records = new Map();
/** @type {WeakMap<Element, NodeRecord>} */
export const currentRecords = new WeakMap();
/** For one call: records by their whole meaning. @type {Map<string, NodeRecord>} */
let recordsByMeaning = new Map();
let lastId = 0;
let sweepAt = 20000;
let callUrl = '';
/** A record of a removed element is kept this many calls, to follow a re-rendering. */
const KEPT_CALLS = 100;

/**
 * The first page of a frame or a pop-up can take over its blank document's window, and this script with it:
 * https://html.spec.whatwg.org/multipage/document-lifecycle.html#initialise-the-document-object
 * @returns {boolean} Whether the document is another than at the last call.
 */
export function noteDocument() {
  if (knownDocument === document) return false;
  [knownDocument, documentToken] = [document, crypto.getRandomValues(new Uint32Array(2)).join('-')];
  return true;
}

/** Drops what was worked out for the page as it was. Every call starts with it, and so does code that has waited. */
export function forgetReadings() {
  clearCaches('call');
  callUrl = location.href;
  flushMutations();
  for (const row of rowsOfValues.splice(0)) rowTexts.delete(row);
  recordsByMeaning = new Map();
  if (records.size < sweepAt) return;
  for (const record of records.values()) {
    const element = record.element.deref();
    const isLive = element && isConnected(element) && currentRecords.get(element) === record;
    if (!isLive && record.seen < callCount - KEPT_CALLS) records.delete(record.id);
  }
  sweepAt = Math.max(sweepAt, records.size * 2);
}

/**
 * @param {NodeRecord} record
 * @param {Element} element
 * @param {Meaning} now
 * @param {string | null} [href]
 * @returns {boolean} Updates the record if so.
 */
export function stillMeans(record, element, now, href = record.link && attributeOf(element, 'href')) {
  const { meaning } = record;
  if (meaning.role !== now.role || (record.link && record.link !== href)) return false;
  const isSameName =
    meaning.name === now.name ||
    (record.acts && differsOnlyInTimeAsName(meaning.name, now.name, element)) ||
    (record.own && differsOnlyUnderPointer(record.own, contextIn(element, 'row')));
  // Beside a name, the near text is only a hint, and may be a count that changes. A layout may hide it too.
  if (!isSameName || (!now.name && meaning.near && now.near && meaning.near !== now.near)) return false;
  const context = record.context && followContext(record.context, element);
  if (record.context && !context) return false;
  record.meaning = now;
  record.own &&= contextIn(element, 'row');
  record.context = context;
  return true;
}

/**
 * @param {string} before
 * @param {string} now
 * @param {Element} element
 * @returns {boolean} For a row that is itself the control.
 */
function differsOnlyInTimeAsName(before, now, element) {
  const rest = withoutClocks(now);
  if (
    rest !== withoutClocks(before) ||
    ![...descend(element)].some((node) => node instanceof Element && isTicking(node))
  ) {
    return false;
  }
  return /\p{L}/u.test(rest) && !rowsBeside(element).some((other) => withoutClocks(nameOf(other, true)) === rest);
}

/**
 * @param {NodeRecord} record
 * @param {NodeRecord} earlier With the same meaning.
 * @returns {boolean} Whether both belong to one view. A menu, and a link with a whole address, belong to every view.
 */
export function sharesView(record, earlier) {
  const element = record.element.deref();
  const isInMenu = !!element && !!closest(element, 'nav,[role=navigation]');
  return record.url === earlier.url || isInMenu || /^(\/|#\/.|https?:)/.test(record.link);
}

/** @param {NodeRecord} record @returns {string} */
export const signatureOf = ({ meaning, link, context }) =>
  [meaning.role, meaning.name, meaning.icon, meaning.near, link, ...(context?.pieces ?? [])].join('\n');

/**
 * @param {Element} element
 * @param {Meaning} meaning
 * @param {boolean} acts
 * @param {string | null} [href] Where the caller has read it already.
 * @returns {NodeRecord}
 */
export function recordOf(element, meaning, acts, href = meaning.role === 'link' ? attributeOf(element, 'href') : null) {
  let record = currentRecords.get(element);
  // A place and a control are named differently, so the record is compared as what it was made for.
  const isKnown =
    record &&
    stillMeans(record, element, record.acts === acts ? meaning : meaningOf(element, meaning.role, record.acts), href);
  if (record && isKnown && acts && !record.acts) Object.assign(record, { acts, meaning, context: contextOf(element) });
  if (!record || !isKnown) {
    // A link that leads somewhere is known by that, wherever it stands, unless a script may do something else.
    const link = linkTarget(href);
    const context = acts && (!link || (link[0] === '#' && !isAnchor(link))) ? contextOf(element) : null;
    record = {
      id: ++lastId,
      element: new WeakRef(element),
      meaning,
      acts,
      link,
      context,
      own:
        context && TEXT_ROLES.has(meaning.role) && !matches(element, '[aria-label]') ? contextIn(element, 'row') : null,
      url: '',
      born: callCount,
      seen: 0,
      hasTwin: false,
    };
    records.set(record.id, record);
    currentRecords.set(element, record);
  }
  record.seen = callCount;
  record.url = callUrl;
  if (record.context) {
    const signature = signatureOf(record);
    const twin = recordsByMeaning.get(signature);
    if (twin && twin !== record) twin.hasTwin = record.hasTwin = true;
    recordsByMeaning.set(signature, record);
  }
  return record;
}

/** @param {Element} element @param {Meaning} meaning @returns {NodeRecord} For a part of it that is no element. */
export function addRecord(element, meaning) {
  const blank = { acts: true, link: '', context: null, own: null, url: callUrl, hasTwin: false };
  const record = { ...blank, id: ++lastId, element: new WeakRef(element), meaning, born: callCount, seen: callCount };
  records.set(record.id, record);
  return record;
}

/** @param {string} fragment @returns {boolean} Whether it names a place in this document. */
const isAnchor = (fragment) => document.getElementById(fragment.slice(1)) !== null;

/**
 * How an element is named to the agent outside a snapshot.
 * @typedef {{ id: number, role: string, name: string, icon: string, near: string, row: string }} Mention
 */

/** @param {NodeRecord} record @returns {Mention} */
export function mentionOf({ id, meaning, context }) {
  const row =
    context && context.kind !== 'loose' ? context.pieces.filter((piece) => piece !== meaning.name).join(' ') : '';
  return { id, ...meaning, role: meaning.role || 'clickable', row };
}

/** @param {Element} element @returns {NodeRecord} Its record as something to act on, made if need be. */
export const identify = (element) => recordOf(element, meaningOf(element, roleOf(element), true), true);

/** @param {number} id @returns {Element | undefined} */
export const elementWithId = (id) => records.get(id)?.element.deref();
