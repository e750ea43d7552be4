// Each vendor's own tool runner calls every member, as a scripted endpoint tells it to.

import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import test from 'node:test';

import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { BROWSER_MEMBERS, BrowserToolset } from 'openai/helpers/browser';
import { ResponsesToolRunner } from 'openai/helpers/responses-tool-runner';
import { Toolset } from 'tabhand/anthropic';
import { Driver } from 'tabhand/openai';

import { serve, start } from './support.mjs';

const read = (name) => readFileSync(new URL(`../../members/${name}`, import.meta.url), 'utf8');
const file = join(mkdtempSync(join(tmpdir(), 'receipts')), 'receipt.txt');
writeFileSync(file, 'Paid');
const sizeOf = (png) => `image ${[16, 20].map((at) => Buffer.from(png, 'base64').readUInt32BE(at)).join('x')}`;
const yes = () => true;

/** `hear` gives the text of a request's last result, and `say` the answer with a call or with none. */
async function script(t, vendor, hear, say) {
  const [steps, told] = [JSON.parse(read('steps.json'))[vendor], []];
  const fill = (_, value) => {
    if (value?.[0] !== '$') return value;
    return { $URL: origin, $FILE: file }[value] ?? told.join('\n').match(`${value.slice(1)}.*?ref=(e\\d+)`)[1];
  };
  const origin = await serve(t, ({ url }, body) => {
    if (!body) return url === '/export' ? 'a,b' : read('page.html');
    told.push(...hear(JSON.parse(body)));
    const [name, input] = steps[told.length] ?? [];
    return say(`c${told.length}`, name, name && JSON.parse(JSON.stringify(input, fill)));
  });
  const check = () => steps.forEach(([, , pattern], at) => assert.match(told[at], new RegExp(pattern, 's')));
  const task = (await start(t, { 'policy.upload_dirs': [dirname(file)] })).task();
  return { options: { apiKey: 'k', baseURL: origin, maxRetries: 0 }, names: steps.map(([name]) => name), task, check };
}

test("Anthropic's runner", async (t) => {
  const part = (it) => (it.type === 'image' ? sizeOf(it.source.data) : (it.text ?? JSON.stringify(it)));
  const hear = ({ messages }) =>
    [messages.at(-1).content]
      .flat()
      .filter((it) => it.type === 'tool_result')
      .map((it) => (it.is_error ? 'error ' : '') + it.content.map(part).join('\n'));
  const say = (id, name, input) => ({
    id,
    usage: {},
    role: 'assistant',
    content: [name ? { type: 'tool_use', id, toolset_name: 'browser', name, input } : { type: 'text', text: 'Done.' }],
    stop_reason: name ? 'tool_use' : 'end_turn',
  });
  const { options, names, task, check } = await script(t, 'anthropic', hear, say);
  const toolset = new Toolset(task, {
    configs: Object.fromEntries(names.map((name) => [name, { enabled: true }])),
    confirm: yes,
    filePolicy: { resolveUploadPaths: (_, paths) => paths, resolveUploadDocuments: () => [], isPathVisible: yes },
  });
  const messages = [{ role: 'user', content: 'Order a lamp.' }];
  await new Anthropic(options).beta.messages.toolRunner({ model: 'm', max_tokens: 9, messages, tools: [toolset] });
  check();
});

test("OpenAI's runner", async (t) => {
  const hear = ({ input }) => {
    const { output } = input.at(-1);
    if (!output) return [];
    const { result, error, state } = JSON.parse(output[0]?.text ?? output);
    const said = error ? `error ${error}` : output[1]?.image_url ? sizeOf(output[1].image_url.split(',')[1]) : result;
    return [`${typeof said === 'string' ? said : JSON.stringify(said)}\n${JSON.stringify(state)}`];
  };
  const say = (id, name, input) => {
    const call = { type: 'function_call', call_id: id, name: `browser_${name}`, arguments: JSON.stringify(input) };
    const end = {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'output_text', text: 'Done.', annotations: [] }],
    };
    return {
      id: `r${id}`,
      object: 'response',
      status: 'completed',
      output: [{ id: `f${id}`, status: 'completed', ...(name ? call : end) }],
    };
  };
  const { options, task, check } = await script(t, 'openai', hear, say);
  const grants = { receipt: { target: 'label "Receipt"', paths: [file] }, orders: { target: 'link "Export"' } };
  const driver = new Driver(task, { grants });
  const browser = new BrowserToolset(driver, { members: BROWSER_MEMBERS, confirm: yes, urlPolicy: yes });
  await new ResponsesToolRunner({ browser }).run(
    new OpenAI(options),
    { model: 'm', input: 'Order a lamp.' },
    { maxSteps: 99 },
  );
  check();
  assert.equal(readFileSync(driver.downloads[0], 'utf8'), 'a,b');
});
