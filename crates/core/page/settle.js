// Waits for the work that an action or a page load caused, and for no other.

/**
 * `Patience` in settle.rs.
 * @typedef {object} Patience
 * @property {number} [action] Tells one action from the next.
 * @property {number} since How many milliseconds ago the action began.
 * @property {number} limit How many more it may wait.
 * @property {boolean} [bystander] The action was in another frame, so this one waits only if it has work.
 */

/** When the current action began, by this document's clock. */
let actionStart = 0;
let changesAtStart = 0;
/** The action that loaded this document, to which all of its work belongs. Null once it has been acted on. */
let loadedBy = /** @type {number | null | undefined} */ (undefined);
/** A frame that is off screen or in the background gets no animation frames. */
const FRAME_TIMEOUT_MS = 100;
/** A render can take several frames; a page that changes for longer, with no work pending, is animating. */
const MAX_RESTLESS_FRAMES = 40;
/** Apps that start on the load event get this long for their images, or longer if the page itself came slowly. */
const LOAD_GRACE_MS = 1000;
const MAX_LOAD_GRACE_MS = 3000;
/** A usable new page is not held up longer by a request, which may be a long poll. */
const LOAD_REQUEST_MS = 2500;
/** A longer animation is decoration. */
const MAX_ANIMATION_MS = 2000;
const COSMETIC = /color|shadow|outline|background|border|fill|stroke|filter|decoration/;
const BUSY_SELECTOR = `
  [aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow]), [class*=spinner],
  [class*=loading], [role=status]
`;

/** @returns {Promise<void>} After the next frame, and a task after it. */
function nextFrame() {
  return new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      done();
    };
    requestAnimationFrame(() => port2.postMessage(0));
    // Unlike setTimeout, this fires in a sandboxed frame that may run no scripts.
    AbortSignal.timeout(FRAME_TIMEOUT_MS).addEventListener('abort', () => done());
  });
}

function beginAction() {
  survey();
  actionStart = performance.now();
  changesAtStart = causedChanges;
  chooser = guard = null;
  startsDownload = false;
  isActing = true;
  loadedBy = null;
}

/** @returns {Animation[]} Running animations that will end soon and that move, show or hide something. */
function passingAnimations() {
  return [document, ...shadowRoots]
    .flatMap((root) => root.getAnimations())
    .filter((animation) => {
      const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
      const target = effect?.target;
      if (
        animation.playState !== 'running' ||
        !target ||
        effect.pseudoElement ||
        animation.timeline !== document.timeline
      ) {
        return false;
      }
      if (Number(effect.getComputedTiming().endTime) > MAX_ANIMATION_MS) return false;
      if (animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) return false;
      // A ripple has no content. A backdrop has none either, but it blocks clicks.
      return !!firstChildOf(target) || floaters.has(target) || matches(target, CONTROL_SELECTOR);
    });
}

/** @returns {boolean} Whether the page tells a person to wait. */
function looksBusy() {
  const says = (/** @type {Element} */ element) =>
    /(…|\.\.\.)$|^(loading|saving|please wait)\b/i.test(tidy(textOf(element).slice(0, 200)));
  const signs = [...document.querySelectorAll(BUSY_SELECTOR)].filter(
    (each) => !matches(each, '[role=status]') || says(each),
  );
  return [...signs, ...[...freshElements].filter(says)].some((each) => isRendered(each, SEEN));
}

/** An app that has drawn nothing this long after its last download is taken to be meant to be blank. */
const BLANK_MS = 3000;

/** @returns {boolean} Whether the page has scripts, shows nothing, and may still be about to. */
function isStartingUp() {
  if (window !== top || !document.scripts.length || !document.body) return false;
  for (const node of descend(document.body, takesPart)) {
    if (
      node instanceof Element
        ? LEAF_TAGS.has(tagOf(node)) || tagOf(node) === 'button' || tagOf(node).includes('-')
        : isSaidText(node)
    ) {
      return false;
    }
  }
  const downloads = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType('resource')).filter(
    (each) => each.initiatorType === 'script',
  );
  return downloads.length > 0 && performance.now() - Math.max(...downloads.map((each) => each.responseEnd)) < BLANK_MS;
}

/** @param {number} start @returns {{ kind: string, label: string } | null} */
function pendingSince(start) {
  const isNewDocument = start <= 0;
  if (isNewDocument && document.readyState === 'loading') return { kind: 'document', label: '' };
  const [, kind, label] = askHooks('work', String(Math.max(start, 0))).match(/^([^:]*):(.*)$/s) ?? [];
  if (kind && (kind !== 'long timer' || looksBusy())) return { kind, label };
  if (
    passingAnimations().some((animation) => animation.startTime === null || Number(animation.startTime) >= start - 20)
  ) {
    return { kind: 'animation', label: '' };
  }
  if (isNewDocument && isStartingUp()) return { kind: 'blank', label: '' };
  if (!isNewDocument || document.readyState === 'complete' || !askHooks('load')) return null;
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const parsed = entry?.domInteractive ?? 0;
  return performance.now() - parsed < Math.min(Math.max(LOAD_GRACE_MS, 2 * parsed), MAX_LOAD_GRACE_MS)
    ? { kind: 'document', label: '' }
    : null;
}

/** @returns {Promise<void>} When the document is parsed, or a frame's timeout later. */
function parsedOrLater() {
  return new Promise((done) => {
    document.addEventListener('DOMContentLoaded', () => done(), { once: true });
    AbortSignal.timeout(FRAME_TIMEOUT_MS).addEventListener('abort', () => done());
  });
}

/** @returns {Promise<null>} At the next change to the document, or soon anyway: styles and frames change unseen. */
function nextChange() {
  return new Promise((done) => {
    const observer = new MutationObserver(() => finish());
    const finish = () => {
      observer.disconnect();
      nextFrame().then(() => done(null));
    };
    observer.observe(document, OBSERVED);
    AbortSignal.timeout(2 * FRAME_TIMEOUT_MS).addEventListener('abort', finish);
  });
}

/** @param {Patience} patience @returns {Promise<{ kind: string, label: string } | null>} What is still pending. */
async function settle({ action, since, limit, bystander }) {
  const began = performance.now();
  if (loadedBy === undefined) loadedBy = action;
  if (!isActing) [actionStart, changesAtStart] = [loadedBy === action ? 0 : began - since, causedChanges];
  const start = actionStart;
  while (start <= 0 && document.readyState === 'loading' && performance.now() - began < limit) await parsedOrLater();
  if (bystander && !pendingSince(start)) return null;
  for (let restless = 0; ;) {
    const changes = causedChanges + scrollEvents;
    await nextFrame();
    const pending = pendingSince(start);
    const waited = performance.now() - began;
    if (!pending && (causedChanges + scrollEvents === changes || ++restless > MAX_RESTLESS_FRAMES)) return null;
    const mayBePoll =
      start <= 0 &&
      pending?.kind === 'request' &&
      waited > LOAD_REQUEST_MS &&
      !looksBusy() &&
      document.querySelector(CONTROL_SELECTOR);
    if (waited > limit || mayBePoll) return pending;
  }
}
