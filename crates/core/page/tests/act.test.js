import { beginAction, settle } from '../act/settle.js';
import { isOtherAmount } from '../widgets/amounts.js';
import { inPattern, isOtherDate, showsDate } from '../widgets/dates.js';
import { equal, page, test } from './harness.js';

const slide = (element, duration) => element.animate({ marginLeft: '50px' }, duration);

test('an action waits for a short animation that it began', async () => {
  const { box } = page('<p id=box>a</p>');
  beginAction();
  const animation = slide(box, 200);
  equal([await settle({ since: 0, limit: 10000 }), animation.playState], [null, 'finished']);
});

test('nor is it missed where it starts by the time of a frame that came late', async () => {
  const { box } = page('<p id=box>a</p>');
  const frameTime = document.timeline.currentTime;
  for (const began = performance.now(); performance.now() - began < 60;);
  beginAction();
  const animation = Object.assign(slide(box, 400), { startTime: frameTime });
  equal([await settle({ since: 0, limit: 10000 }), animation.playState], [null, 'finished']);
});

test('a settling whose call was interrupted gives way to the next action', async () => {
  page('<p>a</p>');
  beginAction();
  const left = settle({ since: 0, limit: 10000 }, true).catch((error) => error.facts.why);
  beginAction();
  equal(await left, 'stale');
});

test('an action does not wait for a long animation', async () => {
  const { box } = page('<p id=box>a</p>');
  beginAction();
  const animation = slide(box, 60000);
  equal([await settle({ since: 0, limit: 10000 }), animation.playState], [null, 'running']);
});

test('a date is known in any format, and another day is not', () => {
  const shows = (text) => showsDate(text, '2031-04-23');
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

test('another number is told from another spelling', () => {
  const others = [
    ['12.50', '1,250'],
    ['1234.50', '123450'],
    ['1234.50', '123.450'],
    ['1250', '$12.50'],
    ['-5', '5'],
    ['.5', '5'],
    ['0.125', '0,13'],
    ['500', '100 %'],
    ['5500111122223333', '5500 1111 2222'],
    ['12,5 EUR', '125'],
  ];
  const spellings = [
    ['1234.5', '$1,234.50'],
    ['1234.5', '1.234,50 €'],
    ['1234567', '12,34,567'],
    ['1234.5', 'CHF 1’234.50'],
    ['5', 'Rs.5'],
    ['-5', '(5.00)'],
    ['7', '007'],
    ['5551234567', '+1 (555) 123-4567'],
    ['5500111122223333', '5500 1111 2222 3333'],
    ['0930', '09.30'],
    ['1230', '12:30'],
    ['23042031', '23.04.2031'],
    ['2031-04-23', 'Apr 23, 2031'],
    ['2031-04-23', '23/04/31'],
    ['Room 12', 'ROOM 12'],
  ];
  equal(
    [...others, ...spellings].filter(([wanted, now]) => isOtherAmount(wanted, now)),
    others,
  );
});

test('a date or a time that has lost a part is another', () => {
  const others = [
    ['04/23/2031', '04/DD/2031'],
    ['23.04.2031', '02.04.2031'],
    ['08:00', '08:mm'],
  ];
  const spellings = [
    ['4/3/2031', '04/03/31'],
    ['14:30', '02:30 PM'],
    ['04/23/2031', 'Apr 23, 2031'],
    ['2031-04-23', '23-Apr-2031'],
  ];
  equal(
    [...others, ...spellings].filter(([wanted, now]) => isOtherDate(wanted, now)),
    others,
  );
});

test('a standard date is written as a pattern in any language has it', () => {
  const written = (text, patterns) => patterns.map((pattern) => inPattern(text, pattern));
  equal(written('2031-04-03', ['MM/DD/YYYY', 'TT.MM.JJJJ', 'jj/mm/aaaa', 'hh:mm', 'Your birthday']), [
    '04/03/2031',
    '03.04.2031',
    '03/04/2031',
    null,
    null,
  ]);
  equal(written('2031-04-03 14:05', ['MM/DD/YYYY hh:mm aa', 'YYYY-MM-DD HH:mm:ss']), [
    '04/03/2031 02:05 PM',
    '2031-04-03 14:05:00',
  ]);
});
