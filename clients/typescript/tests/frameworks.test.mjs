// An agent with a scripted model, in each framework: the page is kept, and the model sees failures and pictures.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { page, start } from './support.mjs';

import { fakeModel } from '@langchain/core/testing';
import { Agent, run } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { generateText, stepCountIs } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { AIMessage, createAgent } from 'langchain';
import { tools as aiTools } from 'tabhand/ai';
import { tools as langchainTools } from 'tabhand/langchain';
import { tools as openaiTools } from 'tabhand/openai-agents';

const steps = [
  ['browser_navigate', { url: page }],
  ['browser_type', { ref: 'e1', text: 'Ada' }],
  ['browser_click', { ref: 'e99' }],
  ['browser_click', { ref: 'e2' }],
  ['browser_vision', {}],
];

function assertRead([, , failed, clicked, picture], imageType) {
  assert.match(JSON.stringify(failed), /e99/);
  assert.match(JSON.stringify(clicked), /Hello Ada/);
  assert.equal(picture[1].type, imageType);
  assert.match(JSON.stringify(picture[1]), /iVBOR/);
}

test('the Vercel AI SDK', async (t) => {
  const calls = steps.map(([toolName, args], at) => {
    return { type: 'tool-call', toolCallId: `c${at}`, toolName, input: JSON.stringify(args) };
  });
  const doGenerate = [...calls, { type: 'text', text: 'Greeted.' }].map((part) => ({
    content: [part],
    finishReason: { unified: part.text ? 'stop' : 'tool-calls' },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  }));
  const [model, tools] = [new MockLanguageModelV4({ doGenerate }), aiTools((await start(t)).task())];

  const { text } = await generateText({ model, tools, prompt: 'Greet Ada.', stopWhen: stepCountIs(9) });
  assert.equal(text, 'Greeted.');
  const results = model.doGenerateCalls.at(-1).prompt.filter((message) => message.role === 'tool');
  assertRead(
    results.map((message) => message.content[0].output.value),
    'file',
  );
});

test('the OpenAI Agents SDK', async (t) => {
  const calls = steps.map(([name, args], at) => [functionCall(name, args, { callId: `c${at}` })]);
  const model = new ScriptedModel([...calls, [assistantMessage('Greeted.')]]);
  const agent = new Agent({ name: 'Greeter', model, tools: openaiTools((await start(t)).task()) });

  assert.equal((await run(agent, 'Greet Ada.')).finalOutput, 'Greeted.');
  assertRead(
    model.lastCall.request.input.filter((item) => item.output).map((item) => item.output),
    'input_image',
  );
});

test('LangChain', async (t) => {
  const model = steps.reduce((model, [name, args]) => model.respondWithTools([{ name, args }]), fakeModel());
  model.respond(new AIMessage('Greeted.'));
  const agent = createAgent({ model, tools: langchainTools((await start(t)).task()) });

  const { messages } = await agent.invoke({ messages: ['Greet Ada.'] });
  assertRead(
    messages.filter((message) => message.type === 'tool').map((message) => message.content),
    'image',
  );
});
