// Stands between trusted input and the page: confirms that it reached its target, and stops it if it did not. Its
// listeners are the window's first, so a stopped event reaches nothing.

const POINTER_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'keyup'];

/**
 * @typedef {object} Guard
 * @property {string[]} types The events that it looks at.
 * @property {(target: Element) => boolean} admits
 * @property {'waiting' | 'delivered' | 'stopped'} state
 * @property {Element | null} stray What a stopped event would have reached.
 */

/** @type {Guard | null} */
let guard = null;
let isActing = false;
/** The file input whose chooser the current action tried to open. @type {HTMLInputElement | null} */
let chooser = null;

/** Whether the current action followed a link that downloads. The browser says so only once the server answers. */
let startsDownload = false;

/** @param {Event} event Of the Navigation API. */
function onNavigate(event) {
  if (typeof (/** @type {{ downloadRequest?: string | null }} */ (event).downloadRequest) === 'string') {
    startsDownload = true;
  }
}

/** @param {string[]} types @param {Guard['admits']} admits */
function armGuard(types, admits) {
  guard = { types, admits, state: 'waiting', stray: null };
}

/** @param {Event} event */
function onGuardedEvent(event) {
  if (!guard || !event.isTrusted || !guard.types.includes(event.type)) return;
  const isPointer = event instanceof MouseEvent;
  // Once the press has landed, the page may do as it likes. Each key is checked, because the focus can move.
  if (guard.state === 'waiting' || (guard.state === 'delivered' && !isPointer && event.type !== 'keyup')) {
    const outer = /** @type {Element} */ (event.composedPath()[0]);
    const target =
      (isPointer ? (closedRoots.has(outer) ? elementAt(event.clientX, event.clientY) : outer) : focusedElement()) ??
      outer;
    guard.state = guard.admits(target) ? 'delivered' : 'stopped';
    if (guard.state === 'stopped') guard.stray = target;
  }
  if (guard.state !== 'stopped') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @returns {{ state: string, stray: Mention | null } | null} */
function releaseGuard() {
  const released = guard;
  guard = null;
  return released && { state: released.state, stray: released.stray && mentionOfCover(released.stray) };
}

/** @param {Event} event Keeps the browser's own file dialog shut, since no agent could use it. */
function catchChooser(event) {
  const [target] = event.composedPath();
  if (!isActing || !(target instanceof HTMLInputElement) || target.type !== 'file') return;
  chooser = target;
  event.preventDefault();
}

/** @param {Element} input Announced by the hooks, because it may not be in the document. */
function noteChooser(input) {
  if (!isActing || !(input instanceof HTMLInputElement)) return;
  chooser = input;
  input.addEventListener('click', catchChooser);
}

/** @param {Event} event */
function onScroll(event) {
  // Smooth scrolling changes no node, and a step must not end in the middle of it.
  if (event.isTrusted) scrollEvents++;
}
let scrollEvents = 0;

/** Adding a listener twice does nothing, and `document.open()` removes them, so every call does this. */
function listen() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, onGuardedEvent, true);
  addEventListener('click', catchChooser, true);
  /** @type {{ navigation?: EventTarget }} */ (window).navigation?.addEventListener('navigate', onNavigate);
  addEventListener('scroll', onScroll, true);
  addEventListener('tabhand-listens', onListens, true);
  addEventListener('tabhand-channel', onChannel);
}
