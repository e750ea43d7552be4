// drawnSwitch: a box with no role is a switch if it is a rounded track with a round knob at one end. It is on if the
// knob is at the end of the line. No class is read, since `active` and `on` mean many things.

import { emOf, isPainted } from '../dom/geometry.js';
import { firstElementOf, firstElementsIn, rectOf, textOf } from '../dom/nodes.js';
import { hasWords } from '../dom/text.js';
import { decide } from '../model/trace.js';

/** A track is from one and a half to three times as wide as it is high, and no higher than this. */
const MAX_TRACK_EMS = 3;
/** A knob is from half the height of its track to a little more than it. */
const KNOB_SHARES = [0.5, 1.6];

/** @param {Element} track @param {DOMRect} rect @returns {number | undefined} The middle of its knob, from its left edge. */
function knobOf(track, rect) {
  const isKnob = (
    /** @type {CSSStyleDeclaration} */ style,
    /** @type {number} */ width,
    /** @type {number} */ height,
  ) =>
    Math.abs(width - height) < height / 4 &&
    height > KNOB_SHARES[0] * rect.height &&
    height < KNOB_SHARES[1] * rect.height &&
    parseFloat(style.borderTopLeftRadius) > 0 &&
    isPainted(style);
  for (const part of [track, ...firstElementsIn(track, 3)]) {
    const box = rectOf(part);
    if (isKnob(getComputedStyle(part), box.width, box.height)) return box.left + box.width / 2 - rect.left;
    for (const style of ['::before', '::after'].map((pseudo) => getComputedStyle(part, pseudo))) {
      const [left, width, height] = [style.left, style.width, style.height].map(parseFloat);
      if (style.content === 'none' || Number.isNaN(left) || !isKnob(style, width, height)) continue;
      const shift = new DOMMatrix(style.transform).e + (parseFloat(style.translate) || 0);
      return box.left - rect.left + left + shift + width / 2;
    }
  }
}

/** @param {Element} element @returns {boolean | null} Whether it is on; null unless it is drawn as a switch. */
export function drawnSwitchState(element) {
  const rect = rectOf(element);
  if (rect.width < 1.5 * rect.height || rect.width > 3 * rect.height || hasWords(textOf(element))) return null;
  const style = getComputedStyle(element);
  const isTrack = (/** @type {CSSStyleDeclaration} */ each) =>
    parseFloat(each.borderTopLeftRadius) > 0 && isPainted(each);
  const isDrawn = isTrack(style) || isTrack(getComputedStyle(firstElementOf(element) ?? element));
  const knob = isDrawn && rect.height <= MAX_TRACK_EMS * emOf(style) ? knobOf(element, rect) : undefined;
  // A round icon in the middle of a rounded button is no knob.
  if (knob === undefined || Math.abs(knob / rect.width - 0.5) < 0.1) return null;
  decide(element, 'drawnSwitch');
  return knob > rect.width / 2 !== (style.direction === 'rtl');
}

/* Applies: a knob that is an element, and one that a style adds
<style>.a, .b { position: relative; width: 40px; height: 20px; border-radius: 10px; background: gray; cursor: pointer }
.a i, .b::after { content: ''; position: absolute; left: 0; width: 20px; height: 20px; border-radius: 50%; background: white }
.a.x i, .b.x::after { transform: translateX(20px) } section { display: flex; justify-content: space-between }</style>
<section>Alarm<div class="a x"><i></i></div></section>
<section>Cooling<div id=cooling class=b onclick="this.classList.toggle('x')"></div></section>
= clickable (near "Alarm") (icon switch) [selected?]\nclickable (near "Cooling") (icon switch)
! "Cooling") (icon switch) [
> click id=cooling
= ~ clickable (near "Cooling") (icon switch) [selected?]
*/

/* Does not apply: a rounded button with a round icon in its middle
<div style="width: 40px; height: 20px; border-radius: 10px; background: gray; cursor: pointer">
<i style="display: block; margin: auto; width: 16px; height: 16px; border-radius: 50%; background: white"></i></div>
! switch
*/
