// What wasm-bindgen makes of crates/unpack.
export default function init(): Promise<unknown>;
export function unpack(packed: Uint8Array): Uint8Array<ArrayBuffer> | undefined;
