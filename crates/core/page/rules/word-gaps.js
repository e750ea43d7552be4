// letterBox: words are parted where a person sees a gap, whatever the markup. Letters that each have a box, to be
// animated, are one word; texts that only a margin parts are two.

import { contentBoxOf, emOf } from '../dom/geometry.js';
import { holds, parentOf, rectOf, textOf } from '../dom/nodes.js';
import { isSaid } from '../dom/text.js';
import { areAlike, siblingsOf } from '../model/items.js';
import { decide } from '../model/trace.js';

/** @import { SizedBox } from '../dom/geometry.js' */

/** A space is about a quarter of an em wide, and the padding of a highlighted syllable is less. */
const SPACE_EMS = 0.22;
/** The widest letters, such as Chinese ones, are an em wide. */
const LETTER_EMS = 1.2;

/** @param {Element} element @param {CSSStyleDeclaration} style @param {SizedBox} rect @returns {boolean} */
export function isLetterBox(element, style, rect) {
  // The first test rules out most boxes, and asks the browser nothing.
  if (rect.width > LETTER_EMS * rect.height || !rect.width || rect.width > LETTER_EMS * emOf(style)) return false;
  const space = SPACE_EMS * emOf(style);
  if (style.display === 'table-cell' || !isSaid(textOf(element))) return false;
  if (rect.width - contentBoxOf(element).width > space) return false;
  const touches = (/** @type {Element} */ other) => {
    const { left, right, top, bottom } = rectOf(other);
    return top < rect.bottom && bottom > rect.top && Math.max(left - rect.right, rect.left - right) < space;
  };
  // A drop cap floats beside the rest of its word.
  const isLetter =
    style.float !== 'none'
      ? /^\p{L}$/u.test(textOf(element))
      : style.display.startsWith('inline')
        ? parseFloat(style.marginLeft) < space && parseFloat(style.marginRight) < space
        : siblingsOf(element, 1).some((other) => areAlike(other, element) && touches(other));
  if (isLetter) decide(element, 'letterBox');
  return isLetter;
}

/** @param {Element} last @param {Element} next Their texts meet with no space. @returns {boolean} */
export function standApart(last, next) {
  const room = (/** @type {Element} */ from, /** @type {Element} */ other, /** @type {'end' | 'start'} */ side) => {
    let ems = 0;
    for (let each = /** @type {Element | null} */ (from); each && !holds(each, other); each = parentOf(each)) {
      const style = getComputedStyle(each);
      const length = (/** @type {string} */ name) => parseFloat(style.getPropertyValue(`${name}-inline-${side}`)) || 0;
      ems += (length('margin') + length('padding')) / emOf(style);
    }
    return ems;
  };
  return room(last, next, 'end') + room(next, last, 'start') >= SPACE_EMS;
}

/* Applies: letters in boxes, digits in a flex box, and words that a margin parts
<style>i { display: inline-block; font-style: normal }</style>
<h1><i>G</i><i>o</i> <i>o</i><i>n</i></h1><p style="display: flex"><span>1</span><span>4</span><span>9</span></p>
<p><span style="margin-right: .5em">Lane</span><span>Northby</span><p><b style="float: left; font-size: 3em">O</b>nce
= heading "Go on" [level=1]\ntext "149"\ntext "Lane Northby"\ntext "Once"
*/

/* Does not apply: digits with room between them, and a highlighted syllable
<p><span style="display: inline-block; width: 2em">1</span><span style="display: inline-block; width: 2em">2</span>
<p style="display: flex; gap: 1em"><span>3</span><span>4</span></p><p><mark style="padding: .15em">Nor</mark>thby
= text "1 2"\ntext "3"\ntext "4"\ntext "Northby"
*/

/* Does not apply: two labels that touch
<label><input type=checkbox>Agree</label><label for=notes>Notes</label><input id=notes>
= checkbox "Agree"\ntextbox "Notes"
*/
