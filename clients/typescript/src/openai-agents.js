// A task's tools for the OpenAI Agents SDK.

import { tool } from '@openai/agents';

import { Order } from './order.js';
import { forModel } from './reply.js';

/**
 * The `tools` of an `Agent`. They all work on this task, and the model reads a failure as their result.
 * @param {import('./index.js').Task} task
 * @param {{ images?: boolean }} [options] Set `images` to false for a Chat Completions model, whose tool results can hold only text.
 * @returns {import('@openai/agents').Tool[]}
 */
export function tools(task, { images = true } = {}) {
  const order = new Order();
  return task.tools.map(({ name, description, parameters }) =>
    tool({
      name,
      description,
      parameters: { required: [], ...parameters, additionalProperties: true },
      // A strict schema would make every argument required.
      strict: false,
      // The SDK asks this before each turn.
      isEnabled() {
        order.beginTurn();
        return true;
      },
      // It runs the first guardrail of each call in the model's order. Later ones may take any time.
      inputGuardrails: [
        {
          name: 'tabhand_order',
          async run({ toolCall }) {
            order.expect(toolCall.callId);
            return { behavior: { type: 'allow' } };
          },
        },
      ],
      async execute(args, _context, details) {
        const call = order.run(details?.toolCall?.callId, () => task.call(name, args, details?.signal));
        const { text, screenshot } = await forModel(call, images);
        if (!screenshot) return text;
        return [
          { type: 'text', text },
          { type: 'image', image: `data:image/png;base64,${screenshot}` },
        ];
      },
    }),
  );
}
