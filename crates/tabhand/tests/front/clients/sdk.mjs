// Drives tabhand with the official TypeScript SDK. Arguments: the shop's URL, and the binary or the endpoint.
import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const [shop, server] = process.argv.slice(2);
const overHttp = server.startsWith('http:');

async function connect() {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    overHttp
      ? new StreamableHTTPClientTransport(new URL(server))
      : new StdioClientTransport({ command: server, args: ['mcp'], env: process.env }),
  );
  const call = (name, args, options) =>
    client.callTool({ name: `browser_${name}`, arguments: args }, undefined, options);
  const text = async (name, args) => {
    const result = await call(name, args);
    assert(!result.isError, result.content[0].text);
    return result.content[0].text;
  };
  return { client, call, text };
}

const { client, call, text } = await connect();
const { tools } = await client.listTools();
assert.equal(tools.find((tool) => tool.name === 'browser_snapshot').annotations.readOnlyHint, true);

const task_id = 'work';
const page = await text('navigate', { url: `${shop}/login`, task_id });
const field = (name, value) => ({ ref: page.match(new RegExp(`"${name}".*\\[ref=(\\w+)`))[1], value });
const fields = [field('User', 'ada'), field('Password', 'open sesame')];
assert.match(await text('fill_form', { fields, submit: true, task_id }), /Welcome/);

const { content } = await call('vision', { question: 'What is here?', task_id });
assert.equal(content[1].mimeType, 'image/png');
assert.equal(Buffer.from(content[1].data, 'base64').toString('latin1', 1, 4), 'PNG');

assert.equal((await call('click', { reff: 'e1' })).isError, true);
await assert.rejects(call('clik', {}), /Did you mean browser_click/);

// The first progress cancels a ten-minute wait. Were the wait still running, the next call would time out behind it.
const cancel = new AbortController();
const options = { signal: cancel.signal, onprogress: () => cancel.abort('enough') };
await assert.rejects(call('wait', { text: 'never', timeout: 600, task_id }, options), /enough/);
assert.match(await text('navigate', { url: `${shop}/account`, task_id }), /Hello ada/);

if (overHttp) {
  const other = await connect();
  assert.match(await other.text('navigate', { url: `${shop}/account`, task_id }), /title: "Sign in"/);
  await other.client.transport.terminateSession();
  await other.client.close();
  assert.match(await text('snapshot', { task_id }), /Hello ada/);
}
await client.close();
