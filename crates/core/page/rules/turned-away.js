// turnedAway: of the two faces of a card that flips, only the one towards the screen is painted:
// https://www.w3.org/TR/css-transforms-2/#backface-visibility-property

import { parentOf } from '../dom/nodes.js';

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {boolean} */
export function isTurnedAway(element, style) {
  if (style.backfaceVisibility !== 'hidden') return false;
  let turn = new DOMMatrix();
  for (let each = /** @type {Element | null} */ (element); each; each = parentOf(each)) {
    const { transform, transformStyle, rotate } = getComputedStyle(each);
    if (each !== element && transformStyle !== 'preserve-3d') break;
    const [, axis, angle] = rotate.match(/^([xy]) (.+)/) ?? [];
    turn = new DOMMatrix(axis ? `rotate${axis}(${angle})` : '').multiply(new DOMMatrix(transform)).multiply(turn);
  }
  return turn.m33 < 0;
}

/* Applies: a card with two faces
<style>#card { position: relative; height: 80px; transform-style: preserve-3d } #card.turned, .back { transform: rotateY(180deg) }
#card p { position: absolute; inset: 0; backface-visibility: hidden }</style>
<div id=card><p>Question<p class=back>Answer</div><button onclick="card.className = 'turned'">Turn</button>
= Question
! Answer
> click button "Turn"
= ~ text "Answer"
*/

/* Does not apply: a mirrored face that may be seen from behind
<div style="position: relative"><p style="position: absolute; transform: rotateY(180deg)">Mirror</div>
= Mirror
*/
