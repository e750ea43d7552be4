// The main button of a dialog or a form: the only one whose fill stands out from its ground, or else the only one that
// submits, or else the only one with words. In doubt there is none.

import { climb, matches, parentOf } from '../dom/nodes.js';
import { showsWords } from '../model/text.js';

/** As a share of the way from black to white. A grey "Cancel" on white is well below this, and a coloured fill above. */
const STANDS_OUT = 0.35;

/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/** @param {string[]} colors Back to front, in any CSS notation. @returns {number[]} Their blend on white, as RGB. */
function blend(colors) {
  palette ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!palette) return [];
  for (const color of ['white', ...colors]) {
    palette.fillStyle = color;
    palette.fillRect(0, 0, 1, 1);
  }
  return [...palette.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
}

/** @param {Element} button @returns {boolean} */
function standsOut(button) {
  const ground = /** @type {string[]} */ ([]);
  climb(parentOf(button), (each) => void ground.unshift(getComputedStyle(each).backgroundColor));
  const { backgroundColor, backgroundImage } = getComputedStyle(button);
  const stop = backgroundImage.includes('gradient')
    ? (/(rgba?|oklch|color)\(.*?\)/.exec(backgroundImage) ?? []).slice(0, 1)
    : [];
  const [behind, own] = [blend(ground), blend([...ground, backgroundColor, ...stop])];
  return own.some((channel, at) => Math.abs(channel - behind[at]) > 255 * STANDS_OUT);
}

/** @param {Element} button @returns {boolean} */
const submits = (button) =>
  matches(button, 'button,input') && Reflect.get(button, 'type') === 'submit' && !!Reflect.get(button, 'form');

/** @param {Element[]} buttons @returns {Element | undefined} */
export function mainOf(buttons) {
  const worded = buttons.filter((button) => showsWords(button) || matches(button, 'input'));
  const filled = worded.filter(standsOut);
  const pool = filled.length ? filled : worded;
  // A main button that is switched off has lost its colour, and another must not be taken for it.
  if (worded.some((button) => !pool.includes(button) && matches(button, ':disabled,[aria-disabled=true]'))) {
    return undefined;
  }
  return [pool, pool.filter(submits)].find((some) => some.length === 1)?.[0];
}

/* Applies: the one that is filled, beside a cross and a button of the page behind
<button style="background: navy">New</button><dialog open><button aria-label=Close>×</button><button>Keep</button>
<button style="background: oklch(0.55 0.2 25)" onclick="document.title = 'Gone'">Remove</button></dialog>
> click button [main]
= button [main] is button "Remove"
= title: "Gone"
*/

/* Applies: the one that submits
<form aria-label=Pay onsubmit="document.title = 'Paid'; return false"><button type=button>Back</button><button>Pay now</button></form>
> click form "Pay" >> button [main]
= title: "Paid"
*/

/* Does not apply: two that look alike
<dialog open><button>Archive</button><button>Delete</button></dialog>
> click button [main]
= 2 elements match
*/

/* Does not apply: a filled one beside one that is switched off
<dialog open><button style="background: #444">Cancel</button><button disabled>Save</button></dialog>
> click button [main]
= 2 elements match
*/

/* Does not apply: no dialog is open
<button style="background: navy">Delete all</button>
> click button [main]
= nothing matches
*/
