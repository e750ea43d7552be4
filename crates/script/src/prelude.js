// Gives a script its functions, and runs it. Nothing here is trusted: the host checks every call and every limit.

/**
 * Starts the script. Its calls wait in a queue, as I/O does in an event loop, so that none runs after one has failed.
 * @param {string} code
 * @param {string[]} names
 * @param {(request: string) => string | undefined} callHost
 * @param {() => void} addWebGlobals
 * @returns {(uncaught: unknown[]) => string | undefined} Makes the next call, or says as JSON how the script ended. The
 * host calls it whenever no JavaScript is left to run, with the first rejection that nothing handled, if there is one.
 */
(code, names, callHost, addWebGlobals) => {
  const { parse, stringify } = JSON;
  const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
  /** The constructor puts this many lines before the body. */
  const LINES_BEFORE = 2;
  /** The number of the call that each error came from. @type {WeakMap<object, number>} */
  const callOf = new WeakMap();
  /** @type {{ request: string, place: Error, resolve: (value: unknown) => void, reject: (error: Error) => void }[]} */
  const queue = [];
  let calls = 0;
  /** @type {{ value: unknown, isEarly: boolean } | undefined} */
  let returned;

  /** @param {any} error @returns {number | null} */
  function lineOf(error) {
    const line = Number(/<input>:(\d+)/.exec(String(error?.stack))?.[1]) - LINES_BEFORE;
    return line > 0 ? line : null;
  }

  /** @param {string} _key @param {unknown} value @returns {unknown} What JSON would lose or refuse, in a form that it keeps. */
  function plain(_key, value) {
    if (value instanceof Promise) throw new TypeError('a value is still a promise. Put await before its call');
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (typeof value === 'string') return value.toWellFormed();
    const isOddNumber = typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value));
    return isOddNumber || value instanceof Error || value instanceof RegExp ? String(value) : value;
  }

  /** @param {string} name @param {unknown[]} args @returns {string} */
  function requestOf(name, args) {
    return stringify([name, args, lineOf(new Error())], plain);
  }

  /** @param {string} request @returns {{ value?: unknown, error?: { message: string } }} */
  function send(request) {
    calls++;
    return parse(callHost(request) ?? '');
  }

  /** @param {unknown} error @returns {string} */
  function threw(error) {
    const message = (error instanceof Error ? String(error) : (stringify(error) ?? 'undefined')).toWellFormed();
    return stringify({ thrown: { message, line: lineOf(error), call: callOf.get(/** @type {object} */ (error)) } });
  }

  /** @returns {() => Promise<unknown>} The code as a body. If it is just a function, or calls one at once, it gives that. */
  function compile() {
    const source = code.replace(/^(\s|\/\/.*|\/\*[^]*?\*\/)*/, '');
    const name = /^(?:async\s+)?function\s+([\w$]+)/.exec(source)?.[1];
    try {
      if (name) {
        // A declaration is hoisted, so this runs none of the code.
        const declared = String(new Function(`return ${name};${code}`)());
        const isAll = source.startsWith(declared) && /^(\s|;|\/\/.*)*$/.test(source.slice(declared.length));
        if (isAll) return new AsyncFunction(`return ${name};${code}`);
      } else if (/^(\(|async\b|function\b|[\w$]+\s*=>)/.test(source)) {
        return new AsyncFunction(`return (${code.replace(/(?<=[)}]);\s*(\/\/.*\s*)*$|;\s*$/, '')}\n)`);
      }
    } catch {
      // It is more than one expression, or has a mistake that is reported below.
    }
    return new AsyncFunction(code);
  }

  for (const name of names) {
    const [owner, method] = name.split('.');
    const globals = /** @type {Record<string, any>} */ (globalThis);
    if (method) {
      (globals[owner] ??= {})[method] = (/** @type {unknown[]} */ ...args) =>
        send(requestOf(name, args)).value ?? undefined;
    } else {
      globals[name] = (/** @type {unknown[]} */ ...args) => {
        const [request, place] = [requestOf(name, args), new Error()];
        return new Promise((resolve, reject) => queue.push({ request, place, resolve, reject }));
      };
    }
  }

  addWebGlobals();

  // QuickJS has no locales, and would ignore one in silence.
  for (const type of [Number, Date, String]) {
    const methods = /** @type {Record<string, any>} */ (type.prototype);
    for (const name of Object.getOwnPropertyNames(methods).filter((name) => /locale/i.test(name))) {
      const [method, plainArguments] = [methods[name], name === 'localeCompare' ? 1 : 0];
      methods[name] = function (/** @type {unknown[]} */ ...args) {
        if (args.slice(plainArguments).every((arg) => arg === undefined)) return method.apply(this, args);
        throw new RangeError(`${name} knows no locales or options here. Do without it, or use it in console()`);
      };
    }
  }

  Object.defineProperty(globalThis, 'Intl', {
    get() {
      throw new RangeError('Intl knows no locales here. Do without it, or use it in console()');
    },
  });

  // Other tools give such a function a page.
  const noPage = new Proxy(Object.create(null), {
    get() {
      throw new ReferenceError('a script is given no argument');
    },
  });
  (async () => {
    const given = await compile()();
    const value = typeof given === 'function' ? await given(noPage) : given;
    returned = { value, isEarly: value !== undefined && queue.length > 0 };
  })();

  return (uncaught) => {
    if (uncaught.length > 0) return threw(uncaught[0]);
    const next = queue.shift();
    if (next) {
      const answer = send(next.request);
      if (!answer.error) return void next.resolve(answer.value);
      const error = Object.assign(next.place, answer.error);
      callOf.set(error, calls);
      return void next.reject(error);
    }
    if (!returned) return '"stuck"';
    if (calls === 0 && returned.value === undefined) return '"idle"';
    try {
      return `{"returned":{"is_early":${returned.isEarly},"value":${stringify(returned.value, plain) ?? null}}}`;
    } catch (error) {
      return threw(error);
    }
  };
};
