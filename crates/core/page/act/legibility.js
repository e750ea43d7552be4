// Finds the text that an agent reads and a person cannot: it has the colour of what is behind it, or lies under a box.
// Where a picture, a gradient or another layer may be behind the text, nothing is claimed.

import { emOf, hasNoInk, isWithin, meets, rectOfText } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { everywhere } from '../dom/mutations.js';
import {
  SEEN,
  climb,
  closest,
  descend,
  holds,
  isRendered,
  isSaidText,
  matches,
  parentOf,
  rectOf,
  takesPart,
  textOf,
} from '../dom/nodes.js';
import { hasWords, tidy } from '../dom/text.js';
import { hidingRuleOf, isMovedAway } from '../model/sight.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { isSecretField } from '../aria/values.js';
import { Scrolls } from './places-in-sight.js';

/** @import { Box } from '../dom/geometry.js' */

/** Red, green and blue from 0 to 255, and alpha from 0 to 1. @typedef {[number, number, number, number]} Colour */

/** Of 255, in the channel that differs most. #e8e8e8 on white is lost; the palest grey of a disabled button is not. */
const MIN_DIFFERENCE = 24;
/** Enough to tell a finding, and to find the line that has the text. */
const [MAX_RUNS, MAX_PIECES, MAX_PIECE_CHARS] = [500, 6, 200];
const PICTURE_SELECTOR = 'img,svg,video,canvas,iframe,object,embed';
/** The inputs that show their value as text. */
const WRITTEN_TYPES = /^(submit|button|reset|text|search|email|url|tel|number)$/;

/** Works out colours for one reading of the page. */
class Painter {
  #pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })
  );
  /** @type {Map<string, Colour>} */
  #colours = new Map();
  /** @type {Map<Element, Colour | null>} */
  #backdrops = new Map();
  /** @type {{ element: Element, rect: Box, colour: Colour | null }[] | undefined} */
  #layers;
  /** @type {{ element: Element, rect: Box }[] | undefined} */
  #lids;

  /** @param {string} text In any colour space. @returns {Colour} */
  colourOf(text) {
    let colour = this.#colours.get(text);
    if (colour) return colour;
    this.#pen.clearRect(0, 0, 1, 1);
    this.#pen.fillStyle = text;
    this.#pen.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = this.#pen.getImageData(0, 0, 1, 1).data;
    this.#colours.set(text, (colour = [red, green, blue, alpha / 255]));
    return colour;
  }

  /** @param {Element} element @returns {Colour | null} What its ancestors and it paint. Null if not known. */
  backdropOf(element) {
    let colour = this.#backdrops.get(element);
    if (colour !== undefined) return colour;
    const style = getComputedStyle(element);
    const own = this.colourOf(style.backgroundColor);
    const below = own[3] === 1 ? own : this.#behind(element);
    colour = below && !paintsMore(style) ? mixed(own, below) : null;
    // A wide shadow that is cast inwards is a second background, which may fill only a part of the box.
    const [, shadow] = style.boxShadow.match(/(\w+\([^)]*\))[^,]*[ -]\d{2,}(\.\d+)?px[^,]*inset/) ?? [];
    if (colour && shadow) colour = this.colourOf(shadow)[3] < 0.2 ? mixed(this.colourOf(shadow), colour) : null;
    this.#backdrops.set(element, colour);
    return colour;
  }

  /** @param {Element} element @returns {Colour | null} A frame lets its page show through, if that can be read. */
  #behind(element) {
    const view = element.ownerDocument.defaultView;
    const outer = parentOf(element) ?? view?.frameElement;
    if (outer) return this.backdropOf(outer);
    return view === window.top ? canvasColour(element.ownerDocument) : null;
  }

  /** @param {Element} element @param {() => Box} boxOfText @returns {boolean} */
  isFaint(element, boxOfText) {
    const [style, backdrop] = [getComputedStyle(element), this.backdropOf(element)];
    if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    const ink = this.colourOf(style.webkitTextFillColor || style.color);
    let opacity = 1;
    climb(element, (each) => void (opacity *= Number(getComputedStyle(each).opacity)));
    const isLostOn = (/** @type {Colour | null} */ behind) =>
      !!behind && mixed(ink, behind).every((part, at) => Math.abs(part - behind[at]) * opacity < MIN_DIFFERENCE);
    if (!isLostOn(backdrop)) return false;
    const box = boxOfText();
    const isUnsure = (/** @type {Element} */ each) => {
      const own = getComputedStyle(each);
      return own.mixBlendMode !== 'normal' || own.backgroundClip.includes('text') || hasPaintedSheet(each, this);
    };
    // What is outside the nearest opaque box lies behind that box.
    const ground = climb(element, (each) => this.colourOf(getComputedStyle(each).backgroundColor)[3] === 1);
    const isUnsureBelow = (/** @type {Element | null} */ each) => !!each && (each !== ground || isUnsure(each));
    if (isUnsureBelow(climb(element, (each) => each === ground || isUnsure(each)))) return false;
    // Text may hang out of a box that does not clip it.
    const holder = climb(element, (each) => each === ground || getComputedStyle(each).overflow !== 'visible');
    const hangsOut =
      ground && holder === ground && !matches(ground, 'html,body') && getComputedStyle(ground).overflow === 'visible';
    const middle = (box.top + box.bottom) / 2;
    if (hangsOut && !meets({ ...box, top: middle, bottom: middle + 1 }, rectOf(ground))) return false;
    const isBeside = (/** @type {Element} */ layer) => !holds(layer, element) && (!ground || holds(ground, layer));
    return !this.#allLayers().some(
      ({ element: layer, rect, colour }) =>
        meets(rect, box) && isBeside(layer) && !isLostOn(colour && backdrop && mixed(colour, backdrop)),
    );
  }

  /** @param {Element} element @param {() => Box} boxOfText @param {Element[]} ignored @returns {boolean} */
  isUnderLid(element, boxOfText, ignored) {
    // A box with words is a menu or a message, and one that is fixed is scrolled out of the way.
    this.#lids ??= this.#allLayers().filter(
      ({ element: each, colour }) =>
        colour?.[3] === 1 &&
        getComputedStyle(each).position === 'absolute' &&
        getComputedStyle(each).opacity === '1' &&
        !hasWords(textOf(each)) &&
        !ignored.some((region) => holds(region, each)),
    );
    const before = this.#lids.length ? boxOfText() : null;
    const lids = this.#lids.filter(({ rect }) => before && isWithin(before, rect));
    if (!lids.length || getComputedStyle(element).pointerEvents === 'none') return false;
    const scrolls = new Scrolls();
    scrolls.bring(element);
    const { left, top, right, bottom } = boxOfText();
    const hit = elementAt((left + right) / 2, (top + bottom) / 2);
    scrolls.restore();
    return lids.some((lid) => lid.element === hit);
  }

  #allLayers() {
    return (this.#layers ??= everywhere('*').flatMap((element) => {
      const style = getComputedStyle(element);
      const isPicture = matches(element, PICTURE_SELECTOR) || paintsMore(style);
      const colour = isPicture ? null : this.colourOf(style.backgroundColor);
      return colour?.[3] !== 0 && isRendered(element, SEEN) ? [{ element, rect: rectOf(element), colour }] : [];
    }));
  }
}

/** @param {Document} document @returns {Colour} https://www.w3.org/TR/css-color-adjust-1/#color-scheme-effect */
function canvasColour(document) {
  const own = getComputedStyle(document.documentElement).colorScheme;
  const schemes =
    own === 'normal' ? (document.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '') : own;
  const isDark =
    schemes.includes('dark') && (!schemes.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  return isDark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}

/** @param {Colour} above @param {Colour} below Opaque. @returns {Colour} */
function mixed([red, green, blue, alpha], below) {
  const part = (/** @type {number} */ own, /** @type {number} */ at) => own * alpha + below[at] * (1 - alpha);
  return [part(red, 0), part(green, 1), part(blue, 2), 1];
}

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether its background is more than a colour. */
const paintsMore = (style) =>
  (style.backgroundImage !== 'none' && !hasIconBeside(style)) || !/^(none|)$/.test(style.backdropFilter ?? '');

/** @param {CSSStyleDeclaration} style @returns {boolean} Whether a box of one line keeps room beside its text for its picture. */
const hasIconBeside = (style) =>
  style.backgroundImage.startsWith('url') &&
  style.backgroundRepeat === 'no-repeat' &&
  !/cover|%/.test(style.backgroundSize) &&
  Math.abs(parseFloat(style.paddingLeft) - parseFloat(style.paddingRight)) > emOf(style) / 2 &&
  !(parseFloat(style.height) > 3 * emOf(style));

/** @param {Element} element @param {Painter} painter @returns {boolean} Whether a pseudo-element may lie behind its text. */
const hasPaintedSheet = (element, painter) =>
  ['::before', '::after'].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const isPainted = paintsMore(style) || painter.colourOf(style.backgroundColor)[3] > 0;
    return style.content !== 'none' && /fixed|absolute/.test(style.position) && isPainted;
  });

/** @param {Element} element @returns {Element | null} What has the line that its text is in. */
const unitOf = (element) =>
  closest(element, CONTROL_SELECTOR) ??
  closest(element, 'tr,[role=row]') ??
  climb(element, (each) => !/^(inline|contents)/.test(getComputedStyle(each).display));

/**
 * @param {Element[]} ignored
 * @returns {{ unseen: Protocol.UnseenText[], inkless: string[] }} `inkless` is the text that is in its place and leaves no
 *   mark, which an agent does not read either.
 */
export function illegibleTexts(ignored) {
  const painter = new Painter();
  /** @type {{ unit: Element | null, pieces: string[], lost: string }[]} */
  const runs = [];
  /** @type {Set<string>} */
  const inkless = new Set();
  const enters = (/** @type {Element} */ each) => takesPart(each) && !isMovedAway(each) && !ignored.includes(each);
  for (const node of descend(document.documentElement, enters)) {
    const input =
      node instanceof HTMLInputElement && WRITTEN_TYPES.test(node.type) && !isSecretField(node) ? node : null;
    const element = input ?? (isSaidText(node) ? parentOf(node) : null);
    if (!(element instanceof HTMLElement) || matches(element, 'option,textarea')) continue;
    const text = tidy(input?.value ?? textOf(node)).slice(0, MAX_PIECE_CHARS);
    if (!hasWords(text)) continue;
    const style = getComputedStyle(element);
    const hasNone = hasNoInk(style) || style.fontSize === '0px';
    const rule = hidingRuleOf(element);
    if (hasNone || rule === 'transparent') inkless.add(text);
    if (rule && rule !== 'noInk') continue;
    const unit = unitOf(element);
    // A control keeps its name, whatever its ink.
    if (hasNone && !(unit && matches(unit, CONTROL_SELECTOR))) continue;
    const boxOfText = () => (input ? rectOf(input) : rectOfText(/** @type {Text} */ (node)));
    const isLost = painter.isFaint(element, boxOfText) || painter.isUnderLid(element, boxOfText, ignored);
    if (runs.at(-1)?.unit !== unit) runs.push({ unit, pieces: [], lost: '' });
    const run = runs[runs.length - 1];
    if (run.pieces.length < MAX_PIECES) run.pieces.push(text);
    if (isLost) run.lost ||= text;
  }
  /** @type {Map<string, number>} */
  const counts = new Map();
  const unseen = runs.flatMap(({ pieces, lost }) => {
    const twins = counts.get(pieces.join()) ?? 0;
    counts.set(pieces.join(), twins + 1);
    return lost ? [{ text: lost, beside: pieces, twins }] : [];
  });
  return { unseen: unseen.slice(0, MAX_RUNS), inkless: [...inkless].slice(0, MAX_RUNS) };
}
