// States. The bits are those of `Flags` in the snapshot crate.

const CHECKED = 1;
const MIXED = 2;
const EXPANDED = 4;
const COLLAPSED = 8;
const SELECTED = 16;
const PRESSED = 32;
const DISABLED = 64;
const READONLY = 128;
const REQUIRED = 256;
const INVALID = 512;
const FOCUSED = 1024;
const CURRENT = 2048;
const FILLED = 4096;
const COVERED = 8192;
const MODAL = 1 << 14;
const ACTS = 1 << 15;
const JOINED = 1 << 16;
const SPACED = 1 << 17;
const LABEL = 1 << 18;
const LIVE = 1 << 19;
const SCROLLS = 1 << 20;
const ON_SCREEN = 0;
const ABOVE = 1 << 21;
const BELOW = 1 << 22;
const DRAGGABLE = 1 << 23;

/** @param {Element} element @returns {boolean} */
const isDisabled = (element) =>
  matches(element, ':disabled') || closest(element, '[aria-disabled=true],[inert]') !== null;

/** @param {Element} element @returns {boolean} */
const isReadOnly = (element) => matches(element, ':is(input,textarea)[readonly],[aria-readonly=true]');

/** @param {Element} element @returns {boolean} */
function isChecked(element) {
  if (element instanceof HTMLInputElement && /checkbox|radio/.test(element.type)) return element.checked;
  return matches(element, '[aria-checked=true],[aria-pressed=true]');
}

const ARIA_STATES = new Map(
  Object.entries(
    /** @type {Record<string, Record<string, number>>} */ ({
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
    }),
  ),
);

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
    flags =
      (flags & ~(CHECKED | MIXED)) |
      (field.type === 'checkbox' && field.indeterminate ? MIXED : field.checked ? CHECKED : 0);
  }
  if (field.readOnly) flags |= READONLY;
  if (field.required) flags |= REQUIRED;
  if (matches(field, ':user-invalid')) flags |= INVALID;
  return field.value && isSecretField(field) ? flags | FILLED : flags;
}
