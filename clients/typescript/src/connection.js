// JSON-RPC with a `tabhand mcp` of our own. The MCP SDK would bring its server's dependencies to every `npx tabhand`.

import { spawn } from 'node:child_process';

import { TabhandError } from './reply.js';

const EXIT_MS = 60_000;
const WRONG_USAGE = 2;
const LOG_TAIL = 1000;

/** The server ends when its input closes, so it cannot outlive us. */
export class Connection {
  #child;
  #exited;
  #nextId = 0;
  /** @type {Map<number, { resolve: (result: any) => void, reject: (error: unknown) => void }>} */
  #waiting = new Map();
  /** @type {TabhandError | undefined} */
  #ended;

  /**
   * @param {string} program
   * @param {string[]} flags
   * @param {Record<string, string>} env
   */
  constructor(program, flags, env) {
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
      const lines = text.split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      lines.forEach((line) => this.#receive(line));
    });
    this.#child.on('error', (error) => {
      this.#ended ??= new TabhandError('browser', `${program} could not be started: ${error.message}. Check the path.`);
    });
    this.#exited = new Promise((resolve) => this.#child.on('close', resolve)).then((code) => {
      const message = `tabhand ended with code ${code}. ${log.trim() || 'Start a new Browser.'}`;
      this.#ended ??= new TabhandError(code === WRONG_USAGE ? 'argument' : 'browser', message);
      this.#waiting.forEach(({ reject }) => reject(this.#ended));
    });
  }

  /** @returns {boolean} */
  get isOpen() {
    return !this.#ended;
  }

  /**
   * @param {string} method
   * @param {object} params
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
    this.#write({ id, method, params });
    signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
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

  /** @returns {Promise<void>} When the server and its browser have ended. */
  async close() {
    this.#ended ??= new TabhandError('browser', 'this browser is closed. Start a new one.');
    this.#child.stdin.end();
    const limit = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_MS);
    await this.#exited;
    clearTimeout(limit);
  }

  /** @type {(line: string) => void} */
  #receive = (line) => {
    try {
      const { id, result, error } = JSON.parse(line);
      if (error) this.#waiting.get(id)?.reject(new TabhandError('argument', error.message));
      else this.#waiting.get(id)?.resolve(result);
    } catch {
      this.#child.kill('SIGKILL');
    }
  };

  /** @type {(message: object) => void} */
  #write = (message) => {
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
