// A task as the driver of Anthropic's browser toolset, `browser_toolset_20260801`.

import { BetaAbstractBrowserToolset20260801, ToolError } from '@anthropic-ai/sdk/helpers/beta/toolsets';

import { Members } from './members.js';

/** @import { BetaBrowserMemberResult, BetaBrowserToolsetOptions, BetaToolsetCallContext } from '@anthropic-ai/sdk/helpers/beta/toolsets' */

/** Give it among the `tools` of `client.beta.messages.toolRunner`. */
export class Toolset extends BetaAbstractBrowserToolset20260801 {
  #members;

  /**
   * @param {import('./index.js').Task} task
   * @param {Omit<BetaBrowserToolsetOptions, 'browserState'>} [options] The SDK's own.
   */
  constructor(task, options = {}) {
    const members = new Members(task, 'anthropic', ToolError);
    /** @type {{ tab_id: string, title: string, url: string }[]} */
    let tabs = [];
    const browserState = async () => {
      const before = tabs;
      // The SDK ends the run if this fails, so a server that gives no answer leaves the tabs as they were.
      tabs = await members.run('state', {}).then(
        ({ result }) => result,
        () => before,
      );
      const known = (before.length ? before : tabs.slice(0, 1)).map(({ tab_id }) => tab_id);
      const opened = tabs.filter(({ tab_id }) => !known.includes(tab_id));
      return {
        tabs,
        state_changes: opened.map(({ tab_id }) => ({ type: /** @type {const} */ ('tab_opened'), tab_id })),
      };
    };
    super({ ...options, browserState });
    this.#members = members;
  }

  /**
   * @protected
   * @param {BetaToolsetCallContext} context
   * @param {string} name
   * @param {object} input
   * @returns {Promise<BetaBrowserMemberResult>}
   */
  async execute(context, name, input) {
    const { result, screenshot } = await this.#members.run(name, input, context.signal);
    return screenshot ? { data: screenshot } : (result ?? undefined);
  }
}
