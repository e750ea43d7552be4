// States and values. The bits are those of `Flags` in the snapshot crate.

const CHECKED = 1, MIXED = 2, EXPANDED = 4, COLLAPSED = 8, SELECTED = 16, PRESSED = 32, DISABLED = 64, READONLY = 128;
const REQUIRED = 256, INVALID = 512, FOCUSED = 1024, CURRENT = 2048, FILLED = 4096, COVERED = 8192, MODAL = 1 << 14;
const ACTS = 1 << 15, JOINED = 1 << 16, SPACED = 1 << 17, LABEL = 1 << 18, LIVE = 1 << 19, SCROLLS = 1 << 20;
const ON_SCREEN = 0, ABOVE = 1 << 21, BELOW = 1 << 22, DRAGGABLE = 1 << 23;

/** A "show password" button turns the field into a text field; its value is still a password. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();

/** @param {Element} element @returns {boolean} */
function isSecretField(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const isMasked = !/^(none|)$/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  if (element.type === 'password' || /-password\b/.test(attributeOf(element, 'autocomplete') ?? '') || isMasked) passwordFields.add(element);
  return passwordFields.has(element);
}

/** @param {Element} element @returns {boolean} */
const isDisabled = (element) => matches(element, ':disabled') || closest(element, '[aria-disabled=true],[inert]') !== null;

/** @param {Element} element @returns {boolean} */
const isReadOnly = (element) => matches(element, ':is(input,textarea)[readonly],[aria-readonly=true]');

/** @param {Element} element @returns {boolean} */
function isChecked(element) {
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type)) return element.checked;
  return matches(element, '[aria-checked=true],[aria-pressed=true]');
}

const ARIA_STATES = new Map(Object.entries(/** @type {Record<string, Record<string, number>>} */ ({
  'aria-checked': { true: CHECKED, mixed: MIXED },
  'aria-expanded': { true: EXPANDED, false: COLLAPSED },
  'aria-selected': { true: SELECTED },
  'aria-pressed': { true: PRESSED, mixed: MIXED },
  'aria-disabled': { true: DISABLED },
  'aria-readonly': { true: READONLY },
  'aria-required': { true: REQUIRED },
  'aria-invalid': { true: INVALID, grammar: INVALID, spelling: INVALID },
  'aria-current': { true: CURRENT, page: CURRENT, step: CURRENT, location: CURRENT, date: CURRENT, time: CURRENT },
  draggable: { true: DRAGGABLE },
})));

/** @param {Element} element @param {string} tag @returns {number} */
function statesOf(element, tag) {
  let flags = 0;
  for (const name of attributeNamesOf(element)) {
    const values = ARIA_STATES.get(name);
    if (values) flags |= values[(attributeOf(element, name) ?? '').toLowerCase()] ?? 0;
  }
  if (tag === 'a') return flags;
  if (isDisabled(element)) flags |= DISABLED;
  if (tag === 'summary') flags |= closest(element, 'details[open]') === element.parentElement ? EXPANDED : COLLAPSED;
  if (tag !== 'input' && tag !== 'select' && tag !== 'textarea') return flags;
  const field = /** @type {HTMLInputElement} */ (element);
  if (field.type === 'checkbox' || field.type === 'radio') {
    flags = (flags & ~(CHECKED | MIXED)) | (field.type === 'checkbox' && field.indeterminate ? MIXED : field.checked ? CHECKED : 0);
  }
  if (field.readOnly) flags |= READONLY;
  if (field.required) flags |= REQUIRED;
  if (matches(field, ':user-invalid')) flags |= INVALID;
  return field.value && isSecretField(field) ? flags | FILLED : flags;
}

/** @param {Element} element @returns {string} Why an invalid field is invalid. */
function errorOf(element) {
  const shown = (/** @type {string} */ name) => referencedBy(element, name).filter((each) => isRendered(each, SEEN));
  const described = shown('aria-describedby'), errors = described.filter((each) => matches(each, '[role=alert],[class*=error],[class*=invalid],[id*=error]'));
  const own = /** @type {HTMLInputElement} */ (element).validationMessage;
  const said = (/** @type {Element[]} */ sources) => tidy(sources.map(textOf).join(' '));
  return said(shown('aria-errormessage')) || said(errors) || own || said(described);
}

/** @param {Element} editor @returns {string} Its text with one line break a line; `innerText` doubles those of empty lines. */
function editorText(editor) {
  let text = '', isLineOpen = false, lines = 0;
  const write = (/** @type {string} */ more) => {
    text += (isLineOpen || !lines++ ? '' : '\n') + more;
    isLineOpen = true;
  };
  const visit = (/** @type {Element} */ parent, /** @type {number} */ depth) => {
    const keepsSpace = /^(pre|break)/.test(getComputedStyle(parent).whiteSpace);
    for (const node of renderedChildren(parent)) {
      if (node instanceof Text && (keepsSpace || /[^ \t\n]/.test(node.data) || (isLineOpen && nextOf(node)))) {
        write(keepsSpace ? node.data : node.data.replace(/[ \t\n]+/g, ' '));
      }
      if (!(node instanceof Element) || depth > MAX_NAME_DEPTH || matches(node, '[aria-hidden=true],[contenteditable=false][class*=laceholder]')) continue;
      const { display } = getComputedStyle(node), isBlock = !display.startsWith('inline');
      if (display === 'none') continue;
      if (tagOf(node) === 'br') write('');
      if (isBlock || tagOf(node) === 'br') isLineOpen = false;
      visit(node, depth + 1);
      if (isBlock) isLineOpen = false;
    }
  };
  visit(editor, 0);
  return text.replace(/\u00a0/g, ' ').replace(/[\u200b\ufeff]/g, '');
}

/** @param {Element} element @param {string} role @returns {string | null} Never a password. */
function valueOf(element, role) {
  const ranged = /^(slider|spinbutton|progressbar|meter)$/.test(role) && (attributeOf(element, 'aria-valuetext') ?? attributeOf(element, 'aria-valuenow'));
  if (ranged) return ranged;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...(element.files ?? [])].map((file) => file.name).join(', ');
    return /^(checkbox|radio|button|submit|reset|image)$/.test(element.type) || isSecretField(element) ? null : element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return attributeOf(element, 'value');
  return role === 'textbox' || role === 'searchbox' || isEditor(element) ? editorText(element) : null;
}
