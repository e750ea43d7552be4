// Uses the stand-in as Browserbase's own guides do: its SDK for the API, and Playwright for the browser.
import assert from 'node:assert/strict';
import Browserbase, { toFile } from '@browserbasehq/sdk';
import { chromium } from 'playwright-core';

const client = new Browserbase();
await assert.rejects(new Browserbase({ apiKey: 'wrong' }).sessions.list(), Browserbase.AuthenticationError);
await assert.rejects(client.sessions.retrieve('missing'), Browserbase.NotFoundError);

const context = await client.contexts.create({});
const session = await client.sessions.create({
  projectId: process.env.BROWSERBASE_PROJECT_ID,
  api_timeout: 120,
  keepAlive: true,
  region: 'eu-central-1',
  proxies: [{ type: 'browserbase', geolocation: { country: 'DE' } }],
  userMetadata: { run: 'sdk' },
  browserSettings: { context: { id: context.id, persist: true } },
});
const required = 'id status connectUrl seleniumRemoteUrl signingKey createdAt startedAt updatedAt expiresAt projectId';
for (const field of required.split(' ')) assert.equal(typeof session[field], 'string', field);
assert.deepEqual([session.region, session.contextId, session.keepAlive], ['eu-central-1', context.id, true]);
const search = async (run) =>
  (await client.sessions.list({ status: 'RUNNING', q: `user_metadata['run']:'${run}'` })).length;
assert.deepEqual([await search('sdk'), await search('other')], [1, 0]);
const views = await client.sessions.debug(session.id);
assert.ok(views.debuggerFullscreenUrl && views.pages[0].debuggerFullscreenUrl);

const browser = await chromium.connectOverCDP(session.connectUrl);
const [page] = browser.contexts()[0].pages();
await page.setContent('<input type=file><a href="data:,down" download=got.txt>Get</a>');
const cdp = await page.context().newCDPSession(page);

await client.sessions.uploads.create(session.id, { file: await toFile(Buffer.from('up'), 'sent.txt') });
const { result } = await cdp.send('Runtime.evaluate', { expression: 'document.querySelector("input")' });
await cdp.send('DOM.setFileInputFiles', { objectId: result.objectId, files: ['/tmp/.uploads/sent.txt'] });
assert.equal(await page.evaluate('document.querySelector("input").files[0].text()'), 'up');

await cdp.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath: 'downloads', eventsEnabled: true });
await page.click('a');
// The SDK has no method for this API yet, so its client sends the requests.
let stored;
for (const deadline = Date.now() + 60_000; !stored && Date.now() < deadline;) {
  [stored] = (await client.get('/v1/downloads', { query: { sessionId: session.id } })).downloads;
}
const file = client.get(`/v1/downloads/${stored.id}`, { headers: { Accept: 'application/octet-stream' } });
assert.equal(await (await file.asResponse()).text(), 'down');

await browser.close();
assert.equal((await client.sessions.retrieve(session.id)).status, 'RUNNING');
await client.sessions.update(session.id, { status: 'REQUEST_RELEASE' });
assert.equal((await client.sessions.retrieve(session.id)).status, 'COMPLETED');
