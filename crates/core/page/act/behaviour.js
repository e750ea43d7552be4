// What `tabhand check` records of a control beyond its line: whether a click would reach it, and where it leads.

import { attributeOf, holds, isConnected, matches, parentOf, textOf } from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { standInOf } from '../rules/stand-ins.js';
import { records } from '../identity/records.js';
import { findPoint, scrollInto } from './aim.js';

/** Each may cost a scroll and some hit tests. Later ones still get their target. */
const MAX_HIT_TESTED = 5000;
const SUBMIT_SELECTOR = 'button:not([type=button],[type=reset]),input[type=submit],input[type=image]';
const HEADING_SELECTOR = 'h1,h2,h3,h4,h5,h6';

/** @param {string} address @returns {string} The address without what depends on the machine. */
function portable(address) {
  const url = URL.parse(address, document.baseURI);
  if (!url) return address;
  if (!/^(https?|file|mailto|tel):$/.test(url.protocol)) return url.protocol;
  url.username = url.password = '';
  if (url.protocol === 'file:' && location.protocol === 'file:') {
    const [from, to] = [location.pathname.split('/').slice(0, -1), url.pathname.split('/')];
    const shared = from.findIndex((part, at) => part !== to[at]);
    const start = shared < 0 ? from.length : shared;
    return '../'.repeat(from.length - start) + to.slice(start).join('/') + url.search + url.hash;
  }
  return url.origin === location.origin ? url.pathname + url.search + url.hash : url.href;
}

/** @param {string} address @returns {string} */
function addressOfLink(address) {
  const url = URL.parse(address, document.baseURI);
  const [page, fragment] = url?.href.split(/#(.*)/s) ?? [];
  if (fragment === undefined || page !== location.href.split('#')[0]) return portable(address);
  // An id may be generated, so a place in this page goes by its heading, or by nothing.
  const place = document.getElementById(fragment) ?? document.getElementsByName(fragment)[0];
  if (!place) return `#${fragment}`;
  return matches(place, HEADING_SELECTOR) ? `#${tidy(textOf(place))}` : '#';
}

/** @param {Element} element @returns {string | null} */
function formTarget(element) {
  const { form } = /** @type {HTMLInputElement} */ (element);
  if (!(form instanceof HTMLFormElement)) return null;
  const submits = matches(element, SUBMIT_SELECTOR);
  if (!submits) {
    // With no button, Enter submits, and the first field stands for the form. A field named `elements` hides the list.
    const fields = [...Reflect.get(HTMLFormElement.prototype, 'elements', form)];
    const first = fields.find((each) => matches(each, 'input:not([type=hidden])'));
    if (first !== element || fields.some((each) => matches(each, SUBMIT_SELECTOR))) return null;
  }
  const read = (/** @type {string} */ name) =>
    (submits && attributeOf(element, `form${name}`)) || attributeOf(form, name);
  const [method, action] = [(read('method') || 'get').toUpperCase(), read('action')?.trim()];
  return action ? `${method} ${portable(action)}` : method;
}

/** @param {Element} element @returns {string | null} */
function targetOf(element) {
  const address = matches(element, 'a,area') ? attributeOf(element, 'href') : null;
  return address === null ? formTarget(element) : addressOfLink(address);
}

/**
 * Tries the places that a click would scroll it to. Nothing is awaited, so no frame is drawn meanwhile.
 * @param {Element} element
 * @param {Element[]} ignored Covers inside these do not count.
 * @param {Map<Element, [number, number]>} positions Gets where each box was before it was scrolled.
 * @returns {'covered' | 'noPointer' | null}
 */
function obstacleOf(element, ignored, positions) {
  const drawn = standInOf(element) ?? element;
  let found = findPoint(element, null);
  for (const block of /** @type {ScrollLogicalPosition[]} */ (['center', 'end', 'start'])) {
    if (found.point) break;
    for (let box = parentOf(drawn); box && !positions.has(box); box = parentOf(box)) {
      positions.set(box, [box.scrollLeft, box.scrollTop]);
    }
    scrollInto(element, block);
    found = findPoint(element, null);
  }
  const { point, cover } = found;
  if (point || !cover || ignored.some((region) => holds(region, cover))) return null;
  if (getComputedStyle(drawn).pointerEvents === 'none') return 'noPointer';
  // What is clipped shows its ancestor, and so does what an ancestor's ::before lies over.
  return holds(cover, drawn) && !hasSheet(cover) ? null : 'covered';
}

/** @param {Element} element @returns {boolean} Whether it lays a pseudo-element over its content. */
const hasSheet = (element) =>
  ['::before', '::after'].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    return style.content !== 'none' && /fixed|absolute/.test(style.position) && style.pointerEvents !== 'none';
  });

/**
 * @param {Protocol.Behaviours} request
 * @returns {Protocol.RawBehaviour[]}
 */
export function behaviours({ ids, ignored }) {
  const elementOf = (/** @type {number} */ id) => records.get(id)?.element.deref();
  const regions = ignored.flatMap((id) => elementOf(id) ?? []);
  /** @type {Map<Element, [number, number]>} */
  const positions = new Map();
  try {
    return ids.map(elementOf).map((element, at) => {
      if (!element || !isConnected(element)) return { obstacle: null, target: null };
      // An option of a select is chosen without the pointer.
      const isTested = at < MAX_HIT_TESTED && !matches(element, 'option');
      return { obstacle: isTested ? obstacleOf(element, regions, positions) : null, target: targetOf(element) };
    });
  } finally {
    for (const [box, [left, top]] of positions) {
      if (box.scrollLeft !== left || box.scrollTop !== top) box.scrollTo({ left, top, behavior: 'instant' });
    }
  }
}
