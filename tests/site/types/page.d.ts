// What wasm-bindgen exports from crates/ui.
export default function init(): Promise<unknown>;
export function start(program: (name: string) => Promise<unknown[]>): void;
