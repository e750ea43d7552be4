// A task's tools for LangChain and LangGraph.

import { tool } from '@langchain/core/tools';

import { Order } from './order.js';
import { forModel } from './reply.js';

/**
 * The `tools` of `createAgent`. They all work on this task, and the model reads a failure as their result.
 * @param {import('./index.js').Task} task
 * @param {{ images?: boolean }} [options] Set `images` to false for a Chat Completions model, whose tool results can hold only text.
 * @returns {import('@langchain/core/tools').StructuredToolInterface[]}
 */
export function tools(task, { images = true } = {}) {
  const order = new Order();
  return task.tools.map(({ name, description, parameters }) => {
    // LangChain marks a schema as it reads it.
    const schema = structuredClone(parameters);
    return tool(
      async (args, config) => {
        const call = order.run(keyOf(task, order, config), () => task.call(name, args, config.signal));
        const { text, screenshot } = await forModel(call, images);
        if (!screenshot) return text;
        return [
          { type: 'text', text },
          { type: 'image', mimeType: 'image/png', data: screenshot },
        ];
      },
      { name, description, schema },
    );
  });
}

/**
 * Tells the order of the turn that this call is of, and returns the call's place in it.
 * @param {import('./index.js').Task} task
 * @param {Order} order
 * @param {any} runtime What LangGraph gives a tool.
 * @returns {string | undefined}
 */
function keyOf(task, order, { state, toolCallId }) {
  /** @type {{ id?: string, tool_call_id?: string, tool_calls?: { id?: string, name: string }[] }[]} */
  const messages = Array.isArray(state) ? state : (state?.messages ?? []);
  const at = messages.map((message) => message.tool_calls?.some(({ id }) => id === toolCallId)).lastIndexOf(true);
  if (at < 0) return undefined;
  const answered = messages.slice(at).map((message) => message.tool_call_id);
  const ours = (messages[at].tool_calls ?? []).filter(({ name }) => task.tools.some((spec) => spec.name === name));
  // Some models number the calls of every turn from 0.
  const key = (/** @type {unknown} */ id) => JSON.stringify([messages[at].id, at, id]);
  order.expectTurn([...new Set(ours.filter(({ id }) => !answered.includes(id)).map(({ id }) => key(id)))]);
  return key(toolCallId);
}
