import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "dist-package", "target", ".tools"] },
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, wasm_bindgen: "readonly" } } },
  { files: ["www/worker.js"], languageOptions: { globals: globals.worker } },
  { files: ["tests/**", "bench/**"], languageOptions: { globals: globals.node } },
];
