// A clock, a duration or an age may change without making its row another record. Ages are known in the page's own
// language, as the browser would write them, and in English, which many pages use whatever they declare.

import { TICKING_MS, textChanges } from '../dom/mutations.js';
import { textOf } from '../dom/nodes.js';

const TIME = /\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?:\s?[ap]m\b)?/;
const ENGLISH =
  /\b(?:\d+(?:[.,]\d+)?|an?|a few)\s?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?)\b(?: ago)?|\b(?:just )?now\b/;
const ENGLISH_AGE = /\bago\b|\bjust now\b/;
/** One count of each plural form that languages have. */
const COUNTS = [1, 2, 5, 21];

/** @type {{ language: string, age: RegExp, clock: RegExp } | undefined} */
let known;

/** @param {string} language @returns {string[]} A pattern for each way to write an age of less than a day. */
function agesIn(language) {
  const formats = /** @type {const} */ (['long', 'short']).map(
    (style) => new Intl.RelativeTimeFormat(language, { style }),
  );
  const units = /** @type {const} */ (['second', 'minute', 'hour']);
  const written = formats.flatMap((format) =>
    units.flatMap((unit) => COUNTS.map((count) => format.format(-count, unit))),
  );
  return written.map((age) =>
    age
      .replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
      .replace(/\d+/, '\\d+')
      .replace(/\s/g, '\\s?'),
  );
}

function patterns() {
  const language = document.documentElement?.lang.match(/^[a-z]{2,3}\b/i)?.[0] ?? 'en';
  if (known?.language === language) return known;
  const ages = language === 'en' ? [] : [...new Set(agesIn(language))].sort((one, other) => other.length - one.length);
  const [age, clock] = [
    [...ages, ENGLISH_AGE.source],
    [...ages, TIME.source, ENGLISH.source],
  ].map((all) => all.join('|'));
  return (known = { language, age: new RegExp(age, 'i'), clock: new RegExp(clock, 'gi') });
}

/** @param {string} text @returns {string} */
export const withoutClocks = (text) => text.replace(patterns().clock, '\u231a');

/** @param {Element} element @returns {boolean} Whether its text has been seen to change by itself, as a clock's does. */
export function isTicking(element) {
  const changes = textChanges.get(element);
  if (!changes) return false;
  // An age grows by itself, so one change by a timer is enough to show that it ticks.
  return patterns().age.test(textOf(element)) || (changes.count > 1 && performance.now() - changes.at < TICKING_MS);
}

/* Applies: an age in German that a timer moves on
<html lang=de><li>Ada <span id=age>vor 1 Minute</span> <button>Löschen</button><li>Ben <span>vor 9 Minuten</span> <button>Löschen</button>
<script>setInterval(() => window.later && age.textContent.includes('1') && (age.textContent = 'vor 2 Minuten'), 20)</script>
> run new Promise((done) => { later = true; new MutationObserver(done).observe(age, { childList: true }) }).then(() => 1)
> click ref of Löschen
= clicked
*/

/* Does not apply: a row that now shows another person
<li><span id=who>Ada</span> 1 minute ago <button>Delete</button><li><span>Ben</span> 9 minutes ago <button>Delete</button>
> run who.textContent = 'Cy'
> click ref of Delete
= not done
*/
