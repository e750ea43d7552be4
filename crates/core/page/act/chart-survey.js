// Reads a chart's values by moving the pointer over it. No one path meets every point, so several are taken.

import { areaOf, boxOf, meets, overlap, rectOfText, screenBox } from '../dom/geometry.js';
import {
  OBSERVED,
  climb,
  descend,
  holds,
  isConnected,
  isSaidText,
  parentOf,
  queryAll,
  rootOf,
  takesPart,
} from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { nextFrame } from '../dom/timing.js';
import { hidingRuleOf } from '../model/sight.js';
import { middleOf } from '../drawn/joining.js';
import { pictureOf } from '../drawn/picture.js';
import { crossingsAt, patchesIn } from '../drawn/shapes.js';
import { tableOfTips, tipOf } from '../drawn/tooltips.js';
import { chartOfSvg } from '../rules/charts.js';
import { forgetReadings } from '../identity/records.js';

/** @import { Box, Point } from '../dom/geometry.js' */
/** @import { Chart } from '../drawn/axes.js' */
/** @import { Tip, Words } from '../drawn/tooltips.js' */
/** @import { Survey } from './survey.js' */

/** Stated in docs/drawn.md. */
const [MAX_STOPS, MAX_MS] = [900, 90000];
const MAX_SHAPES = 250;
/** The pixels between the first stops along a line. Where neighbours differ, the step is halved. */
const FIRST_STEP = 16;
/** A tooltip may come after a delay, or fade in. It is waited for this many frames, until one has come sooner. */
const PATIENT_FRAMES = 25;
const PATIENT_STOPS = 4;
/** A tooltip or a legend stands this near its chart, in pixels. What changes further off is something else. */
const REACH = 200;

/**
 * @typedef {object} Plan All on screen.
 * @property {Box} plot
 * @property {Point[]} shapes
 * @property {number | null} foot
 * @property {boolean} isLying
 * @property {string[]} ticks The labels of the axis along which its values stand.
 */

/** @param {Chart | null} chart @returns {string[]} */
const ticksOf = (chart) => (chart?.axes.at(-1) ?? []).map(({ text }) => text);

/** @param {Element} chart @returns {Plan} */
function planOf(chart) {
  if (!(chart instanceof HTMLCanvasElement)) {
    const found = chartOfSvg(chart);
    const plot = found?.plot ?? boxOf(chart);
    const shapes = [...queryAll(chart, 'rect,circle,ellipse,path,polygon,use')].map(boxOf);
    const isMark = (/** @type {Box & { width: number, height: number }} */ box) =>
      Math.min(box.width, box.height) > 1 && meets(box, plot) && areaOf(box) < areaOf(plot) / 2;
    return {
      plot,
      shapes: shapes.filter(isMark).map(middleOf),
      foot: found?.foot ?? null,
      isLying: !!found?.isLying,
      ticks: ticksOf(found),
    };
  }
  const { chart: found, frame, pixels, labels, toScreen } = pictureOf(chart);
  const plot = found?.plot ?? frame;
  const onScreen = (/** @type {Point} */ { x, y }) => middleOf(toScreen({ left: x, top: y, right: x, bottom: y }));
  const isOnText = (/** @type {Point} */ { x, y }) =>
    labels.some(({ box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
  const ticks = found && !found.isLying ? found.across.map(({ box }) => middleOf(box).x) : [];
  const patches = pixels ? patchesIn(pixels, plot).filter((point) => !isOnText(point)) : [];
  const shapes = pixels ? [...ticks.flatMap((x) => crossingsAt(pixels, x, plot)), ...patches] : [];
  const foot = found && onScreen({ x: found.foot, y: found.foot })[found.isLying ? 'x' : 'y'];
  return { plot: toScreen(plot), shapes: shapes.map(onScreen), foot, isLying: !!found?.isLying, ticks: ticksOf(found) };
}

/** Tells what a chart shows now and did not show before the pointer came. */
class Tooltips {
  /** @param {Element} chart */
  constructor(chart) {
    this.chart = chart;
    const { left, top, right, bottom } = boxOf(chart);
    this.near = { left: left - REACH, top: top - REACH, right: right + REACH, bottom: bottom + REACH };
    /** The elements that have changed since. @type {Set<Element>} */
    this.touched = new Set();
    const everything = descend(document.documentElement, (each) => {
      const box = boxOf(each);
      return takesPart(each) && (!areaOf(box) || meets(box, this.near) || each.contains(chart));
    });
    /** The page's own texts round the chart. */
    this.texts = [...everything].filter(isSaidText);
    this.before = new Set([...this.wordsOf(this.texts), ...this.drawn()].map(Tooltips.keyOf));
    this.marks = chart instanceof HTMLCanvasElement ? pictureOf(chart).markCount : 0;
    this.observer = new MutationObserver((changes) => {
      for (const { target, type, addedNodes } of changes) {
        for (const node of type === 'childList' ? addedNodes : [target]) {
          const element = node instanceof Element ? node : parentOf(node);
          if (element && !element.contains(chart)) this.touched.add(element);
        }
      }
    });
    for (const root of new Set([document, rootOf(chart)])) this.observer.observe(root, OBSERVED);
  }

  /** @param {Words} words @returns {string} */
  static keyOf({ text, box }) {
    return `${Math.round(middleOf(box).x / 8)},${Math.round(middleOf(box).y / 8)},${text}`;
  }

  /** @param {Iterable<Node>} nodes @returns {(Words & { parent: Element })[]} */
  wordsOf(nodes) {
    return [...new Set(nodes)].filter(isSaidText).flatMap((node) => {
      const [parent, box] = [/** @type {Element} */ (parentOf(node)), rectOfText(/** @type {Text} */ (node))];
      if (!meets(box, this.near) || hidingRuleOf(parent)) return [];
      return { text: tidy(node.nodeValue ?? ''), box, em: box.bottom - box.top, parent };
    });
  }

  /** @returns {Words[]} */
  drawn() {
    if (!(this.chart instanceof HTMLCanvasElement)) return [];
    const { labels, toScreen } = pictureOf(this.chart);
    return labels.map(({ whole, spot }) => ({
      text: whole,
      box: toScreen(spot),
      em: toScreen(spot).bottom - toScreen(spot).top,
    }));
  }

  /** @returns {Words[]} */
  now() {
    forgetReadings();
    for (const element of this.touched) if (!isConnected(element)) this.touched.delete(element);
    const isNew = (/** @type {Words} */ words) => !this.before.has(Tooltips.keyOf(words));
    const written = this.wordsOf([...this.touched].flatMap((each) => [...descend(each, takesPart)])).filter(isNew);
    if (!written.length) return this.drawn().filter(isNew);
    // A legend that shows the values keeps their names, and moves them as the values grow.
    const around = this.wordsOf(
      this.texts.filter((node) => isConnected(node) && !(node.parentNode instanceof SVGElement)),
    );
    const nameOf = (/** @type {Words & { parent: Element }} */ { box, em, parent }) =>
      around.findLast(
        (other) =>
          Math.abs(middleOf(other.box).y - middleOf(box).y) < em / 2 &&
          other.box.right <= box.left + 1 &&
          box.left - other.box.right < 1.5 * em &&
          !holds(climb(parent, (each) => holds(each, other.parent)) ?? this.chart, this.chart),
      );
    const hasNames = written.some(({ text }) => /^\p{L}/u.test(text)) && written.length > 1;
    const names = hasNames ? [] : written.flatMap((words) => nameOf(words) ?? []);
    const isTold = (/** @type {Words} */ name) =>
      written.some((words) => Tooltips.keyOf(words) === Tooltips.keyOf(name));
    return [
      ...written,
      ...names.filter((name) => !isTold(name)).map((name) => ({ ...name, text: name.text.replace(/:?$/, ':') })),
    ];
  }

  /** @returns {boolean} Whether more is drawn than before, though it cannot be seen yet. */
  isFadingIn() {
    return this.chart instanceof HTMLCanvasElement && pictureOf(this.chart).markCount > this.marks;
  }
}

/** One pass of the pointer over a chart. */
class Pass {
  /** @param {Element} chart */
  constructor(chart) {
    this.tooltips = new Tooltips(chart);
    this.sight = overlap(boxOf(chart), screenBox());
    /** Each tooltip, with where it was seen. @type {Map<string, { tip: Tip, points: Point[] }>} */
    this.found = new Map();
    this.stops = 0;
    this.began = performance.now();
    /** How many frames a tooltip has taken to come. */
    this.frames = 2;
    this.isCutShort = false;
  }

  /** @param {Point} point @param {boolean} [isOnShape] @returns {Survey<string>} What tells its tooltip from others. */
  async *stop({ x, y }, isOnShape = false) {
    const { left, top, right, bottom } = this.sight;
    const point = { x: Math.round(x), y: Math.round(y) };
    if (point.x < left || point.x >= right || point.y < top || point.y >= bottom) return '';
    if ((this.isCutShort ||= ++this.stops > MAX_STOPS || performance.now() - this.began > MAX_MS)) return '';
    yield { move: 'hover', point };
    const isPatient = isOnShape && !this.found.size && this.stops <= PATIENT_STOPS;
    /** @type {Words[]} */
    let words = [];
    for (let frame = 1; frame <= PATIENT_FRAMES; frame++) {
      await nextFrame();
      if (frame < this.frames) continue;
      words = this.tooltips.now();
      const isFading = !words.length && this.tooltips.isFadingIn() && frame < this.frames + 4;
      if (words.length && isPatient && !this.tooltips.isFadingIn()) this.frames = frame;
      if (words.length || !(isPatient || isFading)) break;
    }
    const tip = tipOf(words);
    const key = tip.values.length ? JSON.stringify(tip) : '';
    if (key) this.found.set(key, { tip, points: [...(this.found.get(key)?.points ?? []), point] });
    return key;
  }

  /**
   * @param {number} from @param {number} to @param {(along: number) => Point} pointAt
   * @returns {Survey<boolean>} Whether nearly every stop had a tooltip, so that its height does not matter.
   */
  async *line(from, to, pointAt) {
    /** @type {{ along: number, key: string }[]} */
    let stops = [];
    const count = Math.max(1, Math.ceil((to - from) / FIRST_STEP));
    for (let at = 0; at <= count; at++) {
      const along = from + ((to - from) * at) / count;
      stops.push({ along, key: yield* this.stop(pointAt(along)) });
    }
    const isUnbroken = stops.filter(({ key }) => key).length > 0.8 * stops.length;
    for (let step = FIRST_STEP / 2, known = -1; step >= 1 && this.found.size > known; step /= 2) {
      known = this.found.size;
      const finer = [stops[0]];
      for (const next of stops.slice(1)) {
        const last = finer[finer.length - 1];
        const along = (last.along + next.along) / 2;
        if (last.key !== next.key) finer.push({ along, key: yield* this.stop(pointAt(along)) });
        finer.push(next);
      }
      stops = finer;
    }
    return isUnbroken;
  }
}

/** @param {Element} chart In sight. @returns {Survey<Protocol.Surveyed>} */
export async function* surveyChart(chart) {
  // A tooltip that is open already would pass for a part of the chart.
  const away = { x: Math.max(0, Math.round(boxOf(chart).left) - 2), y: Math.max(0, Math.round(boxOf(chart).top) - 2) };
  yield { move: 'hover', point: away };
  await stillness(chart);
  const [{ plot, shapes, foot, isLying, ticks }, pass] = [planOf(chart), new Pass(chart)];
  const [along, across] = /** @type {('x' | 'y')[]} */ (isLying ? ['y', 'x'] : ['x', 'y']);
  try {
    const visited = new Set();
    for (const shape of shapes.slice(0, MAX_SHAPES)) {
      const place = `${Math.round(shape.x / 3)},${Math.round(shape.y / 3)}`;
      if (!visited.has(place)) yield* pass.stop(shape, true);
      visited.add(place);
      // A tooltip that holds every series does not depend on the height, and the line below finds them all.
      if ([...pass.found.values()].some(({ tip }) => tip.values.length > 1) && foot !== null && pass.stops > 12) {
        const key = yield* pass.stop({ ...shape, [across]: middleOf(plot)[across] + 7 });
        if (key && key === (yield* pass.stop({ ...shape, [across]: isLying ? plot.right - 12 : plot.top + 20 }))) break;
      }
    }
    const [from, to] = isLying ? [plot.top, plot.bottom] : [plot.left, plot.right];
    for (const level of [middleOf(plot)[across], ...(foot === null ? [] : [foot + (isLying ? 3 : -3)])]) {
      const isUnbroken = yield* pass.line(from + 1, to - 1, (at) =>
        isLying ? { x: level, y: at } : { x: at, y: level },
      );
      if (isUnbroken) break;
    }
    yield { move: 'hover', point: away };
  } finally {
    pass.tooltips.observer.disconnect();
  }
  const placeOf = (/** @type {Point[]} */ points) =>
    points.map((point) => point[along]).sort((a, b) => a - b)[points.length >> 1];
  const tips = [...pass.found.values()].sort((one, other) => placeOf(one.points) - placeOf(other.points));
  // A tooltip lingers after the pointer has left, so the axis knows the order better.
  if (tips.every(({ tip }) => !tip.label || ticks.includes(tip.label))) {
    tips.sort((one, other) => ticks.indexOf(one.tip.label) - ticks.indexOf(other.tip.label));
  }
  const rows = tips.length ? tableOfTips(tips.map(({ tip }) => tip)) : [];
  return { rows, hasHeader: true, doubt: pass.isCutShort ? 'tooltipsCutShort' : 'tooltips' };
}

/** A chart grows into place, and its tooltip fades. */
const STILL_MS = 1500;
const STILL_FRAMES = 8;

/** @param {Element} chart */
async function stillness(chart) {
  for (let began = performance.now(), quiet = 0, last; quiet < STILL_FRAMES && performance.now() - began < STILL_MS;) {
    await nextFrame();
    forgetReadings();
    const look = chart instanceof HTMLCanvasElement ? pictureOf(chart).look : chart.innerHTML;
    [quiet, last] = [look === last ? quiet + 1 : 0, look];
  }
}
