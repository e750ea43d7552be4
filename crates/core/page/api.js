// The calls that the core makes. Each takes JSON and returns one flat JSON string.

/** @param {Look} look @returns {Promise<object>} */
async function settleAndObserve(look) {
  const settled = look.settle ? await settleAction(look.settle) : {};
  const observation = observe(look);
  if (look.settle) isActing = startsDownload = false;
  return { ...observation, settled };
}

/** @param {Patience} patience @returns {Promise<object>} `Settled` in settle.rs. */
async function settleAction(patience) {
  const delivery = releaseGuard();
  const busy = await settle(patience);
  return {
    delivery,
    busy,
    changed: causedChanges !== changesAtStart,
    chooser: isActing && !!chooser,
    download: startsDownload,
    closing: closed,
  };
}

/** @type {Record<string, (request: any) => unknown>} */
const METHODS = {
  observe: settleAndObserve,
  settle: settleAction,
  begin() {
    const before = lastWindow ? null : observe({ extent: 'baseline' });
    const focused = focusedElement();
    beginAction();
    return { before, frame: focused && /^i?frame$/.test(tagOf(focused)) ? currentRecords.get(focused)?.id : null };
  },
  mention: (/** @type {{ id: number }} */ { id }) => mentionOf(resolve(id).record),
  pointAt: (/** @type {Point} */ { x, y }) => {
    const hit = elementAt(x, y);
    return hit && mentionOf(identify(climb(hit, (each) => matches(each, CONTROL_SELECTOR)) ?? hit));
  },
  checked: (/** @type {{ id: number }} */ { id }) => {
    const element = records.get(id)?.element.deref();
    return element && isConnected(element) ? isChecked(element) : null;
  },
  aim,
  aimThrough,
  aimDrop,
  dragByEvents,
  fieldKind,
  readyField,
  nextBox,
  insertText,
  readBack,
  finishForm,
  readyUpload,
  offerChooser,
  filesTaken,
  readyChoice,
  findOption,
  choiceState,
  readyScroll,
  finishScroll,
  listImages,
  measure,
  readStorage,
  writeStorage,
  selectElements,
  insideSelector,
  rowsAround,
  marksOf,
  nextFrame,
  nextChange,
  commitChange,
  choiceOpener,
  isIgnored,
  leaveChoice,
};

/** @param {string} method @param {string} json @returns {Promise<string>} */
async function call(method, json) {
  // The watchdog's question must not disturb a call that is under way.
  if (method === 'ping') return '{"ok":null}';
  listen();
  greetHooks();
  noteDocument();
  const request = JSON.parse(json);
  let reply;
  try {
    if (request.document && request.document !== documentToken) throw new Refusal('otherDocument');
    if (request.id) await awaitSecondTick(request.id);
    if (method !== 'readStorage') forgetReadings();
    reply = { ok: (await METHODS[method](request)) ?? null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    guard = null;
    reply = { refused: error.facts };
  }
  // JSON escapes half an emoji, which no Rust string can hold. An escaped backslash is matched so as to be skipped.
  const text = JSON.stringify(reply);
  return text.includes('\\ud')
    ? text.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (found) => (found.length === 2 ? found : '\ufffd'))
    : text;
}

listen();
greetHooks();
Object.assign(globalThis, {
  tabhand: { call, offered: () => offeredElements, adopt: adoptRoot, listened: markListening },
});
