// A whole browsing agent, for OpenAI or any server that speaks its Chat Completions.
//
// Set MODEL, OPENAI_API_KEY and SITE_PASSWORD, then: node agent.mjs https://shop.example "Your goal"

import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

import OpenAI from 'openai';
import { Browser } from 'tabhand';
import { z } from 'zod';

const MAX_STEPS = 30;
// Older replies are cut short, since their pages have changed and they cost tokens in every turn.
const [WHOLE_REPLIES, OLD_REPLY_CHARS] = [4, 300];
const Result = z.object({ reached: z.boolean(), answer: z.string() });

const terminal = createInterface({ input: process.stdin });
const lines = terminal[Symbol.asyncIterator]();

/** @param {import('tabhand').Question} question @returns {Promise<import('tabhand').Approval>} */
async function ask({ text }) {
  console.error(`${text}\nSend it? [y/N]`);
  return (await lines.next()).value?.trim().toLowerCase() === 'y' ? 'once' : 'no';
}

/** @param {string} goal @param {import('tabhand').Task} task @returns {Promise<z.infer<typeof Result>>} */
async function pursue(goal, task) {
  const client = new OpenAI();
  const finish = { name: 'finish', description: 'Ends the work.', parameters: z.toJSONSchema(Result) };
  /** @type {OpenAI.ChatCompletionTool[]} */
  const tools = [...task.tools, finish].map((tool) => ({ type: 'function', function: tool }));
  /** @type {OpenAI.ChatCompletionMessageParam[]} */
  const messages = [
    { role: 'system', content: readFileSync(new URL('prompt.txt', import.meta.url), 'utf8') },
    { role: 'user', content: goal },
  ];
  for (let step = 0; step < MAX_STEPS; step++) {
    const old = messages.filter(({ role }) => role === 'tool').slice(0, -WHOLE_REPLIES);
    for (const reply of old) reply.content = String(reply.content).slice(0, OLD_REPLY_CHARS);
    const model = process.env.MODEL ?? '';
    const turn = await client.chat.completions.create({ model, messages, tools, tool_choice: 'required' });
    const { message } = turn.choices[0];
    messages.push(message);
    for (const call of message.tool_calls?.filter((it) => it.type === 'function') ?? []) {
      let content;
      try {
        const given = JSON.parse(call.function.arguments);
        if (call.function.name === 'finish') return Result.parse(given);
        content = (await task.call(call.function.name, given)).text;
      } catch (error) {
        // An error is an answer too: it tells the model what to do next.
        content = String(error);
      }
      messages.push({ role: 'tool', tool_call_id: call.id, content });
    }
  }
  return { reached: false, answer: `no answer after ${MAX_STEPS} steps` };
}

const [site, goal] = process.argv.slice(2);
const secrets = { password: { value: process.env.SITE_PASSWORD ?? '', origins: [site] } };
const browser = await Browser.start({ settings: { 'policy.writes': 'ask', 'policy.allow': [site] }, approve: ask });
try {
  // A model can use only the secrets whose names it is told.
  const result = await pursue(`${goal}\nSite: ${site}\nSecrets: ${Object.keys(secrets)}`, browser.task({ secrets }));
  console.log(JSON.stringify(result));
} finally {
  terminal.close();
  await browser.close();
}
