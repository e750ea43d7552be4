// The ids of drawn labels. A canvas has no elements, so a label is known by its text and by the labels round it.

import { callCount } from '../dom/cache.js';
import { isConnected } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSeen } from '../model/sight.js';
import { middleOf } from '../drawn/joining.js';
import { pictureOf } from '../drawn/picture.js';
import { cellAt } from '../drawn/sheets.js';
import { addRecord, mentionOf, records } from './records.js';
import { withoutDigits } from './recycling.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { Label } from '../drawn/joining.js' */
/** @import { Picture } from '../drawn/picture.js' */
/** @import { NodeRecord } from './records.js' */

/**
 * @typedef {object} Drawn
 * @property {Label} label As it was last seen.
 * @property {number} twins How many other labels had its text.
 * @property {Label[]} anchors The nearest labels with a text of their own: in its row, and anywhere.
 * @property {Point} [shift] From the label to the shape that it names, if that is what is meant.
 *
 * @typedef {NodeRecord & { drawn: Drawn }} DrawnRecord
 */

/** A game may draw a new text in every frame, so only this many texts of a canvas keep their ids. */
const MAX_TEXTS = 20000;
const MAX_RECORDS_OF_TEXT = 4000;
/** For each canvas, by text or address. @type {WeakMap<Element, Map<string, DrawnRecord[]>>} */
const known = new WeakMap();
/** @type {WeakMap<Label[], { byText: Map<string, Label[]>, singles: Label[], anchors: Map<Label, Label[]> }>} */
const indexes = new WeakMap();

/** @param {Picture} picture */
function indexOf({ labels }) {
  let index = indexes.get(labels);
  if (index) return index;
  const all = labels.flatMap((label) => [label, ...(label.lines ?? [])]);
  const byText = Map.groupBy(all, ({ whole }) => whole);
  const singles = labels.filter(({ whole }) => byText.get(whole)?.length === 1);
  // A row's number stays when its record goes.
  const words = singles.filter(({ whole }) => /\p{L}/u.test(whole));
  indexes.set(labels, (index = { byText, singles: words.length ? words : singles, anchors: new Map() }));
  return index;
}

/** @param {Picture} picture @param {Label} label @returns {Label[]} */
function anchorsOf(picture, label) {
  const { singles, anchors } = indexOf(picture);
  if (anchors.has(label)) return anchors.get(label) ?? [];
  const { left, top, right, bottom } = label.box;
  const [found, distances] = [/** @type {Label[]} */ ([]), [Infinity, Infinity]];
  for (const other of singles) {
    const { box } = other;
    const down = Math.max(0, box.top - bottom, top - box.bottom);
    const distance = other === label ? Infinity : Math.max(0, box.left - right, left - box.right) + down;
    if (distance < distances[0]) [found[0], distances[0]] = [other, distance];
    if (!down && distance < distances[1]) [found[1], distances[1]] = [other, distance];
  }
  anchors.set(label, [...new Set(found)]);
  return anchors.get(label) ?? [];
}

/** @param {Label} label @param {Label} anchor @returns {Point} The way between them in ems, which a zoom leaves as it is. */
function wayTo(label, anchor) {
  const [from, to] = [middleOf(label.box), middleOf(anchor.box)];
  return { x: (to.x - from.x) / label.em, y: (to.y - from.y) / label.em };
}

/** @param {Point} one @param {Point} other @param {number} [slack] @returns {boolean} */
const isNear = (one, other, slack = 0.5) => Math.abs(one.x - other.x) <= slack && Math.abs(one.y - other.y) <= 0.5;

/** @param {Drawn} drawn @param {Picture} picture @param {Label} now With the same text. @returns {boolean} */
function isSame({ label, twins, anchors }, picture, now) {
  const { byText } = indexOf(picture);
  if (label.address) return label.whole === now.whole;
  const others = (byText.get(now.whole)?.length ?? 1) - 1;
  const isInPlace = isNear(wayTo(label, now), { x: 0, y: 0 });
  if (twins || (others && !isInPlace)) {
    const holds = (/** @type {Label} */ anchor) =>
      byText.get(anchor.whole)?.some((each) => isNear(wayTo(now, each), wayTo(label, anchor)));
    return anchors.length ? anchors.every(holds) : isInPlace && twins === others;
  }
  // It may move as it likes. But where another text has taken its neighbour's place, it belongs to that.
  const isReplaced = (/** @type {Label} */ anchor) => {
    const slack = (anchor.box.right - anchor.box.left) / label.em + 2;
    const heir = anchorsOf(picture, now).find((each) => isNear(wayTo(now, each), wayTo(label, anchor), slack));
    const isCounter = heir && picture.isMoving && withoutDigits(heir.whole) === withoutDigits(anchor.whole);
    return heir && !isCounter && !anchors.some(({ whole }) => whole === heir.whole);
  };
  return !anchors.some((anchor) => !byText.has(anchor.whole) && isReplaced(anchor));
}

/** @param {Picture} picture @param {Label} label @returns {Drawn} */
const drawnAs = (picture, label) => ({
  label,
  twins: label.address ? 0 : (indexOf(picture).byText.get(label.whole)?.length ?? 1) - 1,
  anchors: label.address ? [] : anchorsOf(picture, label),
});

/** @param {Picture} picture @param {Label} label @returns {DrawnRecord} */
export function recordOfLabel(picture, label) {
  const [canvas] = picture.layers;
  const byText = known.get(canvas) ?? new Map();
  known.set(canvas, byText);
  const key = label.address ? `\n${label.address}` : label.whole;
  /** @type {DrawnRecord[]} */
  const like = byText.get(key) ?? [];
  // An empty cell goes by its address.
  const near = (label.text && label.address) || '';
  const meaning = { role: near ? 'clickable' : 'text', name: label.text || (label.address ?? ''), icon: '', near };
  // One that this call has given to another label is taken.
  const isFree = (/** @type {DrawnRecord} */ each) => each.seen < callCount || each.drawn.label.box === label.box;
  const fits = (/** @type {DrawnRecord} */ each) =>
    records.has(each.id) && (label.address || isFree(each)) && isSame(each.drawn, picture, label);
  const old = like.findLast((each) => each.drawn.label === label && fits(each)) ?? like.findLast(fits);
  const drawn = drawnAs(picture, label);
  const record = Object.assign(old ?? addRecord(canvas, meaning), { meaning, seen: callCount, drawn });
  if (!old && like.push(record) > MAX_RECORDS_OF_TEXT) like.shift();
  byText.delete(key);
  byText.set(key, like);
  if (byText.size > MAX_TEXTS) byText.delete(byText.keys().next().value);
  return record;
}

/** @param {DrawnRecord} record @param {Point} shape @returns {NodeRecord} For the shape that its label names. */
export function recordOfShape({ element, drawn }, shape) {
  const { x, y } = middleOf(drawn.label.spot);
  const meaning = { role: 'clickable', name: '', icon: 'shape', near: drawn.label.text };
  const shift = { x: (shape.x - x) / drawn.label.em, y: (shape.y - y) / drawn.label.em };
  return Object.assign(addRecord(/** @type {Element} */ (element.deref()), meaning), { drawn: { ...drawn, shift } });
}

/** @param {DrawnRecord} record @returns {{ picture: Picture, label: Label }} Throws if it has gone, or is in doubt. */
export function findLabel(record) {
  const [canvas, { drawn }] = [record.element.deref(), record];
  const was = mentionOf(record);
  if (!canvas || !isConnected(canvas)) throw new Refusal('stale', { was });
  if (!isSeen(canvas)) throw new Refusal('hidden', { target: was });
  const picture = pictureOf(canvas);
  const { address, whole, box } = drawn.label;
  const cell = address && picture.sheet && cellAt(picture.sheet, address);
  if (address && !cell) throw new Refusal('hidden', { target: was });
  const like = cell ? [cell] : (indexOf(picture).byText.get(whole) ?? []);
  const [label, second] = like.filter((each) => isSame(drawn, picture, each));
  if (label && !second) {
    drawn.label = label;
    drawn.anchors = drawnAs(picture, label).anchors;
    return { picture, label };
  }
  const { x, y } = middleOf(box);
  const isThere = (/** @type {Label} */ { box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  const other = cell || picture.labels.find(isThere);
  throw new Refusal('stale', { was, now: other ? mentionOf(recordOfLabel(picture, other)) : null });
}

/** @param {DrawnRecord} record @returns {Box | null} Where on screen it would be, if the canvas is as it last was. */
export function screenBoxOf({ element, drawn: { label, shift } }) {
  const canvas = element.deref();
  if (!canvas || !isConnected(canvas)) return null;
  if (!shift) return pictureOf(canvas).toScreen(label.spot);
  const [x, y] = [middleOf(label.spot).x + shift.x * label.em, middleOf(label.spot).y + shift.y * label.em];
  const half = label.em / 4;
  return pictureOf(canvas).toScreen({ left: x - half, top: y - half, right: x + half, bottom: y + half });
}

/** @param {NodeRecord | undefined} record @returns {record is DrawnRecord} */
export const isDrawn = (record) => !!record?.drawn;
