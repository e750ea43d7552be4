// What a new document, or a script that has just come, has still to do.

import { holdsDocument } from '../dom/embedded.js';
import { areaOf } from '../dom/geometry.js';
import { askHooks } from '../dom/hooks.js';
import {
  LEAF_TAGS,
  descend,
  firstElementOf,
  isSaidText,
  matches,
  rectOf,
  shadowOf,
  tagOf,
  takesPart,
} from '../dom/nodes.js';

/** Apps that start on the load event get this long for their images, or longer if the page itself came slowly. */
const LOAD_GRACE_MS = 1000;
const MAX_LOAD_GRACE_MS = 3000;
/** An app that has drawn nothing this long after its last download or work is taken to be meant to be blank. */
const BLANK_MS = 3000;
const BUSY_FRAME_MS = 500;
const startUp = { checkedAt: 0, workedAt: 0, size: 0 };

/** @returns {boolean} Whether the page has scripts, shows nothing, and may still be about to. */
export function isStartingUp() {
  if (window !== top || !document.scripts.length || !document.body) return false;
  // A custom element that has a size and no content to be seen draws it in a closed root.
  const isDrawn = (/** @type {Element} */ each) =>
    LEAF_TAGS.has(tagOf(each)) ||
    tagOf(each) === 'button' ||
    (tagOf(each).includes('-') &&
      !shadowOf(each) &&
      !firstElementOf(each) &&
      matches(each, ':defined') &&
      areaOf(rectOf(each)) > 0);
  for (const node of descend(document.body, takesPart)) {
    if (node instanceof Element ? isDrawn(node) : isSaidText(node)) return false;
  }
  const downloads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource')).filter(
    (each) => each.initiatorType === 'script',
  );
  const [now, size] = [performance.now(), document.getElementsByTagName('*').length];
  // It is at work for as long as it builds elements, or keeps the thread busy.
  if (startUp.checkedAt && (size !== startUp.size || now - startUp.checkedAt > BUSY_FRAME_MS)) startUp.workedAt = now;
  Object.assign(startUp, { checkedAt: now, size });
  return (
    downloads.length > 0 && now - Math.max(startUp.workedAt, ...downloads.map((each) => each.responseEnd)) < BLANK_MS
  );
}

/** @returns {boolean} An `embed` or an `object` has no frame to wait for until its file has begun to come. */
export const awaitsEmbedded = () =>
  document.readyState !== 'complete' &&
  performance.now() < MAX_LOAD_GRACE_MS &&
  [...document.querySelectorAll('embed,object[data]')].some((each) => tagOf(each) === 'object' || holdsDocument(each));

/** @returns {PerformanceNavigationTiming | undefined} */
const navigationTimes = () =>
  /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'))[0];

/** @returns {boolean} Whether it is being parsed, or has deferred scripts to run. They may compile long after they came. */
export const isLoading = () =>
  document.readyState === 'loading' ||
  (document.readyState === 'interactive' && navigationTimes()?.domContentLoadedEventStart === 0);

/** @returns {boolean} Whether the page listens for its `load` event, and that is still worth waiting for. */
export function awaitsLoadEvent() {
  if (document.readyState === 'complete' || !askHooks('load')) return false;
  const parsed = navigationTimes()?.domInteractive ?? 0;
  return performance.now() - parsed < Math.min(Math.max(LOAD_GRACE_MS, 2 * parsed), MAX_LOAD_GRACE_MS);
}

/** No hook can see `import()`. A module runs this soon after it has come, and later by its size. */
const COMPILE_MS = 150;
const COMPILED_BYTES_PER_MS = 2000;
/** @type {PerformanceResourceTiming | null} */
let lastScript = null;

/** @param {PerformanceEntry[]} entries */
function noteScripts(entries) {
  for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries)) {
    // Firefox does not say what asked for a module.
    if (entry.initiatorType === 'script' || /^[^?]*\.m?js(\?|$)/.test(entry.name)) lastScript = entry;
  }
}
const scriptObserver = new PerformanceObserver((list) => noteScripts(list.getEntries()));
scriptObserver.observe({ type: 'resource' });

/** @param {number} start @returns {boolean} Whether a script that was asked for since then has come, and may not have run. */
export function awaitsScript(start) {
  noteScripts(scriptObserver.takeRecords());
  if (!lastScript || lastScript.startTime < start) return false;
  const { responseEnd, decodedBodySize } = lastScript;
  // The document has waited for those that came before it was ready.
  if (responseEnd < (navigationTimes()?.domContentLoadedEventStart ?? 0)) return false;
  return performance.now() - responseEnd < COMPILE_MS + decodedBodySize / COMPILED_BYTES_PER_MS;
}

/** @returns {string | null} What a `<meta http-equiv=refresh>` says: https://html.spec.whatwg.org/#attr-meta-http-equiv-refresh */
export const refreshOrder = () =>
  [...document.getElementsByTagName('meta')].find((each) => /^refresh$/i.test(each.httpEquiv))?.content ?? null;
