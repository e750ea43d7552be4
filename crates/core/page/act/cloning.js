// Values of IndexedDB as JSON, in the form of Playwright's storage state. Tagged lists are its present form, and
// objects with an `id` are that of its earlier versions:
// https://github.com/microsoft/playwright/blob/main/packages/injected/src/storageScript.ts

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};
/** @type {Record<string, unknown>} */
const CONSTANTS = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };
/** Well within what a JSON parser takes. */
const MAX_DEPTH = 80;

/** Unlike `instanceof`, this holds for an object of any world. @param {unknown} value @returns {string} */
const classOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
/**
 * Only so does Firefox let a sandbox read the page's bytes, maps and sets:
 * https://firefox-source-docs.mozilla.org/dom/scriptSecurity/xray_vision.html
 * @param {any} value
 * @returns {any}
 */
const waived = (value) => Object(value).wrappedJSObject ?? value;
/** @param {Uint8Array} bytes @returns {string} */
const toBase64 = (bytes) => btoa(Array.from(waived(bytes), (byte) => String.fromCharCode(byte)).join(''));
/** @param {string} text @returns {ArrayBuffer} */
const fromBase64 = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0)).buffer;

/**
 * @param {any} root
 * @returns {{ isPlain: boolean, encoded: unknown }} `isPlain` says that JSON keeps the value as it is.
 * @throws {TypeError} For what has no form, such as a key that cannot be exported.
 */
export function encode(root) {
  /** @type {Map<unknown, number>} */
  const seen = new Map();
  let isPlain = true;
  /** @param {any} value @param {number} depth @returns {unknown} */
  function of(value, depth) {
    const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
    const kind = classOf(value);
    if (!constant && /^(string|number|boolean)$/.test(typeof value)) return value;
    isPlain &&= value === null || (/^(Object|Array)$/.test(kind) && !seen.has(value));
    if (constant) return { v: constant };
    if (seen.has(value)) return { ref: seen.get(value) };
    if (kind === 'BigInt') return { bi: String(value) };
    if (kind === 'Date') return { d: value.toJSON() };
    if (kind === 'RegExp') return { r: { p: value.source, f: value.flags } };
    if (kind === 'Error') return { e: { n: value.name, m: value.message, s: value.stack } };
    if (kind === 'ArrayBuffer') return { ab: { b: toBase64(new Uint8Array(value)) } };
    const k = Object.keys(TYPED_ARRAYS).find((key) => TYPED_ARRAYS[key].name === kind);
    if (k) return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
    if (depth > MAX_DEPTH || !/^(Object|Array|Map|Set)$/.test(kind)) throw new TypeError(kind);
    seen.set(value, seen.size + 1);
    const parts = kind === 'Object' ? Object.entries(value).flat() : kind === 'Map' ? [...value].flat() : [...value];
    return [kind[0].toLowerCase(), ...parts.map((part) => of(part, depth + 1))];
  }
  const encoded = of(waived(root), 0);
  return { isPlain, encoded };
}

/** @param {any} root @returns {any} */
export function decode(root) {
  /** @type {unknown[]} */
  const made = [];
  /** @param {any} value @returns {unknown} */
  function of(value) {
    if (typeof value !== 'object' || !value) return value;
    if (Array.isArray(value)) return collection(value[0], value.slice(1));
    if ('a' in value) return collection('a', value.a);
    if ('o' in value) {
      return collection(
        'o',
        value.o.flatMap((/** @type {any} */ { k, v }) => [k, v]),
      );
    }
    if ('ref' in value) return made[value.ref - 1];
    if ('v' in value) return CONSTANTS[value.v];
    if ('bi' in value) return BigInt(value.bi);
    if ('d' in value) return new Date(value.d ?? NaN);
    if ('r' in value) return new RegExp(value.r.p, value.r.f);
    if ('e' in value) return Object.assign(new Error(value.e.m), { name: value.e.n });
    return 'ab' in value ? fromBase64(value.ab.b) : new TYPED_ARRAYS[value.ta.k](fromBase64(value.ta.b));
  }
  /** @param {string} tag @param {unknown[]} parts @returns {unknown} */
  function collection(tag, parts) {
    /** @type {any} */
    const whole = tag === 'a' ? [] : tag === 'm' ? new Map() : tag === 's' ? new Set() : {};
    made.push(whole);
    for (let at = 0; at < parts.length;) {
      const part = of(parts[at++]);
      if (tag === 'a') whole.push(part);
      else if (tag === 's') whole.add(part);
      else if (tag === 'm') whole.set(part, of(parts[at++]));
      else {
        const value = of(parts[at++]);
        Object.defineProperty(whole, String(part), { value, enumerable: true, writable: true, configurable: true });
      }
    }
    return whole;
  }
  return of(root);
}
