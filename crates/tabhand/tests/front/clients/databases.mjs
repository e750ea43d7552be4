// Arguments: `save` or `load`, a page's URL, and a storage-state file. Prints the page's text.
import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const [action, url, path] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: execSync('command -v chromium').toString().trim() });
const context = await browser.newContext(action === 'load' ? { storageState: path } : {});
const page = await context.newPage();
await page.goto(url);
if (action === 'save') await page.getByRole('button').click();
console.log(await page.getByText('Hello').innerText());
if (action === 'save') await context.storageState({ path, indexedDB: true });
await browser.close();
