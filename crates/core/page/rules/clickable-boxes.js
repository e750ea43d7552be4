// pointerCursor, listener, passesClicksOn: a box with no role is shown as clickable if it has a pointer cursor or a
// listener of its own, unless it only hears the clicks of what it holds.

import { ACTS, LABEL } from '../dom/flags.js';
import { areaOf, emOf } from '../dom/geometry.js';
import { listening } from '../dom/hooks.js';
import { attributeOf, firstElementOf, holds, matches, parentOf, queryAll, queryOne, textOf } from '../dom/nodes.js';
import { isSaid, setOf } from '../dom/text.js';
import { hasHandler, holdsLikeItems } from '../aria/clickable.js';
import { CELL_ROLES, TEXT_ROLES } from '../aria/roles.js';
import { isEventLayer, isPinnedLabel } from './glass.js';

/** @import { Scope, Walk } from '../observe/walk.js' */
/** @import { RawNode } from '../observe/writer.js' */

const UNCLICKABLE_TAGS = setOf('html body table tbody thead form main');
export const POINTERS = /^(pointer|grab|move|context-menu)$/;
/** A listener on more of the screen than this, or on more text, is that of a whole view. */
const MAX_SCREEN_SHARE = 0.5;
const MAX_CHARS = 600;
/** A larger canvas is no one button, in square pixels. */
const MAX_BUTTON_AREA = 40000;

/**
 * @param {Walk} walk
 * @param {Scope} scope
 * @param {string} tag
 * @param {string} role
 * @param {number} flags
 * @returns {'' | 'pointer' | 'handler'}
 */
export function clickability(walk, scope, tag, role, flags) {
  if (/^(link|button|slider|switch|checkbox|radio)$/.test(scope.control) || scope.flags || UNCLICKABLE_TAGS.has(tag)) {
    return '';
  }
  if (scope.pointer && !scope.control && !scope.isPlain && isPinnedLabel(scope.element, scope.style)) return 'pointer';
  if (role && !TEXT_ROLES.has(role) && role !== 'list' && role !== 'img' && role !== 'heading' && role !== 'canvas') {
    return '';
  }
  const hadPointer = scope.pointer;
  // The cursor of a canvas tells only of what is under the pointer now.
  if (!scope.control && (tag !== 'canvas' || areaOf(scope.rect) < MAX_BUTTON_AREA)) {
    scope.pointer = POINTERS.test(scope.style.cursor);
  }
  const { element } = scope;
  const delegated = scope.up?.delegates;
  // Browsers and authors make scroll boxes focusable, for the arrow keys.
  const own =
    scope.pointer && (!hadPointer || (tag === 'a' && scope.isInRow))
      ? 'pointer'
      : !flags &&
          (scope.isPlain ? listening.has(element) : hasHandler(element) || isKeyedItem(element, role)) &&
          areaOf(scope.rect) < MAX_SCREEN_SHARE * areaOf(walk.screen)
        ? 'handler'
        : '';
  if (own && (role === 'list' || (!role && attributeOf(element, 'draggable') !== 'true' && holdsLikeItems(element)))) {
    scope.delegates = own;
  }
  const clicks = scope.delegates || role === 'list' ? '' : own || delegated || '';
  return clicks && (isHandle(scope, clicks) || isScenery(walk, scope, clicks)) ? '' : clicks;
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {boolean} Whether it is one of many items that are reached by arrow keys, and whose clicks an ancestor hears:
 *   https://www.w3.org/WAI/ARIA/apg/practices/keyboard-interface/#kbd_roving_tabindex
 */
function isKeyedItem(element, role) {
  if (role === 'row') return matches(element, '[tabindex],[aria-expanded]');
  if (CELL_ROLES.has(role)) return matches(element, '[tabindex],[role=gridcell]:is([aria-label],[aria-labelledby])');
  return (
    !role && !firstElementOf(element) && matches(element, '[tabindex="-1"][aria-label]') && isSaid(textOf(element))
  );
}

/** A bare strip that is thinner than this is a part of a scroll bar or a border. */
const MIN_TARGET_EMS = 0.5;

/** @param {Scope} scope @param {string} clicks @returns {boolean} Whether it is a nameless handle to resize or scroll by. */
function isHandle({ element, rect, style }, clicks) {
  const isStrip =
    clicks === 'handler' &&
    element instanceof HTMLElement &&
    Math.min(rect.width, rect.height) < MIN_TARGET_EMS * emOf(style);
  return (
    (isStrip || style.cursor.endsWith('-resize')) &&
    !isSaid(textOf(element)) &&
    !matches(element, '[aria-label],[title]')
  );
}

/** @param {Walk} walk @param {Scope} scope @param {string} clicks @returns {boolean} Whether its listener or its cursor is no offer to click. */
function isScenery({ drawnList }, { element, style }, clicks) {
  if (style.pointerEvents === 'none' && !firstElementOf(element)) return true;
  if (clicks !== 'handler') return false;
  if (isEventLayer(element)) return true;
  if (drawnList && holds(drawnList, element)) return !isSaid(textOf(element));
  // An axis or a legend.
  return element instanceof SVGGElement && queryAll(element, 'text').length > 2;
}

/**
 * @param {Scope} scope Of a box that seems to take clicks.
 * @param {string} role
 * @param {string} clicks Why it does.
 * @param {RawNode[]} inner The nodes that it holds.
 * @param {{ chars: number, isCard: boolean }} facts
 * @returns {boolean} Whether it only passes on the clicks of what it holds.
 */
export function passesClicksOn({ element, rect, style }, role, clicks, inner, { chars, isCard }) {
  // The name of a carousel would give the slides that it cuts off.
  if (inner.some((node) => node.role === 'more') && style.cursor !== 'pointer') return true;
  // The line of a picture has a ref of its own, and the cursor over it changes with what it shows there.
  const [width, height] = (inner[0]?.role === 'canvas' && inner[0].details?.size) || [0, 0];
  if (!role && !isCard && width * height > 0.8 * areaOf(rect) && !matches(element, '[aria-label],[title]')) return true;
  const holdsControls = inner.some((node) => node.flags & ACTS);
  if (clicks === 'handler') {
    const isRoot = !role && parentOf(element) === document.body && !!queryOne(element, 'h1,main') && inner.length > 2;
    const isItem = role === 'row' || matches(element, '[draggable=true],[role=gridcell][aria-labelledby]');
    return (holdsControls && !isItem) || chars > MAX_CHARS || isRoot;
  }
  if (!holdsControls || isCard || (role && role !== 'listitem') || matches(element, '[draggable=true]')) return false;
  // The track of a slider, with its marks, is a few lines high.
  if (rect.height < 4 * emOf(style) && inner.slice(0, 9).some((node) => node.role === 'slider')) return true;
  let inside = Infinity;
  return inner.every(({ depth, role: kind, flags }) => {
    if (depth > inside) return true;
    inside = flags & ACTS ? depth : Infinity;
    return flags & (ACTS | LABEL) || !/^(text|img|canvas|code)$/.test(kind);
  });
}

/* Applies: a cursor, a listener, and a link with no address in a row that has a cursor
<div style="cursor: pointer">Open</div><div id=menu>Menu</div><script>menu.addEventListener('click', () => {})</script>
<table><tr><th>Name<th>Size<tr style="cursor: pointer"><td><a>Report</a><td>2 kB</table>
= clickable "Open"\nclickable "Menu"
= clickable "Report"
*/

/* Applies: a text in such a box can be aimed at
<div style="cursor: grab; display: flex; gap: 300px" onclick="document.title = event.target.textContent"><p>Harbour<p>Market</div>
> click text "Market"
= title: "Market"
*/

/* Does not apply: the root of an app, and a box round a control
<div id=app><h1>Archive</h1><p>Each report has a menu.<p style="cursor: context-menu">Spring audit</div>
<div id=bar>Bar <button>Go</button></div>
<script>for (const each of [app, bar]) each.addEventListener('click', () => {})</script>
= heading "Archive" [level=1]\ntext "Each report has a menu."\nclickable "Spring audit"\ntext "Bar"\nbutton "Go"
*/

/* Applies: a row that gains buttons under the pointer is still that row
<script>gain = (row) => (row.lastChild.innerHTML = '<button>Archive</button>')</script>
<p style="cursor: pointer; margin-top: 500px" onmouseenter="gain(this)" onclick="document.title = 'Opened'"><input type=checkbox aria-label=Pick> Invoice 7 <span></span></p>
<p style="cursor: pointer"><input type=checkbox aria-label=Pick> Invoice 8 <span></span></p>
> hover ref of Invoice 7
= Archive
> click ref of Invoice 7
= title: "Opened"
> click ref of checkbox
= clicked checkbox
*/

/* Applies: so is one that swaps its date for buttons
<style>p button, p:hover time { display: none } p:hover button { display: inline }</style>
<p style="cursor: pointer" onclick="document.title = 'Opened'">Invoice 7 <time>Feb 24</time><button title=Archive></button>
> click ref of Invoice 7
= title: "Opened"
*/

/* Does not apply: a pointer cursor that the pointer never meets
<a style="cursor: pointer; pointer-events: none">Help</a>
= text "Help"
*/

/* Applies: a box whose own button comes under the pointer
<style>div:not(:hover) button { visibility: hidden }</style>
<div style="cursor: pointer; width: 200px; margin: 99px" onclick="event.target === this && this.after('Sorted')">Name
<button style="width: 100px">Menu</button></div>
> click clickable "Name"
= Sorted
*/
