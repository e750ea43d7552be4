// Gives a script its functions, and runs it. Nothing here is trusted: the host checks every call and every limit.

/**
 * @param {string} code
 * @param {string[]} names
 * @param {(request: string) => string | undefined} callHost
 * @param {Promise<never>} stalled Rejects with the error that left the script waiting for ever.
 * @returns {Promise<string>} How the script ended, as JSON.
 */
async (code, names, callHost, stalled) => {
  const { parse, stringify } = JSON;
  const AsyncFunction = Object.getPrototypeOf(async () => {}).constructor;
  /** The constructor puts this many lines before the body. */
  const LINES_BEFORE = 2;
  /** The number of the call that each error came from. @type {WeakMap<object, number>} */
  const callOf = new WeakMap();
  let calls = 0;
  /** The error of a call that the script has not awaited. No later call may run. @type {Error | null} */
  let unhandled = null;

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

  /** @param {string} name @param {unknown[]} args @returns {PromiseLike<unknown>} */
  function call(name, args) {
    if (unhandled) throw unhandled;
    const answer = parse(callHost(stringify([name, args, lineOf(new Error())], plain)) ?? '');
    calls++;
    if (!answer.error) return Promise.resolve(answer.value);
    const error = Object.assign(new Error(answer.error.message), answer.error);
    callOf.set(error, calls);
    unhandled = error;
    const handled = () => ((unhandled = null), Promise.reject(error));
    return /** @type {Pick<Promise<unknown>, 'then' | 'catch' | 'finally'>} */ ({
      then: (done, failed) => handled().then(done, failed),
      catch: (failed) => handled().catch(failed),
      finally: (last) => handled().finally(last),
    });
  }

  for (const name of names) {
    const [owner, method] = name.split('.');
    const globals = /** @type {Record<string, any>} */ (globalThis);
    const run = (/** @type {unknown[]} */ ...args) => call(name, args);
    if (method) (globals[owner] ??= {})[method] = run;
    else globals[name] = run;
  }

  try {
    const value = await Promise.race([new AsyncFunction(code)(), stalled]);
    if (unhandled) throw unhandled;
    return `{"value":${stringify(value, plain) ?? null}}`;
  } catch (error) {
    const message = (error instanceof Error ? String(error) : (stringify(error) ?? 'undefined')).toWellFormed();
    return stringify({ thrown: { message, line: lineOf(error), call: callOf.get(/** @type {object} */ (error)) } });
  }
};
