// Follows engine.js in each worker. The first message brings the compiled engine and this worker's role.

self.addEventListener("unhandledrejection", (event) => self.postMessage(String(event.reason)));

/** @param {MessageEvent<[WebAssembly.Module, boolean]>} event */
self.onmessage = async ({ data: [module, leads], ports: [first, ...rest] }) => {
  await wasm_bindgen({ module_or_path: module });
  await (leads ? wasm_bindgen.lead(first, rest) : wasm_bindgen.help(first));
};
