// What is known about the page without walking it: where its floating parts are, and what changed. Mutations keep this
// current, so that a view of the screen costs the same on a page of any size.

/** Elements that may show on screen wherever their ancestors are: fixed, sticky or far-anchored boxes, and messages. */
const floaters = /** @type {Set<Element>} */ (new Set());
/** Absolutely placed elements, which clipping treats differently. @type {WeakSet<Element>} */
const absolutes = new WeakSet();
/** Undisplayed elements, which a style rule can bring back without any mutation. @type {Set<Element>} */
const dormant = new Set();
/** What walks have learnt of elements, until they are surveyed again. @type {WeakMap<Element, Plain | null>} */
let plainElements = new WeakMap();
/** @type {Set<ShadowRoot>} */
const shadowRoots = new Set();
/** Subtrees to look through again, each with how many elements are worth it. @type {Map<Element, number>} */
const unsurveyed = new Map();
/** Elements whose content the current action added or changed. @type {Set<Element>} */
const freshElements = new Set();
/**
 * How often, and when last, an interval, a poll or a socket changed each element's own text.
 * @type {WeakMap<Node, { count: number, at: number }>}
 */
const textChanges = new WeakMap();
let isSurveyed = false;
/** Counts mutations that may have made the page shorter. */
let shrinkings = 0;
/** Counts added nodes and changed texts, any of which may give a lone control its look-alikes. */
let mutationCount = 0;
/** Counts batches of mutations that no ticker or poll explains. */
let causedChanges = 0;

/**
 * @typedef {object} Plain
 * @property {string} tag
 * @property {CSSStyleDeclaration} style Live. In an isolated world, making one costs more than reading it.
 * @property {boolean} flows Whether it flows in its parent's lines, so that the parent's box answers for its own.
 * @property {Content | undefined} content
 */

const MESSAGE_SELECTOR =
  'dialog,[role=dialog],[role=alertdialog],[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]';
const INLINE_TAGS = setOf('a abbr b bdi cite code em font i kbd mark s small span strong sub sup time u');
const TELLING_ATTRIBUTE = /^(aria-|role$|tabindex$|onclick$|draggable$|contenteditable$)/;
/** A new class rarely moves a distant descendant; showing one is caught through `dormant`. */
const RESTYLE_REACH = 1500;
/** More changes than a reply could show. */
const MAX_FRESH = 30;
/** Past this many changed subtrees, one new survey is cheaper than keeping the list. */
const MAX_UNSURVEYED = 20000;
const OBSERVED = { subtree: true, childList: true, attributes: true, characterData: true };

/** @param {MutationRecord[]} mutations */
function noteMutations(mutations) {
  if (!mutations.length) return;
  const now = performance.now();
  const cause = Number(askHooks('cause') || now);
  const isCaused = cause >= actionStart;
  if (isCaused) causedChanges++;
  const touched = /** @type {Set<Element>} */ (new Set());
  for (const { type, target, addedNodes, removedNodes } of mutations) {
    const element =
      typeOf(target) === ELEMENT
        ? /** @type {Element} */ (target)
        : (parentOf(target) ?? /** @type {ShadowRoot} */ (target).host);
    if (type === 'childList' ? removedNodes.length : type === 'characterData' || firstChildOf(target)) shrinkings++;
    if (type === 'attributes') {
      plainElements.delete(element);
      if (!unsurveyed.has(element)) unsurveyed.set(element, RESTYLE_REACH);
      if (firstElementOf(element)) censuses = new WeakMap();
    } else forgetContent(target);
    for (const node of type === 'characterData' ? [target] : addedNodes) {
      const isElement = typeOf(node) === ELEMENT;
      const fresh = isElement ? /** @type {Element} */ (node) : element;
      if (isElement) unsurveyed.set(fresh, Infinity);
      mutationCount++;
      if (isElement && /^(style|link)$/.test(tagOf(fresh))) [censuses, plainElements] = [new WeakMap(), new WeakMap()];
      if (!isElement && element && cause < 0) noteTick(element, now);
      if (fresh && isCaused && freshElements.size < MAX_FRESH) freshElements.add(fresh);
    }
    for (let up = /** @type {Element | null} */ (element); up && !touched.has(up); up = parentOf(up)) {
      touched.add(up);
      censuses.delete(up);
      rowTexts.delete(up);
    }
  }
  if (unsurveyed.size > MAX_UNSURVEYED) resurvey();
}

/** @param {Element} element @param {number} now */
function noteTick(element, now) {
  const last = textChanges.get(element);
  // A slow poll is no counter, however often it comes.
  if (last?.at !== now) {
    textChanges.set(element, { count: last && now - last.at < TICKING_MS ? last.count + 1 : 1, at: now });
  }
}

const mutationObserver = new MutationObserver(noteMutations);

function resurvey() {
  unsurveyed.clear();
  censuses = new WeakMap();
  if (document.documentElement) unsurveyed.set(document.documentElement, Infinity);
}

/** @param {ShadowRoot} root */
function noteShadowRoot(root) {
  if (shadowRoots.has(root)) return;
  shadowRoots.add(root);
  decoratedSelector = undefined;
  mutationObserver.observe(root, OBSERVED);
}

/** @param {Element} element @returns {boolean} */
function floats(element) {
  const { position } = getComputedStyle(element);
  if (position === 'absolute') {
    absolutes.add(element);
    const anchor = /** @type {HTMLElement} */ (element).offsetParent;
    if (!anchor || anchor === document.body || anchor.clientHeight > innerHeight) return true;
  }
  return position === 'fixed' || position === 'sticky';
}

/** @param {Element} top @param {number} limit */
function surveySubtree(top, limit) {
  const queue = [top];
  for (let index = 0; index < queue.length && index < limit; index++) {
    const element = queue[index];
    plainElements.delete(element);
    if (!takesPart(element)) {
      // It may have changed unobserved, while it was out of the document.
      if (limit === Infinity && firstElementOf(element)) {
        for (const inner of queryAll(element, '*')) plainElements.delete(inner);
      }
      if (!UNSHOWN_TAGS.has(tagOf(element)) && tagOf(element) !== 'option') dormant.add(element);
      continue;
    }
    if (floats(element) || matches(element, MESSAGE_SELECTOR)) floaters.add(element);
    const root = shadowOf(element);
    if (root) noteShadowRoot(root);
    for (let child = root?.firstElementChild; child; child = nextElementOf(child)) queue.push(child);
    for (let child = firstElementOf(element); child && queue.length < limit; child = nextElementOf(child)) {
      queue.push(child);
    }
  }
}

/**
 * @param {Element} element
 * @returns {Plain | null} Set if it is no more than its tag says, so that a walk can pass it quickly.
 */
function plainOf(element) {
  let plain = plainElements.get(element);
  if (plain !== undefined) return plain;
  const tag = tagOf(element);
  const style = getComputedStyle(element);
  const isTelling =
    floaters.has(element) ||
    absolutes.has(element) ||
    attributeNamesOf(element).some((name) => TELLING_ATTRIBUTE.test(name));
  const flows =
    INLINE_TAGS.has(tag) &&
    style.position === 'static' &&
    style.display === 'inline' &&
    parseFloat(style.fontSize) >= 2 &&
    !hasNoInk(style);
  plainElements.set(element, (plain = isTelling ? null : { tag, style, flows, content: undefined }));
  return plain;
}

/** Brings the survey up to date. */
function survey() {
  if (!isSurveyed) {
    isSurveyed = true;
    mutationObserver.observe(document, OBSERVED);
    // A style sheet that arrives late can move anything.
    document.addEventListener('load', (event) => event.target instanceof HTMLLinkElement && resurvey(), true);
    resurvey();
  }
  noteMutations(mutationObserver.takeRecords());
  for (const element of dormant) {
    const isBack = isRendered(element);
    if (isBack) unsurveyed.set(element, Infinity);
    if (isBack) censuses = new WeakMap();
    if (isBack || !isConnected(element)) dormant.delete(element);
  }
  for (const [element, limit] of unsurveyed) {
    const isInsideAnother = climb(parentOf(element), (up) => unsurveyed.get(up) === Infinity);
    if (isConnected(element) && !isInsideAnother) surveySubtree(element, limit);
  }
  unsurveyed.clear();
  for (const element of floaters) if (!isConnected(element)) floaters.delete(element);
  for (const root of shadowRoots) if (!isConnected(root)) shadowRoots.delete(root);
}
