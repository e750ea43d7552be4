/* global browser, FILTER_URL, HOLDS, IS_STRICT */
// Asks tabhand about the requests that BiDi may miss. Without an address to ask at, it stops the kinds that BiDi is
// known to miss.

/** @typedef {{ cancel?: boolean, redirectUrl?: string, isFixed?: boolean }} Order */

/** Those who wait for an order, by the number of their question. @type {Map<number, (order: Order) => void>} */
const waiting = new Map();
let questions = 0;
const OWN_PORT = FILTER_URL && Number(new URL(FILTER_URL).port);
/** @type {WebSocket | null} */
let socket = null;

/** More of a body than this is not told. */
const MAX_BODY_CHARS = 1 << 20;

/**
 * @typedef {{ error?: string, formData?: Record<string, string[]>, raw?: { bytes?: ArrayBuffer, truncated?: boolean }[] }} Body
 * @typedef {{ requestId: string, method: string, url: string, type: string, tabId: number, requestBody?: Body, proxyInfo?: { port: number } }} Details
 */

/** @param {Details} details @returns {object} The request, for tabhand to hold. Firefox has taken a form's body apart. */
function outgoing({ requestId, method, type, requestBody }) {
  const { error, formData, raw = [] } = requestBody ?? {};
  const pairs = Object.entries(formData ?? {}).flatMap(([name, values]) => values.map((value) => [name, value]));
  const text = new URLSearchParams(pairs) + raw.map(({ bytes }) => new TextDecoder().decode(bytes)).join('');
  const isCut = !!error || text.length > MAX_BODY_CHARS || raw.some((part) => !part.bytes || part.truncated);
  return { id: requestId, method, type, body: text.slice(0, MAX_BODY_CHARS).toWellFormed(), isCut };
}

/** @param {Details} details @param {boolean} [isHeld] @returns {Order | Promise<Order>} */
function ask(details, isHeld) {
  const { url, type, tabId, method } = details;
  // BiDi sees every document, but not its body.
  if (url === FILTER_URL || (type.endsWith('_frame') && !(isHeld && method !== 'GET'))) return {};
  if (!FILTER_URL) return { cancel: type === 'object' || type === 'beacon' };
  if (socket?.readyState !== WebSocket.OPEN) return { cancel: true };
  const id = ++questions;
  const hasFrame = tabId >= 0 && type !== 'object' && type !== 'beacon';
  socket.send(
    JSON.stringify({ id, url, hasFrame, isRouted: tabId < 0, request: isHeld ? outgoing(details) : undefined }),
  );
  return new Promise((resolve) => waiting.set(id, resolve));
}

// Without a list, a page's ordinary requests are spared the question.
for (const filter of IS_STRICT ? [{}] : [{ tabId: -1 }, { types: ['websocket', 'object', 'beacon'] }]) {
  const obey = async (/** @type {Parameters<typeof ask>[0]} */ request) => {
    const { cancel, redirectUrl, isFixed } = await ask(request, HOLDS);
    // A response that was fixed after the route was chosen must not come from the server.
    return { cancel: cancel || (isFixed && request.proxyInfo?.port !== OWN_PORT), redirectUrl };
  };
  browser.webRequest.onBeforeRequest.addListener(
    obey,
    { urls: ['*://*/*'], ...filter },
    HOLDS ? ['blocking', 'requestBody'] : ['blocking'],
  );
}

if (FILTER_URL) {
  const route = async (/** @type {Parameters<typeof ask>[0]} */ request) =>
    (await ask(request)).isFixed ? [{ type: 'http', host: '127.0.0.1', port: OWN_PORT }, null] : undefined;
  browser.proxy.onRequest.addListener(route, { urls: ['http://*/*'], tabId: -1 });
  socket = new WebSocket(FILTER_URL);
  socket.onmessage = (event) => {
    const { id, order } = JSON.parse(event.data);
    waiting.get(id)?.(order);
    waiting.delete(id);
  };
  socket.onclose = () => waiting.forEach((answer) => answer({ cancel: true }));
}
