// Local storage and IndexedDB, which the core saves and restores.

import { askHooks } from '../dom/hooks.js';
import { readDatabases, writeDatabase } from './databases.js';

/** How long a checkpoint waits for the databases. If they take longer, a later one brings them. */
const DATABASES_MS = 3000;

/** @typedef {{ databases: unknown[] | null, leftOut: string[] }} Databases */

/** What local storage held at the last checkpoint. */
let reportedStorage = '';
/** A reading that no checkpoint has reported yet. @type {Promise<Databases> | null} */
let reading = null;

/** @returns {Promise<Databases>} */
async function databasesNow() {
  /** @type {Set<string>} */
  const leftOut = new Set();
  const databases = await readDatabases(leftOut).catch(() => (leftOut.add('its databases'), null));
  return { databases, leftOut: [...leftOut] };
}

/** @returns {Protocol.Stored | null} Without databases. Null if the document has no storage. */
function storageNow() {
  if (!/^https?:/.test(location.origin)) return null;
  try {
    const items = Object.keys(localStorage)
      .sort()
      .map((name) => ({ name, value: localStorage.getItem(name) ?? '' }));
    const hasSession = sessionStorage.length > 0;
    return { origin: location.origin, localStorage: items, databases: null, hasSession, leftOut: [] };
  } catch {
    // A sandboxed document may not even look.
    return null;
  }
}

/** @returns {Promise<Protocol.Stored | null>} */
export async function wholeStorage() {
  const stored = storageNow();
  return stored && { ...stored, ...(await databasesNow()) };
}

/**
 * @param {Protocol.ReadStorage} request
 * @returns {Promise<Protocol.Stored | null>} Null if nothing changed, or if the document has no storage.
 */
export async function readStorage({ always }) {
  const stored = storageNow();
  if (!stored) return null;
  // Reading a database takes many turns of the page's thread, so it waits until the hooks have seen a write.
  const mustRead = askHooks('written') === 'yes' || always;
  const patience = mustRead ? DATABASES_MS : 0;
  const own = (reading = mustRead ? databasesNow() : reading);
  /** @type {Databases | undefined} */
  const read = own ? await Promise.race([own, new Promise((done) => setTimeout(done, patience))]) : undefined;
  if (read && reading === own) reading = null;
  const text = JSON.stringify(stored);
  if (text === reportedStorage && !read && !always) return null;
  reportedStorage = text;
  return { ...stored, ...read };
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
