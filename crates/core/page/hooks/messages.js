// Follows answers that come as messages or in chunks: from a socket, a worker, an event stream or a streamed response.

import { background, enter, hasHadInput, nextCause, sameCause } from './causes.js';
import { LONG_TIMER_MS } from './timers.js';
import { begin, pendingWork } from './work.js';
import { addListener, apply, clock, then, wrap, wrapConstructor } from './wrap.js';

/** A server or a worker gets this long to begin its answer. */
const ANSWER_MS = 1000;
/** An answer has ended when nothing more has come for this long, or for longer once it is plainly a stream. */
const QUIET_MS = 100;
const STREAM_QUIET_MS = 500;
const STREAM_PARTS = 3;

/**
 * @typedef {object} Channel
 * @property {number} heardAt When its last message came.
 * @property {number} parts How many have come since the last question, or -1 before the first question.
 * @property {boolean} isChatty Whether it was sending anyway when it was asked, so that no silence ends its answer.
 */

/** @type {WeakMap<object, Channel>} */
const channels = new WeakMap();

/** @param {object} source @returns {Channel} */
function channelOf(source) {
  const channel = channels.get(source) ?? { heardAt: -Infinity, parts: -1, isChatty: false };
  channels.set(source, channel);
  return channel;
}

/** @param {object} source @param {Event} [event] */
function hear(source, event) {
  const channel = channelOf(source);
  const work = pendingWork.get(source);
  channel.heardAt = clock();
  channel.parts = Math.max(channel.parts, 0) + 1;
  // What comes unasked, or long after the question, is the page's own business.
  enter(work && work.cause.start > clock() - LONG_TIMER_MS ? work.cause : background, event);
  if (!work) return;
  if (channel.isChatty) pendingWork.delete(source);
  work.until = clock() + (channel.parts < STREAM_PARTS ? QUIET_MS : STREAM_QUIET_MS);
  if (work.later === 'answer') work.later = '';
}

/** @this {EventTarget} @param {Event} event */
function onMessage(event) {
  // A port that has asked nothing may be a scheduler's, which `ports.js` follows.
  if (!(this instanceof MessagePort) || channels.has(this)) hear(this, event);
}

/** @param {EventTarget} source */
export const listenTo = (source) => apply(addListener, source, ['message', onMessage, true]);

/** @param {EventTarget} source Where the answer to a message that was just sent will come. */
export function ask(source) {
  listenTo(source);
  const [channel, cause] = [channelOf(source), nextCause('message', false)];
  if (cause.start < 0) return;
  const earlier = pendingWork.get(source);
  const isUnderWay = !!earlier && (earlier.until ?? 0) > clock() && earlier.cause.start > clock() - 2 * ANSWER_MS;
  // One that left the last question unanswered only collects, as a socket for analytics does.
  const isMute = channel.parts === 0 && !isUnderWay;
  const isChatty = !isUnderWay && channel.parts >= STREAM_PARTS && clock() - channel.heardAt < STREAM_QUIET_MS;
  Object.assign(channel, { parts: 0, isChatty });
  begin(source, { cause, kind: 'stream', label: '', until: clock() + (isMute ? -1 : ANSWER_MS), later: 'answer' });
}

/** @param {EventSource} source */
function openEvents(source) {
  ask(source);
  const work = pendingWork.get(source);
  if (work) Object.assign(work, { later: 'open stream', isOver: () => source.readyState === 2 });
}

/** @param {Function} native @param {object} self A reader, or an iterator. @param {unknown[]} args @returns {unknown} */
function read(native, self, args) {
  const promise = apply(native, self, args);
  const cause = sameCause();
  const isFirst = channelOf(self).parts < 0;
  // Every chunk is a part of one answer.
  channelOf(self).parts = STREAM_PARTS;
  if (isFirst && cause.start >= 0) {
    begin(self, { cause, kind: 'stream', label: '', until: clock() + ANSWER_MS });
  }
  const work = pendingWork.get(self);
  if (!work) return promise;
  // Only while the page asks for more is more to come.
  work.later = 'open stream';
  return apply(then, promise, [
    (/** @type {ReadableStreamReadResult<unknown>} */ chunk) => {
      hear(self);
      work.later = '';
      if (chunk.done) pendingWork.delete(self);
      return chunk;
    },
    (/** @type {unknown} */ error) => {
      pendingWork.delete(self);
      throw error;
    },
  ]);
}

export function followMessages() {
  /** @type {[object, string][]} */
  const senders = [
    [WebSocket.prototype, 'send'],
    [Worker.prototype, 'postMessage'],
  ];
  for (const [owner, method] of senders) {
    wrap(owner, method, (native, self, args) => {
      const result = apply(native, self, args);
      ask(self);
      return result;
    });
  }
  wrap(Worker.prototype, 'terminate', (native, self, args) => (pendingWork.delete(self), apply(native, self, args)));
  wrapConstructor(window, 'WebSocket', listenTo);
  // A worker that input starts may need no question.
  wrapConstructor(window, 'Worker', (worker) => (hasHadInput ? ask : listenTo)(worker));
  wrapConstructor(window, 'EventSource', openEvents);
  wrap(ReadableStreamDefaultReader.prototype, 'read', read);
  const iterator = /** @type {any} */ (new ReadableStream()).values?.();
  if (iterator) wrap(Object.getPrototypeOf(iterator), 'next', read);
}
