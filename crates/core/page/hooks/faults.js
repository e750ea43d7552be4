// Notes the page's uncaught exceptions, each with the chain of work that it came from.

import { latestStarts } from './causes.js';
import { rejections, sentRequests, sentWrites } from './requests.js';

const MAX_KEPT = 20;
/** Far more than is shown, so that no secret is cut before it is masked. */
const MAX_CHARS = 4000;
const { stringify } = JSON;
/** @type {{ start: number, text: string }[]} */
const thrown = [];

/** What the page's background work is known to throw. @type {Set<string>} */
const noise = new Set();

/** @param {unknown} reason @param {string} otherwise @param {boolean} isRejection */
function note(reason, otherwise, isRejection) {
  const isError = reason instanceof Error;
  // The page gave that work up itself.
  if (isError && reason.name === 'AbortError') return;
  const whole = isError ? `${reason.name}: ${reason.message}` : typeof reason === 'string' ? reason : otherwise;
  const [text, { last, lately }] = [whole.slice(0, MAX_CHARS), latestStarts()];
  const start = !isRejection ? last : noise.has(text) ? -1 : lately;
  if (start < 0 && noise.add(text).size > MAX_KEPT) noise.clear();
  if (start >= 0 && thrown.push({ start, text }) > MAX_KEPT) thrown.shift();
}

export function followExceptions() {
  addEventListener('error', (event) => {
    // The browser's own warnings, such as that of a resize loop, come with no error.
    if (event.isTrusted && (event.error || event.message === 'Script error.')) note(event.error, event.message, false);
  });
  addEventListener('unhandledrejection', (event) => note(event.reason, 'a promise was rejected', true));
}

/** @param {number} since @returns {string} What the chains since then asked for, wrote, threw and were refused, as JSON. */
export function describeCaused(since) {
  const texts = (/** @type {{ start: number, text: string }[]} */ all) =>
    stringify(all.filter((each) => each.start >= since).map((each) => each.text));
  return `[${texts(sentRequests)},${texts(sentWrites.splice(0))},${texts(thrown.splice(0))},${texts(rejections.splice(0))}]`;
}
