/* exported installBridge */
/**
 * The page's end of a classic session, which has no events: it keeps what happened until it is asked.
 * @param {string} token Names this document.
 * @returns {string | null} The token of an earlier document that objected to being left.
 */
function installBridge(token) {
  /** Unseen console entries beyond this many lose the oldest. */
  const MAX_ENTRIES = 1000;
  const MAX_CHARS = 4000;
  /** Invisible. It parts a dialog's message from what WebDriver does not report: its kind and its default text. */
  const SEPARATOR = '\u2063';

  const { stringify } = JSON;
  const { apply } = Reflect;
  const timerNames = ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
  const frameNames = ['requestAnimationFrame', 'cancelAnimationFrame'];
  /** Taken before the hooks wrap them, or tabhand's own timers would count as the page's work. */
  const timers = Object.fromEntries([...timerNames, ...frameNames].map((name) => [name, window[name].bind(window)]));

  /** @type {{ number: number, level: string, text: string }[]} */
  let entries = [];
  let entryCount = 0;
  /** Where the page is going: a URL, or '' if that is not known. @type {string | null} */
  let leavingFor = null;
  let lastTarget = '';
  /** @type {Map<number, Promise<{ value: string } | { thrown: string }>>} */
  const jobs = new Map();

  /** A lone surrogate would lose the whole reply. @param {string} text @returns {string} */
  const wellFormed = (text) => text.toWellFormed?.() ?? text;

  /** @param {unknown} value @returns {string} */
  function show(value) {
    try {
      const isData = Array.isArray(value) || value?.constructor === Object;
      return isData ? stringify(value) : String(value);
    } catch {
      return typeof value;
    }
  }

  /** @param {string} level @param {string} text */
  function log(level, text) {
    entries.push({ number: ++entryCount, level, text: wellFormed(text.slice(0, MAX_CHARS)) });
    if (entries.length > MAX_ENTRIES) entries.shift();
  }

  /** @param {any} owner @param {string} name @param {(native: Function, args: any[]) => unknown} handler */
  function wrap(owner, name, handler) {
    owner[name] = new Proxy(owner[name], { apply: (native, _, args) => handler(native, args) });
  }

  for (const method of ['log', 'info', 'warn', 'error', 'debug']) {
    wrap(console, method, (native, args) => {
      log(method === 'warn' ? 'warning' : method, args.map(show).join(' '));
      return apply(native, console, args);
    });
  }
  addEventListener('error', (event) => log('exception', event.error ? show(event.error) : event.message));
  addEventListener('unhandledrejection', (event) => log('exception', show(event.reason)));

  for (const kind of ['alert', 'confirm', 'prompt']) {
    wrap(window, kind, (native, [message = '', text = '']) => {
      const parts = [message, kind, kind === 'prompt' ? text : ''].map((part) => `${part}`.replaceAll(SEPARATOR, ''));
      return apply(native, window, [parts.join(SEPARATOR), text]);
    });
  }

  if (window.navigation?.addEventListener) {
    navigation.addEventListener('navigate', (event) => {
      if (!event.destination.sameDocument && event.downloadRequest === null) leavingFor = event.destination.url;
    });
    navigation.addEventListener('currententrychange', () => (leavingFor = null));
    navigation.addEventListener('navigateerror', () => (leavingFor = null));
  } else {
    addEventListener('click', (event) => (lastTarget = event.composedPath().find((it) => it.href)?.href ?? ''), true);
    addEventListener('beforeunload', () => (leavingFor = typeof lastTarget === 'string' ? lastTarget : ''));
  }

  // The driver leaves a page that objects, and tells nobody. So the page leaves word for the next document: in the
  // window's name, which reaches other origins, and in session storage, which a browser does not reset.
  const OBJECTED = 'tabhand.objected';
  /** The level of the entry that reports it. An entry is told until it is heard, and a navigation can lose a report. */
  const OBJECTION = 'objection';
  /** @returns {string | null} */
  function takeWord() {
    const [name, word] = String(window.name).split(SEPARATOR);
    if (word) window.name = name;
    try {
      const stored = sessionStorage.getItem(OBJECTED);
      sessionStorage.removeItem(OBJECTED);
      return word ?? stored;
    } catch {
      return word ?? null;
    }
  }
  /** @param {BeforeUnloadEvent} event */
  function leaveWord(event) {
    // A browser asks only for a page that a person has used.
    if (!event.isTrusted || navigator.userActivation?.hasBeenActive === false) return;
    if (!event.defaultPrevented && !event.returnValue) return;
    log(OBJECTION, '');
    window.name += SEPARATOR + token;
    try {
      sessionStorage.setItem(OBJECTED, token);
    } catch {
      // The name must do.
    }
  }
  /** It must come after the page's own listeners. */
  function listenLast() {
    removeEventListener('beforeunload', leaveWord);
    if (window === top) addEventListener('beforeunload', leaveWord);
  }
  /** For when tabhand itself leaves for another site, to which no word gets. @returns {boolean} Whether it objects. */
  function soundOut() {
    if (navigator.userActivation?.hasBeenActive === false) return false;
    const event = document.createEvent('BeforeUnloadEvent');
    event.initEvent('beforeunload', false, true);
    return !dispatchEvent(event) || !!event.returnValue;
  }
  /** A link that is followed once the objection has been reported. @type {HTMLAnchorElement | null} */
  let heldLink = null;
  /** WebKit passes no word to another site, so there the word goes out first. @param {MouseEvent} event */
  function holdLink(event) {
    const link = event.composedPath().find((it) => it instanceof HTMLAnchorElement && it.href.startsWith('http'));
    const isPlain = !event.defaultPrevented && !event.ctrlKey && !event.metaKey && !event.shiftKey;
    if (!link || !isPlain || link.target || link.hostname === location.hostname || !soundOut()) return;
    event.preventDefault();
    const { href, rel, referrerPolicy } = link;
    heldLink = Object.assign(document.createElement('a'), { href, rel, referrerPolicy });
    leavingFor = href;
    log(OBJECTION, '');
  }
  if (window === top && navigator.vendor.startsWith('Apple')) addEventListener('click', holdLink);
  listenLast();
  window.navigation?.addEventListener?.('navigate', listenLast);

  // WebKitGTK 2.50 reports the release of the right button as a click of the left (`the_pointer_is_trusted`).
  let isRightDown = false;
  addEventListener('mousedown', (event) => event.isTrusted && (isRightDown = event.button === 2), true);
  addEventListener('keydown', () => (isRightDown = false), true);
  addEventListener(
    'click',
    (event) => event.isTrusted && isRightDown && (event.stopImmediatePropagation(), event.preventDefault()),
    true,
  );
  addEventListener('pageshow', () => (leavingFor = null));

  /** Kept until this document is known, since the answer to its installation can be lost too. */
  let objector = window === top ? takeWord() : null;

  /** @param {number} seen The number of the last entry that was heard. */
  function forgetHeard(seen) {
    const holdsObjection = () => entries.some((entry) => entry.level === OBJECTION);
    const hadObjection = holdsObjection();
    entries = entries.filter((entry) => entry.number > seen);
    if (hadObjection && !holdsObjection()) takeWord();
    objector = null;
  }

  /**
   * Reports, and meanwhile starts a job or waits for it. The wait is short, since the session takes one command at a
   * time. A job starts once, however often it is asked for.
   * @param {{ token: string, seen: number, job: number | null, taken: number | null, wait: number }} request
   * @param {() => unknown} start
   * @param {(reply: string) => void} done
   */
  function serve(request, start, done) {
    let isDone = false;
    const reply = (/** @type {object | null} */ outcome) => {
      if (isDone) return;
      isDone = true;
      // Old libraries give every array a `toJSON`.
      const list = Object.assign(entries.slice(), { toJSON: undefined });
      const report = { token, url: location.href, history: history.length, leavingFor, entries: list, outcome };
      done(stringify({ report: { ...report, objector } }));
      leavingFor = null;
      listenLast();
      if (heldLink) timers.setTimeout((/** @type {HTMLElement} */ link) => link.click(), 0, heldLink);
      heldLink = null;
    };
    // Kept until now, because a dialog that opens meanwhile takes the place of a reply.
    jobs.delete(request.taken);
    const isOurs = request.token === token;
    if (isOurs) forgetHeard(request.seen);
    if (!isOurs || request.job === null) return reply(null);
    if (!jobs.has(request.job)) {
      const outcome = (async () => ({ value: wellFormed(await start()) }))();
      jobs.set(
        request.job,
        outcome.catch((error) => ({ thrown: wellFormed(show(error)) })),
      );
    }
    const timer = timers.setTimeout(reply, request.wait, null);
    jobs.get(request.job).then((outcome) => (timers.clearTimeout(timer), reply(outcome)));
  }

  Object.defineProperty(window, Symbol.for('tabhand.bridge'), {
    value: { document, serve, soundOut, timers },
    configurable: true,
  });
  return objector;
}
