// DOM access that a page cannot bend. A field named "children" or "matches" replaces that property of its form even
// in an isolated world, so code that may meet a form goes through the prototypes.
// https://html.spec.whatwg.org/multipage/forms.html#dom-form-nameditem

import { isSaid, setOf } from './text.js';

/**
 * @param {object} prototype
 * @param {string} name
 * @returns {any} The getter or method as a function of its node.
 */
function unbound(prototype, name) {
  const property = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, name));
  return Function.prototype.call.bind(property.get ?? property.value);
}

/** @type {(node: Node) => ChildNode | null} */
export const firstChildOf = unbound(Node.prototype, 'firstChild');
/** @type {(node: Node) => ChildNode | null} */
export const nextOf = unbound(Node.prototype, 'nextSibling');
/** @type {(node: Node) => ChildNode | null} */
export const previousOf = unbound(Node.prototype, 'previousSibling');
/** @type {(node: Node) => Node | null} */
export const parentNodeOf = unbound(Node.prototype, 'parentNode');
/** @type {(node: Node) => number} */
export const typeOf = unbound(Node.prototype, 'nodeType');
/** @type {(node: Node) => string} */
export const textOf = unbound(Node.prototype, 'textContent');
/** @type {(node: Node) => boolean} */
export const isConnected = unbound(Node.prototype, 'isConnected');
/** @type {(node: Node) => Document | ShadowRoot} */
export const rootOf = unbound(Node.prototype, 'getRootNode');
/** @type {(element: Element) => string} */
export const tagOf = unbound(Element.prototype, 'localName');
/** @type {(element: Element, name: string) => string | null} */
export const attributeOf = unbound(Element.prototype, 'getAttribute');
/** @type {(element: Element) => string[]} */
export const attributeNamesOf = unbound(Element.prototype, 'getAttributeNames');
/** @type {(element: Element) => HTMLCollection} */
export const childrenOf = unbound(Element.prototype, 'children');
/** @type {(element: Element) => number} */
export const childCountOf = unbound(Element.prototype, 'childElementCount');
/** @type {(element: Element) => Element | null} */
export const firstElementOf = unbound(Element.prototype, 'firstElementChild');
/** @type {(element: Element) => Element | null} */
export const nextElementOf = unbound(Element.prototype, 'nextElementSibling');
/** @type {(element: Element) => Element | null} */
export const previousElementOf = unbound(Element.prototype, 'previousElementSibling');
/** @type {(element: Element) => DOMRect} */
export const rectOf = unbound(Element.prototype, 'getBoundingClientRect');
/** @type {(element: Element) => DOMRectList} */
export const rectsOf = unbound(Element.prototype, 'getClientRects');
/** @type {(element: Element, options?: CheckVisibilityOptions) => boolean} */
export const isRendered = unbound(Element.prototype, 'checkVisibility');
/** @type {(element: Element, selector: string) => boolean} */
export const matches = unbound(Element.prototype, 'matches');
/** @type {(element: Element, selector: string) => Element | null} */
export const closest = unbound(Element.prototype, 'closest');
/** @type {(element: Element, selector: string) => Element | null} */
export const queryOne = unbound(Element.prototype, 'querySelector');
/** @type {(element: Element, selector: string) => NodeListOf<Element>} */
export const queryAll = unbound(Element.prototype, 'querySelectorAll');
/** @type {(element: Element) => ShadowRoot | null} */
const openRootOf = unbound(Element.prototype, 'shadowRoot');

/** @param {Element} element @param {number} limit @returns {boolean} Chromium counts children one by one, however many. */
export const hasMoreChildren = (element, limit) => childrenOf(element).item(limit) !== null;

export const ELEMENT = 1;
export const TEXT = 3;

/** @param {Node} node @returns {boolean} Whether it is a text that is not blank. */
export const isSaidText = (node) => typeOf(node) === TEXT && isSaid(textOf(node));
export const SEEN = { opacityProperty: true, visibilityProperty: true };
/** Elements whose content is never shown as text. */
export const UNSHOWN_TAGS = setOf('area script style template noscript head meta link title desc defs datalist');

/** Besides custom elements, only these can have a shadow root: https://dom.spec.whatwg.org/#valid-shadow-host-name */
export const HOST_TAGS = setOf(
  'article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span',
);

/** @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();

/** @param {Element} element @returns {ShadowRoot | undefined} */
export const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);

/**
 * The parent as rendered: through slots and out of shadow roots.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (!parent) return null;
  if (typeOf(parent) !== ELEMENT) return parent instanceof ShadowRoot ? parent.host : null;
  const root = shadowOf(/** @type {Element} */ (parent));
  if (!root) return /** @type {Element} */ (parent);
  const slot = root.mode === 'closed' ? slotIn(root, node) : /** @type {Element} */ (node).assignedSlot;
  return slot ?? /** @type {Element} */ (parent);
}

/**
 * The children as rendered.
 * @param {Element} element
 * @returns {Node[]}
 */
export function renderedChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let child = firstChildOf(shadowOf(element) ?? element); child; child = nextOf(child)) children.push(child);
  return children;
}

/**
 * The nearest of an element and its rendered ancestors that passes a test.
 * @param {Element | null} element
 * @param {(element: Element) => unknown} test
 * @returns {Element | null}
 */
export function climb(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} outer @param {Element | null} inner @returns {boolean} */
export const holds = (outer, inner) => climb(inner, (each) => each === outer) !== null;

/**
 * An element and its rendered descendants, in order.
 * @param {Element} element
 * @param {(element: Element) => boolean} [enters] Whether to go into an element.
 * @returns {Generator<Node>}
 */
export function* descend(element, enters = () => true) {
  /** @type {Node[]} */
  const stack = [element];
  for (let node; (node = stack.pop());) {
    if (typeOf(node) === ELEMENT) {
      const child = /** @type {Element} */ (node);
      if (UNSHOWN_TAGS.has(tagOf(child)) || !enters(child)) continue;
      const children = renderedChildren(child);
      for (let index = children.length; index--;) stack.push(children[index]);
    }
    yield node;
  }
}

/** @param {Element} element @param {number} count @returns {Element[]} Its first descendants, in document order. */
export function firstElementsIn(element, count) {
  const found = [];
  for (let child = firstElementOf(element); child && found.length < count; child = nextElementOf(child)) {
    found.push(child, ...firstElementsIn(child, count - found.length - 1));
  }
  return found;
}

/** @param {Element} element @returns {boolean} Whether it or its content has boxes. */
export const takesPart = (element) => isRendered(element) || getComputedStyle(element).display === 'contents';

/**
 * The elements that an attribute names by id.
 * @param {Element} element
 * @param {string} name
 * @returns {Element[]}
 */
export function referencedBy(element, name) {
  const ids = attributeOf(element, name);
  if (!ids || !isConnected(element)) return [];
  return ids
    .trim()
    .split(/\s+/)
    .flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

/** @returns {Element | null} The focused element, inside shadow roots too. */
export function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** @param {(Element | null)[]} elements @returns {Set<Element>} Them and all their ancestors. */
export function pathsTo(elements) {
  const paths = /** @type {Set<Element>} */ (new Set());
  for (let element of elements) for (; element && !paths.has(element); element = parentOf(element)) paths.add(element);
  return paths;
}
export const LEAF_TAGS = setOf('input select textarea img canvas video audio iframe frame progress meter');

/** The options of an observer of every mutation. */
export const OBSERVED = { subtree: true, childList: true, attributes: true, characterData: true };

/**
 * A closed root hides its slots from their nodes: https://dom.spec.whatwg.org/#find-a-slot
 * @param {ShadowRoot} root
 * @param {Node} node A child of its host.
 * @returns {HTMLSlotElement | undefined}
 */
function slotIn(root, node) {
  const name = (node instanceof Element && attributeOf(node, 'slot')) || '';
  const isManual = root.slotAssignment === 'manual';
  return [...root.querySelectorAll('slot')].find((slot) =>
    isManual ? slot.assignedNodes().includes(node) : slot.name === name,
  );
}
