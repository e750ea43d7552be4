// The calls that the core makes. Each takes JSON and returns one flat JSON string.

import { action } from './dom/action.js';
import { offerViewer, windowOf } from './dom/embedded.js';
import { elementAt } from './dom/hit.js';
import { greetHooks, markListening } from './dom/hooks.js';
import { forgetIndex } from './dom/mutations.js';
import { climb, focusedElement, matches, tagOf } from './dom/nodes.js';
import { offeredElements } from './dom/offered.js';
import { Refusal } from './dom/refusal.js';
import { sealedTexts } from './dom/seals.js';
import { nextChange, nextFrame } from './dom/timing.js';
import { CONTROL_SELECTOR } from './aria/roles.js';
import { isSecretField } from './aria/values.js';
import {
  currentRecords,
  documentToken,
  elementWithId,
  forgetReadings,
  identify,
  mentionOf,
  noteDocument,
} from './identity/records.js';
import { awaitSecondTick, resolve } from './identity/resolve.js';
import { findArticle } from './observe/article.js';
import { explain } from './observe/explain.js';
import { hintsOf } from './observe/hints.js';
import { keysOf } from './observe/items.js';
import {
  findOpeners,
  insideSelector,
  mainButton,
  marksOf,
  rowsAround,
  selectElements,
  wordsOf,
} from './observe/locators.js';
import { observe } from './observe/observe.js';
import { listImages, measure } from './observe/pictures.js';
import { readSource } from './observe/sources.js';
import { keepWindow, lastWindow } from './observe/window.js';
import { watchStyles } from './act/animations.js';
import { behaviours } from './act/behaviour.js';
import { offerClipboard, takeCopied } from './act/clipboard.js';
import { aimDrop, dragByEvents } from './act/drag.js';
import { keyHandled, releaseGuard } from './act/guard.js';
import { checkLabelClick } from './act/labels.js';
import { adoptRoot, listen } from './act/listeners.js';
import { pageTools, runPageTool } from './act/page-tools.js';
import { looks } from './act/looks.js';
import { lookAround } from './act/pager.js';
import { isBeside } from './act/places.js';
import { bring, cutOff } from './act/places-in-sight.js';
import { aim, aimThrough } from './act/pointer.js';
import { finishScroll, readyScroll } from './act/scroll.js';
import { personPicks, personPoints } from './act/pickers.js';
import { personTypes, sealedStop } from './act/sealing.js';
import { beginAction, endAction, isWalkCutOff, settleAction, settleAndObserve } from './act/settle.js';
import { readStorage, wholeStorage, writeStorage } from './act/storage.js';
import { beginSurvey, nextSurveyMove } from './act/survey.js';
import { loadMore, sweep } from './act/sweep.js';
import { takeTrace } from './act/trace.js';
import { listTexts, sealFields, unsealedBoxes, unveil, veil } from './act/veils.js';
import { checkAmount, finishForm } from './widgets/form.js';
import { beginSetting, nextMove } from './widgets/loop.js';
import { isOn } from './widgets/toggle.js';

/** @import { Point } from './dom/geometry.js' */

/** @type {Protocol.Methods} */
const METHODS = {
  async observe(request) {
    const page = await settleAndObserve(request);
    const isJson = /[/+]json$/.test(document.contentType);
    return {
      ...page,
      private: {
        sealed: sealedTexts(),
        boxes: action.isNearSecret ? unsealedBoxes() : '',
        copied: takeCopied(),
        isJson,
      },
    };
  },
  settle: settleAction,
  end: endAction,
  begin() {
    const before = lastWindow ? null : observe({ extent: 'baseline' });
    const focused = focusedElement();
    beginAction();
    return {
      before,
      frame: focused && /^i?frame$/.test(tagOf(focused)) ? (currentRecords.get(focused)?.id ?? null) : null,
    };
  },
  mention: (/** @type {{ id: number }} */ { id }) => mentionOf(resolve(id).record),
  pointAt: (/** @type {Point} */ { x, y }) => {
    const hit = elementAt(x, y);
    return hit && mentionOf(identify(climb(hit, (each) => matches(each, CONTROL_SELECTOR)) ?? hit));
  },
  checked: (/** @type {{ id: number }} */ { id }) => isOn(elementWithId(id)),
  aim,
  aimThrough,
  aimDrop,
  checkLabelClick,
  isBeside,
  takeTrace,
  dragByEvents,
  beginSetting,
  nextMove,
  makeMove: () => nextMove({ hasFailed: false }),
  checkAmount,
  finishForm,
  readyScroll,
  finishScroll,
  sweep,
  lookAround,
  loadMore,
  beginSurvey,
  nextSurveyMove,
  findArticle,
  listImages,
  offerViewer,
  measure,
  behaviours,
  looks,
  bring,
  cutOff,
  readStorage,
  wholeStorage,
  writeStorage,
  selectElements,
  insideSelector,
  rowsAround,
  keysOf,
  pageTools,
  runPageTool,
  wordsOf,
  hintsOf,
  readSource,
  mainButton,
  findOpeners,
  marksOf,
  explain,
  nextFrame: () => nextFrame().then(() => null),
  nextChange,
  keyHandled,
  delivery: releaseGuard,
  focused() {
    const element = focusedElement() ?? document.documentElement;
    return { document: documentToken, id: identify(element).id, isPassword: isSecretField(element) };
  },
  origin: () => self.origin,
  listTexts,
  sealFields,
  veil,
  unveil,
  sealedStop,
  personTypes,
  personPoints,
  personPicks,
  offerClipboard,
};

/** @param {string} method @param {string} json @returns {Promise<string>} */
async function call(method, json) {
  // The watchdog's question must not disturb a call that is under way.
  if (method === 'ping') return `{"ok":${isWalkCutOff}}`;
  listen();
  greetHooks();
  if (noteDocument()) {
    forgetIndex();
    watchStyles();
    keepWindow(null);
    action.loadedBy = undefined;
  }
  const request = JSON.parse(json);
  [action.wait, action.continues] = [request.wait ?? 0, !!request.continues];
  [action.wasHandedOver, action.isNearSecret] = [!!request.wasHandedOver, !!request.isNearSecret];
  action.clipboard = request.clipboard ?? [];
  if (method !== 'unveil') unveil();
  let reply;
  try {
    if (request.document && request.document !== documentToken) throw new Refusal('otherDocument');
    if (request.id) await awaitSecondTick(request.id);
    if (method !== 'readStorage') forgetReadings();
    reply = { ok: (await METHODS[/** @type {keyof Protocol.Methods} */ (method)](request)) ?? null };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    action.guard = null;
    reply = { refused: error.facts };
  }
  // JSON escapes an unpaired UTF-16 surrogate, which no Rust string can hold. An escaped backslash is matched
  // so as to be skipped.
  const text = JSON.stringify(reply);
  return text.includes('\\ud')
    ? text.replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (found) => (found.length === 2 ? found : '\ufffd'))
    : text;
}

listen();
greetHooks();
Object.assign(globalThis, {
  tabhand: { call, offered: () => offeredElements, adopt: adoptRoot, listened: markListening, windowOf },
});
