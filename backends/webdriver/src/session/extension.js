/* global browser, FILTER_URL */
// Asks tabhand about each request that is not for a frame's document. Without an address to ask at, it stops the kinds
// that BiDi is known to miss.

/** Those who wait for a verdict, in the order of their questions. @type {((isAllowed: boolean) => void)[]} */
const waiting = [];
/** @type {WebSocket | null} */
let socket = null;

browser.webRequest.onBeforeRequest.addListener(
  (/** @type {{ url: string, type: string }} */ { url, type }) => {
    if (url === FILTER_URL || type === 'main_frame' || type === 'sub_frame') return {};
    if (!FILTER_URL) return { cancel: type === 'object' || type === 'beacon' };
    if (socket?.readyState !== WebSocket.OPEN) return { cancel: true };
    socket.send(url);
    return new Promise((resolve) => waiting.push((isAllowed) => resolve({ cancel: !isAllowed })));
  },
  { urls: ['*://*/*'] },
  ['blocking'],
);

if (FILTER_URL) {
  socket = new WebSocket(FILTER_URL);
  socket.onmessage = (event) => waiting.shift()?.(event.data === 'true');
  socket.onclose = () => waiting.splice(0).forEach((answer) => answer(false));
}
