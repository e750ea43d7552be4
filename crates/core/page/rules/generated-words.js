// Text that a style adds is shown if it is a word, a number or a currency. A lone letter or a sign is a bullet or an icon.

import { areaOf, isClippedAway } from '../dom/geometry.js';
import { generatedText, hasIconFont, isWording } from '../aria/names.js';

/** @import { Scope } from '../observe/walk.js' */
/** @import { Writer } from '../observe/writer.js' */

/** @param {Writer} out @param {Scope} scope @param {'::before' | '::after'} pseudo */
export function writeGeneratedWords(out, { element, place, flags, control, rect }, pseudo) {
  const text = control || !areaOf(rect) ? '' : generatedText(element, pseudo);
  if (!isWording(text)) return;
  const style = getComputedStyle(element, pseudo);
  const isWords = !hasIconFont(style) && parseFloat(style.fontSize) > 2;
  if (isWords && !isClippedAway(style) && !style.left.startsWith('-9')) out.text(text, place | flags, element);
}

/* Applies: a word and a currency
<style>p::before { content: '€' } p::after { content: ' a month' }</style><p>49</p>
= text "€49 a month"
*/

/* Does not apply: a bullet, and a word that an icon font draws
<style>p::before { content: '• ' } p::after { content: 'delete'; font-family: 'Some Icons' }</style><p>Lamp</p>
= text "Lamp"
*/
