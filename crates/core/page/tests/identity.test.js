import { identify, mentionOf } from '../identity/records.js';
import { resolve } from '../identity/resolve.js';
import { equal, nextCall, page, refusalOf, test } from './harness.js';

const LIST = '<li><b>Ada</b><button>Edit</button></li><li><b>Ben</b><button>Edit</button></li>';
const lastButton = () => [...document.querySelectorAll('button')].at(-1);

test('a control is known by its row', () => {
  page(`<ul>${LIST}</ul>`);
  equal(mentionOf(identify(lastButton())).row, 'Ben');
});

test('an id follows a list that is drawn again', () => {
  const { list } = page(`<ul id=list>${LIST}</ul>`);
  const { id } = identify(lastButton());
  list.innerHTML = LIST;
  nextCall();
  equal(resolve(id).element === lastButton(), true);
});

test('an id is stale once its row shows another record', () => {
  const { list } = page(`<ul id=list>${LIST}</ul>`);
  const { id } = identify(lastButton());
  list.lastChild.firstChild.textContent = 'Cleo';
  nextCall();
  const { why, was, now } = refusalOf(() => resolve(id));
  equal([why, was.row, now.row], ['stale', 'Ben', 'Cleo']);
});

const rows = (cell) =>
  `<ul>${['Milk', 'Bread'].map((word) => `<li>${cell(word)}<button>Delete</button></li>`).join('')}</ul>`;

test('a row whose text is editable is a record too', () => {
  for (const cell of [
    (word) => `<div contenteditable>${word}</div>`,
    (word) => `<textarea>${word}</textarea>`,
    (word) => `Item ${word.length} <input value=${word}>`,
  ]) {
    page(rows(cell));
    const { id } = identify(lastButton());
    const field = lastButton().previousElementSibling;
    field['value' in field ? 'value' : 'textContent'] = 'Milk';
    nextCall();
    equal(refusalOf(() => resolve(id)).was.row.endsWith('Bread'), true);
  }
});

test("a row that its words tell apart stays itself when a field's value changes", () => {
  page(rows((word) => `${word} <input value=1>`));
  const { id } = identify(lastButton());
  lastButton().previousElementSibling.value = 2;
  nextCall();
  equal(resolve(id).element === lastButton(), true);
});

test('hidden text is no part of a row', () => {
  for (const style of [
    'display:none',
    'visibility:hidden',
    'opacity:0',
    'color:transparent',
    'font-size:0',
    'position:absolute;left:-9999px',
    'position:absolute;clip:rect(0,0,0,0)',
  ]) {
    page(rows((word) => `${word} <span style="${style}"><b>zebra</b></span>`));
    const record = identify(lastButton());
    equal([style, mentionOf(record).row], [style, 'Bread']);
    lastButton().previousElementSibling.firstChild.textContent = 'okapi';
    nextCall();
    equal(resolve(record.id).element === lastButton(), true);
  }
});

test('a row that shows more under the pointer is the same row, and one that swaps its text is not', () => {
  page(rows((word) => `<b>${word}</b><i hidden>Soap</i>`));
  const { id } = identify(lastButton());
  const [name, more] = lastButton().parentElement.children;
  more.hidden = false;
  nextCall();
  equal(resolve(id).element === lastButton(), true);
  more.hidden = true;
  nextCall();
  resolve(id);
  [name.hidden, more.hidden] = [true, false];
  nextCall();
  equal(refusalOf(() => resolve(id)).why, 'stale');
});

test("another key of the page's is another record, though it reads the same", () => {
  page(rows((word) => word).replaceAll('<li>', '<li data-id=7>'));
  const { id } = identify(lastButton());
  lastButton().parentElement.dataset.id = 8;
  nextCall();
  equal(refusalOf(() => resolve(id)).why, 'stale');
});
