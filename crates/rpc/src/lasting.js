// Runs first in every document of a session whose writes are held. Chromium lets a paused request go when its target
// ends, so no request may outlive its document.
(() => {
  delete globalThis.fetchLater;
  // These two are targets of their own, and can end themselves.
  delete globalThis.SharedWorker;
  delete globalThis.Navigator?.prototype.serviceWorker;
  if (globalThis.Navigator?.prototype.sendBeacon) Navigator.prototype.sendBeacon = () => true;
  if (!globalThis.fetch) return;
  const [{ apply }, NativeRequest, reject] = [Reflect, Request, Promise.reject.bind(Promise)];
  const keepsAlive = Object.getOwnPropertyDescriptor(Request.prototype, 'keepalive')?.get ?? (() => false);
  globalThis.fetch = new Proxy(fetch, {
    __proto__: null,
    apply(native, self, args) {
      try {
        const request = new NativeRequest(args[0], args[1]);
        const isLasting = apply(keepsAlive, request, []);
        return apply(native, self, [
          isLasting ? new NativeRequest(request, { __proto__: null, keepalive: false }) : request,
        ]);
      } catch (error) {
        return reject(error);
      }
    },
  });
})();
