// One observation of this document.

import { isPdf } from '../dom/embedded.js';
import { BELOW, MODAL, ON_SCREEN } from '../dom/flags.js';
import { areaOf, pageScroller } from '../dom/geometry.js';
import { askHooks, hookChannel } from '../dom/hooks.js';
import { internals } from '../dom/internals.js';
import { freshElements, updateIndex } from '../dom/mutations.js';
import { holds, isConnected, tagOf } from '../dom/nodes.js';
import { offer } from '../dom/offered.js';
import { folded, tidy } from '../dom/text.js';
import { decide } from '../model/trace.js';
import { markCovered } from '../rules/covers.js';
import { modalParts } from '../rules/modal.js';
import { endOfFeed } from '../rules/undrawn-items.js';
import { roleOf } from '../aria/roles.js';
import { documentToken, elementWithId, forgetReadings } from '../identity/records.js';
import { whileWalking } from '../identity/recycling.js';
import { resolve } from '../identity/resolve.js';
import { markCopiedCanvases } from './canvas.js';
import { writeXml } from './code.js';
import { detailsOf } from './describe.js';
import { markRedrawn, writeMissedMessages } from './news.js';
import { Walk } from './walk.js';
import { ScreenWindow, keepWindow, lastWindow } from './window.js';
import { packed } from './writer.js';

/** @param {Element} element @returns {number} Its heading level, or 0. */
const levelOf = (element) =>
  roleOf(element) === 'heading'
    ? (detailsOf(element, tagOf(element), { role: 'heading', name: '', icon: '', near: '' }, 0)?.level ?? 0)
    : 0;

/** @param {Pick<Protocol.Observe, 'extent'> & Partial<Protocol.Observe>} request @returns {Protocol.RawPage} The raw tree, and what the core needs to go on. */
export function observe(request) {
  forgetReadings();
  askHooks('listeners');
  updateIndex();
  internals();
  const pdf = isPdf();
  const scope = request.scope && !pdf ? resolve(request.scope) : null;
  const earlier = request.extent === 'changes' ? lastWindow : null;
  const window =
    request.extent === 'whole'
      ? null
      : new ScreenWindow(earlier ? 0 : (request.allowance ?? 0), earlier, !earlier && request.extent !== 'baseline');
  const walk = new Walk({
    window,
    placed: !!window || !!request.placed,
    links: !!request.links,
    positions: !!request.positions,
    needle: folded(request.needle ?? ''),
  });
  if (request.skip) walk.skipped = new Set(request.skip[documentToken]?.map(elementWithId));
  // A heading's section is cut out of the whole page by the core, because it is no one element.
  const only = scope && !levelOf(scope.element) ? scope.element : null;
  const modal = only || pdf || !document.body ? [] : modalParts();
  if (modal.length) decide(document.body, 'behindModal');
  whileWalking(() => {
    if (pdf || (!only && writeXml(walk.out))) return;
    for (const root of only ? [only] : modal.length ? modal : [document.documentElement]) if (root) walk.from(root);
  });
  if (!only && !pdf && !modal.length && document.body) writePageEnds(walk);
  markCopiedCanvases(walk);
  markCovered(walk);
  if (modal.length && walk.out.nodes.length) walk.out.nodes[0].flags |= MODAL;
  if (window) {
    markRedrawn(walk.controlNodes, lastWindow?.controlNodes ?? []);
    if (request.extent !== 'baseline') writeMissedMessages(walk.out, lastWindow?.nodes ?? []);
    [window.nodes, window.controlNodes] = [walk.out.nodes, walk.controlNodes];
    window.earlier = null;
    // When the modal closes, the page is compared with what it was before.
    for (const element of modal.length ? (lastWindow?.walked ?? []) : []) {
      if (isConnected(element) && !modal.some((part) => holds(part, element))) window.walked.add(element);
    }
    keepWindow(window);
    freshElements.clear();
  }

  offer([...walk.frames.map((frame) => frame.element), ...walk.possibleHosts]);
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const screens = (/** @type {number} */ pixels) => Math.ceil(Math.max(0, pixels - 1) / Math.max(1, innerHeight));
  return {
    document: documentToken,
    url: documentUrl(),
    origin: self.origin,
    counted: !!window?.counts,
    title: tidy(document.title),
    status: entry?.responseStatus ?? 0,
    screens: modal.length
      ? [0, 0]
      : [screens(scrollY), screens((pageScroller()?.scrollHeight ?? 0) - scrollY - innerHeight)],
    nodes: (window ? window.withOutline(walk.out.nodes) : walk.out.nodes).map(packed),
    cut: walk.isCut || walk.out.isFull(),
    section: pdf ? (request.scope ?? 0) : scope && !only ? scope.record.id : 0,
    pdf,
    frames: walk.frames.map((frame) => frame.id),
    closedHosts: walk.possibleHosts.length,
    hooked: !!hookChannel,
    webMcp: 'modelContext' in Document.prototype,
    loading: document.readyState === 'loading' && !isPdf(),
    pixels: walk.pixels / Math.max(1, areaOf(walk.screen)),
  };
}

/** @param {Walk} walk Says what lies beyond the page's bottom and its side. */
function writePageEnds({ out }) {
  const end = endOfFeed();
  if (end) out.more('unloaded', end, BELOW);
  const { scrollWidth, clientWidth } = pageScroller();
  const isLocked = [document.documentElement, document.body].some((each) =>
    /hidden|clip/.test(getComputedStyle(each).overflowX),
  );
  // A few pixels too many are a rounding or a shadow.
  if (self === top && scrollWidth > 1.05 * clientWidth && !isLocked) out.more('wide', document.body, ON_SCREEN);
}

/** @returns {string} Firefox's error pages keep the address that failed; they are given Chromium's mark instead. */
function documentUrl() {
  const actual = Reflect.get(Document.prototype, 'documentURI', document);
  return /^about:(neterror|certerror|blocked|httpsonlyerror)/.test(actual) ? 'chrome-error://firefox/' : location.href;
}
