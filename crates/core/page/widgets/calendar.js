// A read-only field or a button that opens a calendar, whose pages are turned as a person would.

import { attributeOf, closest, holds, isConnected, matches, parentOf, queryAll, rectOf, textOf } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { folded, tidy } from '../dom/text.js';
import { isSeen } from '../model/sight.js';
import { nameOf } from '../aria/names.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { isDisabled, isReadOnly } from '../aria/states.js';
import { valueOf } from '../aria/values.js';
import { textFieldOf, textIn } from '../act/fields.js';
import { emOf, renderedParts } from '../act/parts.js';
import { monthNames, parseDate } from './dates.js';
import { isExact, judge } from './judge.js';
import { PANEL_LEVELS, shownMonths } from './months.js';
import { after, attempt, click, press } from './setting.js';

/** @import { MonthPage } from './months.js' */
/** @import { Moves, Setting, Widget } from './setting.js' */

/** A calendar that has only buttons for months is turned through at most twenty years. */
const MAX_TURNS = 240;
/** An arrow holds an icon or one word. What is wider is the heading. */
const MAX_ARROW_EM = 7;
/** A first guess at an arrow's way, by its glyph or its markup. Else its place tells, and then what it does. */
const [BACK, FORWARD] = [/prev|back|earlier|left|[<«‹←]/i, /next|forward|later|right|[>»›→]/i];

/**
 * @param {MonthPage} page
 * @param {Element} field
 * @param {(element: Element) => boolean} isWanted
 * @returns {Element[]} The nearest such controls above the days.
 */
function controlsAbove({ grid, days }, field, isWanted) {
  const isControl = (/** @type {Element} */ each) =>
    rectOf(each).bottom <= rectOf(days[0]).top + 1 &&
    (matches(each, CONTROL_SELECTOR) || getComputedStyle(each).cursor === 'pointer') &&
    isSeen(each);
  let panel = /** @type {Element | null} */ (grid);
  for (let level = 0; panel && level <= PANEL_LEVELS && !holds(panel, field); level++, panel = parentOf(panel)) {
    const above = renderedParts(panel, '*').filter(isControl);
    const isOutermost = (/** @type {Element} */ each) => !above.some((other) => other !== each && holds(other, each));
    const found = above.filter((each) => isWanted(each) && (matches(each, 'input,select') || isOutermost(each)));
    if (found.length) return found;
  }
  return [];
}

/** @param {Element} control @returns {number} 1 if its words say forward, -1 if back, and 0 if neither or both. */
function wayOf(control) {
  const words = [nameOf(control, true), attributeOf(control, 'title'), attributeOf(control, 'class')].join(' ');
  return Number(FORWARD.test(words)) - Number(BACK.test(words));
}

/** @param {MonthPage[]} pages @param {Element} field @returns {Element[]} */
function arrowsOf(pages, field) {
  const isMute = (/** @type {string} */ text) => !/[\p{L}\p{N}]/u.test(text);
  const isSmall = (/** @type {Element} */ each) =>
    rectOf(each).width < MAX_ARROW_EM * emOf(each) && !matches(each, 'input,select') && !/\d/.test(textOf(each));
  const find = (/** @type {(element: Element) => boolean} */ test) => [
    ...new Set(pages.flatMap((page) => controlsAbove(page, field, (each) => isSmall(each) && test(each)))),
  ];
  const known = find((each) => wayOf(each) !== 0 || isMute(nameOf(each, true)));
  // In any language, an arrow shows no word.
  return known.length
    ? known
    : find((each) => isMute(textOf(each)) && !matches(each, '[aria-expanded],[aria-haspopup]'));
}

/**
 * @param {MonthPage} page
 * @param {Element} field
 * @param {number} wanted
 * @returns {{ part: Element, text: string }[]} The calendar's own fields for the year and the month that differ.
 */
function jumpsTo(page, field, wanted) {
  const [year, month] = [String(Math.floor(wanted / 12)), monthNames()[wanted % 12]];
  return controlsAbove(page, field, (each) => matches(each, 'input,select')).flatMap((part) => {
    const now = valueOf(part, '') ?? '';
    const labels = part instanceof HTMLSelectElement ? [...part.options].map((option) => option.label) : [year];
    const text = labels.find((label) =>
      /^\d{4}$/.test(now) ? label.trim() === year : month.includes(folded(label).replace('.', '')),
    );
    return text && text !== now ? { part, text } : [];
  });
}

/** @param {Setting} setting @returns {Moves} */
async function* pickDay({ field, text, target, set }) {
  const { year = 0, month = 1, day = 1 } = parseDate(text) ?? {};
  const wanted = year * 12 + month - 1;
  /** How many months each arrow, by its place, has been seen to turn. @type {Map<number, number>} */
  const turns = new Map();
  const tried = new Set();
  let pages = shownMonths(field);
  const hasCalendar = pages.length > 0;
  for (let turn = 0; turn < MAX_TURNS && pages.length; turn++) {
    const cell = pages.find((page) => page.month === wanted)?.days[day - 1];
    if (cell && !isDisabled(cell)) return yield click(cell);
    if (cell) break;
    const jump = jumpsTo(pages[0], field, wanted).find((each) => !tried.has(each.text));
    if (jump) {
      tried.add(jump.text);
      // If a field of the calendar does not work, its buttons do.
      yield* attempt(set(jump.part, jump.text, 'fill'));
      pages = shownMonths(field);
      continue;
    }
    const [from, left, arrows] = [pages[0].month, wanted - pages[0].month, arrowsOf(pages, field)];
    const useful = arrows
      .map((arrow, index) => ({ arrow, index, months: turns.get(index) }))
      .filter(({ arrow, index, months }) =>
        months === undefined
          ? (wayOf(arrow) || (index >= arrows.length / 2 ? 1 : -1)) * left > 0
          : months * left > 0 && Math.abs(months) < 2 * Math.abs(left),
      )
      .filter(({ arrow }) => !isDisabled(arrow))
      .sort((one, other) => Math.abs(other.months ?? 0) - Math.abs(one.months ?? 0));
    // A button that has not been tried may turn a whole year, which pays for more than half of one.
    const best = (Math.abs(left) > 6 && useful.find(({ months }) => months === undefined)) || useful[0];
    if (!best) break;
    yield click(best.arrow);
    pages = shownMonths(field);
    turns.set(best.index, (pages[0]?.month ?? from) - from);
  }
  throw new Refusal('noDay', { target, date: text, hasCalendar });
}

/** @param {Setting} setting @returns {Moves} Sets the time, where the calendar stays open with one field for that. */
async function* pickTime({ field, text, set }) {
  const [time] = text.match(/\d\d?:[\d:]+/) ?? [];
  const day = time && shownMonths(field)[0]?.days[0];
  const popup = day && closest(day, 'dialog,[role=dialog]');
  const inputs = popup && !holds(popup, field) ? [...queryAll(popup, 'input[type=time]')].filter(isSeen) : [];
  if (!time || inputs.length !== 1) return;
  yield* attempt(set(inputs[0], time.replace(/^\d:/, '0$&')));
  await after('work');
}

/** @param {Element} field @returns {string | null} */
function read(field) {
  if (!isConnected(field)) return null;
  return textFieldOf(field) ? textIn(field) : tidy(textOf(field).slice(0, 300));
}

/** @type {Widget} */
export const calendar = {
  match(element, { place, values }) {
    const field = textFieldOf(element);
    const opensSomething = field ? isReadOnly(field) : matches(element, '[aria-haspopup],[aria-expanded]');
    return place === 'whole' && opensSomething && parseDate(values[0] ?? '')?.day ? (field ?? element) : null;
  },
  read,

  async *moves(setting) {
    const { element, field } = setting;
    const reading = () => /** @type {const} */ ({ as: 'date', now: read(field) });
    if (isExact(setting, reading())) return judge(setting, reading());
    if (!shownMonths(field).length) yield click(element);
    try {
      yield* pickDay(setting);
    } catch (error) {
      if (shownMonths(field).length) yield press(['Escape']);
      throw error;
    }
    await after('work');
    yield* pickTime(setting);
    return judge(setting, reading());
  },
};

/* Applies: a day, and the time in a field below the calendar
<button id=due aria-expanded=false onclick="box.hidden = false">Pick</button>
<div id=box role=dialog hidden><b>March 2026</b><table id=days></table><input type=time id=time value=00:00 aria-label=Time></div>
<script>let day = 1; const show = () => (due.textContent = `${day}/03/2026 ${time.value}`); time.oninput = show;
for (let at = 1, row; at < 32; at++) (row = at % 7 == 1 ? days.insertRow() : row).insertCell().innerHTML = `<button onclick="day = ${at}, show()">${at}</button>`</script>
> type button "Pick" <- 2026-03-14 15:30
= 14/03/2026 15:30
*/

/* Does not apply: a time that cannot be set
<button id=due aria-expanded=false onclick="box.hidden = false">Pick</button>
<div id=box role=dialog hidden><b>March 2026</b><table id=days></table></div>
<script>for (let at = 1, row; at < 32; at++) (row = at % 7 == 1 ? days.insertRow() : row).insertCell().innerHTML =
  `<button onclick="due.textContent = '${at}/03/2026 3:30 AM'">${at}</button>`</script>
> type button "Pick" <- 2026-03-14 15:30
= partly done
*/
