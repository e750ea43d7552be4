// Roles, by https://www.w3.org/TR/html-aam-1.0/ and https://www.w3.org/TR/wai-aria-1.2/. Roles that tell an agent
// nothing, such as paragraph, count as none.

import { cacheFor } from '../dom/cache.js';
import { holdsDocument } from '../dom/embedded.js';
import { ariaOf } from '../dom/internals.js';
import { attributeOf, closest, matches, queryOne, tagOf } from '../dom/nodes.js';
import { setOf } from '../dom/text.js';

/** @import { NodeCache } from '../dom/cache.js' */

export const CONTROL_ROLES = setOf(`
  button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider
  spinbutton switch tab textbox treeitem
`);
export const FIELD_ROLES = setOf('checkbox combobox listbox radio searchbox slider spinbutton switch textbox');
export const CELL_ROLES = setOf('cell gridcell columnheader rowheader');
export const NAMED_BY_CONTENT = setOf(`
  button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio switch tab treeitem tooltip
`);
const OTHER_ROLES = setOf(`
  alert alertdialog application article banner cell columnheader complementary contentinfo dialog form grid gridcell
  group heading img list listitem log main menu menubar meter navigation progressbar radiogroup region row rowheader
  search status table tablist tabpanel toolbar tooltip tree treegrid
`);
const SILENT_ROLES = setOf(`
  blockquote caption code definition deletion document emphasis feed figure generic insertion mark marquee math note
  paragraph rowgroup scrollbar separator strong subscript superscript term time timer
`);
const ROLE_ALIASES = new Map([
  ['image', 'img'],
  ['directory', 'list'],
  ['doc-backlink', 'link'],
  ['doc-biblioref', 'link'],
  ['doc-glossref', 'link'],
  ['doc-noteref', 'link'],
]);

const TAG_ROLES = new Map(
  Object.entries({
    article: 'article',
    aside: 'complementary',
    audio: 'audio',
    button: 'button',
    canvas: 'canvas',
    details: 'group',
    dialog: 'dialog',
    fieldset: 'group',
    form: 'form',
    frame: 'iframe',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    iframe: 'iframe',
    img: 'img',
    li: 'listitem',
    main: 'main',
    menu: 'list',
    meter: 'meter',
    nav: 'navigation',
    ol: 'list',
    option: 'option',
    output: 'status',
    progress: 'progressbar',
    search: 'search',
    summary: 'button',
    textarea: 'textbox',
    ul: 'list',
    video: 'video',
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: 'button',
    checkbox: 'checkbox',
    file: 'button',
    image: 'button',
    number: 'spinbutton',
    radio: 'radio',
    range: 'slider',
    reset: 'button',
    search: 'searchbox',
    submit: 'button',
  }),
);

export const CELL_SELECTOR = 'td,[role=cell],[role=gridcell]';
/** Finds controls without a walk. It misses those that only a listener or a cursor gives away. */
export const CONTROL_SELECTOR =
  'a[href],button,input,select,textarea,summary,[onclick],[contenteditable=true],[contenteditable=""],' +
  [...CONTROL_ROLES].map((role) => `[role=${role}]`).join(',');

/** @type {NodeCache<boolean>} */
const layoutTables = cacheFor('call');

/** @param {Element | null} table @returns {boolean} Whether it only arranges things, and holds no data. */
function isLayoutTable(table) {
  if (!(table instanceof HTMLTableElement)) return true;
  let verdict = layoutTables.get(table);
  if (verdict === undefined) {
    const role = attributeOf(table, 'role');
    const first = /** @type {HTMLTableRowElement | null} */ (
      // A table that draws only some of its rows begins with a spacer.
      [table.rows[0], table.rows[1], table.rows[2]].find((row) => row?.textContent?.trim()) ?? table.querySelector('tr')
    );
    const isMarkedUp = table.caption || table.tHead || table.ariaLabel || first?.querySelector(':scope > th');
    const isPlain = !first?.nextElementSibling || first.cells.length < 2 || first.querySelector('table');
    verdict = role ? !/table|grid/.test(role) : !isMarkedUp && !!isPlain;
    layoutTables.set(table, verdict);
  }
  return verdict;
}

/** @param {Element} element @returns {boolean} Whether it is the outermost element of an editable region. */
export function isEditor(element) {
  // https://html.spec.whatwg.org/multipage/interaction.html#making-entire-documents-editable:-the-designmode-idl-attribute
  if (document.designMode === 'on') return element === document.body;
  return (
    element instanceof HTMLElement && element.isContentEditable === true && !element.parentElement?.isContentEditable
  );
}

/** @param {Element} element @param {string} tag @returns {string} */
export function implicitRole(element, tag) {
  switch (tag) {
    case 'a':
    case 'area':
      return attributeOf(element, 'href') === null ? '' : 'link';
    case 'input': {
      const input = /** @type {HTMLInputElement} */ (element);
      const role = INPUT_ROLES.get(input.type) ?? 'textbox';
      return input.list && role.endsWith('box') && role !== 'checkbox' ? 'combobox' : role;
    }
    case 'select': {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? 'listbox' : 'combobox';
    }
    case 'embed':
    case 'object':
      return holdsDocument(element) ? 'iframe' : '';
    case 'header':
    case 'footer':
      if (closest(element, 'article,aside,main,nav,section')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    case 'body':
      return isEditor(element) ? 'textbox' : '';
    case 'section':
      return matches(element, '[aria-label],[aria-labelledby]') ? 'region' : '';
    case 'svg':
      if (matches(element, '[aria-label],[aria-labelledby]')) return 'img';
      return queryOne(element, ':scope > title:not(:empty)') ? 'img' : '';
    case 'table':
    case 'tr':
    case 'td':
    case 'th':
      if (isLayoutTable(closest(element, 'table'))) return '';
      return tag === 'table' ? 'table' : tag === 'tr' ? 'row' : tag === 'td' ? 'cell' : 'columnheader';
    default:
      return TAG_ROLES.get(tag) ?? '';
  }
}

/** @param {Element} element @returns {string} Empty for an element with no role worth showing. */
export function roleOf(element) {
  const tag = tagOf(element);
  const implicit = implicitRole(element, tag);
  const given = ariaOf(element, 'role');
  const isEditable = (attributeOf(element, 'contenteditable') !== null || tag === 'body') && isEditor(element);
  if (given && implicit !== 'iframe') {
    for (const word of given.toLowerCase().split(/\s+/)) {
      // One mark of a chart, such as a bar, is a picture with a name: https://www.w3.org/TR/graphics-aria-1.0/#graphics-symbol
      const role = word === 'graphics-symbol' && !element.firstElementChild ? 'img' : (ROLE_ALIASES.get(word) ?? word);
      if (CONTROL_ROLES.has(role)) return role;
      // A splitter is worked just as one: https://www.w3.org/TR/wai-aria-1.2/#separator
      if (role === 'separator' && matches(element, '[tabindex][aria-valuenow]')) return 'slider';
      // A control stays usable whatever role it is given:
      // https://www.w3.org/TR/wai-aria-1.2/#conflict_resolution_presentation_none
      if (CONTROL_ROLES.has(implicit)) continue;
      if (OTHER_ROLES.has(role)) return tag === 'canvas' ? 'canvas' : role;
      if (SILENT_ROLES.has(role) || role === 'none' || role === 'presentation') return isEditable ? 'textbox' : '';
    }
  }
  return isEditable ? 'textbox' : implicit;
}

/** Roles whose elements are known by their text when something can be done to them. */
export const TEXT_ROLES = new Set([
  '',
  'listitem',
  'row',
  'cell',
  'gridcell',
  'columnheader',
  'rowheader',
  'article',
  'status',
  'alert',
]);
