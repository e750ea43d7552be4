// Local storage, which the core saves and restores.

/** What local storage held when the core last asked. */
let reportedStorage = '';

/**
 * @param {{ always?: boolean }} request
 * @returns {Protocol.OriginStorage | null} Null if nothing changed, or if the document has no storage.
 */
export function readStorage({ always }) {
  if (!/^https?:/.test(location.origin)) return null;
  try {
    const items = Object.keys(localStorage)
      .sort()
      .map((name) => ({ name, value: localStorage.getItem(name) ?? '' }));
    const text = JSON.stringify(items);
    if (text === reportedStorage && !always) return null;
    reportedStorage = text;
    return { origin: location.origin, localStorage: items };
  } catch {
    // A sandboxed document may not even look.
    return null;
  }
}

/** @param {{ items: { name: string, value: string }[] }} request @returns {null} */
export function writeStorage({ items }) {
  for (const { name, value } of items) localStorage.setItem(name, value);
  return null;
}
