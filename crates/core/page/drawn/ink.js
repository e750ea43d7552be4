// Which drawn strings can be seen. Each is drawn again alone, and the picture must differ between where its ink would be
// and just beside that. So no colour and no way of covering needs to be known.

import { areaOf, overlap } from '../dom/geometry.js';
import { isSaid } from '../dom/text.js';
import { boxRound, scratch } from './pixels.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { Mark } from './marks.js' */

/**
 * A string that can be seen, at least in part.
 * @typedef {object} Piece
 * @property {string} text With `…` for what cannot be seen.
 * @property {string} whole
 * @property {Box} box Round what can be seen.
 * @property {Point} start Of its baseline.
 * @property {Point} end
 * @property {number} em
 * @property {Mark} mark
 *
 * @typedef {{ from: number, to: number, top: number, bottom: number, base: number, em: number, squeeze: number }} Extent
 */

/** Of 255, over a whole text. Light grey on white has twice as much, and a thin letter may have half. */
const MIN_CONTRAST = 17;
/** A text may be crossed by a line, or blurred by a copy. Another text in its place matches about half of it. */
const [MIN_INK_SHOWN, MIN_GROUND_SHOWN] = [0.72, 0.6];
/** What has less ink of its own is a later text's shadow, or its earlier state. */
const MIN_OWN_INK = 0.3;
/** Smaller letters are specks, in the picture's pixels. */
const MIN_EM = 4;
/** About half a second. */
const MAX_WORK = 30e6;
const SHIFTS = [0, -0.6, 0.6].flatMap((x) => [0, -0.6, 0.6].map((y) => ({ x, y }))).slice(1);
const [INK, GROUND] = [1, 2];
const RIGHT_TO_LEFT = /^[^\p{L}]*[\p{Script=Arabic}\p{Script=Hebrew}]/u;

/** @param {Mark} mark @param {number} x @param {number} y In its own units. @returns {Point} */
const pointOf = ({ matrix: [a, b, c, d, e, f] }, x, y) => ({ x: a * x + c * y + e, y: b * x + d * y + f });

/** @param {Mark} mark @param {Extent} extent @returns {Box} */
const boxAround = (mark, { from, to, top, bottom }) =>
  boxRound([from, to].flatMap((x) => [pointOf(mark, x, top), pointOf(mark, x, bottom)]));

/** @param {Box} box @param {number} margin @returns {Box} In whole pixels. */
const widened = ({ left, top, right, bottom }, margin) => ({
  left: Math.floor(left - margin),
  top: Math.floor(top - margin),
  right: Math.ceil(right + margin),
  bottom: Math.ceil(bottom + margin),
});

/** @param {string} font @returns {string} As it was drawn before the page's own fonts had loaded. */
function withoutWebFonts(font) {
  const own = [...document.fonts].map(({ family }) => family.replaceAll('"', ''));
  const [, size, families] = /^(.*?px) (.*)$/.exec(font) ?? [];
  const others = families?.split(', ').filter((family) => !own.includes(family.replaceAll('"', '')));
  return others ? `${size} ${others.join(', ') || '"no such font"'}` : font;
}

/** Judges the marks of one picture, the latest first. */
class Judge {
  /** @param {ImageData | null} pixels @param {Box} frame @param {boolean} keepsWords */
  constructor(pixels, frame, keepsWords) {
    this.pixels = pixels;
    this.frame = frame;
    this.keepsWords = keepsWords;
    this.context = scratch(pixels?.width ?? 1, pixels?.height ?? 1);
    /** The ink of the later texts, which is no evidence for an earlier one. */
    this.taken = new Uint8Array(pixels ? pixels.width * pixels.height : 0);
    this.style = '';
    this.work = 0;
  }

  /** @param {Mark} mark @returns {Extent} In its own units. */
  measure({ text, style, x, y, maxWidth }) {
    const key = Object.values(style).join();
    if (key !== this.style) Object.assign(this.context, style);
    this.style = key;
    const size = this.context.measureText(text);
    const squeeze = maxWidth ? Math.min(1, maxWidth / size.width) : 1;
    const side = { start: 0, end: 1 }[style.textAlign];
    const share = { left: 0, center: 0.5, right: 1 }[style.textAlign] ?? Number(!!side !== (style.direction === 'rtl'));
    const from = x - share * size.width * squeeze;
    return {
      from,
      to: from + size.width * squeeze,
      top: y - size.actualBoundingBoxAscent,
      bottom: y + size.actualBoundingBoxDescent,
      base: y - (size.alphabeticBaseline ?? 0),
      em: Number(/([\d.]+)px/.exec(style.font)?.[1]) || 10,
      squeeze,
    };
  }

  /** @param {Mark} mark @param {Box} box @param {Point} shift @returns {Uint8ClampedArray} It alone, in that box. */
  stencil({ text, matrix: [a, b, c, d, e, f], x, y, maxWidth, stroke }, box, shift) {
    const { context } = this;
    const [width, height] = [box.right - box.left, box.bottom - box.top];
    context.resetTransform();
    context.clearRect(box.left, box.top, width, height);
    context.setTransform(a, b, c, d, e + shift.x, f + shift.y);
    context.lineWidth = stroke || 1;
    context[stroke ? 'strokeText' : 'fillText'](text, x, y, maxWidth || undefined);
    return context.getImageData(box.left, box.top, width, height).data;
  }

  /**
   * @param {Mark} mark @param {Extent} extent @param {Point} shift
   * @param {number} count Of the slices along the text, which are judged one by one.
   * @returns {{ shown: (boolean | null)[], take: () => void }} Null for a slice with no ink of its own.
   */
  compare(mark, extent, shift, count) {
    const { data, width: stride } = /** @type {ImageData} */ (this.pixels);
    const whole = widened(boxAround(mark, extent), 2 + mark.stroke);
    const box = overlap(whole, mark.crop ? overlap(widened(mark.crop, 0), this.frame) : this.frame);
    const shown = /** @type {(boolean | null)[]} */ (Array(count).fill(false));
    if (!(areaOf(box) > 0)) return { shown, take() {} };
    this.work += areaOf(box) + 2000;
    const [width, height, stencil] = [box.right - box.left, box.bottom - box.top, this.stencil(mark, box, shift)];
    let strongest = 0;
    for (let at = 3; at < stencil.length; at += 4) strongest = Math.max(strongest, stencil[at]);
    const [a, b, c, d, e, f] = mark.matrix;
    const perUnit = count / (extent.to - extent.from);
    const [alongX, alongY] = [(perUnit * d) / (a * d - b * c), (-perUnit * c) / (a * d - b * c)];
    const sliceAt = (/** @type {number} */ x, /** @type {number} */ y) =>
      Math.floor((box.left + x + 0.5 - e) * alongX + (box.top + y + 0.5 - f) * alongY - extent.from * perUnit);
    // For each slice and kind: the sums of the four channels, their count, and how many lie on the right side.
    const sums = new Float64Array(count * 18);
    const [samples, inked, hidden] = /** @type {number[][]} */ ([[], [], Array(count).fill(0)]);
    const faint = strongest / 8;
    for (let y = 0; y < height; y++) {
      for (let x = 0, at = 4 * y * width + 3; x < width; x++, at += 4) {
        const alpha = stencil[at];
        const isBeside =
          alpha <= faint &&
          (stencil[at - 4] > faint ||
            stencil[at + 4] > faint ||
            stencil[at - 4 * width] > faint ||
            stencil[at + 4 * width] > faint);
        const kind = alpha > 0.6 * strongest ? INK : isBeside ? GROUND : 0;
        if (!kind && alpha <= faint) continue;
        const [pixel, slice] = [(box.top + y) * stride + box.left + x, Math.max(0, Math.min(count - 1, sliceAt(x, y)))];
        if (alpha > faint) inked.push(pixel, slice);
        if (this.taken[pixel] && kind === INK) hidden[slice]++;
        if (!kind || this.taken[pixel]) continue;
        const sum = slice * 18 + kind * 6;
        for (let channel = 0; channel < 4; channel++) sums[sum + channel] += data[4 * pixel + channel];
        sums[sum + 4]++;
        samples.push(4 * pixel, slice, kind);
      }
    }
    // The first six of a slice get the way from its ground's colour to its ink's, and the middle of that way.
    for (let sum = 0; sum < sums.length; sum += 18) {
      for (let channel = 0; channel < 4; channel++) {
        const [ink, ground] = [sums[sum + 6 + channel] / sums[sum + 10], sums[sum + 12 + channel] / sums[sum + 16]];
        sums[sum + channel] = ink - ground;
        sums[sum + 4] += ((ink - ground) * (ink + ground)) / 2;
        sums[sum + 5] = Math.max(sums[sum + 5], Math.abs(ink - ground));
      }
    }
    for (let at = 0; at < samples.length; at += 3) {
      const [pixel, sum, kind] = [samples[at], samples[at + 1] * 18, samples[at + 2]];
      let along = 0;
      for (let channel = 0; channel < 4; channel++) along += sums[sum + channel] * data[pixel + channel];
      if (along > sums[sum + 4] === (kind === INK)) sums[sum + kind * 6 + 5]++;
    }
    let [own, all] = [0, 0];
    for (let slice = 0, sum = 0; slice < count; slice++, sum += 18) {
      const [from, to] = [extent.from + slice / perUnit, extent.from + (slice + 1) / perUnit];
      const part = boxAround(mark, { ...extent, from, to });
      const ink = sums[sum + 10];
      [own, all] = [own + ink, all + ink + hidden[slice]];
      if (areaOf(overlap(part, box)) < 0.6 * areaOf(part)) continue;
      shown[slice] =
        ink < 3 && count > 1
          ? null
          : sums[sum + 5] >= MIN_CONTRAST / 2 &&
            sums[sum + 11] >= MIN_INK_SHOWN * ink &&
            sums[sum + 17] >= MIN_GROUND_SHOWN * sums[sum + 16];
    }
    const contrasts = shown.flatMap((shows, slice) => (shows ? sums[slice * 18 + 5] : []));
    const isFaint = contrasts.reduce((sum, each) => sum + each, 0) < MIN_CONTRAST * contrasts.length;
    if (isFaint || own < MIN_OWN_INK * all) shown.fill(false);
    const take = () => {
      for (let at = 0; at < inked.length; at += 2) if (shown[inked[at + 1]]) this.taken[inked[at]] = 1;
    };
    return { shown, take };
  }

  /** @param {Mark} mark @param {Extent} extent @param {number} count @returns {(boolean | null)[]} By its slices. */
  slicesShown(mark, extent, count) {
    const bounds = [mark.clip, mark.crop].reduce(
      (/** @type {Box} */ all, one) => (one ? overlap(all, one) : all),
      this.frame,
    );
    const step = (extent.to - extent.from) / count;
    const inside = Array.from({ length: count }, (_, at) => {
      const part = boxAround(mark, { ...extent, from: extent.from + at * step, to: extent.from + (at + 1) * step });
      return areaOf(overlap(part, bounds)) >= 0.6 * areaOf(part);
    });
    if (!this.pixels) return inside;
    const score = (/** @type {(boolean | null)[]} */ shown) => shown.filter(Boolean).length;
    const tries = [this.compare(mark, extent, { x: 0, y: 0 }, count)];
    let [{ shown }] = tries;
    const isMostlyShown = () => 2 * score(shown) >= inside.filter(Boolean).length;
    // A copy's letters were fitted to the pixels of another canvas, so each may be a little off in its own way.
    for (const shift of mark.crop ? SHIFTS : []) {
      if (!shown.some((shows, at) => shows === false && inside[at])) break;
      const next = this.compare(mark, extent, shift, count);
      tries.push(next);
      if (score(next.shown) > score(shown) && !isMostlyShown()) shown = next.shown;
      if (isMostlyShown()) shown = shown.map((shows, at) => tries.some((each) => each.shown[at]) || shows);
    }
    // One or two slices may match by chance, so a part counts only where it is a run, or all that its clip leaves.
    const isWhole = !shown.some((shows, at) => shows === false && inside[at]);
    const hasRun = shown
      .filter((shows) => shows !== null)
      .join()
      .includes('true,true,true');
    if (!isWhole && !hasRun && 2 * score(shown) <= inside.filter(Boolean).length) return [false];
    tries.forEach(({ take }) => take());
    return shown;
  }

  /** @param {Mark} mark @param {Extent} extent @param {(boolean | null)[]} shown @returns {string} */
  textShown({ text }, { from, to, squeeze }, shown) {
    if (!shown.includes(false)) return text;
    const slices = RIGHT_TO_LEFT.test(text) ? shown.toReversed() : shown;
    const parts = this.keepsWords ? text.split(/(?<=\s)/) : [...text];
    const widths = parts.map((part) => this.context.measureText(part).width * squeeze);
    const perUnit = slices.length / (widths.reduce((sum, width) => sum + width, 0) || to - from);
    let edge = 0;
    const kept = parts.map((part, at) => {
      const inset = this.keepsWords ? 0 : widths[at] / 2;
      const under = slices.slice((edge + inset) * perUnit, ((edge += widths[at]) - inset) * perUnit + 1);
      return under.includes(false) ? '\0' : part;
    });
    return kept.join('').replace(/\0[\0\s]*\0|\0/g, '…');
  }

  /** @param {Mark} mark @returns {Piece | null} */
  piece(mark) {
    const extent = this.measure(mark);
    const [start, end] = [extent.from, extent.to].map((x) => pointOf(mark, x, extent.base));
    const em = extent.em * Math.hypot(mark.matrix[2], mark.matrix[3]);
    const piece = { text: mark.text, whole: mark.text, box: boxAround(mark, extent), start, end, em, mark };
    if (!(em >= MIN_EM && areaOf(piece.box) < Infinity)) return null;
    if (!isSaid(mark.text)) return piece;
    const count = Math.max(1, Math.min(2 * mark.text.length, Math.round((extent.to - extent.from) / extent.em)));
    const shown = this.slicesShown(mark, extent, count);
    if (!shown.includes(true)) return null;
    const text = this.textShown(mark, extent, shown);
    const step = (extent.to - extent.from) / count;
    const [from, to] = [shown.indexOf(true), shown.lastIndexOf(true) + 1].map((at) => extent.from + at * step);
    const box = overlap(text === mark.text ? piece.box : boxAround(mark, { ...extent, from, to }), this.frame);
    return { ...piece, text, box };
  }
}

/** @param {Piece} piece @param {Piece[]} later @returns {boolean} A letter has too few pixels to be told from a part of another. */
function isStrokeOfLater({ text, box, em }, later) {
  const hides = (/** @type {Piece} */ other) =>
    other.em < 2 * em && areaOf(overlap(box, other.box)) > 0.6 * areaOf(box) && isSaid(other.text);
  return text.replaceAll('…', '').length <= 2 && isSaid(text) && later.some(hides);
}

/**
 * @param {Mark[]} marks The earliest first.
 * @param {ImageData | null} pixels Without them, only clips are heeded.
 * @param {Box} frame
 * @param {boolean} keepsWords Whether a word shows whole or not at all, so that no part of a secret escapes its mask.
 * @returns {{ pieces: Piece[], isCut: boolean }} In the same order.
 */
export function piecesShown(marks, pixels, frame, keepsWords) {
  if (!marks.length) return { pieces: [], isCut: false };
  const judge = new Judge(pixels, frame, keepsWords);
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Map<string, Piece[]>} */
  const byText = new Map();
  /** @type {Map<string, string>} */
  const fallbacks = new Map();
  for (let at = marks.length; at-- && judge.work < MAX_WORK;) {
    const mark = marks[at];
    let piece = judge.piece(mark);
    if (!piece && pixels && document.fonts.size) {
      const font = fallbacks.get(mark.style.font) ?? withoutWebFonts(mark.style.font);
      fallbacks.set(mark.style.font, font);
      if (font !== mark.style.font) piece = judge.piece({ ...mark, style: { ...mark.style, font } });
    }
    if (!piece || isStrokeOfLater(piece, pieces)) continue;
    // A shadow or an outline is the same text again, close by.
    const { start, end, em } = piece;
    const reach = Math.min(em / 3, Math.hypot(end.x - start.x, end.y - start.y) / 2);
    const like = byText.get(mark.text) ?? [];
    if (like.some((other) => Math.hypot(other.start.x - start.x, other.start.y - start.y) < reach)) continue;
    byText.set(mark.text, like);
    like.push(piece);
    pieces.push(piece);
  }
  return { pieces: pieces.reverse(), isCut: judge.work >= MAX_WORK };
}
