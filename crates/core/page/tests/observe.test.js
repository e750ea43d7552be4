import { ABOVE, BELOW } from '../dom/flags.js';
import { modalParts } from '../rules/modal.js';
import { observe } from '../observe/observe.js';
import { equal, nextCall, page, test } from './harness.js';

const lines = (nodes) => nodes.map(([depth, role, name]) => `${depth} ${role} ${name}`);

test('a walk joins the text of a line, and nests what has a role', () => {
  page('<p>One <b>two</b></p><nav aria-label=Main><a href=/>Home</a></nav><p hidden>Unseen</p>');
  equal(lines(observe({ extent: 'whole' }).nodes), ['0 text One two', '0 navigation Main', '1 link Home']);
});

test('a walk of the screen counts what lies below it', () => {
  page(`<p style="height: 300vh">Top</p>${'<p><button>Far</button></p>'.repeat(3)}`);
  const [, [, role, , flags, , { controls }]] = observe({ extent: 'screen' }).nodes;
  equal([role, flags & (ABOVE | BELOW), controls], ['gap', BELOW, 3]);
});

test('only a dialog that blocks the page is modal', () => {
  const { box } = page('<dialog id=box open>Sure?</dialog>');
  const before = modalParts();
  box.close();
  box.showModal();
  nextCall();
  equal([before, modalParts()], [[], [box]]);
});
