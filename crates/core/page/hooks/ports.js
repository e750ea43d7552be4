// Follows messages that a page sends to itself. That is how React and other schedulers go on in a later task.

import { enter, repeating, sameCause, sharedTurns } from './causes.js';
import { ask, listenTo } from './messages.js';
import { LONG_TIMER_MS } from './timers.js';
import { begin, pendingWork } from './work.js';
import { addListener, apply, clock, wrap, wrapConstructor, wrapSetter } from './wrap.js';

/** @import { Work } from './work.js' */

/**
 * One port of a channel that was made here.
 * @typedef {object} End
 * @property {End | null} twin Null once either is closed.
 * @property {boolean} isStarted Whether the page listens to it. One that it does not may have been given away.
 * @property {Work[]} coming The messages on their way to it.
 * @property {Event | null} event The latest that came.
 * @property {number} runStart Since when each of its messages has sent the next.
 */

/** Messages to the window that are this close together are one run. */
const RUN_GAP_MS = 100;
const MAX_COMING = 1000;

/** @type {WeakMap<MessagePort, End>} */
const ends = new WeakMap();

/** @param {Work} work */
function drop(work) {
  pendingWork.delete(work);
  sharedTurns.delete(work);
}

/** @this {MessagePort} @param {Event} event */
function onMessage(event) {
  const end = ends.get(this);
  const work = event.isTrusted && end?.coming.shift();
  if (!end || !work) return;
  drop(work);
  end.event = event;
  enter(work.cause, event);
}

/** @param {End} to */
function send(to) {
  if (!to.event?.eventPhase) to.runStart = clock();
  // The limit is for a port that was given away after all.
  /** @type {Work} */
  const work = { cause: sameCause(), kind: 'task', label: '', until: clock() + LONG_TIMER_MS };
  if (to.coming.push(work) > MAX_COMING) to.coming.splice(0).forEach(drop);
  else pendingWork.set(work, work);
  // A scheduler that never rests would hold up every action.
  if (to.coming.length === 1 && clock() - to.runStart < LONG_TIMER_MS) sharedTurns.add(work);
}

/** @param {MessageChannel} channel */
function pair({ port1, port2 }) {
  const [one, other] = [port1, port2].map((port) => {
    /** @type {End} */
    const end = { twin: null, isStarted: false, coming: [], event: null, runStart: 0 };
    ends.set(port, end);
    apply(addListener, port, ['message', onMessage, true]);
    listenTo(port);
    return end;
  });
  [one.twin, other.twin] = [other, one];
}

/** @param {MessagePort} port */
function noteStart(port) {
  const end = ends.get(port);
  if (end) end.isStarted = true;
}

/** Wrapping `window.postMessage` would change a message's `source`, so these are known only as they come. */
function followWindowMessages() {
  /** @type {Work} */
  let run = { cause: sameCause(), kind: '', label: '', until: -Infinity };
  addEventListener('message', (event) => {
    if (event.source !== window) return;
    if (clock() > Number(run.until)) run = { cause: repeating(sameCause()), kind: 'loop', label: '' };
    run.until = clock() + RUN_GAP_MS;
    begin(window, run);
  });
}

export function followPorts() {
  const owner = MessagePort.prototype;
  wrapConstructor(window, 'MessageChannel', pair);
  wrap(owner, 'start', (native, self, args) => (noteStart(self), apply(native, self, args)));
  wrapSetter(owner, 'onmessage', noteStart);
  wrap(owner, 'postMessage', (native, self, args) => {
    const result = apply(native, self, args);
    const end = ends.get(self);
    if (end?.twin?.isStarted) send(end.twin);
    else if (!end || (end.twin && end.isStarted)) ask(self);
    return result;
  });
  wrap(owner, 'close', (native, self, args) => {
    const end = ends.get(self);
    pendingWork.delete(self);
    end?.coming.splice(0).forEach(drop);
    if (end?.twin) end.twin = end.twin.twin = null;
    return apply(native, self, args);
  });
  followWindowMessages();
}
