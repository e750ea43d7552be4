// What `tabhand check` records of a control beyond its line: whether a click would reach it, where it leads, and
// what it sends.

import { attributeOf, holds, isConnected, matches, tagOf, textOf } from '../dom/nodes.js';
import { tidy } from '../dom/text.js';
import { standInOf } from '../rules/stand-ins.js';
import { records } from '../identity/records.js';
import { findPoint } from './aim.js';
import { mentionOfCover } from './covers.js';
import { Scrolls } from './places-in-sight.js';
import { ENTER_SELECTOR, Forms, optionValuesOf } from './submitting.js';

/** Each may cost a scroll and some hit tests. Later ones still get their target. */
const MAX_HIT_TESTED = 5000;
/** In baselines of format 2, a plain button could stand for its form too. */
const FORMER_ENTER_SELECTOR = 'input:not([type=hidden])';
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

/** @param {Element} element @param {Forms} forms @param {string} standsIn @returns {string | null} */
function targetOf(element, forms, standsIn) {
  const address = matches(element, 'a,area') ? attributeOf(element, 'href') : null;
  if (address !== null) return addressOfLink(address);
  const to = forms.destinationOf(element, standsIn);
  return to && (to.action ? `${to.method} ${portable(to.action)}` : to.method);
}

/** @param {Element} element @returns {string} Such as `div#promo.wide`, since a cover often has no name. */
function markupOf(element) {
  const [id, classes] = ['id', 'class'].map((name) => attributeOf(element, name)?.trim());
  return [tagOf(element) + (id ? `#${id}` : ''), ...(classes ? classes.split(/\s+/).slice(0, 2) : [])].join('.');
}

/**
 * Tries the places that a click would scroll it to. Nothing is awaited, so no frame is drawn meanwhile.
 * @param {Element} element
 * @param {Element[]} ignored Covers inside these do not count.
 * @param {Scrolls} scrolls
 * @returns {Protocol.RawObstacle | null}
 */
function obstacleOf(element, ignored, scrolls) {
  const drawn = standInOf(element) ?? element;
  let found = findPoint(element, null);
  for (const block of /** @type {ScrollLogicalPosition[]} */ (['center', 'end', 'start'])) {
    if (found.point) break;
    scrolls.bring(element, block);
    found = findPoint(element, null);
  }
  const { point, cover } = found;
  if (point || !cover || ignored.some((region) => holds(region, cover))) return null;
  if (getComputedStyle(drawn).pointerEvents === 'none') return 'noPointer';
  // What is clipped shows its ancestor, and so does what an ancestor's ::before lies over.
  if (holds(cover, drawn)) {
    return hasSheet(cover) ? { covered: [null, `a pseudo-element of ${markupOf(cover)}`] } : null;
  }
  return { covered: [mentionOfCover(cover), markupOf(cover)] };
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
  const [scrolls, forms] = [new Scrolls(), new Forms()];
  try {
    return ids.map(elementOf).map((element, at) => {
      if (!element || !isConnected(element)) {
        return { obstacle: null, target: null, formerTarget: null, sends: [], options: [] };
      }
      // An option of a select is chosen without the pointer.
      const isTested = at < MAX_HIT_TESTED && !matches(element, 'option');
      const obstacle = isTested ? obstacleOf(element, regions, scrolls) : null;
      return {
        obstacle: obstacle ?? (forms.isBlocked(element) ? 'formBlocked' : null),
        target: targetOf(element, forms, ENTER_SELECTOR),
        formerTarget: targetOf(element, forms, FORMER_ENTER_SELECTOR),
        sends: forms.namesOf(element),
        options: optionValuesOf(element),
      };
    });
  } finally {
    scrolls.restore();
  }
}
