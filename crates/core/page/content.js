// An element's own children and text. These change only by mutation, so they are read once between two mutations.
// Whether they can be seen is asked anew in every walk.

/**
 * @typedef {object} Content
 * @property {(Element | string)[]} parts Its child elements and texts. A blank text is empty.
 * @property {boolean} holdsElements
 * @property {string | null} href Set for a link.
 * @property {string | undefined} name The text of a link that holds no element, tidied at its first use.
 */

/** @param {Element} element @param {Plain} plain @returns {Content} */
function contentOf(element, plain) {
  if (plain.content) return plain.content;
  const holdsElements = firstElementOf(element) !== null;
  const text = holdsElements ? '' : textOf(element);
  /** @type {Content['parts']} */
  const parts = text ? [isSaid(text) ? text : ''] : [];
  for (let node = holdsElements ? firstChildOf(element) : null; node; node = nextOf(node)) {
    const type = typeOf(node);
    const data = type === TEXT ? /** @type {Text} */ (node).data : null;
    if (data) parts.push(isSaid(data) ? data : '');
    else if (type === ELEMENT) parts.push(/** @type {Element} */ (node));
  }
  const href = plain.tag === 'a' ? attributeOf(element, 'href') : null;
  return (plain.content = { parts, holdsElements, href, name: undefined });
}

/** @param {Node} changed A text, or a node whose children changed. */
function forgetContent(changed) {
  const holder = typeOf(changed) === ELEMENT ? changed : parentNodeOf(changed);
  const plain = plainElements.get(/** @type {Element} */ (holder));
  if (plain) plain.content = undefined;
}

/** Few links have more elements in a line than a word in italics or a bracket. */
const MAX_LINK_DEPTH = 4;

/**
 * @param {Element} element A link, or a part of one.
 * @param {Plain} plain
 * @returns {string | null} Its text, if that is all it holds and all of it can be seen.
 */
function bareText(element, plain, depth = 0) {
  if (depth > MAX_LINK_DEPTH || !isRendered(element, SEEN) || mayHaveGeneratedText(element)) return null;
  const { parts } = contentOf(element, plain);
  let text = '';
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    if (typeof part === 'string') {
      text += part || ' ';
      continue;
    }
    const inner = plainOf(part);
    const more = inner?.flows && inner.tag !== 'a' && !shadowOf(part) ? bareText(part, inner, depth + 1) : null;
    // An empty part may be an icon, which its title names.
    if (!isSaid(more)) return null;
    text += more;
  }
  return text;
}

/** @param {Element} link @param {Plain} plain @returns {string} Empty unless text alone names it. */
function bareName(link, plain) {
  const content = contentOf(link, plain);
  const text = content.href === null ? null : bareText(link, plain);
  if (text === null) return '';
  const name = () => (text.search(PRIVATE_USE) < 0 ? tidy(text) : '');
  return content.holdsElements ? name() : (content.name ??= name());
}
