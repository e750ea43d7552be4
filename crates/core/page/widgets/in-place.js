// A cell of a table that shows only text until a click or a double click puts a field in its place.

import { action } from '../dom/action.js';
import { meets } from '../dom/geometry.js';
import { FIELD_SELECTOR, floatingElements, updateIndex } from '../dom/mutations.js';
import { climb, closest, focusedElement, holds, isConnected, matches, rectOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isSeen } from '../model/sight.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { standInOf } from '../rules/stand-ins.js';
import { CELL_SELECTOR, CONTROL_SELECTOR } from '../aria/roles.js';
import { isReadOnly } from '../aria/states.js';
import { identify } from '../identity/records.js';
import { causedSince } from '../act/caused.js';
import { TEXT_FIELD_SELECTOR, textIn } from '../act/fields.js';
import { emOf, renderedParts } from '../act/parts.js';
import { isSameLabel, judge } from './judge.js';
import { List } from './list.js';
import { matchOptions, textsOfOption } from './options.js';
import { chooseFrom } from './picker.js';
import { SETTLE, after, click, press } from './setting.js';

/** @import { Moves, Setting, Widget } from './setting.js' */

const EDITOR_SELECTOR = `${FIELD_SELECTOR},${TEXT_FIELD_SELECTOR}`;
const LIST_SELECTOR = 'select,[role=combobox]';
/** A click would use these, or they have a widget of their own. */
const USED_SELECTOR = `:is(${CONTROL_SELECTOR},${EDITOR_SELECTOR},[aria-haspopup],[aria-expanded]):not(${CELL_SELECTOR})`;

/** @param {Element} cell @returns {string} */
const textOfCell = (cell) => joinTexts([...shownTexts(cell)]);

/** @param {Element} field @returns {boolean} */
const shows = (field) => isConnected(field) && matches(field, EDITOR_SELECTOR) && (isSeen(field) || !!standInOf(field));

/** @param {Element} field @param {DOMRect} place @param {string | null} was @returns {boolean} */
function standsFor(field, place, was) {
  const rect = rectOf(closest(field, CELL_SELECTOR) ?? field);
  if (Math.max(Math.abs(rect.left - place.left), Math.abs(rect.top - place.top)) < emOf(field) / 2) return true;
  // A large one is moved to fit the screen. A form for the whole row may lie there too, with another cell's field.
  updateIndex();
  const box = climb(field, (each) => floatingElements.has(each));
  const isAlone =
    !!box && !closest(box, ':modal,[aria-modal=true]') && renderedParts(box, EDITOR_SELECTOR).length === 1;
  return isAlone && meets(rect, place) && textIn(field) === was;
}

/**
 * A click may open a whole row and focus another cell's field, so the focus alone says nothing.
 * @param {Setting} setting
 * @param {DOMRect} place Where the cell was, since it may have been drawn again.
 * @returns {Element | null} Itself, the one field in it, or the focused one that was laid on it.
 */
function editorOf({ field: cell, was }, place) {
  if (shows(cell)) return cell;
  const inner = isConnected(cell) ? renderedParts(cell, EDITOR_SELECTOR).filter(shows) : [];
  const focused = focusedElement();
  if (inner.length === 1) return inner[0];
  if (inner.length || !focused || !matches(focused, EDITOR_SELECTOR) || !isSeen(focused)) return null;
  return !(isConnected(cell) && closest(focused, CELL_SELECTOR)) && standsFor(focused, place, was) ? focused : null;
}

/** @param {Element} editor @param {Element} cell @returns {Moves} Ends the edit, by the first way that the page takes. */
async function* commit(editor, cell) {
  // Enter would submit a form, open a list, or begin a line.
  const takesEnter =
    (editor instanceof HTMLInputElement ? !editor.form : !holds(cell, editor)) &&
    !matches(editor, `${LIST_SELECTOR},[aria-haspopup]`);
  yield SETTLE;
  // Tab comes last, since it may open the next cell.
  for (const way of takesEnter ? ['Enter', 'blur', 'Tab'] : ['blur', 'Tab']) {
    if (!shows(editor) || !(editor instanceof HTMLElement)) break;
    editor.focus({ preventScroll: true });
    if (way === 'blur') editor.blur();
    else if (focusedElement() === editor) yield press([way]);
    yield SETTLE;
  }
  await after('frame');
}

/** @param {List} list Knows what showed before the cell was opened. @param {Element} editor @returns {Moves<Protocol.Held>} */
async function* edit(list, editor) {
  const { setting } = list;
  const { field: cell, wish, text, target, was } = setting;
  if (wish.values.length !== 1) throw new Refusal('oneValue', { target });
  const mayHaveList = matches(editor, 'input') && (wish.intent === 'select' || isReadOnly(editor)) && isConnected(cell);
  const isOpen = matches(editor, '[role=combobox][aria-expanded=true]') || (mayHaveList && list.options().length > 0);
  const intent = wish.intent === 'select' && (isOpen || matches(editor, LIST_SELECTOR)) ? 'select' : 'fill';
  // A list that opens with its field may lie over it.
  const held = yield* isOpen
    ? chooseFrom(list.handedTo({ ...setting, element: editor, field: editor, wish: { ...wish, intent } }))
    : setting.set(editor, text, intent);
  setting.meanwhile = held;
  yield* commit(editor, cell);
  // A row with its own Save button keeps its fields, and the reply shows them.
  if (held.as === 'toggled' || (shows(editor) && holds(cell, editor))) return held;
  const now = isConnected(cell) ? textOfCell(cell) : null;
  if (held.as !== 'chosen') return judge(setting, { as: 'line', now });
  if (now === was && now && !isSameLabel(now, held.labels[0])) throw new Refusal('reverted', { target, value: now });
  return held;
}

/** @type {Widget} */
export const inPlace = {
  match(element, { intent, place, phrase }) {
    const cell = closest(element, CELL_SELECTOR);
    if (!cell || intent === 'upload' || place !== 'whole' || phrase !== null) return null;
    const isBare = !renderedParts(cell, USED_SELECTOR).length && !matches(cell, ':read-write,[aria-haspopup]');
    // A table that lays out a page has cells too, with more in them than the target.
    return isBare && textOfCell(element) === textOfCell(cell) ? cell : null;
  },
  read: textOfCell,
  takesSeveral: true,

  check({ field, wish, target }) {
    if (!wish.values.length) throw new Refusal('badValue', { target, example: 'at least one value' });
    if (closest(field, '[aria-readonly]')?.ariaReadOnly === 'true') throw new Refusal('readOnly', { target });
  },

  async *moves(setting) {
    const { field: cell, element, wish, text, target, was } = setting;
    const [list, place] = [new List(setting), rectOf(cell)];
    const offersChoice = () =>
      wish.intent !== 'type' &&
      isConnected(cell) &&
      (list.isOpen() || matchOptions(list.options(), textsOfOption, text).length > 0);
    setting.meanwhile = null;
    if (list.wasOpen && offersChoice()) return yield* chooseFrom(list);
    yield click(element);
    list.isClicked = true;
    // A cell that a click has used, such as a counter, must not be used twice more.
    const isUsed = !isConnected(cell) || textOfCell(cell) !== was || !!causedSince(action.start)?.writes.length;
    if (!isUsed && !editorOf(setting, place) && !offersChoice()) {
      yield { move: 'doubleClick', id: identify(isConnected(element) ? element : cell).id };
    }
    const editor = editorOf(setting, place);
    if (editor) return yield* edit(list, editor);
    if (offersChoice()) return yield* chooseFrom(list);
    throw wish.intent === 'select'
      ? new Refusal('noOption', { target, value: text, several: false, options: [] })
      : new Refusal('notField', { target });
  },
};

/* Applies: a list on a click, a text field on a double click, and a page that takes the text back
<table><tr><th>Name<th>Status<th>Sum<tr><td ondblclick="edit(this, '<input>')">Ann
<td onclick="edit(this, '<select><option>Open<option>Paid</select>')">Open<td ondblclick="edit(this, '<input>', true)">12</table>
<script>window.edit = (cell, html, isFixed) => { if (cell.firstElementChild) return;
const was = cell.textContent.trim(); cell.innerHTML = html; const field = cell.firstChild; field.value = was; field.focus();
const end = () => { field.onblur = null; cell.textContent = isFixed ? was : field.value };
field.onblur = end; field.onkeyup = (event) => event.key === 'Enter' && end() }</script>
> select css=td:nth-child(2) <- Paid
= Ann | Paid | 12
> type css=td:nth-child(1) <- Anna
= Anna | Paid | 12
> type css=td:nth-child(3) <- 15
= did not take the text
*/

/* Applies: a cell that becomes editable itself
<table><tr><th>Name<th>Town<tr><td>Ann<td onclick="contentEditable = true, focus()" onblur="contentEditable = false">Oslo</table>
> type css=td:nth-child(2) <- Lima
= Ann | Lima
*/

/* Does not apply: a cell that counts clicks gets no double click
<table><tr><th>Name<th>Votes<tr><td>Ann<td onclick="textContent++">4</table>
> type css=td:nth-child(2) <- 9
= partly done
> whole
= Ann | 5
*/

/* Does not apply: a form for the whole row, whose first field is another cell's
<table><tr><td>Ann<td onclick="row.hidden = false, row.firstChild.focus()">Oslo</table>
<div id=row hidden style="position: fixed; top: 0"><input value=Ann><input value=Oslo></div>
> type css=td:nth-child(2) <- Lima
! Lima
= partly done
*/

/* Does not apply: a cell that opens nothing, one that opens a field elsewhere, and one that holds a button
<input id=search aria-label=Search><table><tr><td>Ann<td onclick="search.focus()">Bob<td><button onclick="this.append('d')">Delete</button></table>
> type css=td:nth-child(1) <- Anna
= takes no text
> type css=td:nth-child(2) <- Bert
= takes no text
> type css=td:nth-child(3) <- Cleo
= not done
> whole
! Bert
! Deleted
*/
