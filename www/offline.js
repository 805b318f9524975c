// The service worker. It keeps one whole version of the site, and serves that only when the network fails.

// The build fills these in: a hash of the whole site, and each file with its own hash.
const VERSION = "";
/** @type {Record<string, string>} */
const FILES = {};

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// Several sites can share one origin, and so one set of caches.
const prefix = `kernscope ${scope} `;

async function keepThisVersion() {
  const requests = Object.entries(FILES).map(([name, integrity]) => new Request(name, { integrity, cache: "no-cache" }));
  // All or nothing: a file of another version fails its hash.
  await (await caches.open(prefix + VERSION)).addAll(requests);
  await worker.skipWaiting();
}

async function dropOtherVersions() {
  const others = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + VERSION);
  await Promise.all(others.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

worker.addEventListener("install", (event) => event.waitUntil(keepThisVersion()));
worker.addEventListener("activate", (event) => event.waitUntil(dropOtherVersions()));
worker.addEventListener("fetch", (event) => {
  const [address = ""] = event.request.url.split(/[?#]/);
  const name = address.replace(/\/$/, "/index.html").slice(scope.length);
  if (!address.startsWith(scope) || !Object.hasOwn(FILES, name)) return;
  const kept = async () => (await caches.match(name, { cacheName: prefix + VERSION, ignoreVary: true })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(kept));
});
