// What an observation adds to its walk so that a diff holds the news and no more.

import { LIVE } from '../dom/flags.js';
import { isConnected } from '../dom/nodes.js';
import { missedMessages } from '../rules/messages.js';
import { records, sharesView, signatureOf } from '../identity/records.js';

/** @import { NodeRecord } from '../identity/records.js' */
/** @import { RawNode, Writer } from './writer.js' */

/** For a control that is a redrawing, the id of the first of its line. @type {WeakMap<NodeRecord, number>} */
const origins = new WeakMap();

/** @param {NodeRecord[]} all @returns {Map<string, NodeRecord | null>} By meaning; null where several share one. */
function bySignature(all) {
  const found = new Map();
  for (const record of all) {
    const signature = signatureOf(record);
    found.set(signature, found.has(signature) || record.hasTwin ? null : record);
  }
  return found;
}

/**
 * Marks each control that the page has drawn again as it was. A ref to the earlier one leads to it, so it is no news.
 * @param {[Element, RawNode][]} controls Of this walk.
 * @param {[Element, RawNode][]} earlier Of the last.
 */
export function markRedrawn(controls, earlier) {
  const recordsOf = (/** @type {[Element, RawNode][]} */ some) =>
    some.flatMap(([, node]) => records.get(node.id) ?? []);
  const lost = bySignature(recordsOf(earlier.filter(([element]) => !isConnected(element))));
  for (const [signature, record] of lost.size ? bySignature(recordsOf(controls)) : []) {
    const was = lost.get(signature);
    if (record && was && record.born > was.seen && sharesView(record, was)) {
      origins.set(record, origins.get(was) ?? was.id);
    }
  }
  for (const [, node] of controls) {
    const record = records.get(node.id);
    const origin = record && origins.get(record);
    if (origin) node.details = { ...node.details, origin };
  }
}

/** @param {Writer} out @param {RawNode[]} earlier The nodes of the last walk. */
export function writeMissedMessages(out, earlier) {
  const wasShown = (/** @type {string} */ text) =>
    earlier.some(({ role, name }) => role === 'text' && name.length > text.length / 2 && text.includes(name));
  for (const { text, isAlert } of missedMessages(wasShown)) {
    out.add(isAlert ? 'alert' : 'status', text, LIVE).details = { gone: true };
  }
}
