// The watcher's page: a card for each task, with its latest call, its questions and its picture.

/** @typedef {{ method: string, site: string, path: string, fields: [string, string][], is_cut: boolean }} Write */
/** @typedef {{ id: number, action: string, writes: Write[] }} Question */
/**
 * @typedef {object} Task
 * @property {string} name
 * @property {boolean} isPrivate
 * @property {string | null} url
 * @property {string | null} dialog
 * @property {{ tool: string, outcome: [boolean, string] | null } | null} call
 * @property {Question[]} questions
 */

/** A question that has just come, or moved, must not take a click that was meant for another. */
const ARMING_MS = 600;
const CLOSED_CARD_MS = 60_000;

const socket = new WebSocket(`${location.origin.replace('http', 'ws')}${location.pathname}/live`);
/** @type {Map<string, HTMLElement>} */
const cards = new Map();
let pictureOf = '';
let arming = 0;

const part = (/** @type {ParentNode} */ of, /** @type {string} */ selector) =>
  /** @type {HTMLImageElement} */ (of.querySelector(selector));
const made = (/** @type {string} */ tag, /** @type {string} */ textContent) =>
  Object.assign(document.createElement(tag), { textContent });

/** @param {string} id @returns {HTMLElement} */
function copyOf(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (document.getElementById(id));
  return /** @type {HTMLElement} */ (content.firstElementChild?.cloneNode(true));
}

/** @param {boolean} isArmed */
function arm(isArmed) {
  for (const button of document.querySelectorAll('button')) button.disabled = !isArmed;
  clearTimeout(arming);
  if (!isArmed) arming = setTimeout(() => arm(true), ARMING_MS);
}

/** @param {Question} question @returns {HTMLElement} */
function formOf({ id, action, writes }) {
  const form = copyOf('question');
  part(form, 'h3').textContent = `The agent's step, ${action}, wants to send this:`;
  for (const { method, site, path, fields, is_cut: isCut } of writes) {
    const [head, list] = [made('p', `${method} to `), made('dl', '')];
    head.append(made('b', site), path);
    list.append(...fields.flatMap(([name, value]) => [made('dt', name), made('dd', value)]));
    part(form, 'div').append(head, list, isCut ? made('p', 'And more that cannot be shown, such as a file.') : '');
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    socket.send(JSON.stringify({ question: id, answer: event.submitter?.getAttribute('value') }));
  };
  return form;
}

/** @param {Task} task */
function show({ name, isPrivate, url, dialog, call, questions }) {
  const card = cards.get(name) ?? part(document, 'main').appendChild(copyOf('task'));
  cards.set(name, card);
  part(card, 'h2').textContent = card.ariaLabel = name || 'default';
  part(card, '.address').textContent = url?.split(/[?#]/)[0] ?? '';
  const outcome = call?.outcome ? `${call.outcome[0] ? '' : 'failed: '}${call.outcome[1]}` : 'running…';
  part(card, '.call').textContent = call && `${call.tool.replace('browser_', '')}: ${outcome}`;
  part(card, '.call').classList.toggle('failed', call?.outcome?.[0] === false);
  const state = dialog === null ? (url ? '' : 'No page is open.') : `A dialog waits for the agent: ${dialog}`;
  part(card, '.state').textContent = isPrivate ? 'A person has taken this task over.' : state;
  part(card, 'img').hidden ||= !url;
  const [box, ids] = [part(card, 'div'), questions.map(({ id }) => id).join()];
  if (ids === (box.dataset.ids ?? '')) return;
  box.dataset.ids = ids;
  box.replaceChildren(...questions.map(formOf));
  arm(false);
}

/** @param {Task[]} tasks */
function showAll(tasks) {
  for (const [name, card] of cards) {
    if (tasks.some((task) => task.name === name)) continue;
    cards.delete(name);
    card.replaceChildren(part(card, 'h2'), made('p', 'This task has ended.'));
    card.className = 'closed';
    arm(false);
    setTimeout(() => (card.remove(), arm(false)), CLOSED_CARD_MS);
  }
  tasks.forEach(show);
  const asked = tasks.flatMap((task) => task.questions).length;
  document.title = asked ? `(${asked}) A write waits for you` : 'tabhand';
  Object.assign(part(document, '#notice'), { textContent: 'No task is open.', hidden: tasks.length > 0 });
}

socket.onmessage = ({ data }) => {
  if (typeof data === 'string') {
    const message = JSON.parse(data);
    return message.tasks ? showAll(message.tasks) : (pictureOf = message.pictureOf);
  }
  const picture = cards.get(pictureOf)?.querySelector('img');
  if (!picture) return;
  URL.revokeObjectURL(picture.src);
  [picture.src, picture.hidden] = [URL.createObjectURL(new Blob([data], { type: 'image/png' })), false];
};
socket.onclose = () => {
  part(document, 'main').replaceChildren();
  Object.assign(part(document, '#notice'), {
    textContent: 'The connection has ended. Reload to try again.',
    hidden: false,
  });
};
