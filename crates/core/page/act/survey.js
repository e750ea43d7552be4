// The page's half of the loop that reads a drawn grid or a chart. The core asks for a move, makes it, and asks again.

import { areaOf, isWithin, screenBox } from '../dom/geometry.js';
import { climb, closest, descend, rectOf, tagOf, takesPart } from '../dom/nodes.js';
import { Refusal } from '../dom/refusal.js';
import { nextFrame } from '../dom/timing.js';
import { scrollsAlong } from '../model/scrolling.js';
import { gridOf, pictureOf } from '../drawn/picture.js';
import { chartOfSvg } from '../rules/charts.js';
import { standsForPaint } from '../rules/painted-items.js';
import { forgetReadings } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { scrollInto } from './aim.js';
import { surveyChart } from './chart-survey.js';
import { surveyGrid, surveyList } from './grid-survey.js';

/** @template Result @typedef {AsyncGenerator<Protocol.SurveyMove, Result, void>} Survey */

/** A smaller picture is an icon or a sparkline, and the table round it is meant. In square pixels. */
const MIN_AREA = 10000;

/** @type {Survey<Protocol.Surveyed> | null} */
let survey = null;

/** @param {Element} element @returns {Element | undefined} The canvas, chart or painted list that it is, is a part of, or holds alone. */
function pictureAt(element) {
  if (element instanceof HTMLCanvasElement) {
    return element.querySelector('tr,[role=row]') && !gridOf(pictureOf(element)) ? undefined : element;
  }
  const list = standsForPaint(element) && climb(element, (each) => standsForPaint(each) && scrollsAlong(each, 'y'));
  if (list) return list;
  const own = closest(element, 'svg');
  if (own) return own === element || chartOfSvg(own) ? own : undefined;
  const inside = [...descend(element, takesPart)].filter((node) => node instanceof Element);
  if (inside.some((each) => each.matches('table,[role=table],[role=grid]'))) return undefined;
  const fills = (/** @type {Element} */ each) => areaOf(rectOf(each)) > areaOf(rectOf(element)) / 2;
  return inside.find(
    (each) => (tagOf(each) === 'canvas' || (tagOf(each) === 'svg' && chartOfSvg(each))) && fills(each),
  );
}

/** @param {{ id: number }} request @returns {Promise<boolean>} False if nothing drawn is there. */
export async function beginSurvey({ id }) {
  const element = pictureAt(resolve(id).element);
  if (!element || areaOf(rectOf(element)) < MIN_AREA) return false;
  if (!isWithin(rectOf(element), screenBox())) {
    scrollInto(element, 'center');
    await nextFrame();
    forgetReadings();
  }
  const picture = element instanceof HTMLCanvasElement ? pictureOf(element) : null;
  const isGrid = picture && !picture.chart && (picture.sheet || gridOf(picture));
  await survey?.return({ rows: [], hasHeader: false, doubt: null });
  const isList = !picture && element instanceof HTMLElement;
  survey = (isGrid ? surveyGrid : isList ? surveyList : surveyChart)(element);
  return true;
}

/** @returns {Promise<Protocol.SurveyMove>} */
export async function nextSurveyMove() {
  if (!survey) throw new Refusal('stale');
  const next = await survey.next();
  if (!next.done) return next.value;
  survey = null;
  return { move: 'end', read: next.value };
}
