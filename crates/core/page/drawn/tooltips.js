// Makes a table of the tooltips that a chart has shown.

import { inRows } from './joining.js';

/** @import { Box } from '../dom/geometry.js' */

/**
 * @typedef {{ text: string, box: Box, em: number }} Words
 * @typedef {{ label: string, values: [name: string, value: string][] }} Tip
 */

const AMOUNT = /^[-−+(]?\s?\p{Sc}?\s?[-−]?\d[\d.,'\s]*(e[-+]?\d+)?\s?[\p{L}%°\p{Sc}/)]{0,5}$/u;
/** Such as `3 May`, which has the form of an amount with a unit. */
const DAY = /^\d\d?\.? (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/** @param {string | undefined} text @returns {boolean} */
const isAmount = (text) => !!text && AMOUNT.test(text) && !DAY.test(text);

/** @param {Words[]} words What one tooltip shows. @returns {Tip} */
export function tipOf(words) {
  /** @type {Tip['values']} */
  const values = [];
  /** @type {string[]} */
  const loose = [];
  for (const row of inRows(words)) {
    const texts = row.flatMap(({ text }) => text.split(/(?<=:)\s+/)).filter((text) => /[\p{L}\p{N}:]/u.test(text));
    for (let at = 0; at < texts.length; at++) {
      const isMarked = (/** @type {number} */ place) => texts[place]?.endsWith(':') || texts[place + 1] === ':';
      // A title may have a colon too, before the first name.
      const isTitle = isMarked(at) && isMarked(at + (texts[at + 1] === ':' ? 2 : 1));
      const isName =
        !isTitle && (isMarked(at) || (!isAmount(texts[at]) && (isAmount(texts[at + 1]) || texts.length === 2)));
      const name = texts[at].replace(/\s*:$/, '');
      if (texts[at + 1] === ':') at++;
      if (isName && at + 1 < texts.length) values.push([name, texts[++at]]);
      else if (name) loose.push(name);
    }
  }
  // A point may be written as a pair, with its series beside it.
  const pair = [...loose, ...values.flat()].map((text) => /^\((.+), ([^,]+)\)$/.exec(text)).find(Boolean);
  if (pair) {
    const [place, value] = isAmount(pair[2]) ? [pair[1], pair[2]] : [pair[2], pair[1]];
    return {
      label: place,
      values: [[[...loose, ...values.flat()].filter((text) => text !== pair[0]).join(' '), value]],
    };
  }
  // Without a named value, the amounts are the values. A first one above another is the place on the axis.
  const amounts = values.length
    ? []
    : loose.filter((text, at) => isAmount(text) && (at > 0 || !loose.slice(1).some(isAmount)));
  const label = loose.filter((text) => !amounts.includes(text)).join(' ');
  return { label, values: [...values, ...amounts.map((text) => /** @type {[string, string]} */ (['', text]))] };
}

/** @param {Tip[]} tips In the order of their places. @returns {string[][]} A header, and a row for each place. */
export function tableOfTips(tips) {
  /** @type {{ label: string, cells: Map<string, string> }[]} */
  const rows = [];
  const isPartOf = (/** @type {Tip} */ part, /** @type {Tip} */ whole) =>
    !!whole.label && part.values.every((value) => whole.values.some((other) => `${other}` === `${value}`));
  // A tooltip that fades shows its lines one by one.
  const whole = tips.filter((tip) => tip.label || !tips.some((other) => isPartOf(tip, other)));
  // Each slice of a pie names only itself.
  const areSlices =
    whole.length > 1 &&
    whole.every(({ label, values }) => label === whole[0].label && values.length === 1) &&
    new Set(whole.map(({ values }) => values[0][0])).size === whole.length;
  if (areSlices) return [['label', whole[0].label || 'value'], ...whole.map(({ values }) => values[0])];
  for (const { label, values } of whole) {
    const cells = new Map();
    for (const [name, value] of values) {
      let key = name || 'value';
      for (let copy = 2; cells.has(key); copy++) key = `${name || 'value'} ${copy}`;
      cells.set(key, value);
    }
    // Bars of one group each have a tooltip of their own.
    const agrees = (/** @type {Map<string, string>} */ known) =>
      [...cells].every(([name, value]) => known.get(name) === value || (label && !known.has(name)));
    const row = rows.findLast((each) => each.label === label && agrees(each.cells));
    if (row) cells.forEach((value, name) => row.cells.set(name, value));
    else rows.push({ label, cells });
  }
  const names = [...new Set(rows.flatMap(({ cells }) => [...cells.keys()]))];
  const table = [
    ['label', ...names],
    ...rows.map(({ label, cells }) => [label, ...names.map((name) => cells.get(name) ?? '')]),
  ];
  return rows.some(({ label }) => label) ? table : table.map((row) => row.slice(1));
}
