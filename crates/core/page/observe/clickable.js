// Which elements of a walk are shown as clickable without being controls.

import { areaOf } from '../dom/geometry.js';
import { listening } from '../dom/hooks.js';
import { attributeOf, firstElementOf, holds, matches, queryAll, textOf } from '../dom/nodes.js';
import { isSaid, setOf } from '../dom/text.js';
import { hasHandler, holdsLikeItems } from '../aria/clickable.js';
import { TEXT_ROLES } from '../aria/roles.js';
import { CELL_ROLES } from './grids.js';

/** @import { Scope, Walk } from './walk.js' */

const UNCLICKABLE_TAGS = setOf('html body table tbody thead form main');
export const POINTERS = /^(pointer|grab|move)$/;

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
  if (role && !TEXT_ROLES.has(role) && role !== 'list' && role !== 'img' && role !== 'heading' && role !== 'canvas') {
    return '';
  }
  const hadPointer = scope.pointer;
  if (!scope.control) scope.pointer = POINTERS.test(scope.style.cursor);
  const { element } = scope;
  const delegated = scope.up?.delegates;
  // Browsers and authors make scroll boxes focusable, for the arrow keys.
  const own =
    scope.pointer && !hadPointer
      ? 'pointer'
      : !flags &&
          (scope.isPlain ? listening.has(element) : hasHandler(element) || isKeyedItem(element, role)) &&
          areaOf(scope.rect) < areaOf(walk.screen) / 2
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
const MIN_TARGET_PX = 8;

/** @param {Scope} scope @param {string} clicks @returns {boolean} Whether it is a nameless handle to resize or scroll by. */
function isHandle({ element, rect, style }, clicks) {
  const isStrip =
    clicks === 'handler' && element instanceof HTMLElement && Math.min(rect.width, rect.height) < MIN_TARGET_PX;
  return (
    (isStrip || style.cursor.endsWith('-resize')) &&
    !isSaid(textOf(element)) &&
    !matches(element, '[aria-label],[title]')
  );
}

/** @param {Walk} walk @param {Scope} scope @param {string} clicks @returns {boolean} Whether its listener is no offer to click. */
function isScenery({ drawnList }, { element, style }, clicks) {
  if (clicks !== 'handler') return false;
  if (style.pointerEvents === 'none' && !firstElementOf(element)) return true;
  if (drawnList && holds(drawnList, element)) return !isSaid(textOf(element));
  // An axis or a legend.
  return element instanceof SVGGElement && queryAll(element, 'text').length > 2;
}
