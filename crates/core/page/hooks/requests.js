// Follows requests, and keeps which chains sent them.

import { BACKGROUND, background, currentCause, enter, hasHadInput, nextCause, sameCause } from './causes.js';
import { begin, followPromise, pendingWork } from './work.js';
import { NativeError, addListener, apply, clock, wrap, wrapSetter } from './wrap.js';

/** @import { Cause } from './causes.js' */
/** @typedef {{ start: number, text: string }[]} Kept */

const KEPT_REQUESTS = 100;
/** A poll that has run for this long is no action's any more. */
const POLL_MS = 10000;
/** An image that has not come by then is not what the page waits for. */
const IMAGE_MS = 3000;
/** An image's address may hold the whole image. */
const MAX_URL_CHARS = 2000;

/** The addresses that chains asked for most lately. @type {Kept} */
export const sentRequests = [];
/** Those that write, as a method and an address. @type {Kept} */
export const sentWrites = [];
/** Why requests and their bodies failed. Chromium fires no event if nothing catches the failure of a body. @type {Kept} */
export const rejections = [];

/** @param {Kept} list @param {Cause} cause @param {string} text */
function keep(list, { start, origin }, text) {
  const isKept = start !== BACKGROUND || (origin !== BACKGROUND && clock() - origin < POLL_MS);
  if (isKept && list.push({ start: origin, text }) > KEPT_REQUESTS) list.shift();
}

/** @param {Cause} cause @param {string} method @param {string} url */
function keepIfWrite(cause, method, url) {
  if (!/^(get|head|options)$/i.test(method)) keep(sentWrites, cause, `${method.toUpperCase()} ${url}`);
}

/** @param {string} url @returns {Cause} Polls differ only in their numbers. */
const causeOf = (url) => nextCause(url.replace(/[\d.]+/g, ''), false, url);

/** @param {string} method @param {string} url @returns {Cause} */
function requestCause(method, url) {
  const cause = causeOf(url);
  if (!url.startsWith('data:')) keep(sentRequests, cause, url);
  keepIfWrite(cause, method, url);
  return cause;
}

/** @param {Promise<unknown>} promise @param {Cause} cause @param {string} url @returns {Promise<unknown>} */
const followRequest = (promise, cause, url) =>
  followPromise(promise, { cause, kind: 'request', label: url }, (error) => {
    if (error instanceof NativeError) keep(rejections, cause, error.message);
  });

function followFetch() {
  wrap(window, 'fetch', (native, self, args) => {
    const promise = apply(native, self, args);
    const request = args[0] instanceof Request ? args[0] : null;
    const [url, method] = [request?.url ?? String(args[0]), String(args[1]?.method ?? request?.method ?? 'GET')];
    if (!args[1]?.keepalive) return followRequest(promise, requestCause(method, url), url);
    // Most of these only count visits, and nothing is drawn from their answers.
    keepIfWrite(sameCause(), method, url);
    return followRequest(promise, background, url);
  });
  wrap(Navigator.prototype, 'sendBeacon', (native, self, args) => {
    const isSent = apply(native, self, args);
    if (isSent) keepIfWrite(sameCause(), 'POST', String(args[0]));
    return isSent;
  });
  for (const read of ['json', 'text', 'blob', 'arrayBuffer', 'formData', 'bytes']) {
    wrap(Response.prototype, read, (native, self, args) =>
      followRequest(apply(native, self, args), currentCause() ?? nextCause(read, false), self.url),
    );
  }
}

function followXmlHttpRequests() {
  /** @type {WeakMap<XMLHttpRequest, { method: string, url: string, cause: Cause }>} */
  const opened = new WeakMap();
  /** @this {XMLHttpRequest} @param {Event} event */
  function onState(event) {
    if (this.readyState !== 4) return;
    pendingWork.delete(this);
    enter(opened.get(this)?.cause ?? background, event);
  }
  wrap(XMLHttpRequest.prototype, 'open', (native, self, args) => {
    const result = apply(native, self, args);
    pendingWork.delete(self);
    opened.set(self, { method: String(args[0]), url: String(args[1]), cause: background });
    // Capturing listeners run first, so the page's own handlers are already inside the chain.
    for (const type of ['readystatechange', 'load', 'error', 'loadend']) {
      apply(addListener, self, [type, onState, true]);
    }
    return result;
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, self, args) => {
    const request = opened.get(self);
    if (request) request.cause = requestCause(request.method, request.url);
    const result = apply(native, self, args);
    if (request && self.readyState !== 4) begin(self, { cause: request.cause, kind: 'request', label: request.url });
    return result;
  });
}

/** Those that the page listens to. @type {WeakSet<HTMLImageElement>} */
const awaitedImages = new WeakSet();

/** @param {HTMLImageElement} image Has just got a listener. Its address may come by an attribute, which no hook sees. */
export function awaitImage(image) {
  awaitedImages.add(image);
  if (!pendingWork.has(image)) followImage(image);
}

/** @this {HTMLImageElement} @param {Event} event */
function onImageEnd(event) {
  const work = pendingWork.get(this);
  pendingWork.delete(this);
  if (work) enter(work.cause, event);
}

/** @param {HTMLImageElement} image Only one that the page listens to can change it. */
function followImage(image) {
  let wasComplete = false;
  const label = image.src.slice(0, MAX_URL_CHARS);
  begin(image, {
    cause: label ? causeOf(label) : sameCause(),
    // Some frameworks listen to every image that they draw, so in the document only `onload` is a sure sign.
    get kind() {
      if (!awaitedImages.has(image) && !image.onload) return '';
      if (image.loading === 'lazy') return '';
      return !image.isConnected || (image.onload && hasHadInput) ? 'request' : 'image';
    },
    get label() {
      return image.src.slice(0, MAX_URL_CHARS);
    },
    until: clock() + IMAGE_MS,
    get later() {
      return this.kind && 'answer';
    },
    // The event comes in a task after the image is complete.
    isOver: () => wasComplete || ((wasComplete = image.complete), false),
  });
  for (const type of ['load', 'error']) apply(addListener, image, [type, onImageEnd, true]);
}

export function followRequests() {
  followFetch();
  followXmlHttpRequests();
  wrapSetter(HTMLImageElement.prototype, 'src', followImage);
  for (const name of ['onload', 'onerror']) {
    wrapSetter(
      HTMLElement.prototype,
      name,
      (element, handler) => handler && element instanceof HTMLImageElement && awaitImage(element),
    );
  }
}
