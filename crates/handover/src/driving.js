// The person's page: it shows the pictures that come, and sends the pointer and the keys.

/**
 * @typedef {object} Status
 * @property {string} [reason]
 * @property {number} [minutes] Until the link ends.
 * @property {string} [url]
 * @property {boolean} [closes] Whether the person opened this tab.
 * @property {boolean} [held] Whether a write waits for approval.
 * @property {{ message: string, asks: boolean, text: string } | null} [dialog]
 * @property {Picker} [picker]
 * @property {keyof typeof ENDINGS | null} [ended]
 */
/** @typedef {{ kind: string, value: string, min: string, max: string, options: { label: string, isOff: boolean }[] }} Picker */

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
/** A finger that rests this long drags, where one that moves sooner scrolls. */
const HOLD_MS = 400;
/** Below this, a page's text cannot be read. */
const MIN_SCALE = 0.6;
const MAX_TEXT = 10_000;

const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const [picture, keys, frame] = [/** @type {HTMLImageElement} */ (document.images[0]), byId('keys'), byId('frame')];
const socket = new WebSocket(`${location.origin.replace('http', 'ws')}${location.pathname}/live`);
/** @type {Status} */
let status = {};
/** The size of the tab's screen. The picture's own natural size is 0 while the next one loads. */
let tab = { width: 1, height: 1 };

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
  for (const each of document.querySelectorAll('.driving')) each.setAttribute('hidden', '');
}

/** @param {Status} next */
function show(next) {
  if (next.ended) return end(ENDINGS[next.ended]);
  if (next.picker) return showPicker(next.picker);
  const isNewDialog = next.dialog && JSON.stringify(next.dialog) !== JSON.stringify(status.dialog);
  byId('picker').hidden ||= next.url !== status.url;
  status = next;
  byId('reason').textContent = `An agent asks: ${next.reason}`;
  byId('left').textContent = `This link works for ${next.minutes} min more.`;
  // The person must see which site gets what they type.
  const url = next.url ? new URL(next.url) : null;
  [byId('site').textContent, byId('path').textContent] = [
    (url?.host ? url.origin : url?.protocol) ?? '',
    url?.pathname ?? '',
  ];
  [byId('close').hidden, byId('held').hidden, byId('dialog').hidden] = [!next.closes, !next.held, !next.dialog];
  if (!url) notice('No page is open.');
  if (!next.dialog || !isNewDialog) return;
  byId('message').textContent = `The page says: ${next.dialog.message || 'Leave this page?'}`;
  [byId('answer').hidden, byId('answer').value] = [!next.dialog.asks, next.dialog.text];
  byId(next.dialog.asks ? 'answer' : 'ok').focus();
  byId('answer').select();
  if (picture.hidden) notice('The page shows again once you have answered it.');
}

/** @param {Picker} picker */
function showPicker({ kind, value, min, max, options }) {
  const isList = kind === 'select';
  const option = (/** @type {Picker['options'][0]} */ { label, isOff }, /** @type {number} */ at) =>
    Object.assign(new Option(label, String(at)), { disabled: isOff });
  byId('options').replaceChildren(...options.map(option));
  [byId('picker').hidden, byId('options').hidden, byId('picked').hidden] = [false, !isList, isList];
  const field = Object.assign(
    byId(isList ? 'options' : 'picked'),
    isList ? { value } : { type: kind, min, max, value },
  );
  field.focus();
}

/** @param {boolean} isOn */
function zoom(isOn) {
  byId('zoom').ariaPressed = String(frame.classList.toggle('zoomed', isOn));
  const [x, y] = press.count ? [press.x, press.y] : [tab.width / 2, 0];
  frame.scrollTo(x - frame.clientWidth / 2, y - frame.clientHeight / 2);
}

// The picture shows only once its zoom is settled, so that no first tap lands beside its target.
picture.onload = () => {
  if (!socket.onclose) return;
  tab = { width: picture.naturalWidth, height: picture.naturalHeight };
  notice('');
  if (!byId('zoom').ariaPressed) zoom(frame.clientWidth < tab.width * MIN_SCALE);
};
byId('how').textContent = matchMedia('(pointer: coarse)').matches
  ? 'Tap a field, then type here. Swipe to move; hold to drag.'
  : 'Click a field, then type. Escape and then Tab leaves this box.';

socket.onmessage = ({ data }) => {
  if (typeof data === 'string') return show(JSON.parse(data) ?? {});
  URL.revokeObjectURL(picture.src);
  picture.src = URL.createObjectURL(new Blob([data], { type: 'image/png' }));
};
socket.onclose = () => end('The connection has ended. Reload to try again.');

/** @param {MouseEvent} event @returns {{ x: number, y: number }} The point in the tab. */
function pointOf({ clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  const within = (/** @type {number} */ share, /** @type {number} */ size) =>
    Math.min(Math.max(Math.round(share * size), 0), size - 1);
  const x = within((clientX - box.left) / box.width, tab.width);
  return { x, y: within((clientY - box.top) / box.height, tab.height) };
}

let press = { x: 0, y: 0, time: -Infinity, count: 0 };
/** A finger's press is held back until it is known to be no swipe. @type {PointerEvent | null} */
let unsent = null;
/** Where a finger came down, and where it last was. @type {{ from: PointerEvent, last: PointerEvent } | null} */
let finger = null;
let isDown = false;

/** @param {PointerEvent} event */
function pressAt(event) {
  const point = pointOf(event);
  const isNear = Math.hypot(point.x - press.x, point.y - press.y) < DOUBLE_CLICK_PIXELS;
  const count = isNear && event.timeStamp - press.time < DOUBLE_CLICK_MS ? press.count + 1 : 1;
  [press, unsent, isDown] = [{ ...point, time: event.timeStamp, count }, null, true];
  send('down', press);
}

/**
 * Moves a zoomed picture as far as it goes, and scrolls what is under the pointer by the rest.
 * @param {MouseEvent} at @param {number} right @param {number} down
 */
function scrollBy(at, right, down) {
  const [point, { scrollLeft, scrollTop }] = [pointOf(at), frame];
  frame.scrollBy(right, down);
  const scale = tab.width / picture.getBoundingClientRect().width;
  const rest = (/** @type {number} */ left) => (Math.abs(left) < 1 ? 0 : Math.round(left * scale));
  const more = {
    right: rest(right - (frame.scrollLeft - scrollLeft)),
    down: rest(down - (frame.scrollTop - scrollTop)),
  };
  if (more.right || more.down) send('wheel', { ...point, ...more });
}

picture.onpointerdown = (event) => {
  if (event.button || !event.isPrimary) return;
  byId('picker').hidden = true;
  picture.setPointerCapture(event.pointerId);
  if (event.pointerType !== 'touch') return pressAt(event);
  [unsent, finger] = [event, { from: event, last: event }];
  setTimeout(() => unsent === event && pressAt(event), HOLD_MS);
};
picture.addEventListener('pointermove', (event) => {
  if (!event.isPrimary) return;
  if (isDown || !finger) return send('move', pointOf(event));
  if (unsent && Math.hypot(event.x - unsent.x, event.y - unsent.y) <= TAP_PIXELS) return;
  scrollBy(finger.from, finger.last.x - event.x, finger.last.y - event.y);
  [unsent, finger.last] = [null, event];
});
/** @param {PointerEvent} event */
function release(event) {
  if (!event.isPrimary) return;
  if (unsent) pressAt(unsent);
  if (isDown) send('up', { ...pointOf(event), count: press.count });
  [isDown, finger] = [false, null];
  // On a phone that would raise the keyboard at every tap.
  const isAsked = !byId('picker').hidden || !byId('dialog').hidden;
  if (event.pointerType !== 'touch' && !isAsked) keys.focus({ preventScroll: true });
}
picture.addEventListener('pointerup', release);
picture.addEventListener('pointercancel', release);
for (const type of ['mousedown', 'contextmenu']) picture.addEventListener(type, (event) => event.preventDefault());
picture.onwheel = (event) => {
  event.preventDefault();
  scrollBy(event, event.deltaX, event.deltaY);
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
let lastKey = '';
keys.onkeydown = (event) => {
  const leaves = event.key === 'Tab' && lastKey === 'Escape';
  lastKey = event.key === 'Shift' ? lastKey : event.key;
  if (leaves) return;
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

byId('zoom').onclick = () => zoom(!frame.matches('.zoomed'));
for (const id of ['done', 'cancel', 'back', 'close']) byId(id).onclick = () => send(id);
byId('dialog').onsubmit = byId('dialog').onreset = (event) => {
  event.preventDefault();
  send('dialog', { accept: event.type === 'submit', text: byId('answer').value });
  [byId('answer').value, status.dialog] = ['', null];
};
byId('picker').onsubmit =
  byId('picker').onreset =
  byId('options').onchange =
    (/** @type {Event} */ event) => {
      event.preventDefault();
      if (event.type !== 'reset') send('pick', { value: byId(byId('options').hidden ? 'picked' : 'options').value });
      // The arrow keys change a list at each press.
      byId('picker').hidden = event.type !== 'change';
    };
