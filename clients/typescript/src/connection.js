// JSON-RPC with a `tabhand mcp` of our own. The MCP SDK would bring its server's dependencies to every `npx tabhand`.

import { spawn } from 'node:child_process';

import { TabhandError } from './reply.js';

export const COMMAND = 'tabhand/command';
const EXIT_MS = 60_000;
const WRONG_USAGE = 2;
const LOG_TAIL = 1000;
// A server that works tells its progress every two seconds.
const SILENCE_SECONDS = 20;
// The server cannot read, and so cannot answer, a line that nests much deeper.
const MAX_DEPTH = 100;

/** @param {unknown} value @param {number} room @returns {boolean} */
function isTooDeep(value, room) {
  const inner = typeof value === 'object' && value ? Object.values(value) : [];
  return room < 0 || inner.some((each) => isTooDeep(each, room - 1));
}

/** @param {TabhandError} why @returns {TabhandError} */
function cutOff(why) {
  const error = new TabhandError(why.kind, `the call was cut off, done or not: ${why.message}`);
  error.outcome = 'partly_done';
  return error;
}

/** The server ends when its input closes, so it cannot outlive us. */
export class Connection {
  #ask;
  #child;
  #exited;
  #nextId = 0;
  #silentSeconds = 0;
  /** @type {Map<number, { resolve: (result: any) => void, reject: (error: unknown) => void, task: unknown }>} */
  #waiting = new Map();
  /** @type {TabhandError | undefined} */
  #ended;

  /**
   * @param {string} program
   * @param {string[]} flags
   * @param {Record<string, string>} env
   * @param {(params: any) => Promise<object>} ask Answers an elicitation.
   */
  constructor(program, flags, env, ask) {
    this.#ask = ask;
    this.#child = spawn(program, flags, { env: { ...process.env, ...env }, windowsHide: true });
    let [log, partial] = ['', ''];
    // If the server is gone, every call fails below with the reason.
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      log = (log + text).slice(-LOG_TAIL);
      process.stderr.write(text);
    });
    // `readline` would also split at U+2028, which a page's text may hold.
    this.#child.stdout.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      this.#silentSeconds = 0;
      const lines = text.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      lines.forEach((line) => this.#receive(line));
    });
    this.#child.on('error', (error) => {
      this.#ended ??= new TabhandError('browser', `${program} could not be started: ${error.message}. Check the path.`);
    });
    const watch = setInterval(this.#watch, 1000).unref();
    this.#exited = new Promise((resolve) => this.#child.on('close', resolve)).then((code) => {
      const message = `tabhand ended with code ${code}. ${log.trim() || 'Start a new Browser.'}`;
      const ended = (this.#ended ??= new TabhandError(code === WRONG_USAGE ? 'argument' : 'browser', message));
      clearInterval(watch);
      this.#waiting.forEach(({ reject, task }) => reject(task === undefined ? ended : cutOff(ended)));
    });
  }

  /** @returns {boolean} */
  get isOpen() {
    return !this.#ended;
  }

  /**
   * @param {string} method
   * @param {Record<string, any>} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    signal?.throwIfAborted();
    if (this.#ended) throw this.#ended;
    const id = this.#nextId++;
    const cancel = () => {
      this.notify('notifications/cancelled', { requestId: id });
      this.#waiting.get(id)?.reject(signal?.reason);
    };
    const task = method === 'tools/call' || method === COMMAND ? params._meta['tabhand/task'] : undefined;
    this.#write({ id, method, params: { ...params, _meta: { ...params._meta, progressToken: id } } });
    signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject, task }));
    } finally {
      this.#waiting.delete(id);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {void}
   */
  notify(method, params) {
    this.#write({ method, params });
  }

  /** @param {string} name A task's. @returns {void} */
  cancelCalls(name) {
    for (const [id, { reject, task }] of this.#waiting) {
      if (task !== name) continue;
      this.notify('notifications/cancelled', { requestId: id });
      reject(cutOff(new TabhandError('argument', 'this task was closed. Make a new one.')));
    }
  }

  /** @returns {Promise<void>} When the server and its browser have ended. */
  async close() {
    this.#ended ??= new TabhandError('browser', 'this browser is closed. Start a new one.');
    this.#child.stdin.end();
    const limit = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_MS);
    await this.#exited;
    clearTimeout(limit);
  }

  /** Seconds are counted, not read from a clock, so that a machine's sleep is no silence. @type {() => void} */
  #watch = () => {
    this.#silentSeconds = this.#waiting.size > 0 && this.isOpen ? this.#silentSeconds + 1 : 0;
    if (this.#silentSeconds <= SILENCE_SECONDS) return;
    this.#ended = new TabhandError('timeout', 'tabhand stopped answering, and was ended. Start a new Browser.');
    this.#child.kill('SIGKILL');
  };

  /** @type {(line: string) => void} */
  #receive = (line) => {
    try {
      const { id, method, params, result, error } = JSON.parse(line);
      if (method === 'elicitation/create') void this.#ask(params).then((answer) => this.#write({ id, result: answer }));
      else if (error) this.#waiting.get(id)?.reject(new TabhandError('argument', error.message));
      else this.#waiting.get(id)?.resolve(result);
    } catch {
      this.#child.kill('SIGKILL');
    }
  };

  /** @type {(message: object) => void} */
  #write = (message) => {
    if (isTooDeep(message, MAX_DEPTH)) {
      throw new TabhandError('argument', `an argument nests more than ${MAX_DEPTH} deep. Give a flatter one.`);
    }
    const line = JSON.stringify({ jsonrpc: '2.0', ...message }, (key, value) => {
      // The server could not answer a line with half an emoji, and NaN would be sent as a value that is left out.
      if (Number.isNaN(value) || /\p{Surrogate}/u.test(typeof value === 'string' ? `${key} ${value}` : key)) {
        throw new TabhandError('argument', `${JSON.stringify(key)} is NaN, or holds half of a surrogate pair.`);
      }
      return value;
    });
    this.#child.stdin.write(`${line}\n`);
  };
}
