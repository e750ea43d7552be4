// An origin's IndexedDB databases, in the shape of Playwright's storage state.

import { decode, encode } from './cloning.js';

/**
 * @typedef {{ keyPath?: string, keyPathArray?: string[] }} Keyed
 * @typedef {Keyed & { name: string, multiEntry: boolean, unique: boolean }} Index
 * @typedef {Keyed & { name: string, autoIncrement: boolean, records: Record<string, unknown>[], indexes: Index[] }} Store
 * @typedef {{ name: string, version: number, stores: Store[] }} Database
 */

/** A login takes far less, and a cache of mail or maps may take gigabytes. */
const MAX_RECORDS = 5000;
const MAX_CHARS = 5_000_000;
/** Another tab's upgrade can hold a database for ever. */
const OPEN_MS = 2000;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
const result = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {{ keyPath: string | string[] | null }} keyed @returns {Keyed} */
const keyedBy = ({ keyPath }) =>
  keyPath === null ? {} : typeof keyPath === 'string' ? { keyPath } : { keyPathArray: [...keyPath] };

/** @param {string} name @param {unknown} value @returns {Record<string, unknown>} */
function field(name, value) {
  const { isPlain, encoded } = encode(value);
  return isPlain ? { [name]: value } : { [`${name}Encoded`]: encoded };
}

/** @param {IDBObjectStore} store @param {(kind: string) => void} leaveOut @returns {Promise<Store>} */
async function readStore(store, leaveOut) {
  const indexes = [...store.indexNames].map((name) => {
    const index = store.index(name);
    return { name, ...keyedBy(index), multiEntry: index.multiEntry, unique: index.unique };
  });
  const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
  const records = values.flatMap((value, at) => {
    try {
      return [{ ...(store.keyPath === null ? field('key', keys[at]) : {}), ...field('value', value) }];
    } catch (error) {
      leaveOut(error instanceof Error ? error.message : 'value');
      return [];
    }
  });
  return { name: store.name, autoIncrement: store.autoIncrement, ...keyedBy(store), records, indexes };
}

/** @param {string} name @param {Set<string>} leftOut @returns {Promise<Database>} */
async function readDatabase(name, leftOut) {
  const request = indexedDB.open(name);
  // It was deleted meanwhile, and opening would make it again.
  request.onupgradeneeded = () => request.transaction?.abort();
  const opening = result(request).then((database) => Object.assign(database, { onversionchange: database.close }));
  /** @type {Promise<never>} */
  const tooLate = new Promise((_, reject) => setTimeout(reject, OPEN_MS, new Error('is in use')));
  const database = await Promise.race([opening, tooLate]);
  try {
    const names = [...database.objectStoreNames];
    const transaction = names.length ? database.transaction(names) : null;
    const stores = names.flatMap((each) => transaction?.objectStore(each) ?? []);
    const counts = await Promise.all(stores.map((store) => result(store.count())));
    if (counts.reduce((sum, count) => sum + count, 0) > MAX_RECORDS) throw new Error(`has over ${MAX_RECORDS} records`);
    const leaveOut = (/** @type {string} */ kind) =>
      leftOut.add(`records of the database "${name}" that hold a ${kind}`);
    const read = await Promise.all(stores.map((store) => readStore(store, leaveOut)));
    if (JSON.stringify(read).length > MAX_CHARS) throw new Error('has over 5 MB');
    return { name, version: database.version, stores: read };
  } finally {
    database.close();
  }
}

/** @param {Set<string>} leftOut Gets a phrase for each thing that is not read. @returns {Promise<Database[]>} */
export async function readDatabases(leftOut) {
  const all = [];
  for (const { name = '' } of await indexedDB.databases()) {
    try {
      all.push(await readDatabase(name, leftOut));
    } catch (error) {
      leftOut.add(
        `the database "${name}", which ${error instanceof DOMException ? 'cannot be read' : /** @type {Error} */ (error).message}`,
      );
    }
  }
  return all.sort((one, other) => (one.name < other.name ? -1 : 1));
}

/** Replaces any database of the same name. @param {Database} saved @returns {Promise<void>} */
export async function writeDatabase({ name, version, stores }) {
  await result(indexedDB.deleteDatabase(name));
  const request = indexedDB.open(name, version);
  const read = (/** @type {Record<string, unknown>} */ record, /** @type {string} */ part) =>
    `${part}Encoded` in record ? decode(record[`${part}Encoded`]) : record[part];
  request.onupgradeneeded = () => {
    for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
      const store = request.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      for (const record of records) store.add(read(record, 'value'), read(record, 'key'));
    }
  };
  (await result(request)).close();
}
