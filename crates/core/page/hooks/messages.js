// Follows answers that come as messages or in chunks: from a socket, a worker, an event stream or a streamed response.

import { LONG_TIMER_MS, currentCause, enter, nextCause, pendingWork } from './work.js';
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

/** @param {object} source */
function hear(source) {
  const channel = channelOf(source);
  const work = pendingWork.get(source);
  channel.heardAt = clock();
  channel.parts = Math.max(channel.parts, 0) + 1;
  if (!work) return;
  if (work.cause.start > clock() - LONG_TIMER_MS) enter(work.cause);
  if (channel.isChatty) pendingWork.delete(source);
  work.until = clock() + (channel.parts < STREAM_PARTS ? QUIET_MS : STREAM_QUIET_MS);
}

/** @this {EventTarget} */
function onMessage() {
  hear(this);
}

/** @param {EventTarget} source */
const listenTo = (source) => apply(addListener, source, ['message', onMessage, true]);

/** @param {EventTarget} source */
function ask(source) {
  listenTo(source);
  const [channel, cause] = [channelOf(source), nextCause('message', false)];
  if (cause.start < 0) return;
  const earlier = pendingWork.get(source);
  const isUnderWay = !!earlier && (earlier.until ?? 0) > clock() && earlier.cause.start > clock() - 2 * ANSWER_MS;
  // One that left the last question unanswered only collects, as a socket for analytics does.
  const isMute = channel.parts === 0 && !isUnderWay;
  const isChatty = !isUnderWay && channel.parts >= STREAM_PARTS && clock() - channel.heardAt < STREAM_QUIET_MS;
  Object.assign(channel, { parts: 0, isChatty });
  pendingWork.set(source, { cause, kind: 'stream', label: '', until: clock() + (isMute ? 0 : ANSWER_MS) });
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
  wrapConstructor(window, 'WebSocket', listenTo);
  wrapConstructor(window, 'EventSource', ask);
  wrap(ReadableStreamDefaultReader.prototype, 'read', (native, self, args) => {
    const promise = apply(native, self, args);
    const cause = currentCause();
    const isFirst = channelOf(self).parts < 0;
    // Every chunk is a part of one answer.
    channelOf(self).parts = STREAM_PARTS;
    if (isFirst && cause && cause.start >= 0) {
      pendingWork.set(self, { cause, kind: 'stream', label: '', until: clock() + ANSWER_MS });
    }
    if (!pendingWork.has(self)) return promise;
    /** @param {ReadableStreamReadResult<unknown>} chunk */
    const onChunk = (chunk) => {
      hear(self);
      if (chunk.done) pendingWork.delete(self);
      return chunk;
    };
    return apply(then, promise, [onChunk]);
  });
}
