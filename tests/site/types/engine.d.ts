// What wasm-bindgen exports from crates/worker.
declare function wasm_bindgen(source: { module_or_path: WebAssembly.Module }): Promise<{ __wasm_call_ctors(): void }>;
declare namespace wasm_bindgen {
  function serve(leads: boolean, ports: MessagePort[]): Promise<void>;
}

// What crates/worker imports.
declare var shelf: {
  open(): Promise<unknown>;
  keys(): string[];
  seconds(key: string): number;
  get(key: string): Uint8Array | undefined;
  put(key: string, bytes: Uint8Array<ArrayBuffer>): void;
  remove(key: string): void;
  flush(): Promise<unknown>;
};
