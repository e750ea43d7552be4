import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import test from 'node:test';

import { Browser } from 'tabhand';

import { serve } from './support.mjs';

const TOKEN = 'a long random secret';
const PAGE = `<input type=file aria-label=File onchange="files[0].text().then((it) => this.after(it))">
  <a href=/export download=a.csv>Export</a> <button onclick="fetch('/pay', { method: 'POST' })">Pay</button>`;

test('a client of a running server moves files, outlasts its crash, and pays once', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'remote'));
  const env = {
    ...process.env,
    TABHAND_MCP_TOKEN: TOKEN,
    TABHAND_STATE_STORE: join(folder, 'store'),
    TABHAND_MCP_GIVE_LOGINS: 'true',
  };
  let [server, payments] = [null, 0];
  const listen = async (port) => {
    server = spawn(
      process.env.TABHAND_TEST_PROGRAM ?? 'node_modules/tabhand-linux-x64/tabhand',
      ['mcp', '--http', port],
      { env },
    );
    const [line] = await once(createInterface({ input: server.stderr }), 'line');
    return line.split(' ').at(-1);
  };
  const url = await listen('0');
  t.after(() => server.kill() && once(server, 'exit'));
  const site = await serve(t, async (request) => {
    if (request.url === '/pay' && ++payments) await once(server.kill('SIGKILL') && server, 'exit');
    return request.url === '/export' ? 'a,b' : `${PAGE}<p>Cookies: ${request.headers.cookie}`;
  });
  await assert.rejects(Browser.connect(url, 'wrong'), { kind: 'forbidden' });
  const [browser, lines, state] = [await Browser.connect(url, TOKEN), [], join(folder, 'state.json')];
  writeFileSync(state, JSON.stringify({ cookies: [{ name: 'user', value: 'ada', url: site }] }));
  const task = browser.task({ state, settings: { 'policy.deny': ['127.0.0.1/no'] }, progress: (it) => lines.push(it) });

  const [, exists] = await Promise.all([task.navigate(site), task.exists('text "Cookies: user=ada"')]);
  assert.equal(exists, true);
  writeFileSync(join(folder, 'note.txt'), 'Sent from afar');
  assert.match((await task.upload('label "File"', join(folder, 'note.txt'))).text, /Sent from afar/);
  await assert.rejects(task.call('browser_upload', { ref: 'label "File"', paths: [state] }), { kind: 'forbidden' });
  const { downloads } = await task.script(`await click('link "Export"'); await wait()`);
  assert.deepEqual([downloads[0].includes('tabhand-fetched-'), readFileSync(downloads[0], 'utf8')], [true, 'a,b']);
  await task.saveState(state);
  assert.equal(JSON.parse(readFileSync(state, 'utf8')).cookies[0].domain, '127.0.0.1');
  await assert.rejects(task.wait('never', { timeout: 600, signal: AbortSignal.timeout(2500) }), {
    name: 'TimeoutError',
  });
  assert.match(lines.at(-1), /waiting/);

  await assert.rejects(task.click('button "Pay"'), { outcome: 'partly_done' });
  // A process that is dying can still take a connection, and that call would be cut off too.
  if (!server.signalCode) await once(server, 'exit');
  const [again] = await Promise.all([task.navigate(site), listen(new URL(url).port)]);
  assert.match(again.text, /taken it over.*cut off.*user=ada/s);
  await assert.rejects(task.navigate(`${site}/no`), { kind: 'forbidden' });
  assert.equal(payments, 1);
  await browser.close();
});
