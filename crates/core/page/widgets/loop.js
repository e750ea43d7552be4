// The page's half of the loop that sets any widget. The core asks for a move, makes it, and asks again.

import { action } from '../dom/action.js';
import { isConnected, matches } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { isDisabled } from '../aria/states.js';
import { isPasswordField, isSecretField } from '../aria/values.js';
import { identify, mentionOf } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { aimed } from '../act/aim.js';
import { reachField } from '../act/fields.js';
import { releaseGuard } from '../act/guard.js';
import { beginAction } from '../act/settle.js';
import { traceStep } from '../act/trace.js';
import { calendar } from './calendar.js';
import { cell } from './cell.js';
import { editor } from './editor.js';
import { file } from './file.js';
import { inPlace } from './in-place.js';
import { nativeValue } from './native-value.js';
import { number } from './number.js';
import { phrase } from './phrase.js';
import { picker } from './picker.js';
import { radios } from './radios.js';
import { segments } from './segments.js';
import { nativeSelect, suggestions } from './select.js';
import { MoveFailed } from './setting.js';
import { text } from './text.js';
import { toggle } from './toggle.js';

/** @import { Reached } from '../act/aim.js' */
/** @import { Moves, Setting, Widget } from './setting.js' */

/** The first that matches is used. @type {Record<string, Widget>} */
const WIDGETS = {
  cell,
  file,
  toggle,
  radios,
  nativeSelect,
  suggestions,
  phrase,
  inPlace,
  picker,
  segments,
  calendar,
  number,
  nativeValue,
  editor,
  text,
};

/** @param {Reached} reached @param {Protocol.Wish} wish @returns {Setting} */
function settingOf({ element, record }, wish) {
  const target = mentionOf(record);
  for (const [name, widget] of Object.entries(WIDGETS)) {
    const field = !!record.drawn === !!widget.isDrawn && widget.match(element, wish);
    if (!field) continue;
    traceStep('widget', record.id, name);
    const plain = { ...wish, place: /** @type {const} */ ('whole'), secret: null, phrase: null };
    return {
      widget,
      wish,
      text: wish.values[0] ?? '',
      element,
      field,
      target,
      was: widget.read(field),
      meanwhile: { as: 'typed', read: { is: 'interrupted' } },
      set: (part, value, intent = 'type') => setPart(part, { ...plain, intent, values: [value] }),
    };
  }
  throw new Refusal('notField', { target });
}

const TAKES_NO_TEXT =
  ':is(body,button,a,summary,[type=checkbox],[type=radio],[type=submit],[role=button]):not(:read-write,[role=combobox])';

/** @param {number} id @param {Protocol.Wish} wish @returns {Promise<[Setting, Reached]>} Nothing is changed yet. */
async function prepare(id, wish) {
  const found = { ...resolve(id), scrolled: false };
  // One key may be a shortcut. Of a longer text, a space would press the button.
  if (wish.place === 'caret' && [...(wish.values[0] ?? '')].length > 1 && matches(found.element, TAKES_NO_TEXT)) {
    throw new Refusal('noCaret');
  }
  const isHidden =
    !!found.record.drawn || Object.values(WIDGETS).some((each) => each.mayBeHidden && each.match(found.element, wish));
  const reached = isHidden || wish.place === 'caret' ? found : await reachField(id);
  const setting = settingOf(reached, wish);
  const { widget, field, target } = setting;
  if (!widget.mayBeHidden && isDisabled(field)) throw new Refusal('disabled', { target });
  if (!widget.takesSeveral && wish.values.length !== 1) throw new Refusal('oneValue', { target });
  if (wish.secret && !widget.takesSecrets) throw new Refusal('notForSecret');
  await widget.check?.(setting);
  return [setting, reached];
}

/** @param {Element} part @param {Protocol.Wish} wish @returns {Moves<Protocol.Held>} */
async function* setPart(part, wish) {
  const [setting] = await prepare(identify(part).id, wish);
  beginAction();
  try {
    return yield* setting.widget.moves(setting);
  } finally {
    releaseGuard();
  }
}

/** @param {Protocol.On<Protocol.Wish>} wish @returns {Promise<Protocol.Ready<Protocol.FirstTurn>>} */
export async function beginSetting(wish) {
  const [setting, reached] = await prepare(wish.id, wish);
  const kind = { isSecret: isSecretField(setting.field), isPassword: isPasswordField(setting.field) };
  const ready = aimed(reached);
  action.setting = { setting, moves: setting.widget.moves(setting) };
  return { aimed: ready, more: { ...kind, turn: await nextMove({ hasFailed: false }) } };
}

/** @param {Protocol.NextMove} request @returns {Promise<Protocol.Turn>} */
export async function nextMove({ hasFailed }) {
  const current = action.setting;
  if (!current) throw new Refusal('stale');
  const { setting, moves } = current;
  const end = (/** @type {Protocol.Held | null} */ held, /** @type {Protocol.Refusal | null} */ refusal) => {
    if (action.setting === current) action.setting = action.guard = null;
    traceStep(
      'judged',
      setting.target.id,
      refusal?.why ?? (held?.as === 'typed' ? held.read.is : (held?.as ?? 'failed')),
    );
    const hasChanged = !isConnected(setting.field) || setting.widget.read(setting.field) !== setting.was;
    return { move: /** @type {const} */ ({ move: 'end', refusal, hasChanged }), held };
  };
  try {
    const next = await (hasFailed ? moves.throw(new MoveFailed()) : moves.next());
    if (!next.done) traceStep('move', 'id' in next.value ? next.value.id : 0, next.value.move);
    return next.done ? end(next.value, null) : { move: next.value, held: setting.meanwhile };
  } catch (error) {
    if (error instanceof MoveFailed) return end(null, null);
    if (error instanceof Refusal) return end(null, /** @type {Protocol.Refusal} */ (error.facts));
    throw error;
  }
}
