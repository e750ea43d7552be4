// Waiting for a frame or a change, in a way that always ends.

import { OBSERVED } from './nodes.js';

/** A frame that is off screen or in the background gets no animation frames. */
const FRAME_TIMEOUT_MS = 100;

/** @returns {Promise<boolean>} After the next frame, and a task after it. False if no frame came in time. */
export function nextFrame() {
  return new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      done(true);
    };
    requestAnimationFrame(() => port2.postMessage(0));
    // Unlike setTimeout, this fires in a sandboxed frame that may run no scripts:
    // https://dom.spec.whatwg.org/#dom-abortsignal-timeout
    AbortSignal.timeout(FRAME_TIMEOUT_MS).addEventListener('abort', () => done(false));
  });
}

/** @returns {Promise<void>} When the document is parsed, or a frame's timeout later. */
export function parsedOrLater() {
  return new Promise((done) => {
    document.addEventListener('DOMContentLoaded', () => done(), { once: true });
    AbortSignal.timeout(FRAME_TIMEOUT_MS).addEventListener('abort', () => done());
  });
}

/** @returns {Promise<null>} At the next change to the document, or soon anyway: styles and frames change unseen. */
export function nextChange() {
  return new Promise((done) => {
    const observer = new MutationObserver(() => finish());
    const finish = () => {
      observer.disconnect();
      nextFrame().then(() => done(null));
    };
    observer.observe(document, OBSERVED);
    AbortSignal.timeout(2 * FRAME_TIMEOUT_MS).addEventListener('abort', finish);
  });
}
