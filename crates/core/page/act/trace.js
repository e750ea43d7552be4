// Keeps what an action decided. That costs a few small objects: they are put into words only if the core asks.

import { mentionOf, records } from '../identity/records.js';

/** A wait repeats one step and is counted, so this is enough for a path or a calendar. Earlier ones are dropped. */
const MAX_STEPS = 100;

/** @type {{ step: Protocol.TraceStep, id: number, detail: string, times: number }[]} */
let steps = [];

/** @param {Protocol.TraceStep} step @param {number} [id] What it was about. @param {string} [detail] No typed text. */
export function traceStep(step, id = 0, detail = '') {
  const last = steps.at(-1);
  if (last?.step === step && last.id === id && last.detail === detail) last.times++;
  else if (steps.push({ step, id, detail, times: 1 }) > MAX_STEPS) steps.shift();
}

/** @returns {Protocol.Traced[]} Those since the last question. */
export function takeTrace() {
  const taken = steps;
  steps = [];
  return taken.map(({ id, ...rest }) => {
    const record = records.get(id);
    return { ...rest, of: record ? mentionOf(record) : null };
  });
}
