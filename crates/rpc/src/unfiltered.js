// Runs first in every document of a session that has an allow or deny list, and takes away what no filter sees.
(() => {
  for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport']) delete globalThis[name];
  delete globalThis.ServiceWorkerRegistration?.prototype.backgroundFetch;
  // A worker that is paused at its start has yet to be given it.
  if (!globalThis.document) Object.defineProperty(globalThis, 'WebTransport', { value: undefined });
  // Only a top document's speculation rules count.
  if (!globalThis.document || window !== top || !HTMLScriptElement.supports('speculationrules')) return;

  /** @param {string | null | undefined} type @returns {boolean} */
  const isRules = (type) => type?.trim().toLowerCase() === 'speculationrules';
  // Chromium acts on new rules in a microtask that comes after this one.
  const observer = new MutationObserver((records) => {
    for (const { target, addedNodes, oldValue } of records) {
      const added = [...addedNodes].flatMap((node) => [node, ...(node.querySelectorAll?.('script') ?? [])]);
      for (const node of [target, ...added]) {
        if (node instanceof HTMLScriptElement && (isRules(node.type) || isRules(oldValue))) node.remove();
      }
    }
  });
  /** @template {Node} T @param {T} root @returns {T} */
  function watch(root) {
    observer.observe(root, { subtree: true, childList: true, attributeFilter: ['type'], attributeOldValue: true });
    return root;
  }
  watch(document);
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    __proto__: null,
    apply: (native, host, args) => watch(Reflect.apply(native, host, args)),
  });
})();
