// Names the elements of which only this world knows something: what a custom element says of itself, and what the page
// watches for coming into sight.

import { NativeEvent, NativeWeakRef, apply, dispatch, wrap } from './wrap.js';

const PROPERTIES = /** @type {const} */ ([
  'role',
  'ariaLabel',
  'ariaChecked',
  'ariaExpanded',
  'ariaSelected',
  'ariaPressed',
  'ariaDisabled',
  'ariaReadOnly',
  'ariaRequired',
  'ariaCurrent',
  'ariaValueNow',
  'ariaValueText',
]);
/** The end of a list is among the last things that a page watches. */
const MAX_WATCHED = 20;

/** @type {WeakMap<Element, ElementInternals>} */
const internals = new WeakMap();
/** @type {WeakRef<Element>[]} */
let custom = [];
/** @type {{ observer: unknown, target: WeakRef<Element> }[]} */
let watched = [];

/** @param {HTMLElement} channel Holds the facts about an element while an event names it. */
export function reportElements(channel) {
  const name = (/** @type {Element | undefined} */ element, /** @type {string[][]} */ facts) => {
    if (!element?.isConnected) return;
    channel.title = String(new URLSearchParams([['tag', element.localName], ...facts]));
    apply(dispatch, element, [new NativeEvent('tabhand-names', { composed: true })]);
  };

  wrap(HTMLElement.prototype, 'attachInternals', (native, self, args) => {
    internals.set(self, apply(native, self, args));
    custom.push(new NativeWeakRef(self));
    return internals.get(self);
  });
  channel.addEventListener('internals', () => {
    custom = custom.filter((reference) => reference.deref());
    for (const element of custom.map((reference) => reference.deref())) {
      const own = element && internals.get(element);
      const facts = PROPERTIES.filter((key) => own?.[key]).map((key) => [
        key.toLowerCase().replace('aria', 'aria-'),
        `${own?.[key]}`,
      ]);
      if (facts.length) name(element, facts);
    }
  });

  wrap(IntersectionObserver.prototype, 'observe', (native, observer, args) => {
    apply(native, observer, args);
    if (args[0] instanceof HTMLImageElement) return;
    watched = [...watched.slice(1 - MAX_WATCHED), { observer, target: new NativeWeakRef(args[0]) }];
  });
  for (const method of ['unobserve', 'disconnect']) {
    wrap(IntersectionObserver.prototype, method, (native, self, args) => {
      watched = watched.filter(({ observer, target }) => observer !== self || (args[0] && target.deref() !== args[0]));
      return apply(native, self, args);
    });
  }
  channel.addEventListener('watched', () => watched.forEach(({ target }) => name(target.deref(), [])));
}
