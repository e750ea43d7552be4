// Uses the stand-ins for Steel, Kernel and Browser Use through their makers' SDKs. Arguments: the key, and three URLs.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import Kernel from '@onkernel/sdk';
import { BrowserUse } from 'browser-use-sdk/v3';
import Steel from 'steel-sdk';

const [apiKey, steelUrl, kernelUrl, browserUseUrl] = process.argv.slice(2);

await assert.rejects(new Steel({ steelAPIKey: 'wrong', baseURL: steelUrl }).sessions.create({}), { status: 401 });
const steel = new Steel({ steelAPIKey: apiKey, baseURL: steelUrl });
const sessionId = randomUUID();
await assert.rejects(steel.sessions.retrieve(sessionId), Steel.NotFoundError);
const session = await steel.sessions.create({ sessionId, timeout: 90_000 });
assert.ok(session.id === sessionId && session.websocketUrl && session.debugUrl);
await steel.sessions.release(sessionId);
assert.equal((await steel.sessions.retrieve(sessionId)).status, 'released');

const kernel = new Kernel({ apiKey, baseURL: kernelUrl });
const named = await kernel.browsers.create({ name: 'by-name', timeout_seconds: 90 });
assert.ok(named.session_id && named.cdp_ws_url && named.browser_live_view_url);
await kernel.browsers.deleteByID('by-name');

const { browsers } = new BrowserUse({ apiKey, baseUrl: browserUseUrl });
const metadata = { run: 'sdk' };
const browser = await browsers.create({ timeout: 2, metadata, proxyCountryCode: null, allowResizing: true });
assert.ok(browser.cdpUrl && browser.liveUrl);
const active = async () => (await browsers.list({ filterBy: 'active', pageSize: 100, pageNumber: 1 })).items;
assert.deepEqual(await active(), [{ id: browser.id, status: 'active', metadata }]);
await browsers.stop(browser.id);
assert.deepEqual(await active(), []);
