// A task's tools for the OpenAI Agents SDK.

import { tool } from '@openai/agents';

import { forModel } from './reply.js';

/**
 * The `tools` of an `Agent`. They all work on this task, and the model reads a failure as their result.
 * @param {import('./index.js').Task} task
 * @returns {import('@openai/agents').Tool[]}
 */
export function tools(task) {
  return task.tools.map(({ name, description, parameters }) =>
    tool({
      name,
      description,
      parameters: { required: [], ...parameters, additionalProperties: true },
      // A strict schema would make every argument required.
      strict: false,
      async execute(args, _context, details) {
        const { text, screenshot } = await forModel(task.call(name, args, details?.signal));
        if (!screenshot) return text;
        return [
          { type: 'text', text },
          { type: 'image', image: `data:image/png;base64,${screenshot}` },
        ];
      },
    }),
  );
}
