// A chart is known by a scale: round numbers in a line, as far apart as their values are.

import { inRows, middleOf, union } from './joining.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Label } from './joining.js' */

/**
 * @template {Label} [T=Label]
 * @typedef {object} Chart
 * @property {T[][]} axes
 * @property {T[]} across The labels of the axis below its plot.
 * @property {T | undefined} title
 * @property {Box} plot
 * @property {number} foot Where its bars begin.
 * @property {boolean} isLying Whether its bars lie on their side.
 */

const MIN_TICKS = 3;
/** In ems. Row numbers and line numbers stand closer than the marks of a scale. */
const MIN_SCALE_LENGTH = 5;
/** @type {Record<string, number>} */
const MULTIPLES = { k: 1e3, K: 1e3, M: 1e6, B: 1e9, G: 1e9 };

/** @param {string} text @returns {number} NaN unless it is an amount, such as `-$1,200`, `40 %` or `1.5k`. */
function amountOf(text) {
  const [, sign, digits, unit] = /^([-−]?)\p{Sc}?\s?[-−]?(\d[\d.,\s]*?)\s?([\p{L}%°\p{Sc}/]{0,4})$/u.exec(text) ?? [];
  const plain = digits?.replace(/\s|,(?=\d{3}\b)/g, '').replace(/\.(?=\d{3}\.)|(?<=\.\d{3})\./g, '');
  return (sign || /^.[-−]/.test(text) ? -1 : 1) * Number(plain?.replace(',', '.')) * (MULTIPLES[unit] ?? 1);
}

/** @param {Label[]} ticks In order. @param {'x' | 'y'} axis @returns {boolean} Values grow upwards, or to the right. */
function isScale(ticks, axis) {
  const places = ticks.map(({ box }) => (axis === 'x' ? 1 : -1) * middleOf(box)[axis]);
  if (ticks.length < MIN_TICKS || Math.abs(places[places.length - 1] - places[0]) < MIN_SCALE_LENGTH * ticks[0].em) {
    return false;
  }
  return [(/** @type {number} */ value) => value, Math.log].some((scaled) => {
    const values = ticks.map(({ text }) => scaled(amountOf(text)));
    const slope = (places[places.length - 1] - places[0]) / (values[values.length - 1] - values[0]);
    const isThere = (/** @type {number} */ value, /** @type {number} */ at) =>
      Math.abs(places[0] + slope * (value - values[0]) - places[at]) < 0.7 * ticks[0].em;
    return slope > 0 && values.every(isThere);
  });
}

/** @template {Label} T @param {T[]} labels @returns {T[][]} Those that share a right or a left edge, from the top. */
function inColumns(labels) {
  return /** @type {const} */ (['right', 'left']).flatMap((edge) => {
    /** @type {T[][]} */
    const columns = [];
    for (const label of labels.toSorted((one, other) => one.box[edge] - other.box[edge])) {
      const [first] = columns.at(-1) ?? [];
      if (first && label.box[edge] - first.box[edge] < first.em / 3) columns[columns.length - 1].push(label);
      else columns.push([label]);
    }
    return columns.map((column) => column.sort((one, other) => one.box.top - other.box.top));
  });
}

/** @param {Label[]} labels @returns {Box} */
const boxOfAll = (labels) => labels.map(({ box }) => box).reduce(union);

/** @template {Label} T @param {T[]} labels @param {Box} frame @returns {Chart<T> | null} */
export function chartIn(labels, frame) {
  const amounts = labels.filter(({ text, isLevel }) => isLevel && !Number.isNaN(amountOf(text)));
  if (amounts.length < MIN_TICKS) return null;
  const used = new Set();
  const isNew = (/** @type {T[]} */ ticks) =>
    !ticks.some((tick) => used.has(tick)) && ticks.map((tick) => used.add(tick));
  const longestFirst = (/** @type {T[]} */ one, /** @type {T[]} */ other) => other.length - one.length;
  const rows = inRows(labels);
  // A column of a table has a neighbour in each of its rows.
  const isOfTable = (/** @type {T[]} */ ticks) =>
    ticks.every((tick) => rows.find((row) => row.includes(tick))?.some((other) => !amounts.includes(other)));
  const upright = inColumns(amounts)
    .sort(longestFirst)
    .filter((ticks) => isScale(ticks, 'y') && !isOfTable(ticks) && isNew(ticks));
  const rest = labels.filter((label) => !used.has(label));
  const lying = upright.length ? undefined : inRows(amounts).findLast((ticks) => isScale(ticks, 'x'));
  const scale = upright[0] ?? lying;
  if (!scale) return null;
  const [span, { em }] = [boxOfAll(scale), scale[0]];
  /** @type {T[]} */
  let other;
  if (lying) {
    const beside = rest.filter(({ box }) => box.right < middleOf(lying[0].box).x + em / 2 && box.bottom < span.top);
    other = inColumns(beside.filter(({ isLevel }) => isLevel)).sort(longestFirst)[0] ?? [];
    // The head of a calendar or a seat plan counts by one.
    if (other.length < 2 || (amountOf(lying[0].text) === 1 && amountOf(lying[1].text) === 2)) return null;
  } else {
    // Slanted labels hang from one line.
    const below = rest.filter(({ box }) => box.top > span.bottom - em && box.top < span.bottom + 4 * em);
    const tops = below.map((label) => ({ label, em, box: { ...label.box, bottom: label.box.top } }));
    other =
      inRows(tops)
        .find((row) => row.length > 1)
        ?.map(({ label }) => label) ?? [];
  }
  const axes = [...(lying ? [lying] : upright.map((ticks) => ticks.toReversed())), other].filter(
    ({ length }) => length,
  );
  const sides = upright.map(boxOfAll);
  const isLeft = (/** @type {Box} */ box) => middleOf(box).x < middleOf(frame).x;
  const plot = lying
    ? { left: middleOf(lying[0].box).x, top: frame.top, right: span.right, bottom: span.top }
    : {
        left: Math.min(...sides.filter(isLeft).map(({ right }) => right), sides.some(isLeft) ? Infinity : frame.left),
        top: Math.max(frame.top, Math.min(...sides.map(({ top }) => top)) - em),
        right: Math.min(frame.right, ...sides.filter((box) => !isLeft(box)).map(({ left }) => left)),
        bottom: Math.max(...sides.map(({ bottom }) => bottom)) - em / 3,
      };
  // A library may draw each axis on a canvas of its own.
  if (plot.right - plot.left < MIN_SCALE_LENGTH * em) return null;
  const zero = scale.find(({ text }) => amountOf(text) === 0);
  const foot = zero ? middleOf(zero.box)[lying ? 'x' : 'y'] : lying ? plot.left : plot.bottom;
  const [first, ...beside] = rows[0];
  const isTitle = !beside.length && !axes.flat().includes(first) && (first.isBold || first.em > 1.1 * em);
  return { axes, across: lying ?? other, title: isTitle ? first : undefined, plot, foot, isLying: !!lying };
}
