// An agent with a scripted model, in each framework: the page is kept, and the model sees failures and pictures.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Order } from '../src/order.js';
import { page, start } from './support.mjs';

import { fakeModel } from '@langchain/core/testing';
import { Agent, run } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { generateText, simulateReadableStream, stepCountIs, streamText } from 'ai';
import * as mocks from 'ai/test';
import { AIMessage, createAgent, createMiddleware } from 'langchain';
import { tools as aiTools } from 'tabhand/ai';
import { tools as langchainTools } from 'tabhand/langchain';
import { tools as openaiTools } from 'tabhand/openai-agents';

// Version 6 of the AI SDK has only the latter.
const MockLanguageModel = mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3;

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
  const [model, tools] = [new MockLanguageModel({ doGenerate }), aiTools((await start(t)).task())];

  const { text } = await generateText({ model, tools, prompt: 'Greet Ada.', stopWhen: stepCountIs(9) });
  assert.equal(text, 'Greeted.');
  const results = model.doGenerateCalls.at(-1).prompt.filter((message) => message.role === 'tool');
  assertRead(
    results.map((message) => message.content[0].output.value),
    mocks.MockLanguageModelV4 ? 'file' : 'image-data',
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

// Each appends its letter, and the first of a turn is held up the longest.
const turns = ['abc', 'de'].map((turn) => [...turn].map((text) => ({ ref: 'e1', text, append: true })));
const holdUp = (id) => sleep({ a: 400, b: 200, d: 200 }[id] ?? 0);

async function assertInOrder(t, runAgent) {
  const task = (await start(t)).task();
  await task.navigate(page);
  await runAgent(task);
  assert.equal((await task.script("return value('e1')")).data, 'abcde');
}

for (const streams of [false, true]) {
  test(`the Vercel AI SDK keeps the order of a turn${streams ? ' that streams' : ''}`, (t) =>
    assertInOrder(t, async (task) => {
      const call = (args) => ({
        type: 'tool-call',
        toolCallId: args.text,
        toolName: 'browser_type',
        input: JSON.stringify(args),
      });
      const end = {
        finishReason: { unified: 'tool-calls' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
      const model = new MockLanguageModel({
        doGenerate: turns.map((turn) => ({ content: turn.map(call), ...end })),
        doStream: turns.map((turn) => ({
          stream: simulateReadableStream({ chunks: [...turn.map(call), { type: 'finish', ...end }] }),
        })),
      });
      const onToolExecutionStart = ({ toolCall }) => holdUp(toolCall.toolCallId);
      const options = { model, tools: aiTools(task), prompt: 'Go.', stopWhen: stepCountIs(2), onToolExecutionStart };
      await (streams ? streamText(options).consumeStream() : generateText(options));
    }));
}

test('the OpenAI Agents SDK keeps the order of a turn', (t) =>
  assertInOrder(t, async (task) => {
    const calls = turns.map((turn) => turn.map((args) => functionCall('browser_type', args, { callId: args.text })));
    const slow = async ({ toolCall }) => (await holdUp(toolCall.callId), { behavior: { type: 'allow' } });
    const tools = openaiTools(task);
    tools.forEach((tool) => (tool.inputGuardrails ??= []).push({ type: 'tool_input', name: 'slow', run: slow }));
    await run(
      new Agent({ name: 'A', model: new ScriptedModel([...calls, [assistantMessage('Typed.')]]), tools }),
      'Go.',
    );
  }));

test('LangChain keeps the order of a turn', (t) =>
  assertInOrder(t, async (task) => {
    const calls = (turn) => turn.map((args, at) => ({ name: 'browser_type', args, id: `c${at}` }));
    const model = turns.reduce((model, turn) => model.respondWithTools(calls(turn)), fakeModel());
    model.respond(new AIMessage('Typed.'));
    const wrapToolCall = async (request, handler) => (await holdUp(request.toolCall.args.text), handler(request));
    const middleware = [createMiddleware({ name: 'slow', wrapToolCall })];
    await createAgent({ model, tools: langchainTools(task), middleware }).invoke({ messages: ['Go.'] });
  }));

test('no call overtakes one that never comes, and the next turn is free of it', async () => {
  const order = new Order(10);
  order.expectTurn(['a', 'b', 'c']);
  const refused = (key) => assert.rejects(order.run(key, assert.fail), /an earlier call of this turn has not run/);
  await Promise.all(['c', 'b'].map(refused));
  order.expectTurn(['d']);
  assert.equal(await order.run('d', async () => 1), 1);
});
