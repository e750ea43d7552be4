// What the raw tree says about one element.

import { areaImages, boxOfArea, faceOf, linksOn } from '../dom/areas.js';
import { ACTS, DISABLED, FOCUSED, INVALID, LABEL, LIVE, ON_SCREEN, PARTIAL } from '../dom/flags.js';
import { areaOf, hasNoInk, overlap, placeOf } from '../dom/geometry.js';
import { labelsField } from '../dom/labels.js';
import { FIELD_SELECTOR, MESSAGE_SELECTOR, floatingElements } from '../dom/mutations.js';
import {
  HOST_TAGS,
  LEAF_TAGS,
  attributeOf,
  childCountOf,
  childrenOf,
  firstChildOf,
  firstElementOf,
  matches,
  nextElementOf,
  queryOne,
  rectOf,
  shadowOf,
  tagOf,
  textOf,
} from '../dom/nodes.js';
import { isSaid, setOf } from '../dom/text.js';
import { hasHandler, seemsClickable } from '../aria/clickable.js';
import { drawnLines } from '../aria/drawn-lines.js';
import { meaningOf } from '../aria/meaning.js';
import { isNamedByItsText } from '../aria/names.js';
import { CONTROL_ROLES, FIELD_ROLES, TEXT_ROLES, implicitRole, roleOf } from '../aria/roles.js';
import { isTwin } from '../aria/stand-ins.js';
import { statesOf } from '../aria/states.js';
import { errorOf, valueOf } from '../aria/values.js';
import { chipAround, joinWords, wordsIn } from '../aria/widgets.js';
import { recordOf } from '../identity/records.js';
import { clickability } from './clickable.js';
import { LONG_TEXT, showsContent } from './sight.js';
import { MAX_CHARS } from './writer.js';

/** @import { Meaning } from '../aria/meaning.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { Details, RawNode } from './writer.js' */

/** Roles that a snapshot can be scoped to, which therefore get an id. */
export const PLACE_ROLES = setOf(`
  alertdialog application banner canvas complementary contentinfo dialog form grid heading iframe main menu
  navigation region search table tabpanel tree treegrid video audio
`);
export const ITEM_ROLES = setOf('row listitem option treeitem menuitem article');
const RUN_ROLES = setOf('table grid treegrid list listbox tree menu');
/** A run of like items is long from here on, as `LONG_RUN` in the snapshot crate says too. */
export const LONG_RUN = 12;
/** A select with more options is shown as its count, unless the whole page is asked for. */
const SHORT_SELECT = 8;
/** A smaller canvas is an icon or a sparkline. */
const MIN_CANVAS_AREA = 2500;
/** Elements that were asked once whether they have a closed root. @type {WeakSet<Element>} */
const probed = new WeakSet();
export const MAP_SELECTOR = '.leaflet-container,.gm-style,.ol-viewport';

/** @param {Walk} walk @param {Scope} scope @param {string} tag @param {number} flags @param {boolean} hasArea */
export function writeElement(walk, scope, tag, flags, hasArea) {
  const { element } = scope;
  const { out } = walk;
  let role = scope.isPlain ? implicitRole(element, tag) : roleOf(element);
  const isControl = CONTROL_ROLES.has(role) && (role !== 'listbox' || tag === 'select');
  const isEmpty = !hasArea && (LEAF_TAGS.has(tag) || (isControl && !showsContent(element)));
  // A transparent link that is a box may lie over a picture; one in a line of text is simply unseen.
  const isInkless =
    role === 'link' && !firstElementOf(element) && hasNoInk(scope.style) && scope.style.display === 'inline';
  if (isEmpty || isInkless || (role === 'canvas' && areaOf(scope.rect) < MIN_CANVAS_AREA && !hasHandler(element))) {
    return;
  }
  if (onlyDraws(scope, role)) return LEAF_TAGS.has(tag) || tag === 'svg' ? undefined : walk.children(scope);
  if (tag === 'label' && /** @type {HTMLLabelElement} */ (element).control) {
    [scope.flags, scope.pointer] = [LABEL, true];
  }
  let clicks = isControl || !hasArea ? '' : clickability(walk, scope, tag, role, flags);
  if (!isControl && hasArea && removesChip(scope)) [clicks, scope.control] = ['pointer', 'button'];
  // A click on a field's label only passes the focus on.
  if (clicks && labelsField(element)) [clicks, scope.flags] = ['', LABEL];
  if (!role && !clicks) {
    if (
      tag === 'pre' &&
      !queryOne(element, 'input,button,textarea,[contenteditable]') &&
      writeCode(walk, scope, flags)
    ) {
      return;
    }
    if (tag === 'code' && walk.options.links && !firstElementOf(element)) {
      return void out.add('code', textOf(element), scope.place);
    }
    role = unmarkedRole(walk, scope, tag, flags);
  }
  const isCard = !!scope.run?.cards && scope.run.cards === scope.up?.element;
  if (!role && !clicks && !isCard) return walk.children(scope);

  const acts = isControl || !!clicks;
  const isPlace = PLACE_ROLES.has(role) || !!flags || (RUN_ROLES.has(role) && childCountOf(element) >= LONG_RUN);
  const node = out.add(role || 'listitem', '', flags | scope.place);
  const controlsBefore = walk.controls;
  const charsBefore = out.chars;
  const start = out.nodes.length;
  if (isCard || ITEM_ROLES.has(role)) scope.run = null;
  if (role === 'row') scope.isInRow = true;
  if (RUN_ROLES.has(role)) scope.run = runOf(element, role);
  if (isControl) [scope.control, scope.pointer] = [role, true];

  if (
    !(role === 'link' && isNamedByItsText(element)) &&
    !LEAF_TAGS.has(tag) &&
    role !== 'textbox' &&
    role !== 'searchbox' &&
    role !== 'spinbutton' &&
    role !== 'img' &&
    role !== 'canvas'
  ) {
    out.open();
    walk.children(scope);
    out.close();
  }
  // A listener on a box of other controls, or on a wall of text, only passes their events on.
  const isDelegate =
    clicks === 'handler' &&
    ((walk.controls > controlsBefore && role !== 'row' && !matches(element, '[draggable=true]')) ||
      out.chars - charsBefore > 600);
  const isWrapper =
    !!clicks && walk.controls > controlsBefore && !isCard && wrapsControls(element, role, out.nodes, start);
  if ((isDelegate || isWrapper) && !role && !isCard) node[1] = flags ? 'group' : 'generic';
  describe(walk, node, scope, tag, role, acts && !isDelegate && !isWrapper, isPlace);
}

/** @param {Scope} scope @param {string} role @returns {boolean} Whether it is a part of a widget that needs no line. */
function onlyDraws(scope, role) {
  const { element, widget, rect } = scope;
  if (!widget || widget.kind === 'text' || element === widget.field) return false;
  if (matches(element, FIELD_SELECTOR)) return isTwin(element) || !matches(element, 'input,textarea,select,[tabindex]');
  if (CONTROL_ROLES.has(role) || tagOf(element) === 'label') return false;
  // A terminal may paint its text, and then the canvas is all there is to look at.
  if (role === 'canvas') return !widget.box || areaOf(rect) < areaOf(rectOf(widget.box)) / 2;
  if (widget.kind === 'other') return !isSaid(textOf(element));
  return !removesChip(scope);
}

/** @param {Scope} scope @returns {boolean} Whether it takes clicks in a picker's tag, and holds none of its words. */
function removesChip({ element, widget, control }) {
  const chip =
    widget?.kind === 'picker' && control !== 'button' && seemsClickable(element) && chipAround(element, widget);
  return !!chip && !wordsIn(element).length && wordsIn(chip).length > 0;
}

/**
 * @param {Element} element Seems to take clicks, and holds controls.
 * @param {string} role
 * @param {RawNode[]} nodes
 * @param {number} start Where its children begin.
 * @returns {boolean} Whether it shows nothing but them and their labels, or is the track of a slider.
 */
function wrapsControls(element, role, nodes, start) {
  if ((role && role !== 'listitem') || attributeOf(element, 'draggable') === 'true') return false;
  if (rectOf(element).height < 60 && nodes.slice(start, start + 9).some((node) => node[1] === 'slider')) return true;
  for (let index = start, inside = Infinity; index < nodes.length; index++) {
    const [depth, kind, , flags] = nodes[index];
    if (depth > inside) continue;
    inside = flags & ACTS ? depth : Infinity;
    if (!(flags & (ACTS | LABEL)) && /^(text|img|canvas|code)$/.test(kind)) return false;
  }
  return true;
}

/**
 * @param {Walk} walk
 * @param {Scope} scope
 * @param {string} tag
 * @param {number} flags
 * @returns {string} What an element with no role is shown as, if anything.
 */
function unmarkedRole(walk, scope, tag, flags) {
  const { element } = scope;
  const isCustom = tag.includes('-');
  if (
    (isCustom || (HOST_TAGS.has(tag) && !firstChildOf(element) && scope.rect.height > 8 && scope.rect.width > 8)) &&
    !probed.has(element) &&
    !shadowOf(element)
  ) {
    probed.add(element);
    walk.possibleHosts.push(element);
  }
  if (tag !== 'div' && tag !== 'section' && !isCustom && !flags && (scope.isPlain || !floatingElements.has(element))) {
    return '';
  }
  if (!scope.isPlain && matches(element, MAP_SELECTOR)) return 'application';
  if (holdsCards(element)) return 'list';
  if (flags) return 'group';
  if (!floatingElements.has(element)) return '';
  return matches(element, MESSAGE_SELECTOR) ? 'status' : 'generic';
}

/**
 * @param {Walk} walk
 * @param {Scope} scope
 * @param {number} flags
 * @returns {boolean} False if its links matter more than its spacing.
 */
function writeCode(walk, { element, place, straddles }, flags) {
  const text = /** @type {HTMLElement} */ (element).innerText;
  if (!walk.options.links && (queryOne(element, 'a[href]') || (straddles && text.length > LONG_TEXT))) return false;
  const node = walk.out.add('code', text.slice(0, MAX_CHARS).replace(/\n$/, ''), place | flags);
  node[5] = { kind: 'block' };
  if (flags) node[4] = recordOf(element, meaningOf(element, '', false), false).id;
  return true;
}

/**
 * @param {Walk} walk
 * @param {RawNode} node
 * @param {Scope} scope
 * @param {string} tag
 * @param {string} role
 * @param {boolean} acts
 * @param {boolean} isPlace
 */
function describe(walk, node, scope, tag, role, acts, isPlace) {
  const { element } = scope;
  if (!scope.isPlain && floatingElements.has(element)) {
    if (matches(element, MESSAGE_SELECTOR)) node[3] |= LIVE;
    if (scope.style.position !== 'static') walk.overlays.set(element, node);
  }
  if (!acts && !isPlace && (TEXT_ROLES.has(role) || role === 'generic')) {
    if (role === 'row' && !scope.isPlain) node[3] |= statesOf(element, 'a');
    return;
  }
  const meaning = meaningOf(element, isPlace || role === 'generic' ? roleOf(element) : role, acts);
  node[2] = meaning.name;
  walk.out.chars += meaning.name.length;
  if (acts || isPlace) node[4] = recordOf(element, meaning, acts).id;
  if (acts) {
    walk.controls++;
    node[3] |=
      ACTS | (scope.isPlain && tag === 'a' ? 0 : statesOf(element, tag)) | (element === walk.focused ? FOCUSED : 0);
    if (!role || role === 'listitem' || role === 'article') node[1] = 'clickable';
    if (walk.window && scope.place === ON_SCREEN) walk.screenControls.push([element, node]);
  }
  let details = detailsOf(element, tag, meaning, node[3]);
  if (role === 'application' && matches(element, MAP_SELECTOR)) {
    [node[1], details] = ['map', { size: [Math.round(scope.rect.width), Math.round(scope.rect.height)] }];
  }
  const { widget } = scope;
  const chip =
    acts && widget && /picker|text/.test(widget.kind) && !FIELD_ROLES.has(role) && chipAround(element, widget);
  const chipText = chip && chip !== element ? joinWords(wordsIn(chip)) : '';
  if (chipText && !meaning.name.includes(chipText)) details = { ...details, near: chipText };
  if (widget?.field === element && widget.kind === 'editor' && widget.box && drawnLines(widget.box).isPartial) {
    node[3] |= PARTIAL;
  }
  if (details?.size) walk.pixels += areaOf(overlap(scope.rect, walk.screen));
  if (walk.options.links && tag === 'a') {
    details = { ...details, href: String(/** @type {HTMLAnchorElement} */ (element).href) };
  }
  if (walk.options.links && tag === 'ol') details = { ...details, kind: 'ordered' };
  if (details) node[5] = details;
  if (role === 'iframe') walk.frames.push({ element, id: /** @type {number} */ (node[4]) });
  const options = tag === 'select' || tag === 'input' ? optionsIn(element) : null;
  if (options && (!walk.window || options.length <= SHORT_SELECT)) {
    walk.out.open();
    for (const option of options) {
      const label = tag === 'select' ? option.label : option.value;
      if (!option.hidden && label) {
        walk.out.add('option', label, scope.place | (option.disabled ? DISABLED : 0));
      }
    }
    walk.out.close();
  }
}

/**
 * The details of a node beyond its role, name and states.
 * @param {Element} element
 * @param {string} tag
 * @param {Meaning} meaning
 * @param {number} flags
 * @returns {Details | undefined}
 */
export function detailsOf(element, tag, { role, icon, near }, flags) {
  if (role === 'link' && !icon) return undefined;
  /** @type {Details} */
  const details = {};
  if (icon) details.icon = icon;
  if (near) details.near = near;
  if (role === 'heading') details.level = Math.trunc(Number(attributeOf(element, 'aria-level'))) || Number(tag[1]) || 2;
  else if (role === 'canvas') details.size = [Math.round(rectOf(element).width), Math.round(rectOf(element).height)];
  else if (FIELD_ROLES.has(role) || tag === 'input' || role === 'progressbar' || role === 'meter') {
    const value = valueOf(element, role);
    if (value) details.value = value.slice(0, MAX_CHARS);
    if (flags & INVALID) details.error = errorOf(element);
    const options = optionsIn(element);
    if (options) details.items = options.length;
    if (
      element instanceof HTMLInputElement &&
      /^(password|file|date|time|datetime-local|month|week|color)$/.test(element.type)
    ) {
      details.kind = element.type;
    }
  }
  return Object.keys(details).length ? details : undefined;
}

/**
 * @param {Element} element
 * @returns {boolean} Whether its children are a long run of cards that no markup calls a list.
 */
function holdsCards(element) {
  const count = childCountOf(element);
  if (count < LONG_RUN) return false;
  const children = childrenOf(element);
  const samples = [0.25, 0.5, 0.75].map((share) => children[Math.floor(count * share)]);
  const shapeOf = (/** @type {Element | null} */ card) =>
    card && `${tagOf(card)} ${attributeOf(card, 'class')?.split(' ')[0]} ${childCountOf(card)}`;
  const shape = shapeOf(samples[0]) ?? '';
  if (
    !/^(div|article|\w+-[\w-]+) /.test(shape) ||
    rectOf(samples[0]).height > innerHeight ||
    queryOne(samples[0], 'input[type=text],input:not([type]),textarea')
  ) {
    return false;
  }
  return samples.every((card) => shapeOf(card) === shape && shapeOf(nextElementOf(card)) === shape);
}

/** @param {Element} element @param {string} role @returns {Scope['run']} */
function runOf(element, role) {
  const count =
    element instanceof HTMLTableElement
      ? Math.max(...[...element.tBodies].map(childCountOf), element.tBodies.length)
      : Math.max(childCountOf(element), childCountOf(element.lastElementChild ?? element));
  return count < LONG_RUN ? null : { seen: 0, cards: role === 'list' && !roleOf(element) ? element : null };
}

/** @param {Walk} walk @param {Scope} scope Of an image, after which its links are written. */
export function writeAreas(walk, scope) {
  for (const area of linksOn(scope.element)) {
    // One area cannot have two refs, so a map that several images share is shown on the first.
    if (walk.areas.has(area)) continue;
    walk.areas.add(area);
    areaImages.set(area, scope.element);
    const place = scope.straddles ? placeOf(boxOfArea(area, faceOf(scope.element)), scope.view) : scope.place;
    describe(
      walk,
      walk.out.add('link', '', place),
      { ...scope, element: area, place, isPlain: false },
      'a',
      'link',
      true,
      false,
    );
  }
}

/** @param {Element} field @returns {HTMLCollectionOf<HTMLOptionElement> | undefined} Of a select, or of a datalist. */
const optionsIn = (field) =>
  field instanceof HTMLSelectElement
    ? field.options
    : field instanceof HTMLInputElement && roleOf(field) === 'combobox'
      ? field.list?.options
      : undefined;
