import { cacheFor } from '../dom/cache.js';
import { bisect } from '../dom/geometry.js';
import { elementAt } from '../dom/hit.js';
import { floatingElements } from '../dom/mutations.js';
import { attributeOf, childCountOf, parentOf, renderedChildren } from '../dom/nodes.js';
import { folded, tidy } from '../dom/text.js';
import { scrollsAlong } from '../model/scrolling.js';
import { isSeen } from '../model/sight.js';
import { equal, nextCall, page, test } from './harness.js';

test('text is compared blind to case, accents and spacing', () => {
  equal(tidy(' a\u00a0b\n\tc '), 'a b c');
  equal(folded('Đơn  HÀNG'), 'don hang');
});

test('a field cannot replace a property of its form', () => {
  const { form } = page('<form id=form action=/a><input name=getAttribute><input name=childElementCount></form>');
  equal([attributeOf(form, 'action'), childCountOf(form)], ['/a', 2]);
});

test('parents and children follow slots and shadow roots', () => {
  const { host, light } = page(
    '<div id=host><template shadowrootmode=open><slot></slot></template><b id=light>a</b></div>',
  );
  const slot = host.shadowRoot.firstChild;
  equal([parentOf(light), parentOf(slot), renderedChildren(slot)], [slot, host, [light]]);
});

test('what is transparent, clipped or tiny is not seen', () => {
  const elements = page(`<p id=plain>a</p><p id=clear style="opacity: 0">a</p>
    <p id=clipped style="clip-path: inset(50%)">a</p><p id=tiny style="width: 1px">a</p>`);
  equal(Object.values(elements).filter(isSeen), [elements.plain]);
});

test('only a box with a scroll bar and more content scrolls', () => {
  const box = (id, overflow, height) =>
    `<div id=${id} style="height: 50px; overflow: ${overflow}"><div style="height: ${height}px"></div></div>`;
  const boxes = page(box('long', 'auto', 99) + box('short', 'auto', 9) + box('cut', 'hidden', 99));
  equal(
    Object.values(boxes).filter((each) => scrollsAlong(each, 'y')),
    [boxes.long],
  );
});

test('a hit test goes into shadow roots', () => {
  const { host } = page('<div id=host><template shadowrootmode=open><button>Go</button></template></div>');
  const { x, y } = host.shadowRoot.firstChild.getBoundingClientRect();
  equal(elementAt(x + 5, y + 5), host.shadowRoot.firstChild);
});

test('the index follows a box that becomes fixed, and forgets it when it goes', () => {
  const { bar } = page('<div id=bar>a</div>');
  const seen = [floatingElements.has(bar)];
  for (const change of [() => (bar.style.position = 'fixed'), () => bar.remove()]) {
    change();
    nextCall();
    seen.push(floatingElements.has(bar));
  }
  equal(seen, [false, true, false]);
});

test('a cache keeps a value for its lifetime and no longer', () => {
  const { one, other } = page('<p id=one><b>a</b></p><p id=other>b</p>');
  const [call, subtree] = [cacheFor('call'), cacheFor('subtree')];
  for (const cache of [call, subtree]) for (const element of [one, other]) cache.set(element, 1);
  one.firstChild.append('c');
  nextCall();
  equal([call.get(other), subtree.get(one), subtree.get(other)], [undefined, undefined, 1]);
});

test('bisection finds the first index that is past, or the count', () => {
  equal(
    [0, 3, 9].map((first) => bisect(5, (index) => index >= first)),
    [0, 3, 5],
  );
});
