// What wasm-bindgen exports from crates/ui.
export default function init(code: { module_or_path: Promise<WebAssembly.Module> }): Promise<unknown>;
export function start(host: {
  program(name: string): Promise<unknown[]>;
  hasGpu(any: boolean): Promise<boolean>;
  filesOf(source: DataTransfer | HTMLInputElement): Promise<File[]>;
  forgetCheckpoints(): void;
  examples: string[];
  example(name: string): Promise<File[]>;
  keepEverything(): Promise<void>;
  hasEverything(): Promise<boolean>;
}): void;

// The little of WebGPU that the page's own thread uses.
declare global {
  interface Navigator {
    gpu?: { requestAdapter(options: object): Promise<{ info?: { isFallbackAdapter?: boolean } } | null> };
  }
}
