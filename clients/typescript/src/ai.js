// A task's tools for the Vercel AI SDK.

import { jsonSchema, tool } from 'ai';

import { forModel } from './reply.js';

/**
 * The `tools` of `generateText` or an agent. They all work on this task, and the model reads a failure as their result.
 * @param {import('./index.js').Task} task
 * @returns {import('ai').ToolSet}
 */
export function tools(task) {
  const entries = task.tools.map(({ name, description, parameters }) => [
    name,
    tool({
      description,
      inputSchema: jsonSchema(parameters),
      strict: false,
      execute: (args, { abortSignal }) => forModel(task.call(name, args, abortSignal)),
      toModelOutput({ output: { text, screenshot } }) {
        if (!screenshot) return { type: 'text', value: text };
        return {
          type: 'content',
          value: [
            { type: 'text', text },
            { type: 'file', mediaType: 'image/png', data: { type: 'data', data: screenshot } },
          ],
        };
      },
    }),
  ]);
  return Object.fromEntries(entries);
}
