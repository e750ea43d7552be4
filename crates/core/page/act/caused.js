// Which requests and exceptions the hooks put down to an action.

import { askHooks } from '../dom/hooks.js';

/** @param {string} url @returns {string} As the browser reports it. */
function whole(url) {
  try {
    return new URL(url, document.baseURI).href.split('#')[0];
  } catch {
    return '';
  }
}

/** @param {string} text A method and an address. @returns {Protocol.Write} */
const write = (text) => ({ method: text.split(' ', 1)[0], url: whole(text.slice(text.indexOf(' ') + 1)) });

/** @param {number} start @returns {Protocol.Caused | null} Nothing without hooks, or if the page has broken them. */
export function causedSince(start) {
  try {
    const [requests, writes, exceptions, rejections] = JSON.parse(askHooks('caused', String(Math.max(start, 0))));
    return {
      requests: requests.map(whole),
      writes: writes.map(write),
      exceptions: exceptions.map(String),
      rejections: rejections.map(String),
    };
  } catch {
    return null;
  }
}
