// A cell of a grid that is drawn on a canvas. It is set as a person does: a click, the keys, and Enter.

import { focusedElement, matches } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { middleOf } from '../drawn/joining.js';
import { pictureOf } from '../drawn/picture.js';
import { cellAt } from '../drawn/sheets.js';
import { isDrawn } from '../identity/drawn.js';
import { records } from '../identity/records.js';
import { TEXT_FIELD_SELECTOR, isNativeField } from '../act/fields.js';
import { SELECT_ALL } from './entering.js';
import { judge } from './judge.js';
import { SETTLE, after, press } from './setting.js';

/** @import { Label } from '../drawn/joining.js' */
/** @import { Setting, Widget } from './setting.js' */

/** An editor may be loaded only when it is first needed. */
const EDITOR_FRAMES = 45;

/** @param {Setting} setting @returns {Label | null} Null unless its label stands in a grid. */
function cellOf({ target, field }) {
  const record = records.get(target.id);
  if (!isDrawn(record)) return null;
  const { label } = record.drawn;
  const isInGrid = pictureOf(field).parts.some((part) => Array.isArray(part) && part.flat().includes(label));
  return label.address || isInGrid ? label : null;
}

/** @param {Element} canvas @param {Label} cell @returns {string | null} What is drawn in its place now. */
function textAt(canvas, { address, box, em }) {
  const { sheet, labels } = pictureOf(canvas);
  if (address) return (sheet && cellAt(sheet, address)?.whole) ?? null;
  const isThere = (/** @type {Label} */ other) =>
    other.box.left < box.right &&
    other.box.right > box.left &&
    Math.abs(middleOf(other.box).y - middleOf(box).y) < em / 2;
  return labels.find(isThere)?.whole ?? '';
}

/** @returns {string | null} What the focused field holds, if the focus is in one. */
function typed() {
  const field = focusedElement();
  if (!field || !matches(field, TEXT_FIELD_SELECTOR)) return null;
  return isNativeField(field) ? field.value : field.textContent.trim();
}

/** @type {Widget} */
export const cell = {
  isDrawn: true,
  match: (canvas, { intent }) => (intent === 'type' || intent === 'fill' ? canvas : null),
  // The whole picture stands for its value, since the loop only asks whether that has changed.
  read: (canvas) => {
    const { sheet, labels } = pictureOf(canvas);
    return [...(sheet?.cells.values() ?? labels)].map(({ whole }) => whole).join('\n');
  },

  check(setting) {
    const { wish, text, target } = setting;
    if (!cellOf(setting)) throw new Refusal('notField', { target });
    if (wish.place !== 'whole' || wish.phrase !== null || /[\n\t]/.test(text)) {
      throw new Refusal('badValue', { target, example: 'its whole text, on one line' });
    }
  },

  async *moves(setting) {
    const { field, target, text } = setting;
    const label = /** @type {Label} */ (cellOf(setting));
    const focusedBefore = focusedElement();
    const heldBefore = typed();
    yield { move: 'click', id: target.id };
    // Keys must not go to a field that the click has left in focus, elsewhere on the page.
    if (heldBefore && !label.address && focusedElement() === focusedBefore && typed() === heldBefore) {
      throw new Refusal('notTaken', { target, holds: label.text });
    }
    const [first, ...rest] = text;
    yield first ? press([], first) : press(['Delete']);
    await after('work');
    for (let frame = 0; first && typed() === null && frame < EDITOR_FRAMES; frame++) await after('frame');
    // Without an editor, further keys would be the page's shortcuts.
    if (first && typed() === null && !label.address) throw new Refusal('notTaken', { target, holds: label.text });
    if (first) {
      // A cell that was already chosen may have opened with its old text.
      // One that has opened late may have missed the key.
      const isClean = [null, first.trim(), first].includes(typed()) || (first === '=' && !!typed()?.startsWith('='));
      yield isClean ? press([], rest.join('')) : press([SELECT_ALL], text);
      await after('frame');
      yield press(['Enter']);
    }
    yield SETTLE;
    await after('frame');
    const now = textAt(field, label);
    // A formula shows its result.
    if (text.startsWith('=') && now && now !== text) {
      return { as: 'typed', read: now === label.whole ? { is: 'unreadable' } : { is: 'other', text: now } };
    }
    return judge({ ...setting, was: label.whole }, { as: 'line', now });
  },
};
