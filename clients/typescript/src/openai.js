// A task as the driver of OpenAI's browser toolset.

import { resolve } from 'node:path';

import { BROWSER_MEMBERS, BrowserError } from 'openai/helpers/browser';

import { Members } from './members.js';

/**
 * One transfer that the model may ask for: with paths an upload to the target, and without a download from it.
 * @typedef {object} Grant
 * @property {string} target A locator, such as `label "Receipt"` or `link "Export"`.
 * @property {string[]} [paths]
 */

/** Give it to `BrowserToolset`. It has every member. */
export class Driver {
  #members;
  #grants;
  /** All that the task has downloaded. @type {string[]} */
  downloads = [];

  /**
   * @param {import('./index.js').Task} task
   * @param {{ grants?: Record<string, Grant> }} [options] For `upload_file` and `download_file`, by the ids that you tell the model.
   */
  constructor(task, { grants = {} } = {}) {
    this.#members = new Members(task, 'openai', BrowserError);
    this.#grants = new Map(Object.entries(grants));
    for (const name of BROWSER_MEMBERS) Object.assign(this, { [name]: this.#run.bind(this, name) });
  }

  /** @param {string} name @param {{ grant_id?: string }} input @param {{ signal?: AbortSignal }} [options] @returns {Promise<unknown>} */
  async #run(name, input, { signal } = {}) {
    const given = input.grant_id === undefined ? input : this.#granted(name, input.grant_id);
    const { result, screenshot, downloads } = await this.#members.run(name, given, signal);
    this.downloads.push(...downloads);
    return screenshot ? { type: 'input_image', image_url: `data:image/png;base64,${screenshot}` } : result;
  }

  /** @param {string} name @param {string} id @returns {Grant} */
  #granted(name, id) {
    const { target, paths = [] } = this.#grants.get(id) ?? {};
    if (!target || paths.length > 0 !== (name === 'upload_file')) {
      throw new BrowserError('not done: the user has given no such grant.');
    }
    return { target, paths: paths.map((path) => resolve(path)) };
  }

  /** @param {{ signal?: AbortSignal }} [options] @returns {Promise<import('openai/helpers/browser').BrowserState>} */
  async state({ signal } = {}) {
    const { tabs } = await this.#members.run('state', {}, signal);
    return { tabs: tabs.map((tab) => ({ ...tab, id: String(tab.id), url: tab.url || 'about:blank' })) };
  }
}
