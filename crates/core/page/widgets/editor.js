// An editor that is `contenteditable` or draws its own lines, and what only takes keys: a terminal or a canvas.

import { childrenOf, isConnected, matches, queryAll, textOf } from '../dom/nodes.js';
import { drawnLines } from '../aria/drawn-lines.js';
import { isEditor } from '../aria/roles.js';
import { widgetOf } from '../aria/widgets.js';
import { TEXT_FIELD_SELECTOR, isKeyTarget, isNativeField, textFieldOf, textIn } from '../act/fields.js';
import { KEY_EVENTS, armGuard } from '../act/guard.js';
import { breakSeal } from '../act/sealing.js';
import {
  SELECT_ALL,
  TO_END,
  beginEdit,
  checkWritable,
  dropSelection,
  enter,
  firstWay,
  guardKeys,
  isConsumed,
  moveCaretToEnd,
  strayOfKeys,
  takeFocus,
} from './entering.js';
import { isExact, judge } from './judge.js';
import { after } from './setting.js';

/** @import { Way } from './entering.js' */
/** @import { Reading } from './judge.js' */
/** @import { Moves, Setting, Widget } from './setting.js' */

/** What takes nothing but keys gets this many, which is some seconds' worth. */
const MAX_KEYS = 2000;

/** @param {Element} field @returns {boolean} */
const hasText = (field) => matches(field, TEXT_FIELD_SELECTOR) || isEditor(field);

/** @param {Element} field @returns {boolean} A terminal says that it takes one line at a time. */
const takesOnlyKeys = (field) => !hasText(field) || (isKeyTarget(field) && matches(field, '[aria-multiline=false]'));

/** @param {Element} field @returns {string | null} */
const read = (field) => (isConnected(field) && hasText(field) ? textIn(field) : null);

/** @param {Element} field @returns {boolean} Whether a paragraph holds a line break that should have ended it. */
const hasUnsplitParagraph = (field) =>
  [...queryAll(field, 'p')].some(
    (each) => textOf(each).includes('\n') && /^(pre|break)/.test(getComputedStyle(each).whiteSpace),
  );

/**
 * Selects what the text replaces, or moves the caret to where it goes.
 * @param {Setting} setting
 * @param {boolean} byKeys Whether a selection that a script makes has been seen not to work.
 * @returns {Promise<string[]>} What only keys can do.
 */
async function placeCaret({ wish: { place }, field }, byKeys) {
  if (place === 'caret' || takesOnlyKeys(field)) return [];
  if (isKeyTarget(field)) return read(field) === '' ? [] : place === 'end' ? TO_END : [SELECT_ALL];
  // An editor may draw only the lines in sight, so only its own shortcut selects them all. In one block of many, and
  // where all is selected already, that shortcut would widen to every block.
  const blocks = [...childrenOf(field)].filter((each) => !getComputedStyle(each).display.startsWith('inline'));
  const needsKeys = place === 'whole' && (byKeys || blocks.length > 1);
  if (place === 'end' || needsKeys) moveCaretToEnd(field);
  else getSelection()?.selectAllChildren(field);
  // An editor learns of the selection by an event.
  await after('frame');
  return needsKeys ? [SELECT_ALL] : [];
}

/** @param {Setting} setting @param {Way} way @param {string[]} chords @returns {Moves<Reading>} */
async function* fill(setting, way, chords) {
  const { field } = setting;
  // Where keys go to no field, the page may well answer the first by opening one.
  if (hasText(field)) guardKeys(field);
  else armGuard(KEY_EVENTS, () => true);
  yield* enter(setting, way, chords);
  const stray = strayOfKeys();
  await after(way === 'paste' || isKeyTarget(field) ? 'work' : 'frame');
  const { kind, box } = widgetOf(field);
  const isPartial = kind === 'editor' && !!box && drawnLines(box).isPartial;
  const as = takesOnlyKeys(field) ? 'keys' : isKeyTarget(field) ? 'code' : 'lines';
  return { as, now: read(field), isPartial, stray, isConsumed: isConsumed(setting) };
}

/** @param {Setting} setting @returns {Way} */
function wayInto(setting) {
  const { wish, field, text } = setting;
  if (wish.secret || !isKeyTarget(field)) return firstWay(setting);
  if (!takesOnlyKeys(field)) return 'paste';
  return text.length <= MAX_KEYS ? 'keys' : firstWay(setting);
}

/** @type {Widget} */
export const editor = {
  match(element, { place }) {
    const field = textFieldOf(element);
    if (field) return isNativeField(field) && !isKeyTarget(field) ? null : field;
    return place === 'caret' || matches(element, ':is(canvas,[role=application])[tabindex]') ? element : null;
  },
  read,
  check: checkWritable,
  takesSecrets: true,

  async *moves(setting) {
    const { wish, field, text } = setting;
    if (wish.place === 'whole') breakSeal(field);
    yield* takeFocus(setting);
    const was = (setting.was = read(field));
    const endEdit = beginEdit(field);
    const chords = await placeCaret(setting, false);
    const replaces = wish.place === 'whole' && !takesOnlyKeys(field);
    // A long document may begin with the very lines that are drawn.
    if (replaces ? was === text && !wish.secret && (!chords.length || !text) : !text) {
      if (replaces) dropSelection(field);
      return { as: 'typed', read: { is: 'same' } };
    }
    const way = wayInto(setting);
    let reading = yield* fill(setting, way, chords);
    // The editor may have indented or completed the text, or have kept to its own idea of the selection.
    const isAmiss = !isExact(setting, reading) || hasUnsplitParagraph(field);
    const hasTaken = reading.as === 'lines' && !!reading.now && reading.now !== was && !reading.stray;
    if (replaces && isAmiss && hasTaken && !wish.secret) {
      reading = yield* fill(setting, 'paste', await placeCaret(setting, true));
    }
    endEdit();
    if (replaces && reading.now === was) dropSelection(field);
    return judge(setting, reading);
  },
};
