// Which part of a page is an article, so that reading can leave out the menus, banners and footers around it.

import { areaOf, isClippedAway, screenBox } from '../dom/geometry.js';
import {
  ELEMENT,
  SEEN,
  TEXT,
  UNSHOWN_TAGS,
  attributeOf,
  isRendered,
  matches,
  queryOne,
  rectOf,
  renderedChildren,
  tagOf,
  textOf,
  typeOf,
} from '../dom/nodes.js';
import { folded, isSaid, setOf } from '../dom/text.js';
import { modalParts } from '../rules/modal.js';
import { documentToken } from '../identity/records.js';
import { placeIdOf } from './positions.js';

/**
 * An element that can be seen. Sizes are in letters.
 * @typedef {object} Block
 * @property {Element} element
 * @property {Block | null} parent
 * @property {Block[]} children
 * @property {boolean} isInline
 * @property {boolean} isAside Whether its markup says that it is no part of a text.
 * @property {number} size
 * @property {number} linked How much of it is in links and buttons.
 * @property {number} prose How much of it is in sentences, outside its asides.
 * @property {number} score How much prose lies in it or just below it.
 */

/** A page with less prose in one place is read whole. */
const MIN_PROSE = 300;
/** With this much, it is an article whatever stands beside it. */
const LONG_PROSE = 3000;
/** A shorter line is a label, unless it ends as a sentence does. */
const MIN_LINE = 60;
const MAX_LEVELS = 200;
/** How much of a paragraph counts for each ancestor, from its parent up. */
const SHARES = [1, 0.6, 0.4, 0.25, 0.15];
/** A wider part of the page is the article if it has this much more prose, and what it adds is mostly prose. */
const MORE_PROSE = 1.25;

const ASIDE_SELECTOR = `nav,aside,footer,dialog,figcaption,[role=navigation],[role=complementary],[role=contentinfo],
  [role=banner],[role=search],[role=menu],[role=menubar],[role=toolbar],[role=dialog],[itemprop=comment],[itemprop=author]`;
/** What people call the things around a text, in classes and ids. */
const ASIDE_WORDS = setOf(`
  ad ads advert advertisement advertising author authors banner bio breadcrumb breadcrumbs byline caption comment comments
  consent cookie cookies credit credits dateline disclaimer disqus footer masthead menu meta modal nav navbar navigation
  newsletter outbrain pager pagination popular popup promo recirc recommended recommendations related respond share
  sharing sharedaddy sidebar signup social sponsor sponsored subscribe subscription taboola tags teaser timestamp toolbar
  trending
`);
const KEPT_SELECTOR = 'pre,code,table,[role=alert],[role=status]';
const IDEOGRAPHS = /[\u3040-\u9fff\uac00-\ud7af]/g;

/** @param {string} text @returns {number} An ideograph says as much as three letters. */
const sizeOf = (text) => text.replace(/\s+/g, ' ').trim().length + 2 * (text.match(IDEOGRAPHS)?.length ?? 0);

/** @param {Element} element @returns {boolean} */
function isAside(element) {
  if (matches(element, ASIDE_SELECTOR)) return true;
  // An id of a section repeats its heading, whatever that says.
  const id = /^(section|h\d|a|span)$/.test(tagOf(element)) ? '' : attributeOf(element, 'id');
  const names = `${attributeOf(element, 'class')} ${id}`.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
  // Such classes tell the state or the subject of a text.
  const own = names.split(/\s+/).filter((name) => !/^(has|with|no|is|tag|category)[-_]|embed/.test(name));
  return own.some((name) => name.split(/[^a-z]+/).some((word) => ASIDE_WORDS.has(word)));
}

/** @param {Element} root @returns {Block[]} Parents first. */
function measure(root) {
  /** @type {Block[]} */
  const blocks = [];
  /** @typedef {{ text: string, linked: number }} Line */
  /** @param {Element} element @param {Block | null} parent @param {Line} outer @param {boolean} isLinked @param {number} level */
  const visit = (element, parent, outer, isLinked, level) => {
    const tag = tagOf(element);
    if (UNSHOWN_TAGS.has(tag) || tag === 'svg' || tag === 'select' || level > MAX_LEVELS) return;
    const style = getComputedStyle(element);
    if ((style.display !== 'contents' && !isRendered(element, SEEN)) || isClippedAway(style)) return;
    const isInline = style.display.startsWith('inline');
    const isCode = tag === 'pre' || tag === 'code';
    /** @type {Block} */
    const block = {
      element,
      parent,
      children: [],
      isInline,
      isAside: isAside(element),
      size: 0,
      linked: 0,
      prose: 0,
      score: 0,
    };
    blocks.push(block);
    parent?.children.push(block);
    const line = isInline ? outer : { text: '', linked: 0 };
    isLinked ||= tag === 'button' || (tag === 'a' && attributeOf(element, 'href') !== null);
    for (const node of isCode ? [element] : renderedChildren(element)) {
      if (isCode || typeOf(node) === TEXT) {
        const text = textOf(node);
        const size = sizeOf(text);
        line.text += text;
        block.size += size;
        if (isLinked) [line.linked, block.linked] = [line.linked + size, block.linked + size];
      } else if (typeOf(node) === ELEMENT) visit(/** @type {Element} */ (node), block, line, isLinked, level + 1);
    }
    if (!isInline) block.score = proseOf(line, tag);
    if (parent) [parent.size, parent.linked] = [parent.size + block.size, parent.linked + block.linked];
  };
  visit(root, null, { text: '', linked: 0 }, false, 0);
  return blocks;
}

/** @param {{ text: string, linked: number }} line @param {string} tag @returns {number} */
function proseOf({ text, linked }, tag) {
  const size = sizeOf(text);
  const isSentence = size >= MIN_LINE || (size > MIN_LINE / 3 && /[.!?:。！？]["'”’)]?\s*$/.test(text));
  return isSentence && linked < 0.6 * size && !/^h\d$/.test(tag) ? size - linked : 0;
}

/** @param {Block} block @returns {Block[]} It and its ancestors. */
function pathOf(block) {
  const path = [block];
  for (let up = block.parent; up; up = up.parent) path.push(up);
  return path;
}

/** @param {Block} block @returns {boolean} */
const isPost = ({ element }) => tagOf(element) === 'article';
/** @param {Block} block @returns {boolean} */
const hasTitle = ({ element }) => !!queryOne(element, 'h1');

/** @param {Block} root @returns {boolean} Whether it is or holds one of several posts that are equals, as in a thread or an index. */
function isOneOfMany(root) {
  const post = pathOf(root).find(isPost) ?? root.children.find(isPost);
  const equals = post?.parent?.children.filter((other) => isPost(other) && 4 * other.prose > post.prose) ?? [];
  return equals.length > 2 && equals.filter(hasTitle).length !== 1;
}

/** @param {Block[]} blocks @returns {Block} The one that holds most prose just below it, outside the asides if it can. */
function densest(blocks) {
  const own = blocks.map((block) => block.score);
  /** @type {Map<Block | null, number>} */
  const weights = new Map([[null, 1]]);
  for (const block of blocks) block.score = 0;
  const total = own.reduce((sum, each) => sum + each, 0);
  const held = new Map(blocks.map((block, at) => [block, own[at]]));
  for (const block of blocks.toReversed()) {
    if (block.parent) held.set(block.parent, (held.get(block.parent) ?? 0) + (held.get(block) ?? 0));
  }
  const titled = blocks.find((block) => isPost(block) && (held.get(block) ?? 0) > MIN_PROSE && hasTitle(block));
  blocks.forEach((block, at) => {
    // A wrapper of the whole page is often named for the sidebar or the menu that it has.
    const isOther = !!titled && isPost(block) && !titled.element.contains(block.element) && !hasTitle(block);
    const isDoubted = (block.isAside || isOther) && block.parent && (held.get(block) ?? 0) < 0.9 * total;
    const weight = (weights.get(block.parent) ?? 1) * (isDoubted ? 0.25 : 1);
    weights.set(block, weight);
    block.prose = own[at];
    // Text that only line breaks divide has no paragraphs below it.
    let up = /^(p|li|pre|blockquote|dd)$/.test(tagOf(block.element)) || own[at] < MIN_PROSE ? block.parent : block;
    for (let level = 0; own[at] && up && level < SHARES.length; up = up.parent) {
      up.score += own[at] * weight * SHARES[level];
      if (up.children.length > 1) level++;
    }
  });
  const worth = (/** @type {Block} */ block) => block.score * (1 - block.linked / Math.max(1, block.size));
  return blocks.reduce((best, block) => (worth(block) >= worth(best) ? block : best));
}

/** @param {Block} core @returns {Block} It, or the ancestor that holds the other parts of the same text. */
function widened(core) {
  let best = core;
  for (const outer of pathOf(core).slice(1)) {
    if (/^(article|main)$/.test(tagOf(best.element)) || tagOf(outer.element) === 'body') break;
    const added = outer.prose - best.prose;
    if (outer.prose > MORE_PROSE * best.prose && added > 0.7 * (sizeOutsideAsides(outer) - sizeOutsideAsides(best))) {
      best = outer;
    }
    if (/^(article|main)$/.test(tagOf(outer.element))) break;
  }
  return best;
}

/** @param {Block} block @returns {number} */
const sizeOutsideAsides = (block) =>
  block.children.reduce(
    (size, child) => size - child.size + (child.isAside ? 0 : sizeOutsideAsides(child)),
    block.size,
  );

/** @param {Block} block Lies in the article. @returns {boolean} Whether it is a share bar, a teaser or the like. */
function isClutter({ element, isAside, isInline, size, linked, prose, children }) {
  if (!size) return false;
  if (isAside) return !(isInline && tagOf(element) === 'a');
  if (matches(element, 'button,form') && !prose) return true;
  if (isInline || /^(h\d|li|dt|dd)$/.test(tagOf(element))) return false;
  // A single link on a line of its own may be the text's whole point, such as a download.
  const isList = children.filter((child) => child.linked).length > 1 || tagOf(element) !== 'p';
  return linked > 0.6 * size && prose < 0.3 * size && isList;
}

/** @param {Block | undefined} block @returns {boolean} Whether it is a paragraph that is one link. */
const isBareLink = (block) => !!block && tagOf(block.element) === 'p' && block.linked > 0.9 * block.size;

/** @param {Block[]} blocks @param {Block} root @returns {boolean} Whether it only describes something with a price or a form. */
function isOffer(blocks, root) {
  const isFree = (/** @type {Block} */ block) => !pathOf(block).some((each) => each.isAside || each === root);
  const isPrice = (/** @type {Block} */ { element, size }) =>
    size < 16 && /^\s*(\p{Sc}\s?[\d.,]+|[\d.,]+\s?\p{Sc})\s*$/u.test(textOf(element));
  const isField = (/** @type {Block} */ { element }) =>
    matches(element, 'input:is([type=number],[type=radio],[type=date],[type=file],[type=tel])');
  return root.prose < LONG_PROSE && blocks.some((block) => (isPrice(block) || isField(block)) && isFree(block));
}

/** @returns {Protocol.Article | null} What lies around the page's article, if it has one. */
export function findArticle() {
  if (!document.body || modalParts().length) return null;
  const blocks = measure(document.body);
  if (!blocks.length) return null;
  const core = densest(blocks);
  const path = new Set(pathOf(core));
  for (const block of blocks.toReversed()) {
    if (path.has(block)) block.isAside = false;
    if (block.parent && !block.isAside) block.parent.prose += block.prose;
  }
  const root = widened(core);
  // On the page of a shop or an app, the prose is a small part of what matters.
  const isApp = blocks.some(
    ({ element, size }) =>
      size > root.size / 2 &&
      matches(element, 'table:has(th),[role=grid]') &&
      !root.element.contains(element) &&
      !element.contains(root.element),
  );
  if (root.prose < MIN_PROSE || isApp || isOffer(blocks, root) || isOneOfMany(root)) return null;
  const titles = blocks.slice(0, blocks.indexOf(root)).filter((block) => tagOf(block.element) === 'h1' && block.size);
  const ownTitle = hasTitle(root) ? [] : titles.slice(-1);
  // A large frame may hold what the text only introduces, such as a PDF.
  const isLargeFrame = (/** @type {Block} */ block) =>
    /^(iframe|embed|object)$/.test(tagOf(block.element)) &&
    areaOf(rectOf(block.element)) > areaOf(screenBox()) / 3 &&
    !pathOf(block).some((each) => each.isAside);
  const messages = blocks.filter(
    (block) => isLargeFrame(block) || (block.size && matches(block.element, '[role=alert]')),
  );
  const kept = new Set([root, ...ownTitle, ...messages]);
  const around = new Set([...kept].flatMap((block) => pathOf(block).slice(1)));
  /** @type {Element[]} */
  const left = [];
  const said = new Set(ownTitle.map(({ element }) => folded(textOf(element))));
  // The pictures of a gallery often share one description.
  const repeatsPicture = (/** @type {Block} */ { element }) => {
    const picture =
      matches(element, 'a:has(>img:only-child)') && !isSaid(textOf(element)) ? queryOne(element, 'img') : element;
    const name = picture && tagOf(picture) === 'img' && folded(attributeOf(picture, 'alt') ?? '');
    return (
      typeof name === 'string' &&
      !!name &&
      ((!/\s/.test(name) && /[-_].*[-_\d]/.test(name)) || said.size === said.add(name).size)
    );
  };
  const trim = (/** @type {Block} */ block) => {
    for (const [at, child] of block.children.entries()) {
      if (matches(child.element, KEPT_SELECTOR)) continue;
      const isTeaser = isBareLink(child) && [at - 1, at + 1].some((beside) => isBareLink(block.children[beside]));
      const isNeedless = isClutter(child) || isTeaser || repeatsPicture(child);
      if (!path.has(child) && !around.has(child) && isNeedless && !hasTitle(child)) {
        left.push(child.element);
      } else trim(child);
    }
  };
  trim(root);
  const inside = new Set(messages.flatMap((block) => (pathOf(block).includes(root) ? pathOf(block) : [])));
  for (const block of around) {
    if (block === root || (inside.has(block) && !pathOf(root).includes(block))) continue;
    for (const child of block.children) if (!around.has(child) && !kept.has(child)) left.push(child.element);
  }
  return left.length ? { document: documentToken, around: left.map(placeIdOf) } : null;
}
