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
