// What the raw tree says about one element.

/** Roles that a snapshot can be scoped to, which therefore get an id. */
const PLACE_ROLES = setOf('alertdialog application banner canvas complementary contentinfo dialog form grid heading iframe main menu navigation region search table tabpanel tree treegrid video audio');
const ITEM_ROLES = setOf('row listitem option treeitem menuitem article');
const RUN_ROLES = setOf('table grid treegrid list listbox tree menu');
const CELL_ROLES = setOf('cell gridcell columnheader rowheader');
/** A run of like items is long from here on, as `LONG_RUN` in the snapshot crate says too. */
const LONG_RUN = 12;
/** A select with more options is shown as its count, unless the whole page is asked for. */
const SHORT_SELECT = 8;
const UNCLICKABLE_TAGS = setOf('html body table tbody thead form main');
const MAP_SELECTOR = '.leaflet-container,.gm-style,.ol-viewport';

/** @param {Element} element @returns {boolean} Whether a script, or the author, marks it as taking clicks or keys. */
function hasHandler(element) {
  if (listening.has(element) || attributeOf(element, 'onclick') !== null || attributeOf(element, 'draggable') === 'true') return true;
  const tabindex = attributeOf(element, 'tabindex');
  return tabindex !== null && Number(tabindex) >= 0 && !matches(element, '[role=separator],[role=presentation]:not(:has(*)),pre');
}

/** @param {Element} element @returns {boolean} */
const seemsClickable = (element) => hasHandler(element) || getComputedStyle(element).cursor === 'pointer';

/** @param {Element} element @returns {boolean} Whether it holds only like items, so that its listener is really theirs. */
function holdsLikeItems(element) {
  const first = firstElementOf(element), second = first && nextElementOf(first), last = element.lastElementChild;
  if (!first || !second || !(last instanceof Element) || /^(td|th|tr|tbody)$/.test(tagOf(first))) return false;
  const shapeOf = (/** @type {Element} */ item) => `${tagOf(item)} ${attributeOf(item, 'class')?.split(' ')[0]}`;
  const hasOwnText = renderedChildren(element).slice(0, 9).some((node) => typeOf(node) === TEXT && isSaid(textOf(node)));
  return !hasOwnText && [first, second, last].every((item) => shapeOf(item) === shapeOf(first) && isSaid(textOf(item)));
}

/** @param {Element} element @returns {boolean} Whether its children are a long run of cards that no markup calls a list. */
function holdsCards(element) {
  const count = childCountOf(element);
  if (count < LONG_RUN) return false;
  const children = childrenOf(element), samples = [0.25, 0.5, 0.75].map((share) => children[Math.floor(count * share)]);
  const shapeOf = (/** @type {Element | null} */ card) => card && `${tagOf(card)} ${attributeOf(card, 'class')?.split(' ')[0]} ${childCountOf(card)}`;
  const shape = shapeOf(samples[0]) ?? '';
  if (!/^(div|article|\w+-[\w-]+) /.test(shape) || rectOf(samples[0]).height > innerHeight || queryOne(samples[0], 'input[type=text],input:not([type]),textarea')) return false;
  return samples.every((card) => shapeOf(card) === shape && shapeOf(nextElementOf(card)) === shape);
}

/**
 * The details of a node beyond its role, name and states.
 * @param {Element} element
 * @param {string} tag
 * @param {Meaning} meaning
 * @param {number} flags
 * @returns {Details | undefined}
 */
function detailsOf(element, tag, { role, icon, near }, flags) {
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
    if (element instanceof HTMLSelectElement) details.items = element.options.length;
    if (element instanceof HTMLInputElement && /^(password|file|date|time|datetime-local|month|week|color)$/.test(element.type)) details.kind = element.type;
  }
  return Object.keys(details).length ? details : undefined;
}

/** @param {Element} element @param {string} role @returns {Scope['run']} */
function runOf(element, role) {
  const count = element instanceof HTMLTableElement ? Math.max(...[...element.tBodies].map(childCountOf), element.tBodies.length) : Math.max(childCountOf(element), childCountOf(element.lastElementChild ?? element));
  return count < LONG_RUN ? null : { seen: 0, cards: role === 'list' && !roleOf(element) ? element : null };
}
