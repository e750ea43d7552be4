import { showsDate } from '../act/calendar.js';
import { beginAction, settle } from '../act/settle.js';
import { equal, page, test } from './harness.js';

const slide = (element, duration) => element.animate({ marginLeft: '50px' }, duration);

test('an action waits for a short animation that it began', async () => {
  const { box } = page('<p id=box>a</p>');
  beginAction();
  const animation = slide(box, 200);
  equal([await settle({ since: 0, limit: 10000 }), animation.playState], [null, 'finished']);
});

test('an action does not wait for a long animation', async () => {
  const { box } = page('<p id=box>a</p>');
  beginAction();
  const animation = slide(box, 60000);
  equal([await settle({ since: 0, limit: 10000 }), animation.playState], [null, 'running']);
});

test('a date is known in any format, and another day is not', () => {
  const shows = (text) => showsDate({ text, date: '2031-04-23' });
  for (const text of [
    '04/23/2031',
    '23.4.31',
    'Wed, Apr 23',
    '23 April 2031 10:04',
    '2031年4月23日',
    '23 huhtikuuta 2031',
  ]) {
    equal([text, shows(text)], [text, true]);
  }
  for (const text of ['2031-04-02', '23 March 2031', '04/23/2032', '05/23/2031 04:00']) {
    equal([text, shows(text)], [text, false]);
  }
  equal(['Tomorrow', '20310423', '23/04/2574'].map(shows), [null, null, null]);
});
