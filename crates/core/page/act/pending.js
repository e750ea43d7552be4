// Which of an action's work is waited for, for how long, and which is only named.

import { action } from '../dom/action.js';
import { askHooks } from '../dom/hooks.js';
import { causedChanges } from '../dom/mutations.js';
import { busySign } from '../rules/busy-signs.js';
import { hasMovedBar } from '../rules/running-bars.js';
import { CONTROL_SELECTOR } from '../aria/roles.js';
import { isAnimatingSince } from './animations.js';
import { awaitsEmbedded, awaitsLoadEvent, awaitsScript, isLoading, isStartingUp } from './loading.js';

/**
 * @typedef {object} Pending
 * @property {string} kind Empty for a wait on a guess, which is no reason to call the page busy.
 * @property {string} label
 * @property {boolean} [isOverdue] Whether to give up waiting, and say so.
 */

/** Work that is known to end, the most telling first. */
const AWAITED = ['request', 'stream', 'task', 'timer'];
/** Work that may be a late result. It is waited for while the page shows a busy sign, and otherwise named. */
const LIKELY = ['open stream', 'poll', 'long timer'];
/** Work that is rarely a result. It is named if nothing else came of the action. */
const POSSIBLE = ['answer', 'image', 'far timer', 'loop'];

/** A usable new page is not held up longer by a request, which may be a long poll. */
const LOAD_REQUEST_MS = 2500;
/** How long a sign is waited on with no work to be seen, since the work may be a server's or another frame's. */
const SIGN_MS = { sure: 2500, likely: 1000, faint: 0 };
const LASTING_SIGN_MS = 5000;
/** Requests in turn and a computation in slices look like a poll and a clock, until they end. */
const REPEAT_MS = 1500;
/** Before a click is said to have changed nothing, work that no hook sees gets this long to show. */
const UNSEEN_MS = 100;
/** @type {Pending} */
const GUESS = { kind: '', label: '' };

/** @param {number} start @returns {Map<string, string>} The kinds of work that began since then, each with a label. */
export function ownWork(start) {
  const lines = askHooks('work', String(Math.max(start, 0))).matchAll(/^([a-z ]+):(.*)$/gm);
  return new Map([...lines].map(([, kind, label]) => [kind, label]));
}

/** @param {Map<string, string>} work @param {string[]} kinds @returns {Pending | null} */
function firstOf(work, kinds) {
  const kind = kinds.find((each) => work.has(each));
  return kind ? { kind, label: work.get(kind) ?? '' } : null;
}

const hasControl = () => !!document.querySelector(CONTROL_SELECTOR);

/** Watches the work of one action, or of a document's load. */
export class Watch {
  /** @param {number} start @param {string | null} [awaited] A kind of work that is waited for after all. */
  constructor(start, awaited = null) {
    this.start = start;
    this.isLoad = start <= 0;
    this.awaited = awaited;
    /** When work was last seen. */
    this.workedAt = performance.now();
    this.began = performance.now();
    this.hasLastingSign = false;
    /** The kind of work that the reply names as still to come. @type {string | null} */
    this.named = null;
    /** @type {Map<string, string>} */
    this.work = new Map();
  }

  /**
   * @param {number} waited
   * @param {boolean} expectsChange
   * @param {boolean} [isPatient] Whether the agent has asked to wait.
   * @returns {Pending | null} What is to be waited for now.
   */
  check(waited, expectsChange, isPatient = false) {
    this.work = ownWork(this.start);
    const sure = this.sureWork(waited);
    if (sure) this.workedAt = performance.now();
    return sure ?? this.signedWork(isPatient) ?? (this.mayYetChange(expectsChange) ? GUESS : null);
  }

  /** @returns {boolean} */
  hasSureWork() {
    this.work = ownWork(this.start);
    return !!this.sureWork(0);
  }

  /** @param {number} waited @returns {Pending | null} */
  sureWork(waited) {
    const { isLoad, start } = this;
    if (isLoad && (isLoading() || awaitsEmbedded())) return { kind: 'document', label: '' };
    const work = firstOf(this.work, this.awaited ? [...AWAITED, this.awaited] : AWAITED);
    if (work) {
      const mayBePoll = isLoad && /^(request|stream)/.test(work.kind) && waited > LOAD_REQUEST_MS;
      return { ...work, isOverdue: mayBePoll && !busySign(start) && hasControl() };
    }
    if (isAnimatingSince(start)) return { kind: 'animation', label: '' };
    if (isLoad && isStartingUp()) return { kind: 'blank', label: '' };
    if (isLoad && awaitsLoadEvent()) return { kind: 'document', label: '' };
    return awaitsScript(start) ? GUESS : null;
  }

  /** @param {boolean} isPatient @returns {Pending | null} What only a sign of the page's makes worth waiting for. */
  signedWork(isPatient) {
    const sign = busySign(this.start);
    if (!sign) return null;
    const isSure = sign === 'sure';
    // A page that has just loaded has its clocks and polls anyway.
    const kinds = !isSure || this.isLoad ? ['long timer'] : [...LIKELY, ...POSSIBLE];
    const hasWork = !!firstOf(this.work, kinds);
    if (hasWork) this.workedAt = performance.now();
    const isOverdue = !hasWork && performance.now() - this.workedAt >= SIGN_MS[sign];
    // A page that can be used, and has shown its sign from the start, may show it for good.
    const hasStayed = isPatient && !hasWork && performance.now() - this.workedAt > LASTING_SIGN_MS;
    this.hasLastingSign = isSure && hasStayed && this.isLoad && hasControl();
    if (this.hasLastingSign) return null;
    if (isSure) return { kind: 'said', label: '', isOverdue: isOverdue && !isPatient };
    return isOverdue ? null : GUESS;
  }

  /** @param {boolean} expectsChange @returns {boolean} */
  mayYetChange(expectsChange) {
    if (this.isLoad) return false;
    const [now, isUnchanged] = [performance.now(), causedChanges === action.changesAtStart];
    const repeats = firstOf(this.work, isUnchanged && expectsChange ? ['poll', 'loop', 'image'] : ['poll']);
    return (
      (!!repeats && now - this.began < REPEAT_MS) || (isUnchanged && expectsChange && now - this.workedAt < UNSEEN_MS)
    );
  }

  /** @param {boolean} isBusy @returns {Protocol.PageWork | null} Work that was not waited for, and may bring a result. */
  later(isBusy) {
    this.named = null;
    if (isBusy) return null;
    if (this.hasLastingSign) return { kind: 'said', label: '' };
    // A page that can be used is full of timers that bring none.
    const isNamed = !this.isLoad || (!!firstOf(this.work, LIKELY) && !hasControl());
    const likely = isNamed ? firstOf(this.work, LIKELY) : null;
    if (!likely && !this.isLoad && this.work.has('loop') && hasMovedBar(this.start)) {
      this.named = 'loop';
      return { kind: 'bar', label: '' };
    }
    const found = likely ?? (this.isLoad ? null : firstOf(this.work, POSSIBLE));
    this.named = (likely ?? (causedChanges === action.changesAtStart ? found : null))?.kind ?? null;
    return found;
  }
}
