// The person's page: it shows the pictures that come, and sends the pointer and the keys.

/**
 * @typedef {object} Status
 * @property {string} [reason] Only for a person who takes over.
 * @property {string[]} [tasks] Only for one who watches.
 * @property {string} [task]
 * @property {boolean} [private]
 * @property {string} [url]
 * @property {{ message: string, asks: boolean } | null} [dialog]
 * @property {keyof typeof ENDINGS | null} [ended]
 */

const ENDINGS = {
  done: 'Done. The agent goes on, and you can close this page.',
  cancelled: 'Cancelled. You can close this page.',
  expired: 'This link has ended.',
  lost: 'The page or its browser crashed, so this link has ended. The agent has been told.',
  replaced: 'This link was opened in another tab. Reload to take it back.',
};
const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PIXELS = 8;
/** A finger that moves less than this means a tap. */
const TAP_PIXELS = 8;
const MAX_TEXT = 10_000;

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [picture, keys, frame] = [/** @type {HTMLImageElement} */ (document.images[0]), byId('keys'), byId('frame')];
const socket = new WebSocket(`${location.origin.replace('http', 'ws')}${location.pathname}/live`);
/** @type {Status} */
let status = {};

/** @param {string} type @param {object} [fields] */
function send(type, fields) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

/** @param {string} text In place of the picture. */
function notice(text) {
  [byId('notice').textContent, byId('notice').hidden, picture.hidden] = [text, !text, !!text];
}

/** @param {string} text */
function end(text) {
  socket.onclose = null;
  notice(text);
  for (const each of document.querySelectorAll('.driving,#tools,#dialog,#address')) each.setAttribute('hidden', '');
}

/** @param {Status} next */
function show(next) {
  if (next.ended) return end(ENDINGS[next.ended]);
  status = next;
  const drives = next.reason !== undefined;
  byId('reason').textContent = drives ? `An agent asks: ${next.reason}` : 'Watching. The page takes no input.';
  for (const each of document.querySelectorAll('.driving')) each.toggleAttribute('hidden', !drives);
  // The person must see which site gets what they type.
  const url = next.url ? new URL(next.url) : null;
  const site = Object.assign(document.createElement('b'), { textContent: url?.host ? url.origin : url?.protocol });
  byId('address').replaceChildren(site, url?.pathname ?? '');
  const option = (/** @type {string} */ name) => new Option(name || 'default', name, false, name === next.task);
  byId('tasks').replaceChildren(...(next.tasks ?? []).map(option));
  byId('tasks').hidden = (next.tasks?.length ?? 0) < 2;
  byId('dialog').hidden = !next.dialog;
  byId('message').textContent = `The page says: ${next.dialog?.message || 'Leave this page?'}`;
  byId('answer').hidden = !next.dialog?.asks;
  if (!url) notice(next.private ? 'A person has taken this task over.' : 'No page is open.');
}

socket.onmessage = ({ data }) => {
  if (typeof data === 'string') return show(JSON.parse(data) ?? {});
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(new Blob([data], { type: 'image/png' }));
  notice('');
};
socket.onclose = () => end('The connection has ended. Reload to try again.');

/** @param {MouseEvent} event @returns {{ x: number, y: number }} The point in the tab. */
function pointOf({ clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  const within = (/** @type {number} */ share, /** @type {number} */ size) =>
    Math.min(Math.max(Math.round(share * size), 0), size - 1);
  const x = within((clientX - box.left) / box.width, picture.naturalWidth);
  return { x, y: within((clientY - box.top) / box.height, picture.naturalHeight) };
}

let press = { x: 0, y: 0, time: -Infinity, count: 0 };
/** @type {Map<number, PointerEvent>} */
const fingers = new Map();
/** A finger's press is held back until it is known not to be the first of two, which pan. @type {PointerEvent | null} */
let unsent = null;
let isDown = false;

/** @param {PointerEvent} event */
function pressAt(event) {
  const point = pointOf(event);
  const isNear = Math.hypot(point.x - press.x, point.y - press.y) < DOUBLE_CLICK_PIXELS;
  const count = isNear && event.timeStamp - press.time < DOUBLE_CLICK_MS ? press.count + 1 : 1;
  [press, unsent, isDown] = [{ ...point, time: event.timeStamp, count }, null, true];
  send('down', press);
}

picture.onpointerdown = (event) => {
  if (event.button) return;
  picture.setPointerCapture(event.pointerId);
  if (event.pointerType !== 'touch') return pressAt(event);
  unsent = fingers.set(event.pointerId, event).size === 1 ? event : null;
  setTimeout(() => unsent === event && pressAt(event), DOUBLE_CLICK_MS);
};
picture.addEventListener('pointermove', (event) => {
  const last = fingers.get(event.pointerId);
  if (last) fingers.set(event.pointerId, event);
  if (last && fingers.size > 1) return frame.scrollBy((last.x - event.x) / 2, (last.y - event.y) / 2);
  if (unsent && Math.hypot(event.x - unsent.x, event.y - unsent.y) > TAP_PIXELS) pressAt(unsent);
  if (isDown || !last) send('move', pointOf(event));
});
/** @param {PointerEvent} event */
function release(event) {
  fingers.delete(event.pointerId);
  if (unsent) pressAt(unsent);
  if (isDown) send('up', { ...pointOf(event), count: press.count });
  isDown = false;
  // On a phone that would raise the keyboard at every tap.
  if (event.pointerType !== 'touch') keys.focus({ preventScroll: true });
}
picture.addEventListener('pointerup', release);
picture.addEventListener('pointercancel', release);
for (const type of ['mousedown', 'contextmenu']) picture.addEventListener(type, (event) => event.preventDefault());
picture.onwheel = (event) => {
  if (status.reason === undefined || frame.matches('.zoomed')) return;
  event.preventDefault();
  send('wheel', { ...pointOf(event), right: event.deltaX, down: event.deltaY });
};

/** What the field held when it was last sent. */
let mirrored = '';

/** Sends the difference, since a phone's keyboard rewrites words and names no keys. */
keys.oninput = () => {
  const [was, now] = [[...mirrored], [...keys.value]];
  const same = was.findIndex((each, at) => each !== now[at]);
  const kept = same < 0 ? was.length : same;
  for (let count = was.length - kept; count > 0; count--) send('key', { key: 'Backspace', modifiers: [] });
  if (now.length > kept) send('text', { text: now.slice(kept, kept + MAX_TEXT).join('') });
  mirrored = keys.value;
};
keys.onkeydown = (event) => {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  const isNamed = /^(Enter|Tab|Escape|Delete|Home|End|Page\w+|Arrow\w+)$/.test(event.key);
  const isSent = isNamed || (event.key === 'Backspace' && !keys.value) || (isShortcut && /^[az]$/i.test(event.key));
  if (event.isComposing || !isSent) return;
  event.preventDefault();
  send('key', { key: event.key, modifiers: [isShortcut && 'Control', event.shiftKey && 'Shift'].filter(Boolean) });
  keys.value = mirrored = '';
};
// A person who just begins to type means the page.
document.addEventListener('keydown', (event) => {
  if (event.target === document.body && event.key.length === 1) keys.focus({ preventScroll: true });
});
picture.addEventListener('pointerdown', () => (keys.value = mirrored = ''));

for (const [id, way] of Object.entries({ up: -1, down: 1 })) {
  const [x, y] = [() => picture.naturalWidth / 2, () => picture.naturalHeight / 2];
  byId(id).onclick = () => send('wheel', { x: x(), y: y(), right: 0, down: way * y() });
}
byId('zoom').onclick = () => {
  byId('zoom').ariaPressed = String(frame.classList.toggle('zoomed'));
  const [x, y] = press.count ? [press.x, press.y] : [picture.naturalWidth / 2, 0];
  frame.scrollTo(x - frame.clientWidth / 2, y - frame.clientHeight / 2);
};
byId('done').onclick = () => send('done');
byId('cancel').onclick = () => send('cancel');
byId('tasks').onchange = () => send('show', { task: byId('tasks').value });
byId('dialog').onsubmit = byId('dialog').onreset = (event) => {
  event.preventDefault();
  send('dialog', { accept: event.type === 'submit', text: byId('answer').value });
  byId('answer').value = '';
};
