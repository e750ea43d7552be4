// A task's tools for LangChain and LangGraph.

import { tool } from '@langchain/core/tools';

import { forModel } from './reply.js';

/**
 * The `tools` of `createAgent`. They all work on this task, and the model reads a failure as their result.
 * @param {import('./index.js').Task} task
 * @returns {import('@langchain/core/tools').StructuredToolInterface[]}
 */
export function tools(task) {
  return task.tools.map(({ name, description, parameters }) =>
    tool(
      async (args, { signal }) => {
        const { text, screenshot } = await forModel(task.call(name, args, signal));
        if (!screenshot) return text;
        return [
          { type: 'text', text },
          { type: 'image', mimeType: 'image/png', data: screenshot },
        ];
      },
      // LangChain marks a schema as it reads it.
      { name, description, schema: structuredClone(parameters) },
    ),
  );
}
