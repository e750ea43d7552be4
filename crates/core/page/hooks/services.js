// Follows what the browser does for the page off its thread: storage, files, cryptography, compiling and decoding.

import { enter, nextCause } from './causes.js';
import { begin, followPromise, pendingWork } from './work.js';
import { NativePromise, addListener, apply, clock, wrap } from './wrap.js';

/** @import { Work } from './work.js' */

/** Methods that return a promise which the browser settles by itself. Without a list, every method of the class. */
const PROMISES = {
  SubtleCrypto: '',
  CacheStorage: '',
  Cache: '',
  CookieStore: '',
  StorageManager: 'estimate getDirectory persisted',
  FileSystemDirectoryHandle: 'getFileHandle getDirectoryHandle removeEntry',
  FileSystemFileHandle: 'getFile createWritable',
  FileSystemWritableFileStream: 'write',
  IDBFactory: 'databases',
  Blob: 'text arrayBuffer bytes',
  OffscreenCanvas: 'convertToBlob',
  BaseAudioContext: 'decodeAudioData',
  OfflineAudioContext: 'startRendering',
  Permissions: 'query',
};
/** Those that may wait for ever: on a person, another tab or a stream. */
const OPEN_PROMISES = {
  Clipboard: '',
  ServiceWorkerContainer: 'register getRegistration getRegistrations',
  HTMLMediaElement: 'play',
  HTMLImageElement: 'decode',
  FontFace: 'load',
  FontFaceSet: 'load',
  ReadableStream: 'pipeTo',
  WritableStreamDefaultWriter: 'close',
  WritableStream: 'close',
};
const OPEN_MS = 1000;

/** @returns {Work} */
const task = () => ({ cause: nextCause('service', true), kind: 'task', label: '' });
/** @returns {Work} */
const openTask = () => ({ ...task(), until: clock() + OPEN_MS, later: 'answer' });
/** @param {string} name @returns {any} Many exist only in a secure context, or only in one browser. */
const prototypeOf = (name) => /** @type {any} */ (window)[name]?.prototype ?? {};

/** @param {any} owner @param {string} methods @param {() => Work} workOf */
function followMethods(owner, methods, workOf) {
  for (const method of methods ? methods.split(' ') : Object.keys(owner)) {
    if (!Object.getOwnPropertyDescriptor(owner, method)?.value) continue;
    wrap(owner, method, (native, self, args) => {
      const result = apply(native, self, args);
      return result instanceof NativePromise ? followPromise(result, workOf()) : result;
    });
  }
}

/**
 * Follows work that ends with an event.
 * @param {string} type
 * @param {string} methods
 * @param {string[]} steps The events before its end.
 * @param {string[]} endings
 */
function followEvents(type, methods, steps, endings) {
  for (const method of methods.split(' ')) {
    wrap(prototypeOf(type), method, (native, self, args) => {
      const result = apply(native, self, args);
      const [source, work] = [result ?? self, task()];
      begin(source, work);
      /** @param {Event} event */
      const onEvent = (event) => {
        // A reader can be used again, and the events of a transaction's requests pass through it first.
        if (pendingWork.get(source) !== work && pendingWork.has(source)) return;
        if (event.target === source && endings.includes(event.type)) pendingWork.delete(source);
        enter(work.cause, event);
      };
      for (const name of [...steps, ...endings]) {
        apply(addListener, source, [name, onEvent, { capture: true, once: !steps.includes(name) }]);
      }
      return result;
    });
  }
}

/** @param {string} type @param {string} method Follows work that ends by calling a function that it was given. */
function followCallback(type, method) {
  wrap(prototypeOf(type), method, (native, self, args) => {
    const work = openTask();
    const followed = (/** @type {unknown} */ callback) =>
      typeof callback !== 'function'
        ? callback
        : /** @this {unknown} @param {unknown[]} given */ function (...given) {
            pendingWork.delete(work);
            enter(work.cause);
            return apply(callback, this, given);
          };
    const result = apply(native, self, args.map(followed));
    if (args.some((each) => typeof each === 'function')) begin(work, work);
    return result;
  });
}

/** @type {WeakSet<Element>} */
export const awaitedTransitions = new WeakSet();

/** Even a change of colour leads on to something, if its own element listens for its end. */
function followTransitions() {
  /** @param {Event} event */
  const onRun = ({ target }) => {
    if (!(target instanceof HTMLElement) || !(target.ontransitionend || awaitedTransitions.has(target))) return;
    begin(target, { ...task(), until: clock() + OPEN_MS });
  };
  addEventListener('transitionrun', onRun, true);
  for (const type of ['transitionend', 'transitioncancel']) {
    addEventListener(type, ({ target }) => pendingWork.delete(target), true);
  }
}

export function followServices() {
  followTransitions();
  for (const [type, methods] of Object.entries(PROMISES)) followMethods(prototypeOf(type), methods, task);
  for (const [type, methods] of Object.entries(OPEN_PROMISES)) followMethods(prototypeOf(type), methods, openTask);
  followMethods(window.WebAssembly ?? {}, 'compile instantiate compileStreaming instantiateStreaming', task);
  followMethods(window, 'createImageBitmap', task);
  followEvents('IDBFactory', 'open deleteDatabase', [], ['success', 'error', 'blocked']);
  followEvents('IDBDatabase', 'transaction', ['success'], ['complete', 'abort']);
  followEvents(
    'FileReader',
    'readAsText readAsDataURL readAsArrayBuffer readAsBinaryString',
    [],
    ['load', 'error', 'abort'],
  );
  followCallback('HTMLCanvasElement', 'toBlob');
  followCallback('Geolocation', 'getCurrentPosition');
  followCallback('LockManager', 'request');
  followCallback('Document', 'startViewTransition');
}
