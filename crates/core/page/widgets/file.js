// A file input, a button that opens a chooser, or a zone that files are dropped on.

import { action } from '../dom/action.js';
import { hookChannel, listening } from '../dom/hooks.js';
import { causedChanges, flushMutations } from '../dom/mutations.js';
import { isConnected, matches, pathsTo, queryAll } from '../dom/nodes.js';
import { offer } from '../dom/offered.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { isDisabled } from '../aria/states.js';
import { fireDrag } from '../act/drag.js';
import { BY_SCRIPT, SETTLE, click } from './setting.js';

/** @import { Widget } from './setting.js' */

const INPUT_SELECTOR = 'input[type=file]';
/** A folder is read in the background, after the browser has answered. */
const FOLDER_MS = 5000;

/** @param {Element} zone @param {FileList | null} given @returns {number} How many files it took. */
function drop(zone, given) {
  if (!isConnected(zone)) return 0;
  const files = new DataTransfer();
  for (const each of given ?? []) files.items.add(each);
  // Many pages cancel every drop on the document, only to keep the browser from opening the file.
  const holders = [...pathsTo([zone])].filter((each) => each !== document.documentElement && each !== document.body);
  const listens = holders.some((each) => listening.has(each) || matches(each, '[ondrop]'));
  fireDrag(zone, 'dragenter', files, null);
  const isOffered = !fireDrag(zone, 'dragover', files, null);
  flushMutations();
  const changes = causedChanges;
  fireDrag(zone, isOffered ? 'drop' : 'dragleave', files, null);
  flushMutations();
  return isOffered && (listens || !hookChannel || causedChanges !== changes) ? files.files.length : 0;
}

/** @param {Element} element @returns {element is HTMLInputElement} */
const isInput = (element) => matches(element, INPUT_SELECTOR);

/** @type {Widget} */
export const file = {
  match(element, { intent }) {
    if (intent !== 'upload') return intent === 'fill' && isInput(element) ? element : null;
    const inner = element instanceof HTMLLabelElement ? [element.control] : [...queryAll(element, INPUT_SELECTOR)];
    return inner.length === 1 && inner[0] && isInput(inner[0]) ? inner[0] : element;
  },
  read: (field) => (isInput(field) ? [...(field.files ?? [])].map(({ name }) => name).join() : null),
  takesSeveral: true,
  mayBeHidden: true,

  check({ field, target }) {
    if (isInput(field) && isDisabled(field)) throw new Refusal('disabled', { target });
  },

  async *moves(setting) {
    const { field } = setting;
    setting.meanwhile = { as: 'files', taken: 0 };
    if (!isInput(field)) yield click(field);
    const chooser = isInput(field) ? field : action.chooser;
    action.chooser = null;
    // Where the page asked for no file, an input of our own takes the files to be dropped.
    const input = chooser ?? Object.assign(document.createElement('input'), { type: 'file', multiple: true });
    offer([input]);
    // The page may empty its input as soon as it hears of the files.
    let announced = 0;
    input.addEventListener('input', () => (announced = input.files?.length ?? 0), { capture: true, once: true });
    setting.meanwhile = { as: 'files', taken: null };
    yield { move: 'files', chooser: { multiple: input.multiple, folder: input.webkitdirectory, drops: !chooser } };
    yield chooser ? SETTLE : BY_SCRIPT;
    if (!chooser) return { as: 'files', taken: drop(field, input.files) };
    const began = performance.now();
    while (input.webkitdirectory && !announced && performance.now() - began < FOLDER_MS) await nextFrame();
    return { as: 'files', taken: Math.max(announced, input.files?.length ?? 0) };
  },
};
