// Follows a program's own script in each worker. The first message brings its compiled code and its role.

self.addEventListener("unhandledrejection", (event) => self.postMessage(String(event.reason)));

/** @param {MessageEvent<[WebAssembly.Module, boolean]>} event */
self.onmessage = async ({ data: [module, leads], ports }) => {
  (await wasm_bindgen({ module_or_path: module })).__wasm_call_ctors();
  await wasm_bindgen.serve(leads, [...ports]);
};
