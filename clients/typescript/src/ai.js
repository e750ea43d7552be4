// A task's tools for the Vercel AI SDK.

import { createRequire } from 'node:module';

import { jsonSchema, tool } from 'ai';

import { Order } from './order.js';
import { forModel } from './reply.js';

const isVersion6 = createRequire(import.meta.url)('ai/package.json').version.startsWith('6.');

/**
 * The `tools` of `generateText` or an agent. They all work on this task, and the model reads a failure as their result.
 * @param {import('./index.js').Task} task
 * @param {{ images?: boolean }} [options] Set `images` to false for a Chat Completions model, whose tool results can hold only text.
 * @returns {import('ai').ToolSet}
 */
export function tools(task, { images = true } = {}) {
  const order = new Order();
  /** The messages that the latest turn answers. @type {unknown} */
  let asked;
  const entries = task.tools.map(({ name, description, parameters }) => [
    name,
    tool({
      description,
      inputSchema: jsonSchema(parameters),
      strict: false,
      // The SDK calls this in the model's order.
      onInputAvailable({ toolCallId, messages }) {
        if (messages !== asked) order.beginTurn();
        asked = messages;
        order.expect(toolCallId);
      },
      execute: (args, { toolCallId, abortSignal }) =>
        forModel(
          order.run(toolCallId, () => task.call(name, args, abortSignal)),
          images,
        ),
      toModelOutput({ output: { text, screenshot } }) {
        if (!screenshot) return { type: 'text', value: text };
        return {
          type: 'content',
          value: [
            { type: 'text', text },
            isVersion6
              ? { type: 'image-data', mediaType: 'image/png', data: screenshot }
              : { type: 'file', mediaType: 'image/png', data: { type: 'data', data: screenshot } },
          ],
        };
      },
    }),
  ]);
  return Object.fromEntries(entries);
}
