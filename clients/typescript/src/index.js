// A browser and its tasks.

import { resolve } from 'node:path';

import { COMMAND, Connection } from './connection.js';
import { installedProgram } from './program.js';
import { readResult, TabhandError } from './reply.js';
import { Tools } from './tools.js';

export { TabhandError };

/** @typedef {import('./reply.js').Reply} Reply */
/** @typedef {import('./reply.js').Ref} Ref */
/** @typedef {import('./tools.js').ErrorKind} ErrorKind */
/** @typedef {{ signal?: AbortSignal }} Stoppable */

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
 * @property {(question: Question) => Approval | Promise<Approval>} [approve] Puts each write to a person, with `policy.writes` set to `ask`.
 */

/**
 * The writes of one action. Secrets are masked, and all their texts come from the page.
 * @typedef {object} Question
 * @property {string} action What the agent did.
 * @property {{ method: string, site: string, path: string, fields: [string, string][], isCut: boolean }[]} writes
 * @property {string} text The same as lines, in which all page text is quoted.
 */
/** @typedef {'once' | 'always' | 'no'} Approval */

/** @param {any} params Those of an elicitation. @param {BrowserOptions['approve']} approve @returns {Promise<object>} */
async function answer({ message, _meta }, approve) {
  try {
    const { action, writes } = _meta['tabhand/question'];
    const named = writes.map((/** @type {any} */ { is_cut: isCut, ...rest }) => ({ ...rest, isCut }));
    const said = await approve?.({ action, writes: named, text: message });
    return { action: 'accept', content: { answer: said === 'once' || said === 'always' ? said : 'no' } };
  } catch (error) {
    console.error(error);
    return { action: 'decline' };
  }
}

const SETTINGS = 'TABHAND_CLIENT_SETTINGS';
const HELLO = { protocolVersion: '2025-06-18', clientInfo: { name: 'tabhand-node', version: '1' } };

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
  static async start({ settings = {}, config, profile, env = {}, program = installedProgram(), approve } = {}) {
    const flags = Object.entries({ config, profile }).flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
    // Other users can read a command's arguments, and a setting may hold a password.
    const pairs = Object.entries(settings).map(([key, it]) => [key, typeof it === 'string' ? it : JSON.stringify(it)]);
    const variables = { ...env, [SETTINGS]: JSON.stringify(pairs) };
    const connection = new Connection(program, ['mcp', `--settings-from=${SETTINGS}`, ...flags], variables, (params) =>
      answer(params, approve),
    );
    await connection.request('initialize', { ...HELLO, capabilities: approve ? { elicitation: {} } : {} });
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
  call(tool, args = {}, signal) {
    return this.#send('tools/call', tool, args, signal);
  }

  /**
   * Saves cookies, local storage and IndexedDB, in Playwright's storage-state format.
   * @param {string} file
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  saveState(file, { signal } = {}) {
    return this.#send(COMMAND, 'save_state', { file: resolve(file) }, signal);
  }

  /**
   * Adds saved logins to the task. `data.not_loaded` names the cookies that the browser did not keep.
   * @param {string} file
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  loadState(file, { signal } = {}) {
    return this.#send(COMMAND, 'load_state', { file: resolve(file) }, signal);
  }

  /**
   * Saves the page as it would be printed, or the PDF that the tab shows.
   * @param {string} file
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  savePdf(file, { signal } = {}) {
    return this.#send(COMMAND, 'save_pdf', { file: resolve(file) }, signal);
  }

  /**
   * Saves the task's requests as an HTTP Archive, with credentials masked.
   * @param {string} file
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  saveHar(file, { signal } = {}) {
    return this.#send(COMMAND, 'save_har', { file: resolve(file) }, signal);
  }

  /**
   * The reply's text is the most durable locator of the element.
   * @param {string} ref
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  locator(ref, { signal } = {}) {
    return this.#send(COMMAND, 'locator', { ref }, signal);
  }

  /**
   * Says which rules decided an element's line, its name and its identity.
   * @param {string} ref
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  explain(ref, { signal } = {}) {
    return this.#send(COMMAND, 'explain', { ref }, signal);
  }

  /**
   * Records every action from now on as a flow. A file is written after each step; `force` replaces one.
   * @param {string} [file]
   * @param {Stoppable & { force?: boolean }} [options]
   * @returns {Promise<Reply>}
   */
  startRecording(file, { force, signal } = {}) {
    return this.#send(COMMAND, 'start_recording', { file: file && resolve(file), force }, signal);
  }

  /**
   * Ends the recording. The reply's text is the flow.
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  stopRecording({ signal } = {}) {
    return this.#send(COMMAND, 'stop_recording', {}, signal);
  }

  /**
   * Replays a flow in this task. A step waits `patience` seconds for its element; the default is 5.
   * @param {string} file
   * @param {Record<string, string>} [variables]
   * @param {Stoppable & { patience?: number }} [options]
   * @returns {Promise<Reply>}
   */
  runFlow(file, variables = {}, { patience, signal } = {}) {
    return this.#send(COMMAND, 'run_flow', { file: resolve(file), variables, patience }, signal);
  }

  /**
   * @param {string} method
   * @param {string} name
   * @param {unknown} args
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  async #send(method, name, args, signal) {
    if (this.#isClosed) throw new TabhandError('argument', 'this task is closed. Make a new one.');
    if (typeof args !== 'object' || Array.isArray(args)) {
      throw new TabhandError('argument', 'not done: the arguments are not a JSON object. Call it again with one.');
    }
    const params = { name, arguments: args, _meta: this.#meta };
    return readResult(await this.#connection.request(method, params, signal));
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
