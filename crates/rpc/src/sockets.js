// Runs first in every document and worker of a browser that has no gate. Chromium forgets a target's rules for
// WebSockets as that target ends, while its script may still run, so the script's own realm keeps them too.
(/** @type {[string, boolean][]} */ rules, /** @type {string} */ nowhere) => {
  // A page can replace any of these later.
  const [{ apply, construct }, NativeUrl, { test }] = [Reflect, URL, URLPattern.prototype];
  const { href, protocol } = Object.getOwnPropertyDescriptors(URL.prototype);
  const patterns = rules.map(([pattern]) => new URLPattern(pattern));

  /** @param {string} written @returns {string} The address to connect to. The browser itself refuses a malformed one. */
  function judged(written) {
    let url;
    try {
      // To read `location` in a worker that is paused at its start crashes its process.
      url = new NativeUrl(written, globalThis.document?.baseURI ?? location.href);
    } catch {
      return 'ws://';
    }
    const scheme = apply(protocol.get, url, []);
    if (scheme === 'http:' || scheme === 'https:') apply(protocol.set, url, [scheme === 'http:' ? 'ws' : 'wss']);
    const address = apply(href.get, url, []);
    for (let index = 0; index < patterns.length; index++) {
      if (apply(test, patterns[index], [address])) return rules[index][1] ? address : nowhere + address;
    }
    return address;
  }

  for (const name of ['WebSocket', 'WebSocketStream']) {
    const native = globalThis[name];
    // A worker that is paused at its start may have yet to be given it.
    if (!native) {
      Object.defineProperty(globalThis, name, { value: undefined });
      continue;
    }
    globalThis[name] = native.prototype.constructor = new Proxy(native, {
      __proto__: null,
      construct: (_, args, newTarget) =>
        construct(native, args.length ? [judged(`${args[0]}`), args.length > 1 ? args[1] : undefined] : [], newTarget),
    });
  }
};
