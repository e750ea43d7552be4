// The text of an editor or a terminal that draws its own lines, and takes keys through a hidden field.

import { boxOf } from '../dom/geometry.js';
import { FIELD_SELECTOR } from '../dom/mutations.js';
import { SEEN, TEXT, climb, descend, isRendered, matches, parentOf, rectOf, textOf, typeOf } from '../dom/nodes.js';
import { POPUP_SELECTOR } from '../rules/stand-ins.js';

/** @import { SizedBox } from '../dom/geometry.js' */

/** @typedef {{ element: Element, text: string, rect: SizedBox }} DrawnLine */

/** @param {Element} box @returns {DrawnLine[]} The blocks that hold text, from the top down. */
function blocksOfText(box) {
  const isText = (/** @type {Element} */ each) =>
    each === box ||
    (isRendered(each, SEEN) && !matches(each, `${POPUP_SELECTOR},${FIELD_SELECTOR},button,[role=button]`));
  /** @type {Map<Element, string>} */
  const texts = new Map();
  for (const node of descend(box, isText)) {
    const isBreak = node instanceof HTMLBRElement;
    if (!isBreak && typeOf(node) !== TEXT) continue;
    const block = climb(parentOf(node), (each) => each === box || !getComputedStyle(each).display.startsWith('inline'));
    if (block) texts.set(block, (texts.get(block) ?? '') + (isBreak ? '\n' : textOf(node)));
  }
  return [...texts]
    .map(([element, text]) => ({
      element,
      text: text.replace(/\u00a0/g, ' ').replace(/[\u200b\u200c\ufeff]/g, ''),
      rect: boxOf(element),
    }))
    .filter(({ text, rect }) => /[^\s\p{Co}]/u.test(text) && rect.width > 1 && rect.height > 1)
    .sort((one, other) => one.rect.top - other.rect.top || one.rect.left - other.rect.left);
}

/**
 * @param {Element} box
 * @returns {{ text: string, isPartial: boolean }} Without line numbers. Long documents draw only the lines in sight.
 */
export function drawnLines(box) {
  const frame = boxOf(box);
  const blocks = blocksOfText(box);
  const isNumber = (/** @type {DrawnLine} */ { element, text }) =>
    /^\s*\d+\s*$/.test(text) && rectOf(parentOf(element) ?? box).width < frame.width / 3;
  const lines = blocks.filter((block) => !isNumber(block));
  const last = lines.at(-1);
  if (!last) return { text: '', isPartial: false };
  const height = lines.reduce((least, { rect }) => Math.min(least, rect.height), Infinity);
  const texts = lines.map(({ text, rect }, index) => {
    // An empty line leaves only a gap.
    const breaks = index ? 1 + Math.round((rect.top - lines[index - 1].rect.bottom) / height) : 0;
    return '\n'.repeat(Math.min(Math.max(breaks, 0), 100)) + text;
  });
  const goesOn = (/** @type {Element} */ each) => each === box || rectOf(each).bottom > last.rect.bottom + 2 * height;
  return {
    text: texts
      .join('')
      .split('\n')
      .map((line) => line.trimEnd())
      .join('\n')
      .trimEnd(),
    isPartial:
      Number(blocks.find(isNumber)?.text) > 1 ||
      (last.rect.bottom > frame.bottom - height && climb(last.element, goesOn) !== box),
  };
}
