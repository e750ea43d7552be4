// Clicks about at random, with the browser as the judge, so it needs no expected result.
// Arguments: the binary, a seed, the number of steps on each page, and the pages' addresses. It prints each fault.
/* global CSS, CSSStyleSheet, Highlight, NodeFilter, Range, document, innerHeight, innerWidth */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import playwright from 'playwright-core/lib/utilsBundle';

const [binary, seed, steps, ...addresses] = process.argv.slice(2);
const client = new Client({ name: 'wander', version: '1' });
await client.connect(new StdioClientTransport({ command: binary, args: ['mcp'], env: process.env }));

const tool = (name, args = {}) =>
  client.callTool({ name: `browser_${name}`, arguments: args, _meta: { 'tabhand/facts': true } });
const text = async (name, args) => (await tool(name, args)).content[0].text;
const whole = () => text('snapshot', { full: true, max_tokens: 0 });
const inPage = async (code) => (await tool('console', { expression: `(${code})()` })).structuredContent.data;
const picture = async () =>
  playwright.PNG.sync.read(Buffer.from((await tool('vision')).content.find(({ data }) => data).data, 'base64'));

let state = Number(seed) + 1;
const random = (count) => (state = (state * 48271) % 2147483647) % count;

/** Runs in the page. Gives each text on screen a background that spells its number, and changes no node. */
function markTexts() {
  const [found, sheet] = [[], new CSSStyleSheet()];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && found.length < 250) {
    const [node, range] = [walker.currentNode, new Range()];
    range.selectNodeContents(node);
    const [box] = range.getClientRects();
    const isOnScreen =
      box?.width > 4 && box.top >= 0 && box.left >= 0 && box.bottom < innerHeight && box.right < innerWidth;
    if (!isOnScreen || !/[\p{L}\p{N}]{3}/u.test(node.data)) continue;
    const isOnTop =
      document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2) === node.parentElement;
    CSS.highlights.set(`mark${found.length}`, new Highlight(range));
    sheet.insertRule(`::highlight(mark${found.length}) { color: transparent; background: rgb(7 ${found.length} 249) }`);
    found.push({ text: node.data.trim(), isOnTop, box: [box.left, box.top, box.right, box.bottom].map(Math.round) });
  }
  document.adoptedStyleSheets.push(sheet);
  return found;
}

function unmarkTexts() {
  CSS.highlights.clear();
  document.adoptedStyleSheets.pop();
}

function coloursIn({ data, width }, [left, top, right, bottom]) {
  const colours = [];
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) colours.push(data.readUIntBE(4 * (y * width + x), 3));
  }
  return colours;
}

const letters = (words) =>
  words
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** Painted text is in a line, and a text that has a line is painted. */
async function* faultsOfSight() {
  const [page, plain, texts, marked] = [await whole(), await picture(), await inPage(markTexts), await picture()];
  await inPage(unmarkTexts);
  const said = letters(page + (await whole()));
  for (const [number, { text, box, isOnTop }] of texts.entries()) {
    const hasInk = new Set(coloursIn(plain, box)).size > 1;
    const colours = coloursIn(marked, box);
    const isPainted = hasInk && colours.filter((each) => each === 0x0700f9 + 256 * number).length > colours.length / 2;
    const missing = text.split(/\s+/).filter((word) => !said.includes(letters(word)));
    if (isPainted && missing.length > text.split(/\s+/).length / 4) yield `lost: ${text}`;
    const isOnly = texts.filter((other) => other.text === text).length === 1;
    if (!hasInk && isOnTop && isOnly && page.includes(`text ${JSON.stringify(text)}\n`)) yield `unpainted: ${text}`;
  }
}

/** A line without what a change leaves unsaid: its ref, its depth, the focus, covers and counts. */
const bare = (line) =>
  line
    .replace(/^[+~-]? *| \[(ref=\w+|focused|covered)\]| \((now|covers|scrolls|\d).*?\)/g, '')
    .replace(/" \(of \d+ characters\).*|…".*/, '')
    .slice(0, 300);
const linesOf = (reply) => reply.split('\n').filter((line) => / "/.test(line) && !/^title: |\[on hover\]/.test(line));

/** What the page shows after a step was shown before it, or is in its reply. */
function* faultsOfChange(before, reply, after) {
  const known = [...linesOf(before), ...linesOf(reply)].map(bare).join('\n');
  const untold = linesOf(after).filter((line) => !known.includes(bare(line)));
  // These replies say themselves that they leave something out.
  if (untold.length && !/still (busy|loading)|^(\+ more|more on screen)|as on the last page/m.test(reply)) {
    yield `untold: ${untold.slice(0, 3).map(bare).join(' / ')}`;
  }
}

let underModal = '';

async function* faultsOfStep(path) {
  const [view, before] = [await text('snapshot'), await whole()];
  if (!before.includes('[modal]')) underModal = before;
  const offered = view
    .split('\n')
    .filter((line) => /^ *(button|link|tab|checkbox|radio|switch|option|menuitem|clickable)\b.*\[ref=/.test(line));
  const usable = offered.filter((line) => !/\[(disabled|covered)/.test(line));
  if (!usable.length) return;
  const line = usable[random(usable.length)];
  path.push(bare(line).slice(0, 40));
  const reply = await text('click', { ref: line.match(/\[ref=(\w+)/)[1] });
  if (/dialog is open/.test(reply)) return void (await tool('dialog', { action: 'dismiss' }));
  if (!reply.startsWith('not done')) {
    const screen = (await text('snapshot')).replace(/^(above|below): .*(\n {2}.*)*/gm, '');
    return yield* faultsOfChange(`${underModal}\n${before}`, reply, screen);
  }
  yield `refused: ${reply.split('\n')[0]}`;
  const [was, now] = [before, await whole()].map((page) => linesOf(page).map(bare).join());
  if (was !== now) yield 'changed by a refusal';
}

let screens = 0;
for (const url of addresses) {
  const path = [];
  await tool('navigate', { url });
  for (let step = 0; step < Number(steps); step++, screens++) {
    for (const faults of [faultsOfSight(), faultsOfStep(path)]) {
      for await (const fault of faults) {
        console.log(`${fault.slice(0, 300)} (${url}, after ${path.join(', ') || 'opening'})`);
      }
    }
  }
}
console.log(`${screens} screens`);
await client.close();
