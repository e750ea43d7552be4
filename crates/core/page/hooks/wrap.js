// The hooks run in the page's own world, before its scripts. They keep their own copies of the built-ins that they
// need later, because the page may replace those.

const { apply } = Reflect;
const NativeProxy = Proxy;
const NativeError = Error;
const NativeEvent = Event;
const NativeFocusEvent = FocusEvent;
const NativeWeakRef = WeakRef;
const { addEventListener: addListener, dispatchEvent: dispatch } = EventTarget.prototype;
const { then } = Promise.prototype;
const clock = performance.now.bind(performance);
const soon = queueMicrotask.bind(window);

/**
 * Replaces a method by one that looks the same to the page.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} handler
 */
function wrap(owner, name, handler) {
  if (typeof owner[name] === 'function') owner[name] = new NativeProxy(owner[name], { apply: handler });
}
