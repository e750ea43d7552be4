// Turns the value of an expression into JSON of bounded size. It runs in the page's own world, and stands alone.

/* exported formatResult */

/** @param {unknown} result @returns {string} */
function formatResult(result) {
  const MAX_CHARS = 1000000;
  const MAX_DEPTH = 20;
  let room = MAX_CHARS;
  const quote = (/** @type {string} */ text) => {
    const kept = text.length > room ? `${text.slice(0, Math.max(room, 0))}… (${text.length} characters)` : text;
    room -= kept.length + 3;
    return JSON.stringify(kept.toWellFormed());
  };
  // Written out by hand, because JSON.stringify obeys any toJSON that the page has put on a prototype.
  /** @type {(value: any, path: unknown[]) => string} */
  const write = (value, path) => {
    if (value === undefined || value === null) return 'null';
    if (typeof value === 'boolean' || (typeof value === 'number' && isFinite(value))) {
      return ((room -= 8), String(value));
    }
    if (typeof value === 'function') return quote(`[function ${value.name}]`);
    if (typeof value !== 'object') return quote(String(value));
    if (path.includes(value)) return quote('[circular]');
    if (path.length >= MAX_DEPTH) return quote('[too deep]');
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const inner = [...path, value];
    const parts = [];
    if (kind === 'Window') return quote('[window]');
    if (kind === 'Date') return quote(isNaN(value) ? 'Invalid Date' : value.toISOString());
    if (/^(Error|RegExp|URL|Location|DOMException)$/.test(kind)) return quote(String(value));
    if (typeof value.nodeType === 'number' && kind !== 'Object') {
      return quote(value.cloneNode(false).outerHTML ?? `[${value.nodeName}]`);
    }
    const isList = Symbol.iterator in value;
    const keys = [];
    // Properties of the browser's own objects are inherited.
    if (!isList) for (const key in value) if (kind !== 'Object' || Object.hasOwn(value, key)) keys.push(key);
    for (const item of isList ? value : keys) {
      if (room <= 0) {
        parts.push(isList ? '"…"' : '"…":"cut"');
        break;
      }
      room--;
      try {
        if (isList) parts.push(write(item, inner));
        else if (kind === 'Object' || typeof value[item] !== 'function') {
          parts.push(`${quote(item)}:${write(value[item], inner)}`);
        }
      } catch {
        parts.push(isList ? '"[unreadable]"' : `${quote(item)}:"[unreadable]"`);
      }
    }
    return isList ? `[${parts.join()}]` : `{${parts.join()}}`;
  };
  return write(result, []);
}
