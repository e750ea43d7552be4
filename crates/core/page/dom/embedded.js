// Documents that are not HTML frames: PDFs, and what `embed` and `object` hold.

import { attributeOf, queryOne, shadowOf, tagOf } from './nodes.js';
import { offer } from './offered.js';

/** @returns {boolean} Whether this document is the browser's own wrapper or viewer for a PDF. */
export const isPdf = () => Reflect.get(Document.prototype, 'contentType', document) === 'application/pdf';

/**
 * Chromium keeps its viewer's frame in a closed shadow root of the body, which is offered until it is known.
 * @returns {boolean} Whether the viewer is in this very document, as in Firefox.
 */
export function offerViewer() {
  const { body } = document;
  const frame = body && (shadowOf(body)?.querySelector('iframe') ?? queryOne(body, ':scope > iframe'));
  offer(body ? [frame ?? body] : []);
  return !!document.getElementById('viewerContainer');
}

/** @param {Element} element An `embed` or an `object`. @returns {boolean} Whether it holds a PDF or a page. */
export function holdsDocument(element) {
  const isObject = tagOf(element) === 'object';
  const address = attributeOf(element, isObject ? 'data' : 'src');
  if (!address || (isObject && !(/** @type {HTMLObjectElement} */ (element).contentWindow))) return false;
  const type = attributeOf(element, 'type');
  if (type) return /pdf|html/i.test(type);
  return !/^data:image|\.(svgz?|png|jpe?g|gif|webp|avif|swf|mp[34]|webm|ogg|wav)([?#]|$)/i.test(address);
}

/** @param {Window} child @returns {Element | null} Nothing for a child of another origin. */
function ownerOf(child) {
  try {
    return child.frameElement;
  } catch {
    return null;
  }
}

/**
 * An `embed` does not name its window. One of another origin is known only if it is the last one left.
 * @param {Element} embed
 * @returns {Window | null}
 */
export function windowOf(embed) {
  const children = Array.from({ length: window.length }, (_, index) => window[index]);
  const owners = children.map(ownerOf);
  if (owners.includes(embed)) return children[owners.indexOf(embed)];
  const frames = /** @type {NodeListOf<HTMLIFrameElement>} */ (document.querySelectorAll('iframe,frame,object'));
  const named = new Set([...frames].map((frame) => frame.contentWindow));
  const left = children.filter((child, index) => !owners[index] && !named.has(child));
  const embeds = [...document.embeds].filter((each) => holdsDocument(each) && !owners.includes(each));
  return left.length === 1 && embeds.length === 1 && embeds[0] === embed ? left[0] : null;
}
