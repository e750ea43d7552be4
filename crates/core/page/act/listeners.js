// The listeners that the page script keeps on the window, on closed shadow roots and on the hooks.

import { action } from '../dom/action.js';
import { connectHooks, hookChannel, onListens } from '../dom/hooks.js';
import { markStale } from '../dom/mutations.js';
import { closedRoots, rootOf } from '../dom/nodes.js';
import { CLIPBOARD_EVENTS, onClipboardCall, onClipboardEvent } from './clipboard.js';
import { KEY_EVENTS, POINTER_EVENTS, onGuardedEvent, onPointerArrival } from './guard.js';
import { SEALED_EVENTS, onInvalid, onSealedEvent } from './sealing.js';
import { onScroll } from './settle.js';

/** @param {ShadowRoot} root */
export function adoptRoot(root) {
  closedRoots.set(root.host, root);
  root.addEventListener('tabhand-listens', onListens, true);
  root.addEventListener('click', catchChooser, true);
  markStale(root.host);
}

/** @param {Event} event */
function onChannel(event) {
  if (hookChannel) return;
  const relatedTo = (/** @type {Event} */ each) =>
    /** @type {HTMLElement} */ (/** @type {FocusEvent} */ (each).relatedTarget);
  const channel = relatedTo(event);
  connectHooks(channel);
  /** @type {Node} */
  let probe;
  channel.addEventListener('probe', (each) => (probe = relatedTo(each)));
  channel.addEventListener('placed', () => adoptRoot(/** @type {ShadowRoot} */ (rootOf(probe))));
  channel.addEventListener('download', () => (action.startsDownload = true));
  channel.addEventListener('passkey', () => (action.prompts = [{ for: 'passkey' }]));
  channel.addEventListener('picker', () => (action.prompts = [{ for: 'filePicker' }]));
  channel.addEventListener('print', () => (action.prompts = [{ for: self === top ? 'print' : 'printFrame' }]));
  channel.addEventListener('permission', (each) => {
    action.prompts = [...action.prompts.slice(-3), { for: 'permission', name: `${relatedTo(each).nodeValue}`, origin }];
  });
  channel.addEventListener('chooser', (each) => noteChooser(relatedTo(each)));
}

/** @param {Event} event https://html.spec.whatwg.org/multipage/nav-history-apis.html#the-navigateevent-interface */
function onNavigate(event) {
  holdOtherProgram(event, /** @type {{ destination?: { url: string } }} */ (event).destination?.url ?? '');
  if (typeof (/** @type {{ downloadRequest?: string | null }} */ (event).downloadRequest) === 'string') {
    action.startsDownload = true;
  }
}

/**
 * The browser would ask whether to open another program, and give the page no more input until a person has answered.
 * @param {Event} event
 * @param {string} url Where it leads.
 */
function holdOtherProgram(event, url) {
  if (event.defaultPrevented || !/^(?!(https?|about|blob|data|file|javascript):)[a-z][\w+.-]*:/i.test(url)) return;
  event.preventDefault();
  action.prompts = [{ for: 'otherProgram', url }];
}

/** @param {Event} event For a link that opens a new tab, and a browser without the Navigation API. */
function onLinkClick(event) {
  const link = event.composedPath().find((each) => each instanceof HTMLAnchorElement);
  if (!link) return;
  holdOtherProgram(event, link.href);
  action.startsDownload ||= !event.defaultPrevented && link.hasAttribute('download') && link.origin === origin;
}

/** @param {Event} event Keeps the browser's own file dialog shut, since no agent could use it. */
function catchChooser(event) {
  const [target] = event.composedPath();
  if (!action.isActive || !(target instanceof HTMLInputElement) || target.type !== 'file') return;
  action.chooser = target;
  event.preventDefault();
}

/** @param {Element} input Announced by the hooks, because it may not be in the document. */
function noteChooser(input) {
  if (!action.isActive || !(input instanceof HTMLInputElement)) return;
  action.chooser = input;
  input.addEventListener('click', catchChooser);
}

/**
 * Adding a listener twice does nothing, and `document.open()` removes them, so every call does this:
 * https://html.spec.whatwg.org/multipage/dynamic-markup-insertion.html#document-open-steps
 */
export function listen() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, onGuardedEvent, true);
  for (const type of ['pointerout', 'pointerover', 'pointermove']) addEventListener(type, onPointerArrival, true);
  addEventListener('click', catchChooser, true);
  // Added anew, so that it comes after the page's own handlers.
  removeEventListener('click', onLinkClick);
  addEventListener('click', onLinkClick);
  /** @type {{ navigation?: EventTarget }} */ (window).navigation?.addEventListener('navigate', onNavigate);
  for (const type of SEALED_EVENTS) addEventListener(type, onSealedEvent, true);
  for (const type of CLIPBOARD_EVENTS) addEventListener(type, onClipboardEvent, true);
  addEventListener('invalid', onInvalid, true);
  addEventListener('tabhand-clipboard', onClipboardCall);
  addEventListener('scroll', onScroll, true);
  addEventListener('tabhand-listens', onListens, true);
  addEventListener('tabhand-channel', onChannel);
}
