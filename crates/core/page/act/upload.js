// Finds the file input of an upload, and reads back what it got.

import { action } from '../dom/action.js';
import { hookChannel, listening } from '../dom/hooks.js';
import { causedChanges, flushMutations } from '../dom/mutations.js';
import { isConnected, matches, pathsTo, queryAll } from '../dom/nodes.js';
import { offer, offeredElements } from '../dom/offered.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { isDisabled } from '../aria/states.js';
import { mentionOf, records } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { aimed } from './aim.js';
import { fireDrag } from './drag.js';

/** How many files the offered input held when it told the page, which may then empty it. */
let filesAnnounced = 0;

/** @param {Event} event */
function countFiles(event) {
  filesAnnounced = /** @type {HTMLInputElement} */ (event.currentTarget).files?.length ?? 0;
}

/**
 * @param {{ id: number }} request
 * @returns {Protocol.Ready<boolean>} Offers the file input that an element is or holds, if there is one.
 */
export function readyUpload({ id }) {
  const { element, record } = resolve(id);
  const inner = queryAll(element, 'input[type=file]');
  const input = matches(element, 'input[type=file]')
    ? element
    : element instanceof HTMLLabelElement
      ? element.control
      : inner.length === 1
        ? inner[0]
        : null;
  if (input && isDisabled(input)) throw new Refusal('disabled', { target: mentionOf(record) });
  const result = aimed({ element, record, scrolled: false });
  if (input instanceof HTMLInputElement && input.type === 'file') action.chooser = input;
  return { aimed: result, more: !!action.chooser };
}

/** @returns {Protocol.Chooser} Where the page asked for no file, an input of our own takes the files to be dropped. */
export function offerChooser() {
  const input = action.chooser ?? Object.assign(document.createElement('input'), { type: 'file', multiple: true });
  const drops = !action.chooser;
  offer([input]);
  action.chooser = null;
  filesAnnounced = 0;
  input.addEventListener('input', countFiles, true);
  return { multiple: input.multiple, folder: input.webkitdirectory, drops };
}

/** A folder is read in the background, after the browser has answered. */
const FOLDER_MS = 5000;

/** @returns {Promise<number>} How many files the offered input was given. */
export async function filesTaken() {
  const [input] = /** @type {HTMLInputElement[]} */ (offeredElements);
  const began = performance.now();
  while (input?.webkitdirectory && !filesAnnounced && performance.now() - began < FOLDER_MS) await nextFrame();
  return Math.max(filesAnnounced, input?.files?.length ?? 0);
}

/** @param {Protocol.On<Protocol.DropFiles>} request @returns {number} How many files the element took. */
export function dropFiles({ id }) {
  const zone = records.get(id)?.element.deref();
  const [input] = /** @type {HTMLInputElement[]} */ (offeredElements);
  if (!zone || !isConnected(zone)) return 0;
  const files = new DataTransfer();
  for (const file of input.files ?? []) files.items.add(file);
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
