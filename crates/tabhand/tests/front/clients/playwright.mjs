// Arguments: `save` or `load`, the shop's URL, and a storage-state file.
import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const [action, shop, path] = process.argv.slice(2);
const executablePath = execSync('command -v chromium').toString().trim();
const browser = await chromium.launch({ executablePath });
const context = await browser.newContext(action === 'load' ? { storageState: path } : {});
const page = await context.newPage();
if (action === 'save') {
  await page.goto(`${shop}/login`);
  await page.getByLabel('User').fill('pat');
  await page.getByLabel('Password').fill('open sesame');
  await page.getByRole('button').click();
  await page.getByText('Welcome').waitFor();
  await context.storageState({ path });
} else {
  await page.goto(`${shop}/account`);
  console.log(await page.innerText('body'));
}
await browser.close();
