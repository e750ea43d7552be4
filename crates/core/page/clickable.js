// Which elements take clicks without being controls.

const UNCLICKABLE_TAGS = setOf('html body table tbody thead form main');
const POINTERS = /^(pointer|grab|move)$/;

/** @param {Element} element @returns {boolean} Whether a script, or the author, marks it as taking clicks or keys. */
function hasHandler(element) {
  if (
    listening.has(element) ||
    attributeOf(element, 'onclick') !== null ||
    attributeOf(element, 'draggable') === 'true'
  ) {
    return true;
  }
  const tabindex = attributeOf(element, 'tabindex');
  return (
    tabindex !== null &&
    Number(tabindex) >= 0 &&
    !matches(element, '[role=separator],[role=presentation]:not(:has(*)),pre')
  );
}

/** @param {Element} element @returns {boolean} */
const seemsClickable = (element) => hasHandler(element) || getComputedStyle(element).cursor === 'pointer';

/**
 * @param {Element} element
 * @returns {boolean} Whether it holds only like items, so that its listener is really theirs.
 */
function holdsLikeItems(element) {
  const first = firstElementOf(element);
  const second = first && nextElementOf(first);
  const last = element.lastElementChild;
  if (!first || !second || !(last instanceof Element) || /^(td|th|tr|tbody)$/.test(tagOf(first))) return false;
  const shapeOf = (/** @type {Element} */ item) => `${tagOf(item)} ${attributeOf(item, 'class')?.split(' ')[0]}`;
  const hasOwnText = renderedChildren(element).slice(0, 9).some(isSaidText);
  return !hasOwnText && [first, second, last].every((item) => shapeOf(item) === shapeOf(first) && isSaid(textOf(item)));
}

/**
 * @param {Walk} walk
 * @param {Scope} scope
 * @param {string} tag
 * @param {string} role
 * @param {number} flags
 * @returns {'' | 'pointer' | 'handler'}
 */
function clickability(walk, scope, tag, role, flags) {
  if (scope.control === 'link' || scope.control === 'button' || scope.flags || UNCLICKABLE_TAGS.has(tag)) return '';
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
