// JSON-RPC with a `tabhand mcp` of our own. The MCP SDK would bring its server's dependencies to every `npx tabhand`.

import { spawn } from 'node:child_process';

import { COMMAND, cutOff, encoded, SILENCE_SECONDS, TASK, tell } from './link.js';
import { TabhandError } from './reply.js';

const EXIT_MS = 60_000;
const WRONG_USAGE = 2;
const LOG_TAIL = 1000;

/** The server ends when its input closes, so it cannot outlive us. */
export class Connection {
  #ask;
  #child;
  #exited;
  #nextId = 0;
  #silentSeconds = 0;
  /** @type {Map<number, { resolve: (result: any) => void, reject: (error: unknown) => void, task: unknown, progress?: import('./link.js').Progress }>} */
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
   * @param {import('./link.js').Progress} [progress]
   * @returns {Promise<any>}
   */
  async request(method, params, signal, progress) {
    signal?.throwIfAborted();
    if (this.#ended) throw this.#ended;
    const id = this.#nextId++;
    const cancel = () => {
      this.notify('notifications/cancelled', { requestId: id });
      this.#waiting.get(id)?.reject(signal?.reason);
    };
    const task = method === 'tools/call' || method === COMMAND ? params._meta[TASK] : undefined;
    this.#write({ id, method, params: { ...params, _meta: { ...params._meta, progressToken: id } } });
    signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject, task, progress }));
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
      else if (method === 'notifications/progress') tell(this.#waiting.get(params.progressToken)?.progress, params);
      else if (error) this.#waiting.get(id)?.reject(new TabhandError('argument', error.message));
      else this.#waiting.get(id)?.resolve(result);
    } catch {
      this.#child.kill('SIGKILL');
    }
  };

  /** @type {(message: object) => void} */
  #write = (message) => void this.#child.stdin.write(`${encoded(message)}\n`);
}
