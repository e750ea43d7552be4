// Leads `navigator.clipboard` to the task's own clipboard, which the page script serves.

import { apply, dispatch, wrap } from './wrap.js';

/** @param {Protocol.ClipboardItem[] | null} items Null to read. @returns {boolean} Whether the page script took the call. */
const offer = (items) =>
  !apply(dispatch, window, [
    new CustomEvent('tabhand-clipboard', { cancelable: true, detail: items ? JSON.stringify(items) : '' }),
  ]);

/** @param {string} mime @param {Blob} blob @returns {Promise<Protocol.ClipboardItem>} */
async function itemOf(mime, blob) {
  if (mime.startsWith('text/')) return { mime, data: await blob.text(), isBase64: false };
  const bytes = Array.from(new Uint8Array(await blob.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return { mime, data: btoa(bytes.join('')), isBase64: true };
}

/** @returns {Protocol.ClipboardItem[] | null} Null while a person has the page. */
function held() {
  let items = null;
  const take = (/** @type {Event} */ event) => (items = JSON.parse(/** @type {CustomEvent} */ (event).detail));
  addEventListener('tabhand-clipboard-holds', take);
  offer(null);
  removeEventListener('tabhand-clipboard-holds', take);
  return items;
}

export function divertClipboard() {
  const owner = window.Clipboard?.prototype ?? {};
  wrap(owner, 'writeText', (native, self, args) =>
    offer([{ mime: 'text/plain', data: `${args[0]}`, isBase64: false }])
      ? Promise.resolve()
      : apply(native, self, args),
  );
  wrap(owner, 'write', async (native, self, args) => {
    const [first] = /** @type {ClipboardItem[]} */ (args[0]);
    const items = await Promise.all((first?.types ?? []).map(async (mime) => itemOf(mime, await first.getType(mime))));
    return offer(items) ? undefined : apply(native, self, args);
  });
  // The browser is asked first, since it decides whether the page may read.
  wrap(owner, 'readText', async (native, self, args) => {
    const [shared, items] = [await apply(native, self, args), held()];
    return items ? (items.find((item) => item.mime === 'text/plain')?.data ?? '') : shared;
  });
  wrap(owner, 'read', async (native, self, args) => {
    const [shared, items] = [await apply(native, self, args), held()];
    const blob = (/** @type {Protocol.ClipboardItem} */ { mime, data, isBase64 }) =>
      new Blob([isBase64 ? Uint8Array.from(atob(data), (each) => each.charCodeAt(0)) : data], { type: mime });
    if (!items) return shared;
    return items.length ? [new ClipboardItem(Object.fromEntries(items.map((item) => [item.mime, blob(item)])))] : [];
  });
}
