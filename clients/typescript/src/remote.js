// MCP over HTTP with a running server, in the protocol that has no sessions.
// A request is sent again only where the answer proves that nothing of it was done.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rename, writeFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { text as whole } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

import { CLOSE, COMMAND, cutOff, encoded, LOCAL_FILES, SILENCE_SECONDS, TASK, tell } from './link.js';
import { readResult, TabhandError } from './reply.js';

const VERSION = '2026-07-28';
const HELLO = {
  'io.modelcontextprotocol/protocolVersion': VERSION,
  'io.modelcontextprotocol/clientInfo': { name: 'tabhand-node', version: '1' },
  'io.modelcontextprotocol/clientCapabilities': {},
};
// Longer than a restart takes.
const RETRY_MS = 30_000;
/** A task that is not closed only expires later. */
const CLOSE_MS = 2000;
const PAUSE_MS = 250;
const SAVES = ['save_state', 'save_pdf', 'save_har'];

/** @typedef {import('./link.js').Progress} Progress */
/** @typedef {Record<string, any>} Json */
/** Each call has a connection of its own, so only `last` keeps their order. @typedef {{ id: string, last: Promise<unknown>, closing: AbortController }} Known */

/** The server has done nothing of the request. */
class NotBegun extends TabhandError {}

const isCall = (/** @type {string} */ method) => method === 'tools/call' || method === COMMAND;

/** @param {number} status @param {string} text @returns {TabhandError} */
function refusal(status, text) {
  const said = `the server answered HTTP ${status}. ${text.startsWith('<') ? '' : text.slice(0, 300)}`.trim();
  if (status === 503) return new NotBegun('browser', `not done: ${said}`);
  if (status >= 500) return cutOff(new TabhandError('browser', said));
  if (status === 413) {
    return new TabhandError(
      'limit',
      'not done: the request is too large. Have the operator raise mcp.max_file_megabytes.',
    );
  }
  return new TabhandError(status === 401 || status === 403 ? 'forbidden' : 'argument', `not done: ${said}`);
}

/** @param {http.IncomingMessage} response @returns {AsyncGenerator<Json>} */
async function* messagesOf(response) {
  const [kind, status] = [response.headers['content-type'] ?? '', response.statusCode ?? 0];
  if (kind.startsWith('application/json') && status < 500) return yield JSON.parse(await whole(response));
  if (!kind.startsWith('text/event-stream')) throw refusal(status, await whole(response));
  let partial = '';
  for await (const text of response.setEncoding('utf8')) {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop();
    for (const line of lines) if (line.startsWith('data:') && line.slice(5).trim()) yield JSON.parse(line.slice(5));
  }
}

/** @param {string} path @returns {Promise<{ name: string, blob: string }>} */
async function packed(path) {
  const blob = await readFile(path, 'base64').catch((error) => {
    throw new TabhandError('file', `not done: ${path} cannot be read: ${error.code}.`);
  });
  return { name: basename(path), blob };
}

/** Only its owner can read the file, and a failure leaves the old one whole. @param {string} path @param {string} blob */
async function write(path, blob) {
  const part = `${path}.${randomUUID().slice(0, 8)}`;
  try {
    await writeFile(part, blob, { encoding: 'base64', mode: 0o600 });
    await rename(part, path);
  } catch (error) {
    throw new TabhandError('file', `${path} cannot be written: ${/** @type {Json} */ (error).code}.`);
  }
}

export class Remote {
  #url;
  #token;
  #hasAnswered = false;
  /** @type {Map<string, Known>} */
  #tasks = new Map();
  isOpen = true;

  /** @param {string} url @param {string} [token] */
  constructor(url, token = '') {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new TabhandError('argument', "the server's address must be a URL such as http://localhost:8931/mcp.");
    }
    if (/[^ -~]/.test(token.trim())) throw new TabhandError('argument', 'a token has only printable ASCII characters.');
    this.#url = new URL(url);
    this.#token = token.trim();
    this.#url.pathname = this.#url.pathname.replace(/\/+$/, '') || '/mcp';
  }

  /** @param {string} method @param {Json} params @param {AbortSignal} [signal] @param {Progress} [progress] @returns {Promise<any>} */
  async request(method, params, signal, progress) {
    if (!this.isOpen) throw new TabhandError('browser', 'this browser is closed. Start a new one.');
    const name = params._meta?.[TASK] ?? '';
    const task = this.#tasks.get(name) ?? { id: '', last: Promise.resolve(), closing: new AbortController() };
    if (method === CLOSE) this.#tasks.delete(name);
    else this.#tasks.set(name, task);
    const stop = AbortSignal.any([...(signal ? [signal] : []), ...(isCall(method) ? [task.closing.signal] : [])]);
    stop.throwIfAborted();
    const work = task.last.then(() => this.#carry(task, method, params, stop, progress));
    task.last = work.catch(() => {});
    return new Promise((resolve, reject) => {
      const abort = () => reject(stop.reason);
      stop.addEventListener('abort', abort);
      work.then(resolve, reject).finally(() => stop.removeEventListener('abort', abort));
    });
  }

  /** @param {string} name A task's. @returns {void} */
  cancelCalls(name) {
    this.#tasks.get(name)?.closing.abort(cutOff(new TabhandError('argument', 'this task was closed. Make a new one.')));
  }

  /** @returns {Promise<void>} When this client's tasks have ended. The server goes on. */
  async close() {
    const names = [...this.#tasks.keys()];
    names.forEach((name) => this.cancelCalls(name));
    const endings = names.map((name) => this.request(CLOSE, { _meta: { [TASK]: name } }));
    this.isOpen = false;
    await Promise.allSettled(endings);
  }

  /**
   * One call, with its files both ways.
   * @param {Known} task @param {string} method @param {Json} params @param {AbortSignal} stop @param {Progress} [progress]
   * @returns {Promise<Json>}
   */
  async #carry(task, method, params, stop, progress) {
    if (method === CLOSE && !task.id) return {};
    const [name, given] = [method === COMMAND ? params.name : '', params.arguments];
    if (params._meta?.[LOCAL_FILES]) {
      const [holder, paths] = [given.input ?? given, /** @type {string[]} */ ([])];
      for (const path of holder.paths) {
        const sent = await this.#insist(task, COMMAND, { name: 'send_file', arguments: await packed(path) }, stop);
        paths.push(readResult(sent).text);
      }
      holder.paths = paths;
    }
    const sent = name === 'load_state' ? await packed(given.file) : SAVES.includes(name) ? {} : given;
    const result = await this.#insist(task, method, { ...params, arguments: sent }, stop, progress);
    const facts = result.structuredContent ?? {};
    if (SAVES.includes(name) && !facts.error) {
      await write(given.file, facts.data.blob);
      delete facts.data.blob;
    }
    await this.#fetchDownloads(result.content ?? [], facts.error ?? facts, stop);
    return result;
  }

  /** @param {Json[]} content @param {Json} facts @param {AbortSignal} stop @returns {Promise<void>} */
  async #fetchDownloads(content, facts, stop) {
    const links = content.filter(({ type }) => type === 'resource_link').slice(0, facts.downloads?.length ?? 0);
    facts.downloads = [];
    for (const { uri, name } of links) {
      try {
        const { contents } = await this.#post('resources/read', { uri }, '', stop);
        const path = join(await mkdtemp(join(tmpdir(), 'tabhand-fetched-')), basename(name));
        await write(path, contents[0].blob);
        facts.downloads.push(path);
      } catch (error) {
        const note = `the download ${JSON.stringify(name)} stays on the server: ${/** @type {Error} */ (error).message}`;
        facts['message' in facts ? 'message' : 'text'] += `\n${note}`;
        facts.notes?.push(note);
      }
    }
  }

  /**
   * @param {Known} task @param {string} method @param {Json} params @param {AbortSignal} stop @param {Progress} [progress]
   * @returns {Promise<any>}
   */
  async #insist(task, method, params, stop, progress) {
    const patience = method === CLOSE ? CLOSE_MS : RETRY_MS;
    for (const limit = Date.now() + (this.#hasAnswered ? patience : 0); ; await sleep(PAUSE_MS)) {
      try {
        const result = await this.#post(method, params, task.id, stop, progress);
        const { [TASK]: id = task.id, 'tabhand/error': failure = {} } = result._meta ?? {};
        [this.#hasAnswered, task.id] = [true, id];
        // A full server has let the call wait already, and its caller decides.
        const isElsewhere = 'retry_after' in failure && failure.outcome === 'not_done' && failure.kind !== 'limit';
        if (!isElsewhere || Date.now() >= limit) return result;
      } catch (error) {
        // Opening or closing a task twice does no harm.
        const isHarmless = error instanceof TabhandError && error.outcome === 'partly_done' && !isCall(method);
        if (!(error instanceof NotBegun || isHarmless) || Date.now() >= limit) throw error;
      }
    }
  }

  /**
   * @param {string} method @param {Json} params @param {string} task @param {AbortSignal} signal @param {Progress} [progress]
   * @returns {Promise<Json>}
   */
  async #post(method, params, task, signal, progress) {
    signal.throwIfAborted();
    const _meta = { ...HELLO, 'tabhand/facts': true, progressToken: 1, ...(task && { [TASK]: task }) };
    const body = encoded({ id: 1, method, params: { ...params, _meta } });
    const name = String(params.uri ?? (method === 'tools/call' ? params.name : ''));
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': VERSION,
      'mcp-method': method,
      ...(name && { 'mcp-name': /[^ -~]/.test(name) ? `=?base64?${Buffer.from(name).toString('base64')}?=` : name }),
      ...(task && { 'mcp-param-task': task }),
      ...(this.#token && { authorization: `Bearer ${this.#token}` }),
    };
    // A connection that is kept may be dead, and a request on it could not be told from one that was cut off.
    const isSecure = this.#url.protocol === 'https:';
    const options = { method: 'POST', headers, signal, agent: false, timeout: SILENCE_SECONDS * 1000 };
    const request = (isSecure ? https : http).request(this.#url, options);
    let isSent = false;
    request.on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', () => (isSent = true)));
    request.on('timeout', () => request.destroy(new Error('it fell silent'))).on('error', () => {});
    try {
      const [response] = await once(request.end(body), 'response');
      for await (const { method, params, result, error } of messagesOf(response)) {
        if (method === 'notifications/progress') tell(progress, params);
        if (error) throw new TabhandError(error.data?.kind ?? 'argument', error.message);
        if (result) return result;
      }
      throw new Error('it gave no answer');
    } catch (error) {
      if (error instanceof TabhandError) throw error;
      const why = /** @type {Json} */ (error).code ?? /** @type {Error} */ (error).message;
      if (!isSent) throw new NotBegun('browser', `not done: ${this.#url.host} cannot be reached: ${why}.`);
      throw cutOff(new TabhandError('browser', `the connection to the server ended (${why}).`));
    } finally {
      request.destroy();
    }
  }
}
