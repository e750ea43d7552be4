// The hooks run in the page's own world, before its scripts. They keep their own copies of the built-ins that they
// need later, because the page may replace those.

export const { apply, construct } = Reflect;
const NativeProxy = Proxy;
export const NativeError = Error;
export const NativePromise = Promise;
export const NativeEvent = Event;
export const NativeFocusEvent = FocusEvent;
export const NativeWeakRef = WeakRef;
export const { addEventListener: addListener, dispatchEvent: dispatch } = EventTarget.prototype;
export const { then } = Promise.prototype;
export const clock = performance.now.bind(performance);
export const soon = queueMicrotask.bind(window);

/** @type {WeakMap<Function, Function>} */
const natives = new WeakMap();
const nativeOf = natives.get.bind(natives);
const setNative = natives.set.bind(natives);

/**
 * Replaces a method by one that looks the same to the page.
 * @param {any} owner
 * @param {string} name
 * @param {(native: Function, self: any, args: any[]) => any} handler
 */
export function wrap(owner, name, handler) {
  const native = owner[name];
  if (typeof native === 'function') setNative((owner[name] = new NativeProxy(native, { apply: handler })), native);
}

/**
 * Puts a plain function in a method's place. For those that a page calls thousands of times in a frame, where a proxy
 * would cost more than the method.
 * @param {any} owner
 * @param {string} name
 * @param {Function} method
 */
export function replace(owner, name, method) {
  const native = owner[name];
  if (typeof native !== 'function') return;
  Object.defineProperties(method, { name: { value: native.name }, length: { value: native.length } });
  setNative((owner[name] = method), nativeOf(native) ?? native);
}

/**
 * Tells of each call that a method has taken.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[], result: any) => unknown} handler
 */
export function follow(owner, name, handler) {
  const native = owner[name];
  const { method } = {
    /** @param {unknown[]} args */
    method(...args) {
      const result = apply(native, this, args);
      handler(this, args, result);
      return result;
    },
  };
  replace(owner, name, method);
}

/**
 * Tells of each value that a property has been given.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, value: unknown) => unknown} handler
 */
export function wrapSetter(owner, name, handler) {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  if (!property) return;
  wrap(property, 'set', (native, self, args) => {
    apply(native, self, args);
    handler(self, args[0]);
  });
  Object.defineProperty(owner, name, property);
}

/** A proxy prints without a name, and libraries tell a built-in from a polyfill by how it prints. */
export function keepNames() {
  wrap(Function.prototype, 'toString', (native, self, args) => apply(native, nativeOf(self) ?? self, args));
}

/**
 * Tells of each object that a constructor makes.
 * @param {any} owner
 * @param {string} name
 * @param {(made: any) => void} handler
 */
export function wrapConstructor(owner, name, handler) {
  const native = owner[name];
  /** @type {Function} */
  const wrapped = new NativeProxy(native, {
    construct(_, args, target) {
      const made = construct(native, args, target === wrapped ? native : target);
      handler(made);
      return made;
    },
  });
  setNative((owner[name] = native.prototype.constructor = wrapped), nativeOf(native) ?? native);
}
