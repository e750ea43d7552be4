// A rating draws one symbol for several radios, such as 3.5 and 4 on the fourth star. Their boxes lie on each other or
// have no width, and the page takes the value from where the pointer is. So each has its share of the symbol's width.

import { parentOf, queryAll, rectOf } from '../dom/nodes.js';

/** A label, and the symbol round it. */
const SYMBOL_LEVELS = 2;
/** A symbol is about square. Radios that stand side by side, each with a box of its own, take at least twice that. */
const MAX_WIDTH_TO_HEIGHT = 1.5;

/** @param {Element} radio @returns {import('../dom/geometry.js').Box | undefined} The part of a symbol that means it. */
export function shareOfSymbol(radio) {
  if (!(radio instanceof HTMLInputElement) || radio.type !== 'radio' || !(Number(radio.value) > 0)) return undefined;
  for (let level = 0, symbol = parentOf(radio); symbol && level < SYMBOL_LEVELS; level++, symbol = parentOf(symbol)) {
    const radios = /** @type {HTMLInputElement[]} */ ([...queryAll(symbol, 'input[type=radio]')]);
    // Zero is chosen beside the first symbol.
    const parts = radios.filter((each) => each.name === radio.name && Number(each.value) > 0);
    if (parts.length < 2) continue;
    const { left, top, bottom, width, height } = rectOf(symbol);
    const isOneStep = parts.every((each) => Math.ceil(Number(each.value)) === Math.ceil(Number(radio.value)));
    if (!isOneStep || width > MAX_WIDTH_TO_HEIGHT * height) return undefined;
    const isReversed = getComputedStyle(symbol).direction === 'rtl';
    const [share, place] = [width / parts.length, (isReversed ? parts.reverse() : parts).indexOf(radio)];
    return { left: left + place * share, right: left + (place + 1) * share, top, bottom };
  }
  return undefined;
}

/* Applies: half a star, where the page goes by the pointer
<style>#star { position: relative; width: 40px; height: 40px } input { position: absolute; clip: rect(0 0 0 0) }
label { position: absolute; inset: 0 }</style>
<div id=star onpointermove="const { offsetX } = event; requestAnimationFrame(() => (half.labels[0].style.zIndex = offsetX < 20 ? 1 : 0))">
<input type=radio name=a value=0.5 id=half><label for=half>Half</label>
<input type=radio name=a value=1 id=whole><label for=whole>Whole</label></div>
> click radio "Half"
= radio "Half" [checked]
*/

/* Does not apply: numbers one below the other
<div style="width: 50px"><label style="display: block"><input type=radio name=a value=1>1</label>
<label style="display: block"><input type=radio name=a value=2>2</label></div>
> click radio "2"
= radio "2" [checked]
*/
