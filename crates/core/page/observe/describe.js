// What the raw tree says about one element.

import { areaImages, boxOfArea, faceOf, linksOn } from '../dom/areas.js';
import {
  ACTS,
  DISABLED,
  FILLED,
  FOCUSED,
  INVALID,
  LABEL,
  LIVE,
  ON_HOVER,
  ON_SCREEN,
  PARTIAL,
  SCROLLS,
  SECONDARY,
} from '../dom/flags.js';
import { areaOf, hasNoInk, overlap, placeOf } from '../dom/geometry.js';
import { internals } from '../dom/internals.js';
import { labelsField } from '../dom/labels.js';
import { MESSAGE_SELECTOR, floatingElements } from '../dom/mutations.js';
import {
  LEAF_TAGS,
  attributeOf,
  childCountOf,
  firstElementOf,
  holds,
  matches,
  queryOne,
  rectOf,
  textOf,
} from '../dom/nodes.js';
import { folded, setOf } from '../dom/text.js';
import { areAlike } from '../model/items.js';
import { scrollsAlong } from '../model/scrolling.js';
import { showsContent } from '../model/sight.js';
import { joinTexts, showsWords } from '../model/text.js';
import { decide } from '../model/trace.js';
import { drawingOn } from '../drawn/marks.js';
import { gridOf, pictureOf } from '../drawn/picture.js';
import { LONG_RUN, holdsCards, sampleCard } from '../rules/cards.js';
import { chartOfSvg } from '../rules/charts.js';
import { guessedStates } from '../rules/chosen.js';
import { clickability, passesClicksOn } from '../rules/clickable-boxes.js';
import { mayHideRoot } from '../rules/closed-roots.js';
import { isMap } from '../rules/maps.js';
import { paintedLinesOf, standsForPaint } from '../rules/painted-items.js';
import { isSurface } from '../rules/surfaces.js';
import { hasHandler } from '../aria/clickable.js';
import { drawnLines } from '../aria/drawn-lines.js';
import { meaningOf } from '../aria/meaning.js';
import { isNamedByItsText } from '../aria/names.js';
import { CELL_ROLES, CONTROL_ROLES, FIELD_ROLES, TEXT_ROLES, implicitRole, roleOf } from '../aria/roles.js';
import { statesOf } from '../aria/states.js';
import { errorOf, valueOf } from '../aria/values.js';
import { chipAround, wordsIn } from '../aria/widgets.js';
import { recordOf } from '../identity/records.js';
import { linkTarget } from '../identity/rows.js';
import { MIN_CANVAS_AREA, writeCanvasTable, writePaintedLines } from './canvas.js';
import { finishTablePart } from './cells.js';
import { writeChart } from './charts.js';
import { writeCode } from './code.js';
import { isUpperLayer, writePicture } from './drawn.js';
import { drawnRole } from './drawn-tables.js';
import { markerOf, writeFormatting } from './formatting.js';
import { GRID_ROLES, arrangeRows, isVirtual, noteGridIndex, noteRowCount, noteSetSize } from './grids.js';
import { onlyDraws, placeholderOf, removesChip } from './widget-parts.js';
import { MAX_CHARS } from './writer.js';

/** @import { Meaning } from '../aria/meaning.js' */
/** @import { Scope, Walk } from './walk.js' */
/** @import { Details, RawNode } from './writer.js' */

/** Roles that a snapshot can be scoped to, which therefore get an id. */
export const PLACE_ROLES = setOf(`
  alertdialog application banner canvas complementary contentinfo dialog form grid heading drawing iframe listbox main menu
  navigation region search table tabpanel tree treegrid video audio
`);
export const ITEM_ROLES = setOf('row listitem option treeitem menuitem article');
const RUN_ROLES = setOf('table grid treegrid list listbox tree menu');
const LANDMARK_ROLES = setOf('navigation banner complementary contentinfo');
const CHILDLESS_ROLES = setOf('textbox searchbox spinbutton img canvas');
/** @type {Record<string, Protocol.Rule>} */
const CLICK_RULES = { control: 'field', pointer: 'pointerCursor', handler: 'listener' };
const CARD_HOLDERS = setOf('main region tabpanel complementary dialog');
/** A select with more options is shown as its count, unless the whole page is asked for. */
const SHORT_SELECT = 8;

/** @param {Walk} walk @param {Scope} scope @param {string} tag @param {number} flags @param {boolean} hasArea */
export function writeElement(walk, scope, tag, flags, hasArea) {
  const { element } = scope;
  let role = scope.isPlain ? implicitRole(element, tag) : roleOf(element);
  // The field inside has the name and the value.
  if (role === 'combobox' && queryOne(element, 'input[role=combobox]:not([aria-hidden=true])')) role = '';
  if (!scope.isPlain && CELL_ROLES.has(role) && isInCell(element)) role = '';
  role = drawnRole(walk, scope, role);
  if (flags && /^(group|list|)$/.test(role) && standsForPaint(element)) {
    [role, scope.card] = ['list', element.lastElementChild];
  } else if (role === 'group' && paintedLinesOf(element).length) role = 'listitem';
  const isControl = CONTROL_ROLES.has(role) && (role !== 'listbox' || tag === 'select');
  const isEmpty = !hasArea && (LEAF_TAGS.has(tag) || (isControl && !showsContent(element)));
  // A transparent link that is a box may lie over a picture; one in a line of text is simply unseen.
  const isInkless =
    role === 'link' && !firstElementOf(element) && hasNoInk(scope.style) && scope.style.display === 'inline';
  if (isEmpty || isInkless) return decide(element, isEmpty ? 'noArea' : 'noInk');
  // Text is shown however small its canvas is, and whatever that says of itself.
  const hasText = tag === 'canvas' && drawingOn(element).marks.length > 0;
  if (hasText) role ||= 'canvas';
  if (role === 'canvas' && areaOf(scope.rect) < MIN_CANVAS_AREA && !hasHandler(element) && !hasText) {
    return decide(element, 'smallCanvas');
  }
  if (tag === 'canvas' && isUpperLayer(scope)) return decide(element, 'upperLayer');
  if (onlyDraws(scope, role)) {
    decide(element, 'drawsWidget');
    return LEAF_TAGS.has(tag) || tag === 'svg' ? undefined : walk.children(scope);
  }
  if (tag === 'label' && /** @type {HTMLLabelElement} */ (element).control) {
    decide(element, 'label');
    // Each field drops the text of its own label, so two labels must not become one text.
    if (walk.out.runFlags & LABEL) walk.out.flush();
    [scope.flags, scope.pointer] = [LABEL, true];
  }
  const chart = tag === 'svg' && !isControl && !scope.control ? chartOfSvg(element) : null;
  if (chart) {
    decide(element, 'chart');
    return writeChart(walk, scope, chart);
  }
  if (tag === 'svg' && role !== 'img' && !isControl && isSurface(scope)) {
    decide(element, 'drawing');
    return writeNode(walk, scope, 'drawing', flags, '');
  }
  if (!scope.isPlain && !isControl && hasArea && isMap(element)) {
    return writeNode(walk, scope, 'application', flags, '');
  }
  if (element === walk.drawnList) {
    decide(element, 'drawnList');
    return writeNode(walk, scope, 'listbox', flags, '');
  }
  let clicks = isControl ? 'control' : hasArea ? clickability(walk, scope, tag, role, flags) : '';
  if (!isControl && hasArea && removesChip(scope)) [clicks, scope.control] = ['pointer', 'button'];
  // A click on a field's label only passes the focus on.
  if (clicks && !isControl && labelsField(element)) [clicks, scope.flags] = ['', LABEL];
  if (!role && !clicks) {
    const isBlockOfCode =
      tag === 'pre' || (tag === 'code' && scope.style.display === 'block' && scope.style.whiteSpace.startsWith('pre'));
    if (isBlockOfCode && writeCode(walk, scope, flags)) return decide(element, 'code');
    if (tag === 'code' && walk.options.links && !firstElementOf(element)) {
      return void walk.out.add('code', textOf(element), scope.place);
    }
    role = unmarkedRole(walk, scope, tag, flags);
    decide(element, role || isCard(scope) ? 'container' : 'noRole');
  } else decide(element, CLICK_RULES[clicks] ?? 'byRole');
  if (CARD_HOLDERS.has(role) && !scope.control && !scope.isInRow) scope.card = sampleCard(element);
  if (role || clicks || isCard(scope)) writeNode(walk, scope, role, flags, clicks);
  else walk.children(scope);
}

/** @param {RawNode} node @param {Element} link Gives its address, by which the site's next page knows it again. */
export function noteAddress(node, link) {
  const written = linkTarget(attributeOf(link, 'href'));
  const href = written && written[0] !== '#' && link instanceof HTMLAnchorElement ? link.href : '';
  if (href) node.details = { ...node.details, href };
}

/** @param {Element} cell @returns {boolean} Whether it only repeats the role of a cell round it, in the same row. */
function isInCell(cell) {
  const outer = cell.parentElement?.closest('tr,[role=row],[role$=cell],[role$=header]');
  return !!outer && CELL_ROLES.has(attributeOf(outer, 'role') ?? '');
}

/** @param {Scope} scope @returns {boolean} */
const isCard = ({ element, up, run }) =>
  (!!run?.cards && run.cards === up?.element) || (!!up?.card && areAlike(up.card, element));

/**
 * Writes an element's own node, and its children below it.
 * @param {Walk} walk
 * @param {Scope} scope
 * @param {string} role
 * @param {number} flags
 * @param {string} clicks Why it takes clicks, if it does.
 */
function writeNode(walk, scope, role, flags, clicks) {
  const { element, tag } = scope;
  const { out } = walk;
  const isItem = !clicks || clicks === 'control' ? !role : isCard(scope);
  const isPlace = PLACE_ROLES.has(role) || !!flags || (RUN_ROLES.has(role) && childCountOf(element) >= LONG_RUN);
  const node = out.add(role || 'listitem', '', flags | scope.place);
  const [controlsBefore, charsBefore, start] = [walk.controls, out.chars, out.nodes.length];
  if (isItem || ITEM_ROLES.has(role) || isCard(scope)) scope.run = null;
  if (role === 'row') scope.isInRow = true;
  if (walk.window && LANDMARK_ROLES.has(role)) scope.isInLandmark = true;
  if (RUN_ROLES.has(role)) scope.run = runOf(element, role);
  if (clicks === 'control') [scope.control, scope.pointer] = [role, true];
  if (!scope.isPlain && (role === 'row' || CELL_ROLES.has(role))) noteGridIndex(walk, node, element);

  // A grid that can be read where it is drawn can be acted on too.
  const mirrorsTable =
    tag === 'canvas' &&
    !(queryOne(element, 'tr,[role=row]') && gridOf(pictureOf(element))) &&
    writeCanvasTable(out, scope);
  if (
    !LEAF_TAGS.has(tag) &&
    (!CHILDLESS_ROLES.has(role) || (role === 'img' && !scope.control && showsWords(element))) &&
    !(role === 'link' && !out.mark && isNamedByItsText(element))
  ) {
    out.open();
    if (role === 'listitem' && !scope.isPlain && !clicks) writePaintedLines(walk, scope);
    walk.children(scope);
    out.close();
  } else if (firstElementOf(element)) {
    decide(element, 'leaf');
    if (role === 'textbox') writeFormatting(walk, scope);
  }
  if (GRID_ROLES.has(role) && !scope.isPlain) arrangeRows(walk, start);
  const holdsControls = walk.controls > controlsBefore;
  const inner = clicks && clicks !== 'control' ? out.nodes.slice(start) : null;
  const isDelegate =
    !!inner && passesClicksOn(scope, role, clicks, inner, { chars: out.chars - charsBefore, isCard: isItem });
  // A click on the middle of such a row would hit any cell, or none.
  const leavesClicksToCells =
    role === 'row' &&
    clicks === 'handler' &&
    !matches(element, '[aria-expanded]') &&
    inner?.some((each) => (each.flags & (SECONDARY | ON_HOVER)) === SECONDARY);
  if (isDelegate) decide(element, 'passesClicksOn');
  if (isDelegate && !role && !isItem) node.role = flags ? 'group' : 'generic';
  describe(walk, node, scope, tag, role, !!clicks && !isDelegate && !leavesClicksToCells, isPlace);
  // Every cell of a grid may take the focus, and its row already gives its text.
  if (clicks === 'handler' && node.flags & ACTS && /cell$/.test(role) && !holdsControls) node.flags |= SECONDARY;
  finishTablePart(walk, node, scope, role, start);
  if (element instanceof HTMLCanvasElement && !scope.control) {
    writePicture(walk, node, scope, mirrorsTable);
  }
  if (mirrorsTable) node.details = { ...node.details, kind: 'with a table' };
  if (flags & SCROLLS && isVirtual(element)) node.flags |= PARTIAL;
  if (flags && role === 'list' && standsForPaint(element)) node.details = { ...node.details, paint: 'table' };
  if (flags & SCROLLS && !scrollsAlong(element, 'y')) node.details = { ...node.details, more: 'sideways' };
  if (role === 'link' && scope.isInLandmark && scope.place === ON_SCREEN) noteAddress(node, element);
  if (role === 'listitem' && walk.options.links) node.details = { ...node.details, marker: markerOf(element) };
  if (RUN_ROLES.has(role) && (!scope.isPlain || element === walk.drawnList)) {
    (GRID_ROLES.has(role) ? noteRowCount : noteSetSize)(node, element);
  }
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
  if (mayHideRoot(scope)) walk.possibleHosts.push(element);
  if (tag !== 'div' && tag !== 'section' && !isCustom && !flags && (scope.isPlain || !floatingElements.has(element))) {
    return '';
  }
  if (holdsCards(element)) return 'list';
  if (!scope.control && !scope.isInRow) scope.card = sampleCard(element);
  if (flags) return 'group';
  if (!floatingElements.has(element)) return '';
  // A live region around a table or a form announces its loading, and is no message.
  if (matches(element, MESSAGE_SELECTOR) && !queryOne(element, 'table,form,[role=grid]')) return 'status';
  // A popup keeps its content apart from the page's.
  return scope.style.position === 'absolute' && scope.style.boxShadow !== 'none' ? 'group' : 'generic';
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
export function describe(walk, node, scope, tag, role, acts, isPlace) {
  const { element } = scope;
  if (!scope.isPlain && floatingElements.has(element)) {
    if (matches(element, MESSAGE_SELECTOR)) node.flags |= LIVE;
    if (scope.style.position !== 'static') walk.overlays.set(element, node);
  }
  if (!acts && !isPlace && (TEXT_ROLES.has(role) || role === 'generic')) {
    if ((role === 'row' || role === 'columnheader') && !scope.isPlain) node.flags |= statesOf(element, 'a');
    return;
  }
  const meaning = meaningOf(element, isPlace || role === 'generic' ? roleOf(element) : role, acts);
  node.name = meaning.name;
  walk.out.chars += meaning.name.length;
  if (acts || isPlace) node.id = recordOf(element, meaning, acts).id;
  if (acts) {
    walk.controls++;
    node.flags |=
      ACTS | (scope.isPlain && tag === 'a' ? 0 : statesOf(element, tag)) | (element === walk.focused ? FOCUSED : 0);
    if (!role || role === 'listitem' || role === 'article') {
      node.role = walk.drawnList && meaning.name && holds(walk.drawnList, element) ? 'option' : 'clickable';
    }
    if (!FIELD_ROLES.has(role) && !(node.flags & ON_HOVER)) node.flags |= guessedStates(element, node.role, node.flags);
    if (walk.window) walk.controlNodes.push([element, node]);
  }
  let details = detailsOf(element, tag, meaning, node.flags);
  if (role === 'application' && isMap(element)) {
    [node.role, details] = ['map', { size: [Math.round(scope.rect.width), Math.round(scope.rect.height)] }];
  }
  if (role === 'drawing') {
    const { left, top, right, bottom } = scope.place === ON_SCREEN ? overlap(scope.rect, scope.view) : scope.rect;
    [node.role, details] = ['canvas', { kind: 'drawing', size: [Math.round(right - left), Math.round(bottom - top)] }];
  }
  const { widget } = scope;
  const chip =
    acts && widget && /picker|text/.test(widget.kind) && !FIELD_ROLES.has(role) && chipAround(element, widget);
  const chipText = chip && chip !== element ? joinTexts(wordsIn(chip)) : '';
  if (chipText && !meaning.name.includes(chipText)) details = { ...details, near: chipText };
  const placeholder = FIELD_ROLES.has(role) && !details?.value && !(node.flags & FILLED) && placeholderOf(scope);
  if (placeholder && !folded(meaning.name).includes(folded(placeholder))) details = { ...details, placeholder };
  if (widget?.field === element && widget.kind === 'editor' && widget.box && drawnLines(widget.box).isPartial) {
    node.flags |= PARTIAL;
  }
  if (details?.size && !details.kind) walk.pixels += areaOf(overlap(scope.rect, walk.screen));
  if (walk.options.links && tag === 'a') {
    details = { ...details, href: String(/** @type {HTMLAnchorElement} */ (element).href) };
  }
  if (details) node.details = details;
  if (role === 'iframe') walk.frames.push({ element, id: node.id });
  const options = tag === 'select' || tag === 'input' ? optionsIn(element) : null;
  if (options && (!walk.window || options.length <= SHORT_SELECT)) {
    walk.out.open();
    for (const option of options) {
      const label = tag === 'select' ? option.label : option.value;
      if (!option.hidden && label) {
        walk.out.add(
          'option',
          label,
          scope.place | (matches(option, '[disabled], optgroup[disabled] > *') ? DISABLED : 0),
        );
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
    const value = valueOf(element, role) ?? internals().get(element)?.['aria-valuenow'];
    if (value) details.value = value.slice(0, MAX_CHARS);
    if (flags & INVALID) details.error = errorOf(element);
    const [position, size] =
      role === 'radio' ? ['posinset', 'setsize'].map((name) => Number(attributeOf(element, `aria-${name}`))) : [];
    if (position > 0 && size > 0) details.kind = `${position} of ${size}`;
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
