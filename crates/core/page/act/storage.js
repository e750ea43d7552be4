// Local storage and IndexedDB, which the core saves and restores.

import { askHooks } from '../dom/hooks.js';
import { readDatabases, writeDatabase } from './databases.js';

/** What local storage held when the core last asked. */
let reportedStorage = '';

/**
 * @param {{ always?: boolean }} request
 * @returns {Promise<Protocol.Stored | null>} Null if nothing changed, or if the document has no storage.
 */
export async function readStorage({ always }) {
  if (!/^https?:/.test(location.origin)) return null;
  try {
    const items = Object.keys(localStorage)
      .sort()
      .map((name) => ({ name, value: localStorage.getItem(name) ?? '' }));
    // Reading a database takes many turns of the page's thread, so it waits until the hooks have seen a write.
    const hasWritten = always || askHooks('written') === 'yes';
    const [text, hasSession] = [JSON.stringify([items, sessionStorage.length > 0]), sessionStorage.length > 0];
    if (text === reportedStorage && !hasWritten) return null;
    reportedStorage = text;
    /** @type {Set<string>} */
    const leftOut = new Set();
    const databases = hasWritten ? await readDatabases(leftOut) : null;
    return { origin: location.origin, localStorage: items, databases, hasSession, leftOut: [...leftOut] };
  } catch {
    // A sandboxed document may not even look.
    return null;
  }
}

/** @param {Protocol.WriteStorage} request @returns {Promise<string | null>} The database that could not be written. */
export async function writeStorage({ items, databases }) {
  for (const { name, value } of items) localStorage.setItem(name, value);
  for (const database of databases) {
    try {
      await writeDatabase(database);
    } catch {
      return String(database?.name);
    }
  }
  return null;
}
