// A task.

import { resolve } from 'node:path';

import { CLOSE, COMMAND, LOCAL_FILES, TASK } from './link.js';
import { readResult, TabhandError } from './reply.js';
import { Tools } from './tools.js';

/** @typedef {import('./reply.js').Reply} Reply */
/** @typedef {import('./reply.js').ToolSpec} ToolSpec */
/** @typedef {{ signal?: AbortSignal }} Stoppable */

/** Cookies, storage, tabs and refs of its own. Keep one for a whole conversation. */
export class Task extends Tools {
  #link;
  #meta;
  #opened;
  #progress;
  #isClosed = false;

  /**
   * Use `browser.task()`.
   * @param {import('./link.js').Link} link
   * @param {string} name
   * @param {ToolSpec[]} tools
   * @param {Promise<unknown> | undefined} opened
   * @param {import('./link.js').Progress | undefined} progress
   */
  constructor(link, name, tools, opened, progress) {
    super((tool, args, signal) => this.call(tool, args, signal));
    this.#link = link;
    this.#opened = opened;
    this.#progress = progress;
    this.#meta = { [TASK]: name, 'tabhand/facts': true };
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
   * Gives files of this program's machine to a file input or a drop zone.
   * @param {string} ref
   * @param {string | string[]} paths
   * @param {Stoppable} [options]
   * @returns {Promise<Reply>}
   */
  upload(ref, paths, { signal } = {}) {
    return this.#send(
      'tools/call',
      'browser_upload',
      { ref, paths: [paths].flat().map((it) => resolve(it)) },
      signal,
      true,
    );
  }

  /**
   * Whether the page has this ref now, or anything that this locator matches.
   * @param {string} ref
   * @param {Stoppable} [options]
   * @returns {Promise<boolean>}
   */
  async exists(ref, { signal } = {}) {
    return /** @type {boolean} */ ((await this.#send(COMMAND, 'exists', { ref }, signal)).data);
  }

  /**
   * What a person reads in an element, on one line.
   * @param {string} ref
   * @param {Stoppable} [options]
   * @returns {Promise<string>}
   */
  async text(ref, { signal } = {}) {
    return /** @type {string} */ ((await this.#send(COMMAND, 'text', { ref }, signal)).data);
  }

  /**
   * A field's text, or whether it is checked. A password or a secret gives null.
   * @param {string} ref
   * @param {Stoppable} [options]
   * @returns {Promise<string | boolean | null>}
   */
  async value(ref, { signal } = {}) {
    return /** @type {string | boolean | null} */ ((await this.#send(COMMAND, 'value', { ref }, signal)).data);
  }

  /**
   * The refs of all that a locator matches, in the page's order.
   * @param {string} locator
   * @param {Stoppable} [options]
   * @returns {Promise<string[]>}
   */
  async all(locator, { signal } = {}) {
    return /** @type {string[]} */ ((await this.#send(COMMAND, 'all', { ref: locator }, signal)).data);
  }

  /**
   * For the drivers of the vendors' toolsets, whose file policy or grant has passed any paths.
   * @internal
   * @param {{ vendor: string, name: string, input: Record<string, any> }} member
   * @param {AbortSignal} [signal]
   * @returns {Promise<Reply>}
   */
  member(member, signal) {
    return this.#send(COMMAND, 'member', member, signal, member.input.paths?.length > 0);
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
   * @param {boolean} [isLocal]
   * @returns {Promise<Reply>}
   */
  async #send(method, name, args, signal, isLocal = false) {
    // If its options were refused, it must not go on without them.
    if (this.#opened) await this.#opened;
    if (this.#isClosed) throw new TabhandError('argument', 'this task is closed. Make a new one.');
    if (typeof args !== 'object' || Array.isArray(args)) {
      throw new TabhandError('argument', 'not done: the arguments are not a JSON object. Call it again with one.');
    }
    const params = { name, arguments: args, _meta: { ...this.#meta, [LOCAL_FILES]: isLocal } };
    return readResult(await this.#link.request(method, params, signal, this.#progress));
  }

  /** @returns {Promise<void>} When its calls are stopped, its tabs closed, and its logins forgotten. */
  async close() {
    this.#isClosed = true;
    await this.#opened?.catch(() => {});
    this.#link.cancelCalls(this.#meta[TASK]);
    if (this.#link.isOpen) await this.#link.request(CLOSE, { _meta: this.#meta });
  }

  /** @returns {Promise<void>} */
  [Symbol.asyncDispose]() {
    return this.close();
  }
}
