// A browser and its tasks.

import { Connection } from './connection.js';
import { installedProgram } from './program.js';
import { readResult, TabhandError } from './reply.js';
import { Tools } from './tools.js';

export { TabhandError };

/** @typedef {import('./reply.js').Reply} Reply */
/** @typedef {import('./reply.js').Ref} Ref */
/** @typedef {import('./tools.js').ErrorKind} ErrorKind */

/**
 * A tool as a model is told of it.
 * @typedef {object} ToolSpec
 * @property {string} name
 * @property {string} description
 * @property {{ type: 'object', properties: Record<string, object>, required?: string[] }} parameters
 */

/**
 * @typedef {object} BrowserOptions
 * @property {Record<string, string | number | boolean | string[]>} [settings] Overrides of the config, such as `{ viewport: '800x600' }`.
 * @property {string} [config] A file to read in place of `tabhand.toml`.
 * @property {string} [profile] A profile of the config.
 * @property {Record<string, string>} [env] Adds to this process's environment.
 * @property {string} [program] Another `tabhand` binary than this package's.
 */

const SETTINGS = 'TABHAND_CLIENT_SETTINGS';
const HELLO = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'tabhand-node', version: '1' } };

/** A browser on the configured backend, shared by any number of tasks. */
export class Browser {
  #connection;
  #tools;
  #count = 0;

  /**
   * Use {@link Browser.start}.
   * @param {Connection} connection
   * @param {ToolSpec[]} tools
   */
  constructor(connection, tools) {
    this.#connection = connection;
    this.#tools = tools;
  }

  /**
   * Starts tabhand, and throws a {@link TabhandError} if the config is wrong.
   * @param {BrowserOptions} [options]
   * @returns {Promise<Browser>}
   */
  static async start({ settings = {}, config, profile, env = {}, program = installedProgram() } = {}) {
    const flags = Object.entries({ config, profile }).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
    // Other users can read a command's arguments, and a setting may hold a password.
    const pairs = Object.entries(settings).map(([key, it]) => [key, typeof it === 'string' ? it : JSON.stringify(it)]);
    const variables = { ...env, [SETTINGS]: JSON.stringify(pairs) };
    const connection = new Connection(program, ['mcp', `--settings-from=${SETTINGS}`, ...flags], variables);
    await connection.request('initialize', HELLO);
    connection.notify('notifications/initialized', {});
    /** @type {{ tools: { name: string, description: string, inputSchema: ToolSpec['parameters'] }[] }} */
    const { tools } = await connection.request('tools/list', {});
    const specs = tools.map(({ name, description, inputSchema: parameters }) => {
      // A conversation has its one task, so the model need not read about others.
      delete parameters.properties.task_id;
      return { name, description, parameters };
    });
    return new Browser(connection, specs);
  }

  /** @returns {Task} A new task. */
  task() {
    // The server has begun to open the default task, so that is the first.
    return new Task(this.#connection, this.#count++ ? String(this.#count) : '', this.#tools);
  }

  /** @returns {Promise<void>} When the browser has ended, and paid sessions are released. */
  close() {
    return this.#connection.close();
  }

  /** @returns {Promise<void>} */
  [Symbol.asyncDispose]() {
    return this.close();
  }
}

/** Cookies, storage, tabs and refs of its own. Keep one for a whole conversation. */
export class Task extends Tools {
  #connection;
  #meta;
  #isClosed = false;

  /**
   * Use {@link Browser.task}.
   * @param {Connection} connection
   * @param {string} name
   * @param {ToolSpec[]} tools
   */
  constructor(connection, name, tools) {
    super((tool, args, signal) => this.call(tool, args, signal));
    this.#connection = connection;
    this.#meta = { 'tabhand/task': name, 'tabhand/facts': true };
    /** The tools that the config offers, to tell a model of. */
    this.tools = tools;
  }

  /**
   * Runs a tool by its name, as a model would. Aborting stops its work.
   * @param {string} tool
   * @param {unknown} [args]
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async call(tool, args = {}, signal) {
    if (this.#isClosed) throw new TabhandError('argument', 'this task is closed. Make a new one.');
    if (typeof args !== 'object' || Array.isArray(args)) {
      throw new TabhandError('argument', 'not done: the arguments are not a JSON object. Call it again with one.');
    }
    const params = { name: tool, arguments: args, _meta: this.#meta };
    return readResult(await this.#connection.request('tools/call', params, signal));
  }

  /** @returns {Promise<void>} When its calls are stopped, its tabs closed, and its logins forgotten. */
  async close() {
    this.#isClosed = true;
    this.#connection.cancelCalls(this.#meta['tabhand/task']);
    if (this.#connection.isOpen) await this.#connection.request('tabhand/close_task', { _meta: this.#meta });
  }

  /** @returns {Promise<void>} */
  [Symbol.asyncDispose]() {
    return this.close();
  }
}
