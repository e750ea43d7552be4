import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

import { Browser } from 'tabhand';

// A scripted model must not send traces anywhere.
Object.assign(process.env, { OPENAI_AGENTS_DISABLE_TRACING: '1', LANGSMITH_TRACING: 'false' });

export const page =
  'data:text/html,<title>Greeter</title><input aria-label=Name>' +
  "<button onclick='nextSibling.textContent=`Hello ${previousSibling.value}`'>Greet</button><p>";

// Without the variable, the tests use the binary in the installed package.
export async function start(test, settings) {
  const browser = await Browser.start({ program: process.env.TABHAND_TEST_PROGRAM, settings });
  test.after(() => browser.close());
  return browser;
}

/** `answer(request, body, response)` gives a page or an object. Returns the server's origin. */
export async function serve(test, answer) {
  const server = createServer(async (request, response) => {
    const content = await answer(request, await text(request), response);
    const isPage = typeof content === 'string';
    response.setHeader('content-type', isPage ? 'text/html; charset=utf-8' : 'application/json');
    response.end(isPage ? content : JSON.stringify(content));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  test.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
