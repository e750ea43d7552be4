// A phrase in a field or an editor, which is selected, or replaced while the rest stays.

import { childrenOf, climb, descend, matches, parentOf, rectOf, takesPart, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { scrollBoxOf } from '../model/scrolling.js';
import { roleOf } from '../aria/roles.js';
import { isSecretField } from '../aria/values.js';
import { isVirtual } from '../observe/grids.js';
import { clipboardEvent } from '../act/clipboard.js';
import { isKeyTarget, isNativeField, textFieldOf, textIn } from '../act/fields.js';
import { SELECT_ALL, beginEdit, checkWritable, enter, guardKeys, strayOfKeys, takeFocus } from './entering.js';
import { judge, lettersOf } from './judge.js';
import { STANDING_SELECTOR } from './list.js';
import { after, press } from './setting.js';

/** @import { Moves, Setting, Widget } from './setting.js' */

/** An editor may drop keys that come faster than it draws, so its selection is read again after this many. */
const MAX_BURST = 64;

/** @param {string} text @param {string} phrase @returns {[number, number][]} Exactly, or else with any white space. */
function placesOf(text, phrase) {
  const literal = phrase.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const find = (/** @type {string} */ pattern) =>
    [...text.replaceAll('\u00a0', ' ').matchAll(new RegExp(pattern, 'g'))].map(
      ({ index, 0: found }) => /** @type {[number, number]} */ ([index, index + found.length]),
    );
  const exact = phrase ? find(literal) : [];
  return exact.length || !phrase.trim() ? exact : find(literal.trim().replace(/\s+/g, '\\s+'));
}

/** @param {Setting} setting @returns {string} */
const phraseOf = ({ wish, text }) => wish.phrase ?? text;

/** @param {Setting} setting @param {string} text @returns {[number, number]} Where its phrase is, if it is there once. */
function solePlace(setting, text) {
  const places = placesOf(text, phraseOf(setting));
  if (places.length === 1) return places[0];
  throw new Refusal('noPhrase', { target: setting.target, phrase: phraseOf(setting), count: places.length });
}

/** @param {Setting} setting Selects its phrase across any marks, such as bold words and links. */
function selectInMarkup(setting) {
  const isBlock = (/** @type {Element} */ each) => !getComputedStyle(each).display.startsWith('inline');
  const runs = /** @type {{ node: Text, start: number }[]} */ ([]);
  let [text, lastBlock] = ['', /** @type {Element | null} */ (null)];
  for (const node of descend(setting.field, (each) => takesPart(each) && !matches(each, '[aria-hidden=true]'))) {
    if (node instanceof HTMLBRElement) text += '\n';
    if (!(node instanceof Text)) continue;
    const block = climb(parentOf(node), isBlock);
    if (lastBlock && block !== lastBlock) text += '\n';
    runs.push({ node, start: text.length });
    [text, lastBlock] = [text + node.data, block];
  }
  const [from, to] = solePlace(setting, text);
  const first = runs.find(({ node, start }) => start + node.length > from) ?? runs[0];
  const last = runs.findLast(({ start }) => start < to) ?? first;
  const end = Math.min(to - last.start, last.node.length);
  getSelection()?.setBaseAndExtent(first.node, Math.max(from - first.start, 0), last.node, end);
  parentOf(first.node)?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
}

/** @param {Setting} setting @param {number} from @param {number} to */
function selectPart(setting, from, to) {
  const { field } = setting;
  if (!isNativeField(field)) selectInMarkup(setting);
  else if (field.selectionStart === null) field.select();
  else field.setSelectionRange(from, to);
}

/** @param {Element} field @returns {string | null} What it would copy, unless that has marks. No clipboard is used. */
function copiedFrom(field) {
  const event = clipboardEvent('copy', []);
  field.dispatchEvent(event);
  if (!isKeyTarget(field) && event.clipboardData?.types.includes('text/html')) return null;
  const own = isNativeField(field) ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : '';
  return (event.clipboardData?.getData('text/plain') || own).replaceAll('\r\n', '\n');
}

/** @param {Element} field @returns {Moves<string | null>} All of its text, which is then selected. */
async function* wholeTextOf(field) {
  yield press([SELECT_ALL]);
  await after('frame');
  return copiedFrom(field);
}

/** @param {Element} field @returns {boolean} Whether it may draw only the lines in sight, and leave room for the rest. */
function drawsPart(field) {
  if (isKeyTarget(field) || isNativeField(field)) return isKeyTarget(field);
  const box = scrollBoxOf(field, 'y');
  const isGap = (/** @type {Element} */ each) => !textOf(each) && rectOf(each).height > innerHeight / 2;
  return [...childrenOf(field)].some(isGap) || (!!box && isVirtual(box));
}

/**
 * Selects from the start of the text up to the phrase, by ever smaller steps, and then the phrase.
 * @param {Element} field
 * @param {number} start
 * @param {string} phrase
 * @returns {Moves<boolean>}
 */
async function* selectByKeys(field, start, phrase) {
  const extend = async function* (/** @type {string} */ key, /** @type {number} */ times) {
    yield press(Array(times).fill(`Shift+${key}`));
    await after('frame');
    return copiedFrom(field)?.length ?? 0;
  };
  yield press(['ArrowLeft']);
  // With nothing selected, an editor copies the caret's line.
  let at = start ? yield* extend('ArrowRight', 1) : 0;
  for (const [forth, back] of [
    ['PageDown', 'PageUp'],
    ['ArrowDown', 'ArrowUp'],
    ['ArrowRight', 'ArrowLeft'],
  ]) {
    for (let times = 1; times > 0 && at < start;) {
      const before = at;
      at = yield* extend(forth, times);
      const step = (at - before) / times;
      if (step <= 0) break;
      // Lines differ in length, so it stops a little short of what they have measured so far.
      times = Math.min(Math.floor((start - at) / step / (step > 1 ? 1.2 : 1)), MAX_BURST);
      for (let last = Infinity; at > start && at < last;) {
        last = at;
        at = yield* extend(back, Math.min(Math.ceil((at - start) / step), MAX_BURST));
      }
    }
  }
  if (start) yield press(['ArrowRight']);
  yield* extend('ArrowRight', [...new Intl.Segmenter().segment(phrase)].length);
  return copiedFrom(field) === phrase;
}

/** @type {Widget} */
export const phrase = {
  match(element, { intent, phrase, values }) {
    const field = textFieldOf(element);
    if (phrase !== null || !field) return field ?? (phrase === null ? null : element);
    if (intent !== 'select' || values.length !== 1 || roleOf(element) === 'combobox') return null;
    // An empty one has no phrase, and may suggest tags.
    if (!(field instanceof HTMLInputElement)) {
      return textIn(field) && !matches(element, STANDING_SELECTOR) ? field : null;
    }
    // A one-line field may just as well open a list.
    const opensList = matches(field, '[readonly],[list],[aria-haspopup],[aria-autocomplete],[aria-expanded]');
    const isPlain = field === element && field.selectionStart !== null && !opensList && !isSecretField(field);
    return isPlain && placesOf(field.value, values[0]).length ? field : null;
  },
  read: textIn,

  async check(setting) {
    const { wish, field, was, target } = setting;
    if (!textFieldOf(field)) throw new Refusal('notField', { target });
    // Whether a phrase is found would tell what a secret is.
    if (isSecretField(field)) throw new Refusal('sealed', { target });
    if (wish.phrase !== null) await checkWritable(setting);
    if (!drawsPart(field)) solePlace(setting, was ?? '');
  },

  async *moves(setting) {
    const { wish, field, target } = setting;
    yield* takeFocus(setting);
    guardKeys(field);
    const drawn = textIn(field) ?? '';
    const copied = drawsPart(field) ? yield* wholeTextOf(field) : null;
    // A copy that lacks what is drawn is not the whole text, and must not be pasted back as that.
    const isWhole = !!copied && lettersOf(copied).includes(lettersOf(drawn.split('\n').at(-2) ?? ''));
    const was = isWhole ? copied : drawn;
    if (copied !== null && (!isWhole || placesOf(was, phraseOf(setting)).length !== 1)) yield press(['ArrowLeft']);
    const [from, to] = solePlace(setting, was);
    const unselected = new Refusal('noPhrase', { target, phrase: phraseOf(setting), count: 1 });
    if (!isWhole && isKeyTarget(field)) throw unselected;
    const now = was.slice(0, from) + setting.text + was.slice(to);
    // An input for a number or an address lets no script select a part.
    const goesWhole = isWhole || (isNativeField(field) && field.selectionStart === null);
    if (!isWhole) selectPart(setting, from, to);
    await after('frame');
    if (wish.phrase === null) {
      if (isWhole && !(yield* selectByKeys(field, from, was.slice(from, to)))) throw unselected;
      setting.was = textIn(field);
      return { as: 'phrase', text: setting.text };
    }
    const endEdit = beginEdit(field);
    // No editor completes or indents a plain word, and a spreadsheet needs its keys.
    const way = isWhole ? 'paste' : /^[\p{L}\p{N} ]{0,80}$/u.test(setting.text) ? 'keys' : 'insert';
    yield* enter(goesWhole ? { ...setting, text: now } : setting, way, []);
    await after('work');
    const held = isWhole ? yield* wholeTextOf(field) : textIn(field);
    if (isWhole) yield press(['ArrowLeft']);
    endEdit();
    const as = field instanceof HTMLInputElement ? 'line' : 'lines';
    return judge({ ...setting, was, text: now }, { as, now: held, stray: strayOfKeys() });
  },
};
