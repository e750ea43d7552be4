// What a pipe to a server of our own and HTTP to a running one have in common.

import { TabhandError } from './reply.js';

export const COMMAND = 'tabhand/command';
export const OPEN = 'tabhand/open_task';
export const CLOSE = 'tabhand/close_task';
export const TASK = 'tabhand/task';
/** In `_meta`: the program has chosen the call's paths, so they are of its own machine. */
export const LOCAL_FILES = 'tabhand/local_files';
/** A server that works tells its progress every two seconds. */
export const SILENCE_SECONDS = 20;
// The server cannot read, and so cannot answer, a line that nests much deeper.
const MAX_DEPTH = 100;

/** @typedef {(line: string) => unknown} Progress */

/**
 * @typedef {object} Link
 * @property {boolean} isOpen
 * @property {(method: string, params: Record<string, any>, signal?: AbortSignal, progress?: Progress) => Promise<any>} request
 * @property {(task: string) => void} cancelCalls
 * @property {() => Promise<void>} close
 */

/** @param {unknown} value @param {number} room @returns {boolean} */
function isTooDeep(value, room) {
  const inner = typeof value === 'object' && value ? Object.values(value) : [];
  return room < 0 || inner.some((each) => isTooDeep(each, room - 1));
}

/** @param {TabhandError} why @returns {TabhandError} */
export function cutOff(why) {
  const error = new TabhandError(why.kind, `the call was cut off, done or not: ${why.message}`);
  error.outcome = 'partly_done';
  return error;
}

/** @param {object} message @returns {string} */
export function encoded(message) {
  if (isTooDeep(message, MAX_DEPTH)) {
    throw new TabhandError('argument', `an argument nests more than ${MAX_DEPTH} deep. Give a flatter one.`);
  }
  return JSON.stringify({ jsonrpc: '2.0', ...message }, (key, value) => {
    // The server could not answer a line with half an emoji, and NaN would be sent as a value that is left out.
    if (Number.isNaN(value) || /\p{Surrogate}/u.test(typeof value === 'string' ? `${key} ${value}` : key)) {
      throw new TabhandError('argument', `${JSON.stringify(key)} is NaN, or holds half of a surrogate pair.`);
    }
    return value;
  });
}

/** A callback that fails must not end the reading of replies. @param {Progress | undefined} progress @param {{ message?: string }} params */
export function tell(progress, { message = '' }) {
  try {
    progress?.(message);
  } catch (error) {
    console.error(error);
  }
}
