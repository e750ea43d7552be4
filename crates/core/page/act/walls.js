// Tells a page that only a person, or a login, gets past.

import { areaOf } from '../dom/geometry.js';
import { SEEN, isRendered, rectOf, textOf } from '../dom/nodes.js';

/** Challenges are embedded under these words, in a frame's title or address or on the box that a script fills. */
const CHALLENGE = `
  iframe[title*=captcha i], iframe[title*='security challenge' i], iframe[src*=captcha i], [data-sitekey],
  img[alt*=captcha i], img[src*=captcha i]
`;
/** A badge in a corner only says that the page is scored. */
const PASSIVE = '[src*="size=invisible"], [data-size=invisible], button, input';
const MIN_CHALLENGE_AREA = 2000;
const ASKS_FOR_HUMAN = /\b(are (a )?human|not a (ro)?bot|are you a (ro)?bot|unusual traffic|checking your browser)/i;

/** @type {Set<Protocol.Wall>} */
const told = new Set();

/** @returns {Protocol.Wall | null} */
function wall() {
  const shown = (/** @type {string} */ selector) =>
    [...document.querySelectorAll(selector)].filter((each) => isRendered(each, SEEN));
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const isRefused = [403, 429, 503].includes(entry?.responseStatus);
  if (isRefused && document.body && ASKS_FOR_HUMAN.test(textOf(document.body).slice(0, 20_000))) return 'botCheck';
  if (shown(CHALLENGE).some((each) => !each.matches(PASSIVE) && areaOf(rectOf(each)) > MIN_CHALLENGE_AREA)) {
    return 'botCheck';
  }
  if (shown('input[autocomplete~=one-time-code]').length) return 'code';
  return shown('input[type=password]:not([autocomplete~=new-password])').length ? 'login' : null;
}

/** @returns {Protocol.Wall | null} Each kind once for a document. */
export function newWall() {
  const found = window === top ? wall() : null;
  if (!found || told.has(found)) return null;
  told.add(found);
  return found;
}
