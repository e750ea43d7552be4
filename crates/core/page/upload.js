// Finds the file input of an upload, and reads back what it got.

/** How many files the offered input held when it told the page, which may then empty it. */
let filesAnnounced = 0;

/** @param {Event} event */
function countFiles(event) {
  filesAnnounced = /** @type {HTMLInputElement} */ (event.currentTarget).files?.length ?? 0;
}

/**
 * @param {{ id: number }} request
 * @returns {object} Offers the file input that an element is or holds, if there is one.
 */
function readyUpload({ id }) {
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
  if (input instanceof HTMLInputElement && input.type === 'file') chooser = input;
  return { aimed: result, more: !!chooser };
}

/** @returns {{ multiple: boolean } | null} */
function offerChooser() {
  offeredElements = chooser ? [chooser] : [];
  const offered = chooser;
  chooser = null;
  filesAnnounced = 0;
  offered?.addEventListener('input', countFiles, true);
  return offered && { multiple: offered.multiple };
}

/** @returns {number} How many files the offered input was given. */
function filesTaken() {
  const [input] = /** @type {HTMLInputElement[]} */ (offeredElements);
  return Math.max(filesAnnounced, input?.files?.length ?? 0);
}
