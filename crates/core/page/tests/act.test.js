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
