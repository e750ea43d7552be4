// Runs in the browser's own PDF viewer, which holds the file as the page got it. Asking the server again could repeat
// a POST, or use up a link that works once.

/* exported fileInViewer */

/**
 * @typedef {object} Viewer Chromium's:
 *   https://source.chromium.org/chromium/chromium/src/+/main:chrome/browser/resources/pdf/controller.ts
 * @property {string} loadState_
 * @property {boolean} showPasswordDialog_
 * @property {(event: { detail: { password: string } }) => void} onPasswordSubmitted_
 * @property {{ getSaveDataBlock?: (kind: string, offset: number, size: number) => Promise<Block> }} currentController
 */
/** @typedef {{ dataToSave: ArrayBuffer, totalFileSize: number }} Block */
/**
 * @typedef {object} Application That of PDF.js, in Firefox and WebKitGTK:
 *   https://github.com/mozilla/pdf.js/blob/master/web/app.js
 * @property {{ promise: Promise<{ getData: () => Promise<Uint8Array<ArrayBuffer>> }> } | null} pdfLoadingTask
 */
/** @typedef {{ file: Blob } | { state: 'loading' | 'locked' | 'damaged' | 'withheld' | 'large' }} Found */

/** Chromium gives no more at once. */
const MAX_BLOCK_BYTES = 16_000_000;

/** Neither viewer tells when it has tried a password. */
const UNLOCK_MS = 4000;

/** @param {() => unknown} isOpen @returns {Promise<void>} */
async function unlocked(isOpen) {
  for (const end = Date.now() + UNLOCK_MS; !(await isOpen()) && Date.now() < end;) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** @param {Viewer} viewer @param {number} limit @param {string} password @returns {Promise<Found>} */
async function fromChromium(viewer, limit, password) {
  if (viewer.showPasswordDialog_ && password) {
    viewer.onPasswordSubmitted_({ detail: { password } });
    await unlocked(() => viewer.loadState_ === 'success');
  }
  if (viewer.showPasswordDialog_ && viewer.loadState_ !== 'success') return { state: 'locked' };
  if (viewer.loadState_ !== 'success') return { state: viewer.loadState_ === 'failed' ? 'damaged' : 'loading' };
  // Its other method, `save`, downloads the file again.
  const controller = viewer.currentController;
  if (!controller.getSaveDataBlock) return { state: 'withheld' };
  const { dataToSave, totalFileSize } = await controller.getSaveDataBlock('ORIGINAL', 0, 0);
  if (totalFileSize > limit) return { state: 'large' };
  let file = new Blob([dataToSave]);
  while (file.size < totalFileSize) {
    const size = Math.min(MAX_BLOCK_BYTES, totalFileSize - file.size);
    file = new Blob([file, (await controller.getSaveDataBlock('ORIGINAL', file.size, size)).dataToSave]);
  }
  return { file };
}

/** @param {Application} application @param {string} password @returns {Promise<Found>} */
async function fromPdfJs({ pdfLoadingTask }, password) {
  const field = document.querySelector('#passwordDialog[open] input');
  if (field instanceof HTMLInputElement && password) {
    field.value = password;
    document.getElementById('passwordSubmit')?.click();
    await unlocked(() => Promise.race([pdfLoadingTask?.promise.catch(() => true), null]));
  }
  if (document.querySelector('#passwordDialog[open]')) return { state: 'locked' };
  try {
    const loaded = await Promise.race([pdfLoadingTask?.promise ?? null, null]);
    return loaded ? { file: new Blob([await loaded.getData()]) } : { state: 'loading' };
  } catch {
    return { state: 'damaged' };
  }
}

/**
 * @param {number} limit In bytes.
 * @param {number[]} letters The code points of a password, if the viewer may be given one.
 * @returns {Promise<string>} The file as a `data:` URL, or one word for why not.
 */
async function fileInViewer(limit, letters) {
  const password = String.fromCodePoint(...letters);
  const viewer = /** @type {Viewer | null} */ (/** @type {unknown} */ (document.querySelector('pdf-viewer')));
  const application = /** @type {Application | undefined} */ (Reflect.get(globalThis, 'PDFViewerApplication'));
  const found = await (viewer
    ? fromChromium(viewer, limit, password)
    : application && fromPdfJs(application, password));
  if (!found || 'state' in found) return found?.state ?? 'loading';
  if (found.file.size > limit) return 'large';
  const reader = new FileReader();
  reader.readAsDataURL(found.file);
  await new Promise((resolve) => (reader.onloadend = resolve));
  return String(reader.result);
}
