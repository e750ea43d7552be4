// One observation of this document.

/**
 * `Look` in observe.rs.
 * @typedef {object} Look
 * @property {'screen' | 'baseline' | 'changes' | 'whole'} extent
 * @property {number} [allowance]
 * @property {number} [scope] The id of the one element or section to walk.
 * @property {boolean} [placed]
 * @property {boolean} [links]
 * @property {string} [needle]
 * @property {Record<string, number[]>} [skip] The ids of elements to leave out, by document.
 * @property {Patience} [settle]
 */

/** The elements that the backend may ask for next. @type {Element[]} */
let offeredElements = [];

/** @param {Element} element @returns {number} Its heading level, or 0. */
const levelOf = (element) =>
  roleOf(element) === 'heading'
    ? (detailsOf(element, tagOf(element), { role: 'heading', name: '', icon: '', near: '' }, 0)?.level ?? 0)
    : 0;

/** @param {Look} look @returns {object} `RawPage` in the snapshot crate, and what the core needs to go on. */
function observe(look) {
  forgetReadings();
  askHooks('listeners');
  survey();
  const scope = look.scope ? resolve(look.scope) : null;
  const earlier = look.extent === 'changes' ? lastWindow : null;
  const window =
    look.extent === 'whole'
      ? null
      : new ScreenWindow(earlier ? 0 : (look.allowance ?? 0), earlier, !earlier && look.extent !== 'baseline');
  const walk = new Walk({
    window,
    placed: !!window || !!look.placed,
    links: !!look.links,
    needle: folded(look.needle ?? ''),
  });
  if (look.skip) walk.skipped = new Set(look.skip[documentToken]?.map(elementWithId));
  // A heading's section is cut out of the whole page by the core, because it is no one element.
  const only = scope && !levelOf(scope.element) ? scope.element : null;
  const modal = only || !document.body ? [] : modalParts();
  isWalking = true;
  for (const root of only ? [only] : modal.length ? modal : [document.documentElement]) if (root) walk.from(root);
  isWalking = false;
  if (modal.length && walk.out.nodes.length) walk.out.nodes[0][3] |= MODAL;
  if (window) {
    markCovered(walk);
    window.earlier = null;
    // When the modal closes, the page is compared with what it was before.
    if (modal.length) {
      for (const element of lastWindow?.walked ?? []) if (isConnected(element)) window.walked.add(element);
    }
    lastWindow = window;
    freshElements.clear();
  }

  offeredElements = [...walk.frames.map((frame) => frame.element), ...walk.suspects];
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
    nodes: window ? window.withOutline(walk.out.nodes) : walk.out.nodes,
    cut: walk.isCut,
    section: scope && !only ? scope.record.id : 0,
    frames: walk.frames.map((frame) => frame.id),
    suspects: walk.suspects.length,
    hooked: !!hookChannel,
    loading: document.readyState === 'loading',
    pixels: walk.pixels / Math.max(1, areaOf(walk.screen)),
  };
}

/** @returns {string} Firefox's error pages keep the address that failed; they are given Chromium's mark instead. */
function documentUrl() {
  const actual = Reflect.get(Document.prototype, 'documentURI', document);
  return /^about:(neterror|certerror|blocked|httpsonlyerror)/.test(actual) ? 'chrome-error://firefox/' : location.href;
}
