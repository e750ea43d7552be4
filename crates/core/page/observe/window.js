// Limits a walk to the screen and a little more, and counts what it skips.

import { action } from '../dom/action.js';
import { ABOVE, BELOW, LIVE, ON_SCREEN } from '../dom/flags.js';
import { bisect, meets, placeOf, screenBox } from '../dom/geometry.js';
import { MESSAGE_SELECTOR, floatingElements, freshElements, shrinkCount } from '../dom/mutations.js';
import {
  SEEN,
  childCountOf,
  childrenOf,
  firstElementOf,
  hasMoreChildren,
  isRendered,
  matches,
  nextElementOf,
  parentNodeOf,
  pathsTo,
  rectOf,
  tagOf,
} from '../dom/nodes.js';
import { LONG_RUN } from '../rules/cards.js';
import { noteCutOff } from '../rules/cut-off.js';
import { meaningOf } from '../aria/meaning.js';
import { roleOf } from '../aria/roles.js';
import { recordOf } from '../identity/records.js';
import { countsOf, holdsText } from './counts.js';
import { ITEM_ROLES, PLACE_ROLES, detailsOf } from './describe.js';

/** @import { SizedBox } from '../dom/geometry.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { RawNode } from './writer.js' */

/** A header and three samples, as `SAMPLES` in the snapshot crate expects. */
const RUN_SAMPLES = 4;
/** How many characters a sampled row, or a change off screen, may bring in. */
const SAMPLE_CHARS = 600;
/** How much of a form that an action has brought up is told with it. */
const NEW_FORM_CHARS = 1500;
/** With more children than this, those on screen are found by bisection. */
const MANY_CHILDREN = 200;
/** More than any outline shows. */
const MAX_OUTLINE = 16;

/** What the last walk of the screen went through, so that the next can be compared with it. */
export let lastWindow = /** @type {ScreenWindow | null} */ (null);

/** @param {ScreenWindow | null} window */
export function keepWindow(window) {
  lastWindow = window;
}

/** @param {number} allowance @returns {boolean} Whether the page did not fit last time, and has only grown since. */
const didNotFit = (allowance) =>
  !!lastWindow?.isTooLong && lastWindow.shrinkCount === shrinkCount && lastWindow.allowance >= allowance;

/** @param {ScreenWindow | null} earlier @returns {Set<Element>} */
const newsSoFar = (earlier) => (earlier?.actionStart === action.start ? earlier.news : new Set());

export class ScreenWindow {
  /**
   * @param {number} allowance How many characters off screen are walked: enough to know whether the page fits.
   * @param {ScreenWindow | null} earlier For a diff: the walk to cover again.
   * @param {boolean} counts Whether what is skipped is counted, which a diff does not need.
   */
  constructor(allowance, earlier, counts) {
    const wasTooLong = didNotFit(allowance);
    this.allowance = allowance;
    this.shrinkCount = shrinkCount;
    this.isTooLong = wasTooLong;
    /** Until the writer has this many characters, nothing off screen is skipped. */
    this.limit = wasTooLong ? 0 : allowance;
    this.earlier = earlier;
    this.counts = counts;
    this.actionStart = action.start;
    /** What the current action added or revealed. It may be observed twice. @type {Set<Element>} */
    this.news = newsSoFar(earlier);
    /** @type {Set<Element>} */
    this.walked = new Set();
    /** @type {Set<Element>} */
    this.hidden = new Set();
    const screen = screenBox();
    const floating = [...floatingElements].filter(
      (each) => isRendered(each, SEEN) && (meets(rectOf(each), screen) || matches(each, MESSAGE_SELECTOR)),
    );
    this.forced = pathsTo([...floating, ...(earlier ? freshElements : [])]);
    /** @type {{ node: RawNode, landmarks: Element[] }[]} */
    this.gaps = [];
    /** @type {RawNode[]} */
    this.nodes = [];
    /** @type {[Element, RawNode][]} */
    this.controlNodes = [];
  }

  /** @param {Element} element */
  noteHidden(element) {
    this.hidden.add(element);
  }

  /** @param {Walk} walk @param {Element} element @param {Scope} scope */
  enter(walk, element, scope) {
    const isOff = scope.place !== ON_SCREEN;
    this.walked.add(element);
    const isNews =
      this.earlier && (freshElements.has(element) || this.earlier.hidden.has(element) || this.news.has(element));
    const isMessage = !scope.isPlain && floatingElements.has(element) && matches(element, MESSAGE_SELECTOR);
    if (isOff && (isNews || isMessage)) scope.spare = walk.out.chars + SAMPLE_CHARS;
    if (isNews) this.news.add(element);
    if (isNews) scope.isNews = true;
    if (!isOff && scope.tag === 'form') scope.spare = walk.out.chars + (scope.isNews ? NEW_FORM_CHARS : this.allowance);
    if (scope.run && this.isItem(element, scope.up) && scope.run.seen++ < RUN_SAMPLES && !this.earlier) {
      scope.spare = walk.out.chars + SAMPLE_CHARS;
    }
  }

  /** @param {Element} element @param {Scope | null} up @returns {boolean} */
  isItem(element, up) {
    return !!up?.run && (up.run.cards === up.element || ITEM_ROLES.has(roleOf(element)));
  }

  /** @param {Element} element @returns {boolean} */
  mustWalk(element) {
    return (
      this.forced.has(element) ||
      (!!this.earlier && (this.earlier.walked.has(element) || this.earlier.hidden.has(element)))
    );
  }

  /** @param {Walk} walk @param {Element} element @param {SizedBox} rect @param {Scope} up @returns {boolean} */
  skips(walk, element, rect, up) {
    const place = up.isAway ? up.place : placeOf(rect, up.view);
    if (place === ON_SCREEN || rect.height < 1 || this.mustWalk(element)) return false;
    // A row in sight is told whole, however wide.
    if (up.isInRow && !up.isAway && rect.top < up.view.bottom && rect.bottom > up.view.top) return false;
    const isItem = this.isItem(element, up);
    const seen = this.earlier ? Infinity : (up.run?.seen ?? Infinity);
    if (isItem ? seen < RUN_SAMPLES : seen === 0 || walk.out.chars < Math.max(this.limit, up.spare)) return false;
    // Content may hang out of its box, as it does from a wrapper that is exactly one screen high.
    const { left, top } = rect;
    if (
      place === ABOVE &&
      !up.isAway &&
      meets({ left, top, right: left + element.scrollWidth, bottom: top + element.scrollHeight }, up.view)
    ) {
      return false;
    }
    // A paragraph is walked whole, or its sentences would have holes.
    if (!isItem && !hasMoreChildren(up.element, 50) && getComputedStyle(element).display.startsWith('inline')) {
      return false;
    }
    this.isTooLong ||= this.counts && !up.run;
    if (meets(rect, up.reach)) this.leaveOut(walk, element, place, up);
    else noteCutOff(element, rect, up);
    return true;
  }

  /** @param {Walk} walk @param {Element} element @param {number} place @param {Scope} up */
  leaveOut({ out }, element, place, up) {
    if (!this.counts && !up.isNews) return out.breakLine();
    const counts = countsOf(element);
    if (!counts.shown) return;
    let gap = this.gaps.at(-1);
    if (!gap || out.run || gap.node !== out.nodes.at(-1) || gap.node.depth !== out.depth || !(gap.node.flags & place)) {
      out.breakLine();
      this.gaps.push((gap = { node: out.add('gap', '', place | (up.isNews ? LIVE : 0)), landmarks: [] }));
      gap.node.details = { controls: 0, items: 0 };
    }
    const details = /** @type {{ controls: number, items: number, text?: boolean }} */ (gap.node.details);
    details.controls += counts.controls;
    details.text ||= holdsText(element);
    if (up.run) details.items += element instanceof HTMLTableSectionElement ? childCountOf(element) : 1;
    else for (const landmark of counts.landmarks) gap.landmarks.push(landmark);
  }

  /**
   * Visits the children of an element that has very many, without measuring each.
   * @param {Walk} walk
   * @param {Scope} scope
   * @returns {boolean} False if they are few, or not laid out in order.
   */
  visitLongRun(walk, scope) {
    const count = scope.run ? childCountOf(scope.element) : 0;
    if (count < MANY_CHILDREN) return false;
    const children = childrenOf(scope.element);
    const samples = Array.from({ length: 9 }, (_, step) => rectOf(children[Math.floor(((step + 0.5) * count) / 9)]));
    let isInOrder = samples.every((rect, step) => rect.height > 0 && (!step || rect.top > samples[step - 1].top));
    const firstPast = (/** @type {(rect: DOMRect) => boolean} */ isPast) =>
      bisect(count, (index) => {
        const rect = rectOf(children[index]);
        isInOrder &&= rect.height > 0;
        return isPast(rect);
      });
    const start = firstPast((rect) => rect.bottom > scope.view.top);
    const end = firstPast((rect) => rect.top >= scope.view.bottom);
    if (!isInOrder) return false;
    // Cells that span rows and cards of uneven height reach the screen from a little earlier.
    const isNear = (/** @type {number} */ index) => index < RUN_SAMPLES || (index >= start - LONG_RUN && index < end);
    const wanted = [...this.forced, ...(this.earlier?.walked ?? [])].filter(
      (each) => parentNodeOf(each) === scope.element,
    );
    const near = [
      ...Array(RUN_SAMPLES).keys(),
      ...Array.from({ length: Math.max(0, end - start + LONG_RUN) }, (_, step) => start - LONG_RUN + step),
    ];
    const visited = new Set(near.flatMap((index) => children[index] ?? []));
    const counts = this.counts || scope.isNews;
    if (!counts && wanted.every((each) => visited.has(each))) {
      for (const child of visited) walk.element(child, scope);
      return true;
    }
    let index = 0;
    for (let child = firstElementOf(scope.element); child; child = nextElementOf(child), index++) {
      if (isNear(index) || this.mustWalk(child)) walk.element(child, scope);
      else if (counts) {
        this.leaveOut(walk, child, scope.isAway ? scope.place : index < start ? ABOVE : BELOW, scope);
      }
    }
    return true;
  }

  /**
   * @param {RawNode[]} nodes
   * @returns {RawNode[]} With the chief headings and landmarks of each gap as its children.
   */
  withOutline(nodes) {
    const rank = (/** @type {Element} */ element) =>
      Number(tagOf(element)[1]) || (/^(table|iframe)$/.test(tagOf(element)) ? 3 : 2);
    const ranked = this.gaps.flatMap((gap) => gap.landmarks).map((element) => ({ element, rank: rank(element) }));
    const chosen = new Set(
      ranked
        .sort((one, other) => one.rank - other.rank)
        .slice(0, MAX_OUTLINE)
        .map(({ element }) => element),
    );
    const outlines = new Map(
      this.gaps.map(({ node, landmarks }) => [
        node,
        landmarks.filter((each) => chosen.has(each)).flatMap((each) => outlineNode(each, node)),
      ]),
    );
    return chosen.size ? nodes.flatMap((node) => [node, ...(outlines.get(node) ?? [])]) : nodes;
  }
}

/** @param {Element} element @param {RawNode} gap @returns {RawNode[]} */
function outlineNode(element, gap) {
  const role = roleOf(element);
  if (!PLACE_ROLES.has(role)) return [];
  const meaning = meaningOf(element, role, false);
  const details = detailsOf(element, tagOf(element), meaning, 0) ?? {};
  if (element instanceof HTMLTableElement) details.items = element.rows.length - (element.tHead?.rows.length ?? 0);
  else if (role !== 'heading') details.controls = countsOf(element).controls;
  const { id } = recordOf(element, meaning, false);
  return [{ depth: gap.depth + 1, role, name: meaning.name, flags: gap.flags & (ABOVE | BELOW), id, details }];
}
