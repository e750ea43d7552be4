// Finds the elements that hold a secret, and paints over them for a picture. Only the core knows the secrets, so it is
// handed the page's texts and names those that hold one.

import { mayHaveGeneratedText } from '../dom/generated.js';
import { everywhere } from '../dom/mutations.js';
import { attributeNamesOf, attributeOf, climb, descend, isConnected, isRendered, parentOf } from '../dom/nodes.js';
import { isSealed, rawValueOf, seal, seals } from '../dom/seals.js';
import { nextFrame } from '../dom/timing.js';
import { drawingOn } from '../drawn/marks.js';
import { pictureOf } from '../drawn/picture.js';
import { generatedText } from '../aria/names.js';
import { isSecretField } from '../aria/values.js';
import { boxesAround } from './boxes.js';
import { isNativeField } from './fields.js';

/** With no contrast, an opaque box is one flat grey whatever it holds. */
const PAINTED = {
  filter: 'contrast(0)',
  backgroundColor: 'gray',
  boxShadow: 'inset 0 0 0 9999px gray',
  color: 'transparent',
  textShadow: 'none',
};
/** A print keeps even transparent text. */
const UNPRINTED = { visibility: 'hidden' };

const MAX_BOX_CHARS = 8;
const FRAMES_TO_SCREEN = 4;

/** The element of each text that was last listed. @type {(Element | null)[]} */
let owners = [];
/** An animation changes how an element is drawn, and not the document. @type {Animation[]} */
let veils = [];

/** @param {Element} canvas @returns {string} As it was drawn, seen or not, and as it is read. */
function textOn(canvas) {
  const drawn = drawingOn(canvas).marks.map(({ text }) => text);
  return drawn.length
    ? [drawn.join(''), drawn.join(' '), ...pictureOf(canvas).labels.map(({ whole }) => whole)].join('\n')
    : '';
}

/** @param {Element} element @returns {string} The text that it draws, and that no text node holds. */
function drawnBy(element) {
  if (isNativeField(element)) return element.value || element.placeholder;
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof HTMLCanvasElement) return textOn(element);
  return mayHaveGeneratedText(element) ? generatedText(element, '::before') + generatedText(element, '::after') : '';
}

/** @param {Protocol.ListTexts} request @returns {Protocol.PageText[]} In the document's order. */
export function listTexts({ of }) {
  /** @type {[Element | null, string, string][]} */
  let found;
  if (of === 'fields') {
    found = everywhere('input,textarea').map((field) => [field, /** @type {HTMLInputElement} */ (field).value, '']);
  } else if (of === 'shown') {
    found = [...descend(document.documentElement)].map((node) =>
      node instanceof Element ? [node, drawnBy(node), ''] : [parentOf(node), node instanceof Text ? node.data : '', ''],
    );
  } else {
    found = everywhere('*').flatMap((element) =>
      attributeNamesOf(element).map(
        (name) => /** @type {[null, string, string]} */ ([null, attributeOf(element, name) ?? '', name]),
      ),
    );
    found.push([null, document.documentElement.textContent, '']);
  }
  found = found.filter(([, text]) => text !== '');
  owners = found.map(([owner]) => owner);
  return found.map(([, text, attribute]) => ({ text, attribute }));
}

/** @returns {string} The values of the fields that may each hold a part of a code, joined. */
export function unsealedBoxes() {
  const values = everywhere('input').map((field) => (seals.has(field) ? '' : rawValueOf(field)));
  return values.filter((value) => value.length <= MAX_BOX_CHARS).join('');
}

/** @param {Protocol.SealFields} request @returns {null} */
export function sealFields({ texts, mask }) {
  for (const field of texts.map((index) => owners[index])) if (field) seal(field, mask, boxesAround(field));
  owners = [];
  return null;
}

/** @param {Protocol.Veil} request @returns {Promise<boolean>} False if a style of the page's keeps one of them in sight. */
export async function veil({ texts, isForPrint }) {
  const isReadable = (/** @type {Element} */ field) => !field.matches('[type=password]') && isSecretField(field);
  const hidden = [
    ...texts.map((index) => owners[index]),
    ...[...seals.keys()].filter((field) => isConnected(field) && isSealed(field)),
    ...everywhere('input,textarea').filter((field) => drawnBy(field) && isReadable(field)),
  ];
  owners = [];
  const boxed = (/** @type {Element | null} */ element) =>
    climb(element, (each) => !each.matches('option,optgroup') && getComputedStyle(each).display !== 'contents');
  const isHidden = [...new Set(hidden.flatMap((element) => boxed(element) ?? []))].every((element) => {
    // Drawn text has no background, and a print may show what the screen hides.
    const look = isForPrint || element instanceof SVGElement ? UNPRINTED : PAINTED;
    veils.push(element.animate([look, look], { duration: Infinity }));
    const style = getComputedStyle(element);
    const isOpaque = style.boxShadow.includes('9999px') || style.backgroundColor === 'rgb(128, 128, 128)';
    const holds = look === UNPRINTED ? style.visibility === 'hidden' : style.filter === PAINTED.filter && isOpaque;
    return holds || !isRendered(element);
  });
  // A frame of another process is pictured as it was last drawn, so the veils must have been drawn and handed on.
  for (let frame = 0; frame < FRAMES_TO_SCREEN && veils.length && self !== top; frame++) await nextFrame();
  return isHidden;
}

/** @returns {boolean} Whether every veiled element was still in the document. */
export function unveil() {
  const targets = veils.map((each) => /** @type {KeyframeEffect} */ (each.effect).target);
  for (const each of veils) each.cancel();
  veils = [];
  return targets.every((target) => target && isConnected(target));
}
