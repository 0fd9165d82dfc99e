// What wasm-bindgen exports from crates/worker.
declare function wasm_bindgen(source: { module_or_path: WebAssembly.Module }): Promise<{ __wasm_call_ctors(): void }>;
declare namespace wasm_bindgen {
  function serve(leads: boolean, ports: MessagePort[]): Promise<void>;
}
