// Joins the letters, words and wrapped lines that a page draws one by one into the labels that a person reads.

import { isSaid, tidy } from '../dom/text.js';

/** @import { Box } from '../dom/geometry.js' */
/** @import { Piece } from './ink.js' */

/**
 * @typedef {object} Label
 * @property {string} text
 * @property {string} whole With what is cut off.
 * @property {Box} box
 * @property {Box} spot Round its first line, where it is aimed at.
 * @property {number} em
 * @property {boolean} isLevel Whether it is not turned.
 * @property {boolean} isBold
 * @property {Label[]} [lines] Those that it was joined of, any of which may be a target of its own after all.
 * @property {string} [address] Of its cell, if it is one of a sheet.
 */

/** In ems. A space is about a quarter, and spaced capitals stand twice as far apart. */
const [MAX_WORD_GAP, MAX_LETTER_GAP, MIN_SPACE] = [0.45, 0.62, 0.16];
/** The items of a list stand further apart than the lines of a paragraph. */
const MAX_LINE_PITCH = 1.55;

/** @param {Box} one @param {Box} other @returns {Box} */
export const union = (one, other) => ({
  left: Math.min(one.left, other.left),
  top: Math.min(one.top, other.top),
  right: Math.max(one.right, other.right),
  bottom: Math.max(one.bottom, other.bottom),
});

/** @param {Box} box @returns {{ x: number, y: number }} */
export const middleOf = ({ left, top, right, bottom }) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

/** @param {Piece} piece @param {{ x: number, y: number }} from @param {{ x: number, y: number }} to @returns {number[]} Ems along it, and down. */
function offset({ mark: { matrix }, em }, from, to) {
  const [length, x, y] = [Math.hypot(matrix[0], matrix[1]) * em, to.x - from.x, to.y - from.y];
  return [(x * matrix[0] + y * matrix[1]) / length, (y * matrix[0] - x * matrix[1]) / length];
}

/** @param {Piece} one @param {Piece} other @returns {boolean} Each cell of a grid has a clip of its own. */
const shareClip = (one, other) => JSON.stringify(one.mark.clip) === JSON.stringify(other.mark.clip);

/** @param {Piece} piece @returns {boolean} */
const isLetter = ({ whole }) => whole.length <= 2 && [...whole].length === 1;

/** @param {Piece} last @param {Piece} next @returns {number | null} The ems between them, if they are of one line. */
function gapBetween(last, next) {
  const [gap, drop] = offset(last, last.end, next.start);
  const areLetters = isLetter(last) && isLetter(next);
  if (Math.abs(drop) > 0.2 || gap < -0.3 || gap > (areLetters ? MAX_LETTER_GAP : MAX_WORD_GAP)) return null;
  // Figures that only stand close, as on a crowded axis, are not one number.
  const joinsNumbers = /\d$/.test(last.whole) && /^[-\d]/.test(next.whole) && !areLetters;
  return joinsNumbers || (!areLetters && !shareClip(last, next)) ? null : gap;
}

/** @param {Piece[]} run @param {number[]} gaps @returns {Piece} */
function lineOf(run, gaps) {
  const spacing = run.every(isLetter) && run.length > 2 ? gaps.toSorted((a, b) => a - b)[gaps.length >> 1] : 0;
  const join = (/** @type {'text' | 'whole'} */ field) =>
    run.map((piece, at) => (at && gaps[at - 1] > spacing + MIN_SPACE ? ' ' : '') + piece[field]).join('');
  const inked = run.filter(({ whole }) => isSaid(whole));
  const box = inked.map((piece) => piece.box).reduce(union);
  return { ...inked[0], text: join('text'), whole: join('whole'), box, end: inked[inked.length - 1].end };
}

/** @param {Piece[]} pieces In the order of drawing. @returns {Piece[]} */
export function joinLines(pieces) {
  /** @type {{ run: Piece[], gaps: number[] }[]} */
  const lines = [];
  for (const piece of pieces) {
    const line = lines.at(-1);
    const gap = line ? gapBetween(line.run[line.run.length - 1], piece) : null;
    if (gap === null) lines.push({ run: [piece], gaps: [] });
    else (line?.run.push(piece), line?.gaps.push(gap));
  }
  return lines.filter(({ run }) => run.some(({ whole }) => isSaid(whole))).map(({ run, gaps }) => lineOf(run, gaps));
}

/** @param {Piece} last @param {Piece} next @returns {boolean} Whether a sentence goes on there, and no list. */
function wrapsInto(last, next) {
  const [[indent, pitch], [rest]] = [offset(last, last.start, next.start), offset(last, last.end, next.end)];
  const isAligned = [indent, rest, indent + rest].some((shift) => Math.abs(shift) < 0.35);
  if (pitch < 0.8 || pitch > MAX_LINE_PITCH || !isAligned) return false;
  if (last.mark.style.font !== next.mark.style.font || !shareClip(last, next)) return false;
  const words = tidy(last.whole).split(' ').length;
  if (/^\s*\p{Ll}/u.test(next.whole) && !/^\S+:/.test(next.whole)) {
    return words > 2 || /^\s*\p{Lu}|\s$/u.test(last.whole);
  }
  // Such scripts have no capitals, and break a line anywhere once it is full.
  const isFull = last.whole.length >= 6 && rest - indent < 1;
  return isFull && /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}，、]$/u.test(last.whole) && pitch < 1.35;
}

/** @param {Piece} piece @returns {Label} */
export const labelOf = ({ text, whole, box, em, mark }) => ({
  text: tidy(text),
  whole: tidy(whole),
  box,
  spot: box,
  em,
  isLevel: Math.abs(mark.matrix[1]) < 0.01 * Math.abs(mark.matrix[0]),
  isBold: /\b(bold|[6-9]00) /.test(mark.style.font),
});

/** @param {Label} label @param {Label} more @param {string} joint @returns {Label} */
export const extended = (label, more, joint) => ({
  ...label,
  text: label.text + joint + more.text,
  whole: label.whole + joint + more.whole,
  box: union(label.box, more.box),
});

/** @param {Piece[]} lines @returns {Label[]} */
export function joinWrapped(lines) {
  /** @type {Label[]} */
  const labels = [];
  lines.forEach((line, at) => {
    // The items of a menu may all begin with a small letter, and a sentence does not.
    const isList = /^\p{Ll}/u.test(labels.at(-1)?.whole ?? '') && !lines[at - 1].whole.endsWith(' ');
    const last = at && !isList && wrapsInto(lines[at - 1], line) ? labels.pop() : null;
    const joint = /[-\u3001\u3040-\u9fff，]$/.test(last?.whole ?? '') ? '' : ' ';
    const own = labelOf(line);
    labels.push(last ? { ...extended(last, own, joint), lines: [...(last.lines ?? [last]), own] } : own);
  });
  return labels;
}

/** @template {{ box: Box, em: number }} T @param {T[]} labels @returns {T[][]} From the top, and each from the left. */
export function inRows(labels) {
  /** @type {T[][]} */
  const rows = [];
  for (const label of labels.toSorted((one, other) => middleOf(one.box).y - middleOf(other.box).y)) {
    const [first] = rows.at(-1) ?? [];
    const isLevel = first && middleOf(label.box).y - middleOf(first.box).y < Math.min(first.em, label.em) / 2;
    if (isLevel) rows[rows.length - 1].push(label);
    else rows.push([label]);
  }
  return rows.map((row) => row.sort((one, other) => one.box.left - other.box.left));
}
