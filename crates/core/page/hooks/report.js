// Tells the page script what only this world can see. The two worlds share nothing but DOM nodes and their events.

import { currentCause } from './causes.js';
import { reportElements } from './elements.js';
import { describeCaused } from './faults.js';
import { awaitImage } from './requests.js';
import { awaitedTransitions } from './services.js';
import { describeWork } from './work.js';
import {
  NativeEvent,
  NativeFocusEvent,
  NativeWeakRef,
  apply,
  clock,
  dispatch,
  wrap,
  wrapConstructor,
  wrapSetter,
} from './wrap.js';

/**
 * A detached element that only the two worlds hold. Chromium shows no tree of tags for an XML document that has made
 * an HTML element.
 */
export const channel = (document instanceof XMLDocument ? new Document() : document).createElementNS(
  'http://www.w3.org/1999/xhtml',
  'b',
);
const ACTING_EVENTS = new Set([
  'click',
  'dblclick',
  'mousedown',
  'mouseup',
  'pointerdown',
  'pointerup',
  'contextmenu',
  'drop',
]);
const NativeElement = Element;

/** Listening elements that the page script has not been told of. @type {WeakRef<Element>[]} */
let untold = [];
/** @type {WeakSet<Element>} */
const noted = new WeakSet();
let waitsForLoad = false;
/** Opening a database counts, so what the document before wrote as it left is seen too. */
let hasWritten = false;
/** @type {Document | null} */
let offeredIn = null;

/**
 * @param {EventTarget} to
 * @param {string} type
 * @param {Node} node Must not be inside a shadow root, or the event would name its host:
 *   https://dom.spec.whatwg.org/#retarget
 */
function hand(to, type, node) {
  apply(dispatch, to, [new NativeFocusEvent(type, { relatedTarget: node })]);
}

/** A page of the opener's site takes over a blank window, and nodes of the blank document then get no events. */
function offerChannel() {
  hand(window, 'tabhand-channel', document.adoptNode(channel));
}

/**
 * @param {'probe' | 'chooser' | 'download' | 'passkey' | 'picker' | 'print' | 'permission'} type
 * @param {Node} node
 */
function tell(type, node) {
  if (offeredIn !== document) offerChannel();
  offeredIn = document;
  hand(channel, type, node);
}

/** @param {unknown} target */
function noteListener(target) {
  if (!(target instanceof NativeElement) || target instanceof HTMLButtonElement || noted.has(target)) return;
  noted.add(target);
  untold[untold.length] = new NativeWeakRef(target);
}

function tellListeners() {
  untold = untold.filter((reference) => {
    const element = reference.deref();
    if (element?.isConnected) apply(dispatch, element, [new NativeEvent('tabhand-listens', { composed: true })]);
    return element && !element.isConnected;
  });
}

export function reportListeners() {
  wrap(EventTarget.prototype, 'addEventListener', (native, self, args) => {
    if (ACTING_EVENTS.has(args[0])) noteListener(self);
    else if (args[0] === 'load' && (self ?? window) === window) waitsForLoad = true;
    else if (self instanceof HTMLImageElement && (args[0] === 'load' || args[0] === 'error')) awaitImage(self);
    else if (args[0] === 'transitionend' && self instanceof NativeElement) awaitedTransitions.add(self);
    return apply(native, self, args);
  });

  // React marks each element that has an onClick by setting this property.
  for (const prototype of [HTMLElement.prototype, SVGElement.prototype]) {
    ACTING_EVENTS.forEach((type) =>
      wrapSetter(prototype, `on${type}`, (element, handler) => handler && noteListener(element)),
    );
  }
}

/** No event can name a closed root, but a node that the page script already holds can be put inside it briefly. */
export function reportClosedRoots() {
  wrap(Element.prototype, 'attachShadow', (native, self, args) => {
    const root = apply(native, self, args);
    const probe = document.createComment('');
    if (root.mode === 'closed') {
      tell('probe', probe);
      root.appendChild(probe);
      apply(dispatch, channel, [new NativeEvent('placed')]);
      root.removeChild(probe);
    }
    return root;
  });
}

export function reportScriptedClicks() {
  for (const method of ['click', 'showPicker', 'dispatchEvent']) {
    const owner = method === 'showPicker' ? HTMLInputElement : method === 'click' ? HTMLElement : EventTarget;
    wrap(owner.prototype, method, (native, self, args) => {
      const isClick = (args[0]?.type ?? 'click') === 'click';
      if (isClick && self instanceof HTMLInputElement && self.type === 'file') tell('chooser', self);
      // A link that is not in the document downloads without any event that the page script could see.
      if (isClick && self instanceof HTMLAnchorElement && self.hasAttribute('download')) tell('download', self);
      return apply(native, self, args);
    });
  }
}

export function answerQuestions() {
  reportElements(channel);
  channel.addEventListener('listeners', tellListeners);
  channel.addEventListener('work', () => (channel.title = describeWork(Number(channel.title))));
  channel.addEventListener('caused', () => (channel.title = describeCaused(Number(channel.title))));
  channel.addEventListener('written', () => ([channel.title, hasWritten] = [hasWritten ? 'yes' : '', false]));
  channel.addEventListener('cause', () => (channel.title = String(currentCause()?.start ?? clock())));
  channel.addEventListener('load', () => (channel.title = waitsForLoad || window.onload ? 'yes' : ''));

  // Either world may start first. A new pop-up is paused and runs no listener, so the worlds meet there on first need.
  addEventListener('tabhand-hello', offerChannel);
  offerChannel();
}

/** The browser's prompt for a passkey takes all input from the page, and only a person can answer it. */
export function declinePasskeys() {
  for (const method of window.CredentialsContainer ? ['get', 'create'] : []) {
    wrap(CredentialsContainer.prototype, method, (native, self, args) => {
      // A conditional request only offers a passkey among a field's suggestions.
      if (!args[0]?.publicKey || args[0].mediation === 'conditional') return apply(native, self, args);
      tell('passkey', document.createComment(''));
      return Promise.reject(new DOMException('The operation either timed out or was not allowed.', 'NotAllowedError'));
    });
  }
}

/** So does the browser's window for choosing a file's place, which gives the page a handle and not a file. */
export function declineFilePickers() {
  for (const method of ['showSaveFilePicker', 'showOpenFilePicker', 'showDirectoryPicker']) {
    if (!(method in window)) continue;
    wrap(window, method, () => {
      tell('picker', document.createComment(''));
      return Promise.reject(new DOMException('The user aborted a request.', 'AbortError'));
    });
  }
}

/** Whether one is granted is for a setting to say, which the page does not know. */
export function reportPermissions() {
  /** @type {[unknown, string[], (options: any) => string[]][]} */
  const askers = [
    [window.Geolocation?.prototype, ['getCurrentPosition', 'watchPosition'], () => ['location']],
    [window.Clipboard?.prototype, ['read', 'readText'], () => ['clipboard']],
    [window.Notification, ['requestPermission'], () => ['notifications']],
    [window.MediaDevices?.prototype, ['getUserMedia'], (it) => [it?.video && 'camera', it?.audio && 'microphone']],
  ];
  for (const [owner, methods, wanted] of askers) {
    for (const method of owner ? methods : []) {
      wrap(owner, method, (native, self, args) => {
        for (const name of wanted(args[0])) if (name) tell('permission', document.createComment(name));
        return apply(native, self, args);
      });
    }
  }
}

export function reportDatabaseWrites() {
  for (const [owner, method] of [
    [window.IDBDatabase, 'transaction'],
    [window.IDBFactory, 'open'],
    [window.IDBFactory, 'deleteDatabase'],
  ]) {
    wrap(/** @type {Function} */ (owner)?.prototype ?? {}, String(method), (native, self, args) => {
      hasWritten ||= method !== 'transaction' || args[1] === 'readwrite';
      return apply(native, self, args);
    });
  }
  // A worker's writes cannot be seen from here, so any word with one may have been followed by a write.
  const noteWorker = () => (hasWritten = true);
  const listen = (/** @type {EventTarget} */ source) => (noteWorker(), source.addEventListener('message', noteWorker));
  wrapConstructor(window, 'Worker', listen);
  if (window.SharedWorker) wrapConstructor(window, 'SharedWorker', (worker) => listen(worker.port));
  for (const owner of [Worker, window.ServiceWorker]) {
    wrap(owner?.prototype ?? {}, 'postMessage', (native, self, args) => (noteWorker(), apply(native, self, args)));
  }
}

/** The browser's print dialog blocks the page, and only a person can answer it. */
export function reportPrinting() {
  wrap(window, 'print', () => tell('print', document.createComment('')));
}
