import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { Browser } from 'tabhand';

import { page, start } from './support.mjs';

test('a task sees and acts', async (t) => {
  const task = (await start(t)).task();
  const seen = await task.navigate(page);
  console.log(seen.text);
  assert.deepEqual(seen.refs[1], { ref: 'e2', role: 'button', name: 'Greet' });
  await task.fillForm([{ ref: 'e1', value: 'Zoë 😀' }]);
  assert.match((await task.click('e2', { count: 1 })).text, /Hello Zoë 😀/);
  const long = 'é\u2028'.repeat(50_000);
  assert.equal((await task.script("return 'é\\u2028'.repeat(50000)")).data, long);
});

test('an error has its kind and facts, and the task goes on', async (t) => {
  const task = (await start(t)).task();
  await task.navigate("data:text/html,<button>Pay</button><button style='position:fixed;inset:0;width:99%'>Wall");
  const covered = await task.click('button "Pay"').catch((error) => error);
  assert.deepEqual([covered.kind, covered.outcome, covered.cover.name], ['refused', 'not_done', 'Wall']);
  await assert.rejects(task.call('browser_clack'), { name: 'TabhandError', kind: 'argument' });
  await assert.rejects(task.call('browser_click', 'e1'), { kind: 'argument' });
  await assert.rejects(task.type('e1', '\ud83d'), { kind: 'argument' });
  const nested = JSON.parse('['.repeat(200) + ']'.repeat(200));
  await assert.rejects(task.call('click', { ref: nested }), { kind: 'argument', outcome: 'not_done' });
  await assert.rejects(task.wait('never', { timeout: 600, signal: AbortSignal.timeout(200) }), {
    name: 'TimeoutError',
  });
  assert.match((await task.snapshot()).text, /Pay/);
});

test('settings hold, and a closed task makes room', async (t) => {
  const browser = await start(t, { max_tasks: 1, 'timeouts.queue': '0s', tools: ['navigate', 'snapshot'] });
  // The default task, which is made first, does not count.
  const [, first, second] = [browser.task(), browser.task(), browser.task()];
  assert.equal(first.tools.length, 2);
  await first.navigate(page);
  await assert.rejects(second.snapshot(), { kind: 'limit' });
  await first[Symbol.asyncDispose]();
  await assert.rejects(first.snapshot(), /closed/);
  assert.equal((await second.snapshot()).title, '');
  await browser.close();
  await assert.rejects(second.snapshot(), /closed/);
});

test('a wrong setting or program is named at the start', async (t) => {
  await assert.rejects(start(t, { viewprot: '800x600' }), { kind: 'argument', message: /viewport/ });
  await assert.rejects(Browser.start({ program: 'no-such-program' }), /could not be started/);
});

for (const end of ['SIGKILL', 'SIGSTOP', 'close']) {
  test(`a call that is cut off by ${end} is partly done`, async (t) => {
    const shop = createServer().listen(0, '127.0.0.1');
    t.after(() => shop.close().closeAllConnections());
    if (end === 'SIGSTOP') t.mock.timers.enable({ apis: ['setInterval'] });
    const task = (await start(t)).task();
    await task.navigate(`data:text/html,<form method=post action=http://127.0.0.1:${shop.address().port}><button>Pay`);
    const click = task.script("await click('e1'); await wait('never', { timeout: 600 })").catch((error) => error);
    await once(shop, 'request');
    if (end === 'close') await task.close();
    else process.kill(Number(execFileSync('pgrep', ['-P', String(process.pid), '-x', 'tabhand'])), end);
    if (end === 'SIGSTOP') t.mock.timers.tick(30_000);
    const { outcome, message } = await click;
    assert.deepEqual([outcome, message.includes('cut off')], ['partly_done', true]);
    await assert.rejects(task.snapshot(), { outcome: 'not_done' });
  });
}

test('a program saves, records and replays, and a model cannot', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'tabhand-test-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const [flow, state, pdf, har] = ['a.flow', 'a.json', 'a.pdf', 'a.har'].map((name) => join(folder, name));
  const browser = await start(t);
  const [first, second] = [browser.task(), browser.task()];
  await assert.rejects(first.saveState(state), /nothing to save/);
  await first.startRecording(flow);
  await first.navigate(page);
  await first.type('e1', 'Ada');
  await first.click((await first.locator('e2')).text);
  assert.match((await first.explain('e2')).text, /Greet/);
  assert.match((await first.stopRecording()).text, /click button "Greet"/);
  await Promise.all([first.saveState(state), first.savePdf(pdf), first.saveHar(har)]);
  assert.deepEqual(
    [readFileSync(pdf, 'latin1').slice(0, 4), JSON.parse(readFileSync(har)).log.version],
    ['%PDF', '1.2'],
  );
  await assert.rejects(first.call('save_pdf', { file: pdf }), /there is no tool/);

  assert.deepEqual((await second.loadState(state)).data, { not_loaded: [] });
  await second.runFlow(flow);
  writeFileSync(flow, 'tabhand flow 1\nwait 600s for "never"');
  await assert.rejects(second.runFlow(flow, {}, { signal: AbortSignal.timeout(200) }), { name: 'TimeoutError' });
  assert.match((await second.snapshot()).text, /Hello Ada/);
});

test('a callback decides each write', async (t) => {
  const [methods, asked] = [[], []];
  const server = createServer((request, response) => {
    methods.push(request.method);
    response.setHeader('content-type', 'text/html');
    response.end('<form method=post><input type=hidden name=to value=Ada><button>Pay</button></form>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const approve = async (question) => ['no', 'once'][asked.push(question) - 1];
  const settings = { 'policy.writes': 'ask' };
  const browser = await Browser.start({ program: process.env.TABHAND_TEST_PROGRAM, settings, approve });
  t.after(() => browser.close().then(() => server.close()));
  const task = browser.task();
  await task.navigate(`http://127.0.0.1:${server.address().port}/`);
  await assert.rejects(task.click('button "Pay"'), { kind: 'forbidden' });
  assert.ok(!methods.includes('POST'));
  await task.click('button "Pay"');
  assert.equal(methods.filter((method) => method === 'POST').length, 1);
  assert.deepEqual(asked[1].writes[0].fields, [['to', 'Ada']]);
});
