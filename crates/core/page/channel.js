// The page script's end of the link to the hooks. What they report are hints: a page can forge them.

/** @type {HTMLElement | null} */
let hookChannel = null;
/** Elements that have a click, mouse or pointer listener. @type {WeakSet<Element>} */
const listening = new WeakSet();

function greetHooks() {
  if (hookChannel?.ownerDocument !== document) dispatchEvent(new Event('tabhand-hello'));
}

/**
 * @param {'listeners' | 'work' | 'cause' | 'load'} question
 * @param {string} [argument]
 * @returns {string} Empty where there are no hooks.
 */
function askHooks(question, argument = '') {
  if (!hookChannel) return '';
  hookChannel.title = argument;
  hookChannel.dispatchEvent(new Event(question));
  return hookChannel.title;
}

/** @param {Event} event */
function onListens(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  // From outside a closed root the event seems to come from its host; the root's own listener knows better.
  const isInsideRoot = closedRoots.has(target) && event.currentTarget !== closedRoots.get(target);
  if (!isInsideRoot) listening.add(target);
}

/** @param {ShadowRoot} root */
function adoptRoot(root) {
  closedRoots.set(root.host, root);
  root.addEventListener('tabhand-listens', onListens, true);
  root.addEventListener('click', catchChooser, true);
  if (isSurveyed) unsurveyed.set(root.host, Infinity);
  rowTexts = new WeakMap();
}

/** @param {Event} event */
function onChannel(event) {
  if (hookChannel) return;
  const relatedTo = (/** @type {Event} */ each) =>
    /** @type {HTMLElement} */ (/** @type {FocusEvent} */ (each).relatedTarget);
  hookChannel = relatedTo(event);
  /** @type {Node} */
  let probe;
  hookChannel.addEventListener('probe', (each) => (probe = relatedTo(each)));
  hookChannel.addEventListener('placed', () => adoptRoot(/** @type {ShadowRoot} */ (rootOf(probe))));
  hookChannel.addEventListener('download', () => (startsDownload = true));
  hookChannel.addEventListener('chooser', (each) => noteChooser(relatedTo(each)));
}

/** @param {Element[]} elements */
function markListening(...elements) {
  for (const element of elements) listening.add(element);
}
