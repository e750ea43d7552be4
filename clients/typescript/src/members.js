// Carries a member of a vendor's toolset to the server, which turns it into commands, and its result back.

import { TabhandError } from './reply.js';

export class Members {
  #task;
  #vendor;
  #Failure;
  /** Events that a result had no room for, as a picture has none. They are told with the next text. @type {string[]} */
  #untold = [];

  /**
   * @param {import('./index.js').Task} task
   * @param {string} vendor
   * @param {new (message: string) => Error} Failure The error whose text the SDK gives to the model.
   */
  constructor(task, vendor, Failure) {
    this.#task = task;
    this.#vendor = vendor;
    this.#Failure = Failure;
  }

  /**
   * @param {string} name
   * @param {object} input
   * @param {AbortSignal | null} [signal]
   * @returns {Promise<{ result: any, tabs: any[], screenshot: string | null, downloads: string[] }>}
   */
  async run(name, input, signal) {
    const call = this.#task.member({ vendor: this.#vendor, name, input: { ...input } }, signal ?? undefined);
    const { data, notes, screenshot, downloads } = await call.catch((error) => {
      throw error instanceof TabhandError ? new this.#Failure(error.message) : error;
    });
    const { result, tabs } = /** @type {{ result: any, tabs: any[] }} */ (data);
    const isText = typeof result === 'string' && !screenshot;
    if (!isText && !result?.text) this.#untold.push(...notes);
    return { result: isText ? [...this.#untold.splice(0), result].join('\n') : result, tabs, screenshot, downloads };
  }
}
