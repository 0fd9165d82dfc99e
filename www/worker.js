// Follows a program's own script in each worker. The first message brings its compiled code and its role.

self.addEventListener("unhandledrejection", (event) => self.postMessage(String(event.reason)));

/** @param {MessageEvent<[WebAssembly.Module, boolean]>} event */
self.onmessage = async ({ data: [module, leads], ports }) => {
  (await wasm_bindgen({ module_or_path: module })).__wasm_call_ctors();
  await wasm_bindgen.serve(leads, [...ports]);
};

// Checkpoints, for crates/worker/src/checkpoints.rs. Where the browser stores nothing, training goes on without them.
self.shelf = (() => {
  /** @type {Map<string, { blob: Blob, time: number }>} */
  const entries = new Map();
  /** @type {Promise<unknown>} */
  let pending = Promise.resolve();
  /** @param {(cache: Cache) => Promise<unknown>} work */
  const queue = (work) => (pending = pending.then(() => caches.open("serilab-checkpoints")).then(work).catch(console.warn));
  const folder = `${self.origin}/`;

  /** @param {Cache} cache */
  async function list(cache) {
    entries.clear();
    for (const request of await cache.keys()) {
      const stored = await cache.match(request);
      if (stored) entries.set(request.url.slice(folder.length), { blob: await stored.blob(), time: Number(stored.headers.get("time")) });
    }
  }

  return {
    open: () => queue(list),
    keys: () => [...entries.keys()],
    seconds: (key) => (Date.now() - (entries.get(key)?.time ?? 0)) / 1000,
    get(key) {
      const entry = entries.get(key);
      return entry && new Uint8Array(new FileReaderSync().readAsArrayBuffer(entry.blob));
    },
    put(key, bytes) {
      const [blob, time] = [new Blob([bytes]), Date.now()];
      entries.set(key, { blob, time });
      queue((cache) => cache.put(folder + key, new Response(blob, { headers: { time: String(time) } })));
    },
    remove: (key) => queue((cache) => cache.delete(folder + key)),
    flush: () => pending,
  };
})();
