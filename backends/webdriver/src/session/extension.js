/* global browser, FILTER_URL, IS_STRICT */
// Asks tabhand about the requests that BiDi may miss. Without an address to ask at, it stops the kinds that BiDi is
// known to miss.

/** @typedef {{ cancel?: boolean, redirectUrl?: string, isFixed?: boolean }} Order */

/** Those who wait for an order, by the number of their question. @type {Map<number, (order: Order) => void>} */
const waiting = new Map();
let questions = 0;
const OWN_PORT = FILTER_URL && Number(new URL(FILTER_URL).port);
/** @type {WebSocket | null} */
let socket = null;

/** @param {{ url: string, type: string, tabId: number, proxyInfo?: { port: number } }} request @returns {Order | Promise<Order>} */
function ask({ url, type, tabId }) {
  if (url === FILTER_URL || type === 'main_frame' || type === 'sub_frame') return {};
  if (!FILTER_URL) return { cancel: type === 'object' || type === 'beacon' };
  if (socket?.readyState !== WebSocket.OPEN) return { cancel: true };
  const id = ++questions;
  socket.send(
    JSON.stringify({ id, url, hasFrame: tabId >= 0 && type !== 'object' && type !== 'beacon', isRouted: tabId < 0 }),
  );
  return new Promise((resolve) => waiting.set(id, resolve));
}

// Without a list, a page's ordinary requests are spared the question.
for (const filter of IS_STRICT ? [{}] : [{ tabId: -1 }, { types: ['websocket', 'object', 'beacon'] }]) {
  const obey = async (/** @type {Parameters<typeof ask>[0]} */ request) => {
    const { cancel, redirectUrl, isFixed } = await ask(request);
    // A response that was fixed after the route was chosen must not come from the server.
    return { cancel: cancel || (isFixed && request.proxyInfo?.port !== OWN_PORT), redirectUrl };
  };
  browser.webRequest.onBeforeRequest.addListener(obey, { urls: ['*://*/*'], ...filter }, ['blocking']);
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
