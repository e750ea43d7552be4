// Which elements of a walk are shown as clickable without being controls.

import { areaOf } from '../dom/geometry.js';
import { listening } from '../dom/hooks.js';
import { attributeOf } from '../dom/nodes.js';
import { setOf } from '../dom/text.js';
import { hasHandler, holdsLikeItems } from '../aria/clickable.js';
import { TEXT_ROLES } from '../aria/roles.js';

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
          (scope.isPlain ? listening.has(element) : hasHandler(element)) &&
          areaOf(scope.rect) < areaOf(walk.screen) / 2
        ? 'handler'
        : '';
  if (own && (role === 'list' || (!role && attributeOf(element, 'draggable') !== 'true' && holdsLikeItems(element)))) {
    scope.delegates = own;
  }
  return scope.delegates || role === 'list' ? '' : own || delegated || '';
}
