// What wasm-bindgen makes of crates/worker/src/bin/predictor.rs.
export default function init(options: { module_or_path: URL | Uint8Array }): Promise<{ __wasm_call_ctors(): void }>;
export function isNetwork(model: Uint8Array): boolean;
export class Predictor {
  constructor(model: Uint8Array);
  card(): string;
  predict(values: Float32Array, lengths: Uint32Array): string;
  free(): void;
}
