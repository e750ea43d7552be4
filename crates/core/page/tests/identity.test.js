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
