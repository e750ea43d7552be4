// The suite's page script: just enough to show where and when it ran.
globalThis.tabhand = {
  // A frame's first page may take over the window of its blank document, and with it a script that ran there.
  ranAt: document.URL === 'about:blank' ? 'loading' : document.readyState,
  /** @type {Element[]} */ offer: [],
  /** @type {ShadowRoot[]} */ adopted: [],
  /** @type {Element[]} */ listening: [],
  /**
   * @param {'echo' | 'run'} method `run` evaluates the expression that `json` holds.
   * @param {string} json
   * @returns {Promise<string>}
   */
  async call(method, json) {
    return method === 'echo' ? json : JSON.stringify((await (0, eval)(JSON.parse(json))) ?? null);
  },
  /** @returns {Element[]} */
  offered: () => tabhand.offer,
  /** @param {ShadowRoot} root */
  adopt: (root) => void tabhand.adopted.push(root),
  /** @param {...Element} elements */
  listened: (...elements) => void tabhand.listening.push(...elements),
};
