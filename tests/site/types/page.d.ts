// What wasm-bindgen exports from crates/ui.
export default function init(): Promise<unknown>;
export function start(script: string, module: WebAssembly.Module): void;
