// A browser.

import { readFile } from 'node:fs/promises';

import { Connection } from './connection.js';
import { OPEN, TASK } from './link.js';
import { installedProgram } from './program.js';
import { Remote } from './remote.js';
import { readResult, TabhandError } from './reply.js';
import { Task } from './task.js';

export { TabhandError, Task };

/** @typedef {import('./reply.js').Reply} Reply */
/** @typedef {import('./reply.js').Ref} Ref */
/** @typedef {import('./tools.js').ErrorKind} ErrorKind */
/** @typedef {import('./reply.js').ToolSpec} ToolSpec */
/** @typedef {import('./link.js').Link} Link */
/** @typedef {Record<string, string | number | boolean | string[]>} Settings */

/**
 * @typedef {object} TaskOptions
 * @property {Settings} [settings] Its own, such as `{ locale: 'de-DE' }`. They can narrow the browser's policy, and never widen it.
 * @property {Record<string, { value: string, origins: string[], totp?: boolean }>} [secrets] What the agent types as `{{name}}`, and never sees.
 * @property {string} [state] A file of saved logins.
 * @property {(line: string) => unknown} [progress] Gets a line every two seconds of a long call.
 */

/**
 * @typedef {object} BrowserOptions
 * @property {Settings} [settings] Overrides of the config, such as `{ viewport: '800x600' }`.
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

/** @param {Settings} settings @returns {[string, string][]} */
const written = (settings) =>
  Object.entries(settings).map(([key, it]) => [key, typeof it === 'string' ? it : JSON.stringify(it)]);

/** @param {Link} link @returns {Promise<ToolSpec[]>} */
async function toolsOf(link) {
  /** @type {{ tools: { name: string, description: string, inputSchema: ToolSpec['parameters'] }[] }} */
  const { tools } = await link.request('tools/list', {});
  return tools.map(({ name, description, inputSchema: parameters }) => {
    // A conversation has its one task, so the model need not read about others.
    delete parameters.properties.task_id;
    return { name, description: description.split(' Each task_id')[0], parameters };
  });
}

/** @param {string} file @returns {Promise<unknown>} */
async function readState(file) {
  try {
    return JSON.parse(new TextDecoder().decode(await readFile(file))) ?? {};
  } catch (error) {
    const why = /** @type {{ code?: string }} */ (error).code ?? 'it is not JSON';
    throw new TabhandError('file', `${file} cannot be read: ${why}. Write one with saveState.`);
  }
}

/** A browser on the configured backend, shared by any number of tasks. */
export class Browser {
  #link;
  #tools;
  #count = 0;

  /**
   * Use {@link Browser.start} or {@link Browser.connect}.
   * @param {Link} link
   * @param {ToolSpec[]} tools
   */
  constructor(link, tools) {
    this.#link = link;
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
    const variables = { ...env, [SETTINGS]: JSON.stringify(written(settings)) };
    const connection = new Connection(program, ['mcp', `--settings-from=${SETTINGS}`, ...flags], variables, (params) =>
      answer(params, approve),
    );
    await connection.request('initialize', { ...HELLO, capabilities: approve ? { elicitation: {} } : {} });
    connection.notify('notifications/initialized', {});
    return new Browser(connection, await toolsOf(connection));
  }

  /**
   * A client of a running `tabhand mcp --http`. It never sends an action twice: a call that a restart cuts off is `partly_done`.
   * @param {string} url Such as `http://localhost:8931/mcp`.
   * @param {string} [token]
   * @returns {Promise<Browser>}
   */
  static async connect(url, token) {
    const remote = new Remote(url, token);
    return new Browser(remote, await toolsOf(remote));
  }

  /**
   * A new task. If its options are wrong, its calls say so.
   * @param {TaskOptions} [options]
   * @returns {Task}
   */
  task({ settings, secrets, state, progress } = {}) {
    const needsOpening = Boolean(settings || secrets || state !== undefined) || this.#link instanceof Remote;
    // The server has begun to open the default task, so that is the first.
    const name = this.#count++ || needsOpening ? String(this.#count) : '';
    const open = async () => {
      const logins = state === undefined ? null : await readState(state);
      const options = { settings: Object.fromEntries(written(settings ?? {})), secrets, state: logins };
      readResult(await this.#link.request(OPEN, { ...options, _meta: { [TASK]: name, 'tabhand/facts': true } }));
    };
    const opened = needsOpening ? open() : undefined;
    opened?.catch(() => {});
    return new Task(this.#link, name, this.#tools, opened, progress);
  }

  /** @returns {Promise<void>} When the browser has ended, and paid sessions are released. Of a server that it connected to, only its own tasks end. */
  close() {
    return this.#link.close();
  }

  /** @returns {Promise<void>} */
  [Symbol.asyncDispose]() {
    return this.close();
  }
}
