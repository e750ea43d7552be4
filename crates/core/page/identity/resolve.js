// From a node id back to its element.

import { TICKING_MS, textChanges } from '../dom/mutations.js';
import { descend, firstElementOf, holds, isConnected, takesPart } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { isTicking, withoutClocks } from '../rules/clocks.js';
import { standInOf } from '../rules/stand-ins.js';
import { seemsClickable } from '../aria/clickable.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { findLabel, isDrawn } from './drawn.js';
import {
  currentRecords,
  identify,
  mentionOf,
  recordOf,
  records,
  sharesView,
  signatureOf,
  stillMeans,
} from './records.js';
import { differsOnlyInTime } from './recycling.js';
import { textOfRow } from './rows.js';

/** @import { NodeRecord } from './records.js' */

/**
 * @param {number} id Waits for the second tick of a counter in this node's row, since one alone may be a new record.
 */
export async function awaitSecondTick(id) {
  const context = records.get(id)?.context;
  const row = context?.kind !== 'loose' && context?.row.deref();
  const isUndecided = (/** @type {Element} */ source, /** @type {number} */ index) => {
    const changes = textChanges.get(source);
    const [was, now] = [context?.pieces[index] ?? '', row ? textOfRow(row).pieces[index] : ''];
    return changes?.count === 1 && performance.now() - changes.at < TICKING_MS && was !== now && !isTicking(source);
  };
  while (row && textOfRow(row).sources.some(isUndecided)) await nextFrame();
}

/** @param {NodeRecord} lost @returns {NodeRecord[]} The elements that now mean what a record did. */
function successorsOf(lost) {
  const found = /** @type {NodeRecord[]} */ ([]);
  for (const node of descend(document.documentElement, takesPart)) {
    if (!(node instanceof Element) || roleOf(node) !== lost.meaning.role) continue;
    if (!lost.meaning.role && lost.acts && !seemsClickable(node) && !(lost.meaning.name && !firstElementOf(node))) {
      continue;
    }
    const meaning = meaningOf(node, lost.meaning.role, lost.acts);
    if (withoutClocks(meaning.name) !== withoutClocks(lost.meaning.name) || meaning.near !== lost.meaning.near) {
      continue;
    }
    const record = recordOf(node, meaning, lost.acts);
    const row = record.context?.row.deref();
    const isSame =
      signatureOf(record) === signatureOf(lost) ||
      (meaning.name === lost.meaning.name &&
        meaning.icon === lost.meaning.icon &&
        record.link === lost.link &&
        row &&
        lost.context &&
        differsOnlyInTime(lost.context.pieces, row));
    // What a clickable box holds inherits its cursor, and is no second one.
    const isPart = found.some((outer) => holds(/** @type {Element} */ (outer.element.deref()), node));
    if (isSame && (lost.meaning.role || !isPart)) found.push(record);
  }
  return found;
}

/**
 * The element that an id names, if it still means what it did, or its one re-rendering.
 * @param {number} id
 * @returns {{ element: Element, record: NodeRecord }}
 */
export function resolve(id) {
  const record = records.get(id);
  if (!record) throw new Refusal('stale');
  if (isDrawn(record)) return { element: findLabel(record).picture.layers[0], record };
  const element = record.element.deref();
  const isThere = element && isConnected(element);
  const isCurrent = isThere && currentRecords.get(element) === record;
  // Names depend on what is displayed, so a hidden element cannot be compared; acting on it is refused anyway.
  if (
    isCurrent &&
    ((!takesPart(element) && !standInOf(element)) ||
      stillMeans(record, element, meaningOf(element, roleOf(element), record.acts)))
  ) {
    return { element, record };
  }
  const now = isThere ? mentionOf(identify(element)) : null;
  const successors = successorsOf(record);
  const [next] = successors;
  // An element that stood beside the lost one is its twin, not its re-rendering.
  const isCertain = successors.length === 1 && !record.hasTwin && next.born > record.seen && sharesView(next, record);
  if (!isThere && isCertain) return { element: /** @type {Element} */ (next.element.deref()), record: next };
  throw new Refusal('stale', { was: mentionOf(record), now, moved: isCertain ? mentionOf(next) : null });
}
