// A picture often takes its clicks through a clear box that lies on it: a canvas under its library's event layer, the
// text of an SVG under its own hit area, or a control that only stands for what a canvas paints. Such a box is no cover.

import { areaOf, isWithin, overlap, screenBox } from '../dom/geometry.js';
import { absolutes, canvases } from '../dom/mutations.js';
import {
  attributeOf,
  climb,
  holds,
  isSaidText,
  matches,
  parentOf,
  rectOf,
  renderedChildren,
  rootOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { CONTROL_ROLES, roleOf } from '../aria/roles.js';
import { standsForPaint } from './painted-items.js';
import { POPUP_SELECTOR } from './stand-ins.js';

/** A selection tints its cells. A backdrop is darker. */
const MAX_TINT = 0.25;
/** What holds a picture and its layers has room for its bars and rulers too. */
const MAX_STAGE_RATIO = 2.5;

/** @param {string} colour @returns {number} */
const alphaOf = (colour) => Number(/^rgba\(.*, ([\d.]+)\)$|\/ ([\d.]+)\)$/.exec(colour)?.slice(1).join('') ?? 1);

/** @param {Element} box @returns {boolean} Whether it paints nothing of its own, and offers nothing. */
function isClear(box) {
  if (CONTROL_ROLES.has(roleOf(box)) || matches(box, `${POPUP_SELECTOR},img,video,iframe`)) return false;
  const { backgroundColor, backgroundImage, fill, fillOpacity, opacity } = getComputedStyle(box);
  if (box instanceof SVGGeometryElement) {
    return fill === 'none' || alphaOf(fill) * Number(fillOpacity) * Number(opacity) <= MAX_TINT;
  }
  const isTinted = alphaOf(backgroundColor) * Number(opacity) <= MAX_TINT && backgroundImage === 'none';
  return isTinted && !renderedChildren(box).some(isSaidText);
}

/** @param {Element} picture @param {Element} hit @returns {Element[]} Those that get its clicks there, if it takes none. */
function elementsUnder(picture, hit) {
  if (getComputedStyle(picture).pointerEvents !== 'none') return [];
  const { left, top, right, bottom } = overlap(overlap(rectOf(picture), rectOf(hit)), screenBox());
  // An animation lets a hit test find it, and leaves the document as it is.
  const solid = picture.animate({ pointerEvents: ['auto', 'auto'] }, { duration: Infinity });
  const stack = rootOf(picture).elementsFromPoint((left + right) / 2, (top + bottom) / 2);
  solid.cancel();
  return stack.includes(picture) ? stack.slice(stack.indexOf(picture)) : [];
}

/** @param {Element} picture @param {Element} hit @returns {boolean} Whether only clear boxes of its own lie on it there. */
function isLayerOf(picture, hit) {
  const stage = climb(hit, (each) => holds(each, picture));
  if (!stage || areaOf(rectOf(stage)) > MAX_STAGE_RATIO * areaOf(rectOf(picture))) return false;
  const under = elementsUnder(picture, hit);
  const isOwn = (/** @type {Element} */ each) =>
    under.includes(each) ||
    each instanceof HTMLCanvasElement ||
    (isClear(each) && getComputedStyle(each).position !== 'fixed');
  return climb(hit, (each) => each === stage || !isOwn(each)) === stage;
}

/** @param {Element} box @returns {boolean} Whether it only takes the clicks of a canvas, whose line stands for it. */
export function isEventLayer(box) {
  if (!canvases.size || !absolutes.has(box) || isSaid(textOf(box)) || matches(box, '[aria-label],[title]')) {
    return false;
  }
  const fills = (/** @type {Element} */ canvas) =>
    areaOf(overlap(rectOf(box), rectOf(canvas))) > areaOf(rectOf(canvas)) / 3;
  return [...canvases].some((canvas) => !holds(box, canvas) && fills(canvas) && isLayerOf(canvas, box));
}

/**
 * @param {Element} element @param {CSSStyleDeclaration} style
 * @returns {boolean} Whether it is a text on a map or a board, which lets clicks through to the shape that it names.
 */
export const isPinnedLabel = (element, style) =>
  absolutes.has(element) && style.pointerEvents === 'none' && style.cursor === 'grab' && isSaid(textOf(element));

/** @param {Element} element @param {Element | null} hit @returns {boolean} Whether a click on `hit` is meant for it. */
export function isUnderGlass(element, hit) {
  if (!hit) return false;
  if (element instanceof HTMLCanvasElement) return isLayerOf(element, hit);
  if (isPinnedLabel(element, getComputedStyle(element))) {
    const board = climb(element, (each) => holds(each, hit));
    const isShape = hit instanceof SVGGeometryElement || hit instanceof HTMLCanvasElement;
    return isShape && !!board && getComputedStyle(board).cursor === 'grab';
  }
  if (element instanceof SVGTextContentElement) {
    const item = parentOf(hit);
    const isItsArea = !!item && holds(item, element) && textOf(item).trim() === textOf(element).trim();
    return isItsArea && hit instanceof SVGGeometryElement && isClear(hit);
  }
  // Such an app finds its target by position. Its nodes are alike, and paint nothing.
  if (!canvases.size || hit.localName !== element.localName || isSaid(textOf(hit))) return false;
  if (attributeOf(hit, 'aria-label') || !standsForPaint(element)) return false;
  return [...canvases].some(
    (canvas) => isWithin(overlap(rectOf(element), rectOf(hit)), rectOf(canvas)) && isLayerOf(canvas, hit),
  );
}

/* Applies: a canvas under its event layer, and a legend under its hit area
<div style="position: relative; width: 300px"><canvas id=c></canvas>
<div style="position: absolute; inset: 0" onclick="document.title = 'Layer'"></div></div>
<svg><g><text y=20>Costs</text><rect width=90 height=30 fill=transparent onclick="document.title = 'Legend'" /></g></svg>
<script>c.getContext('2d').fillText('Seat', 20, 20)</script>
> click text "Seat"
= title: "Layer"
> click text "Costs"
= title: "Legend"
*/

/* Applies: a canvas that lets its clicks through to the box behind it
<div style="position: relative; width: 300px"><div style="height: 150px; background: white" onclick="document.title = 'Behind'"></div>
<canvas id=c style="position: absolute; top: 0; pointer-events: none"></canvas></div>
<script>c.getContext('2d').fillText('Seat', 20, 20)</script>
> click text "Seat"
= title: "Behind"
*/

/* Applies: a label on a map, above the shape that it names
<div style="position: relative; width: 300px; cursor: grab"><svg><rect width=200 height=99 onclick="document.title = 'Area'" /></svg>
<div style="position: absolute; left: 20px; top: 20px; background: white; pointer-events: none">Market</div></div>
= clickable "Market"
> click text "Market"
= title: "Area"
*/

/* Applies: an empty node of a painted app
<div style="position: relative; width: 300px; color: transparent" onclick="document.title = 'Saved'"><canvas></canvas>
<x-node role=button style="position: absolute; left: 9px; top: 9px">Save</x-node><x-node style="position: absolute; inset: 0"></x-node></div>
> click button "Save"
= title: "Saved"
*/

/* Does not apply: a note on the canvas, and a clear backdrop of the page's
<div style="position: relative; width: 300px"><canvas id=c></canvas>
<div style="position: absolute; inset: 0 0 50%; background: white">Saving</div></div>
<script>for (const [text, y] of [['Seat', 20], ['Door', 120]]) c.getContext('2d').fillText(text, 20, y)</script>
> view
= text "Seat" [covered]\n  text "Door"\n
> click text "Seat"
= is covered by
> run document.body.insertAdjacentHTML('beforeend', '<div style="position: fixed; inset: 0"></div>')
> click text "Door"
= is covered by
*/
