// What locators need from the document: the matches of a selector, the rows around elements, and lasting selectors.

import { seemsGenerated } from '../dom/class-names.js';
import { labelsOf } from '../dom/labels.js';
import { everywhere } from '../dom/mutations.js';
import {
  attributeOf,
  climb,
  closest,
  isConnected,
  matches,
  parentNodeOf,
  parentOf,
  previousElementOf,
  tagOf,
  takesPart,
} from '../dom/nodes.js';
import { joinTexts, shownTexts } from '../model/text.js';
import { mainOf } from '../rules/main-button.js';
import { nearText } from '../rules/near-text.js';
import { openersOf } from '../rules/openers.js';
import { FIELD_ROLES, roleOf } from '../aria/roles.js';
import { isSecretField } from '../aria/values.js';
import { currentRecords, elementWithId, identify, mentionOf } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { contextOf } from '../identity/rows.js';
import { cellsOfColumn } from './columns.js';
import { itemsWith } from './items.js';

/** @import { RowText } from '../identity/rows.js' */

const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];
/** A selector that matches more elements without a line is refused, since each would need a record. */
const MAX_UNLISTED_MATCHES = 2000;

/** @param {Protocol.Selector} selector @param {boolean} isScope @returns {Element[] | null} Null if the browser cannot read it. */
function elementsMatching({ kind, text }, isScope) {
  if (kind === 'item') return itemsWith(text, isScope);
  if (kind === 'column') return cellsOfColumn(text);
  try {
    if (kind === 'xpath') {
      const found = new XPathEvaluator().evaluate(text, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      const nodes = Array.from(
        { length: found.snapshotLength },
        (_, index) => /** @type {Node} */ (found.snapshotItem(index)),
      );
      return [...new Set(nodes.flatMap((node) => (node instanceof Element ? node : (parentOf(node) ?? []))))];
    }
    const attributes = kind === 'id' ? ['id'] : TEST_ID_ATTRIBUTES;
    const css = kind === 'css' ? text : attributes.map((name) => `[${name}]`).join();
    const all = everywhere(css).filter(isConnected);
    return kind === 'css'
      ? all
      : all.filter((element) => attributes.some((name) => attributeOf(element, name) === text));
  } catch {
    return null;
  }
}

/**
 * @param {{ selector: Protocol.Selector, listed: number[] }} request `listed` are the ids that have a line.
 * @returns {Protocol.Selected}
 */
export function selectElements({ selector, listed }) {
  const elements = elementsMatching(selector, false);
  const ids = new Set(listed);
  if (!elements) return 'invalid';
  const listedId = (/** @type {Element | null} */ element) => {
    const id = element && currentRecords.get(element)?.id;
    return id && ids.has(id) ? id : 0;
  };
  const unlisted = elements.filter((element) => !listedId(element));
  if (unlisted.length > MAX_UNLISTED_MATCHES) return 'tooMany';
  const others = unlisted.map((element) => ({
    element: mentionOf(identify(element)),
    anchor: listedId(climb(element, listedId)),
    shown: takesPart(element),
  }));
  return { found: { listed: elements.map(listedId).filter(Boolean), others } };
}

/**
 * @param {{ selector: Protocol.Selector, ids: number[] }} request
 * @returns {number[] | null} Those that are, or lie in, a match.
 */
export function insideSelector({ selector, ids }) {
  const elements = elementsMatching(selector, true);
  const outer = new Set(elements);
  return elements && ids.filter((id) => climb(elementWithId(id) ?? null, (each) => outer.has(each)));
}

/** @param {{ ids: number[] }} request @returns {Protocol.RowText[]} A `Row` of the snapshot crate for each. */
export function rowsAround({ ids }) {
  return ids.map((id) => {
    const element = elementWithId(id);
    const context = element && contextOf(element);
    const row = context?.row.deref();
    // Text that is merely nearby is a row only if it is a few words, like the last card of a list.
    if (
      !context ||
      !row ||
      row === document.body ||
      closest(element, 'caption') ||
      (context.kind === 'loose' && context.pieces.length > 8)
    ) {
      return { pieces: [], isItem: false };
    }
    return { pieces: context.pieces, isItem: matches(row, 'li,article,[role=listitem],[role=article]') };
  });
}

/** @param {{ ids: number[] }} request @returns {string[][]} For each control, the words by which a person would call it. */
export function wordsOf({ ids }) {
  return ids.map((id) => {
    const element = elementWithId(id);
    if (!element) return [];
    const role = roleOf(element);
    if (!FIELD_ROLES.has(role)) return [joinTexts([...shownTexts(element)])];
    const labels = labelsOf(element).map((label) => joinTexts([...shownTexts(label)]));
    return [...(labels.length ? labels : [nearText(element, role)]), attributeOf(element, 'placeholder') ?? ''];
  });
}

/** @param {{ ids: number[] }} request @returns {number | null} */
export function mainButton({ ids }) {
  const main = mainOf(ids.flatMap((id) => elementWithId(id) ?? []));
  return ids.find((id) => main && elementWithId(id) === main) ?? null;
}

/** @param {Protocol.FindOpeners} request @returns {Protocol.Opener[]} */
export const findOpeners = ({ needle }) =>
  [...openersOf(needle)].map(([control, texts]) => ({ control: mentionOf(identify(control)), texts }));

/** @param {Element} element @param {string} name @returns {string} A selector of the attribute as it is, or none. */
function attributeSelector(element, name) {
  const value = attributeOf(element, name);
  return value && /^[\w./[\]-]{1,80}$/.test(value) ? `[${name}="${value}"]` : '';
}

/** @param {Element} element @returns {string} Its tag, and the classes that a person named. */
function tagAndClasses(element) {
  const classes = (attributeOf(element, 'class') ?? '')
    .split(/\s+/)
    .filter((name) => !seemsGenerated(name) && !/active|focus|hover|selected|open/.test(name));
  return [CSS.escape(tagOf(element)), ...classes.slice(0, 2)].join('.');
}

/** @param {Element} element @returns {string} Its place among its kind, from the nearest ancestor with a lasting id. */
function pathOf(element) {
  const steps = [];
  for (let each = /** @type {Node | null} */ (element); each instanceof Element; each = parentNodeOf(each)) {
    const id = attributeOf(each, 'id');
    const tag = tagOf(each);
    if (id && !seemsGenerated(id)) return [`#${id}`, ...steps].join(' > ');
    let place = 1;
    for (let other = previousElementOf(each); other; other = previousElementOf(other)) {
      if (tagOf(other) === tag) place++;
    }
    steps.unshift(/^(html|body)$/.test(tag) ? tag : `${CSS.escape(tag)}:nth-of-type(${place})`);
  }
  return steps.join(' > ');
}

/** @param {{ id: number }} request @returns {Protocol.Marks} */
export function marksOf({ id }) {
  const { element, record } = resolve(id);
  const tag = CSS.escape(tagOf(element));
  const testId = TEST_ID_ATTRIBUTES.map((name) => attributeOf(element, name)).find(Boolean);
  const ownId = attributeOf(element, 'id');
  const own = attributeSelector(element, tag === 'a' ? 'href' : 'name');
  const value = matches(element, '[type=radio],[type=checkbox],[type=submit],button')
    ? attributeSelector(element, 'value')
    : '';
  /** @type {Protocol.Selector[]} */
  const lasting = [];
  if (testId && !/[\da-f]{8}/i.test(testId)) lasting.push({ kind: 'testid', text: testId });
  if (ownId && !seemsGenerated(ownId)) lasting.push({ kind: 'id', text: ownId });
  if (own && (tag === 'a' || !/\d/.test(own))) lasting.push({ kind: 'css', text: tag + own + value });
  const classes = tagAndClasses(element);
  return {
    element: mentionOf(record),
    lasting,
    classes: classes === tag ? null : classes,
    path: pathOf(element),
    secret: isSecretField(element),
  };
}
