// What a script expects of a browser or of Node, beyond the language. The host does the parsing.

() => {
  const globals = /** @type {Record<string, any>} */ (globalThis);
  const { host } = globals;
  delete globals.host;
  if (!host) return;

  /** @type {object | undefined} */
  let inputs;
  Object.defineProperty(globals, 'inputs', {
    get: () => (inputs ??= host.inputs()),
    set(value) {
      inputs = value;
    },
  });

  class URLSearchParams {
    /** @type {string[][]} */
    #pairs;
    #onChange;

    /** @param {any} given @param {(query: string) => void} [onChange] */
    constructor(given = '', onChange) {
      const pairs =
        typeof given === 'string' ? host.query(given) : given[Symbol.iterator] ? given : Object.entries(given);
      this.#pairs = [...pairs].map((pair) => pair.map(String));
      this.#onChange = onChange;
    }

    /** @param {string[][]} pairs */
    #keep(pairs) {
      this.#pairs = pairs;
      this.#onChange?.(String(this));
    }

    getAll = (/** @type {string} */ name) => this.#pairs.filter(([key]) => key === name).map(([, value]) => value);
    get = (/** @type {string} */ name) => this.getAll(name)[0] ?? null;
    has = (/** @type {string} */ name) => this.get(name) !== null;
    append = (/** @type {string} */ name, /** @type {unknown} */ value) =>
      this.#keep([...this.#pairs, [name, `${value}`]]);
    delete = (/** @type {string} */ name) => this.#keep(this.#pairs.filter(([key]) => key !== name));
    entries = () => this.#pairs.map((pair) => [...pair]).values();
    keys = () => this.#pairs.map(([key]) => key).values();
    values = () => this.#pairs.map(([, value]) => value).values();
    toString = () => host.query(this.#pairs);
    toJSON = this.toString;
    [Symbol.iterator] = this.entries;

    /** @param {string} name @param {unknown} value It takes the place of the first of that name. */
    set(name, value) {
      const at = this.#pairs.findIndex(([key]) => key === name);
      const others = this.#pairs.filter(([key]) => key !== name);
      this.#keep(others.toSpliced(at < 0 ? others.length : at, 0, [name, `${value}`]));
    }
  }

  class URL {
    /** @type {Record<string, string>} */
    #parts;

    /** @param {unknown} address @param {unknown} [base] */
    constructor(address, base) {
      this.#parts = host.url(`${address}`, base === undefined ? null : `${base}`);
      if (!this.#parts) throw new TypeError(`${address} is not a valid URL`);
      for (const name of Object.keys(this.#parts)) {
        Object.defineProperty(this, name, {
          get: () => this.#parts[name],
          set: (value) => {
            this.#parts = host.url(this.#parts.href, null, name, `${value}`) ?? this.#parts;
          },
        });
      }
    }

    get searchParams() {
      return new URLSearchParams(this.#parts.search, (query) => Reflect.set(this, 'search', query));
    }

    toString = () => this.#parts.href;
    toJSON = this.toString;
  }

  Object.assign(globals, { URL, URLSearchParams });
};
