// Finds the file input of an upload, and reads back what it got.

import { action } from '../dom/action.js';
import { matches, queryAll } from '../dom/nodes.js';
import { offer, offeredElements } from '../dom/offered.js';
import { Refusal } from '../dom/refusal.js';
import { isDisabled } from '../aria/states.js';
import { mentionOf } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { aimed } from './aim.js';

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

/** @returns {{ multiple: boolean } | null} */
export function offerChooser() {
  offer(action.chooser ? [action.chooser] : []);
  const offered = action.chooser;
  action.chooser = null;
  filesAnnounced = 0;
  offered?.addEventListener('input', countFiles, true);
  return offered && { multiple: offered.multiple };
}

/** @returns {number} How many files the offered input was given. */
export function filesTaken() {
  const [input] = /** @type {HTMLInputElement[]} */ (offeredElements);
  return Math.max(filesAnnounced, input?.files?.length ?? 0);
}
