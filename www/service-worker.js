// Serves one whole version of the site from a cache, so that it works offline.

// `cargo xtask seal` fills this in after each build.
const site = { version: "", files: [""], later: [""], examples: [""] };

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Other sites may share this origin under other paths.
const prefix = `serilab ${worker.registration.scope} `;
const cacheName = prefix + site.version;

// Whatever the older version had ready for offline use stays ready.
async function store() {
  const used = await Promise.all(site.later.map((file) => caches.match(file)));
  const files = [...site.files, ...site.later.filter((_, index) => used[index])];
  const cache = await caches.open(cacheName);
  await cache.addAll(files.map((file) => new Request(file === "index.html" ? "./" : file, { cache: "no-cache" })));
}

async function replaceOlderVersions() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== cacheName);
  await Promise.all(older.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function respond(request) {
  const address = request.url.replace(/\/index\.html(?=$|[?#])/, "/");
  const cache = await caches.open(cacheName);
  const cached = await cache.match(address, { ignoreSearch: true, ignoreVary: true });
  if (cached) return cached;
  // A worker program or an example that loads on first use is kept from then on.
  const response = await fetch(request);
  const isLazy = address.startsWith(worker.registration.scope) && /\.(js|wasm|ts)$/.test(address);
  if (response.ok && isLazy) await cache.put(address, response.clone()).catch(console.warn);
  return response;
}

worker.addEventListener("install", (event) => event.waitUntil(store()));
worker.addEventListener("activate", (event) => event.waitUntil(replaceOlderVersions()));
worker.addEventListener("message", ({ data }) => (data === "claim" ? worker.clients.claim() : worker.skipWaiting()));
worker.addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
