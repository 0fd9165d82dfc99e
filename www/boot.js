// Loads the page and the engine, and keeps the site available offline.
import init, { start } from "./page.js";

/** @param {string} name */
async function download(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.arrayBuffer();
}

// The engine is fetched and compiled once. Workers start from memory, so they start at once after a
// Cancel, belong to this version of the page whatever the host does, and inherit its security policy.
async function loadEngine() {
  const [wasm, glue, entry] = await Promise.all(["engine_bg.wasm", "engine.js", "worker.js"].map(download));
  const script = URL.createObjectURL(new Blob([glue, ";\n", entry], { type: "text/javascript" }));
  return { script, module: await WebAssembly.compile(wasm) };
}

// A new version takes over only after this page has loaded all of its own files.
async function workOffline() {
  const registration = await navigator.serviceWorker?.register("service-worker.js");
  if (!registration) return;
  const promote = () => registration.waiting?.postMessage("take over");
  const watch = () => registration.installing?.addEventListener("statechange", promote);
  registration.addEventListener("updatefound", watch);
  watch();
  promote();
}

const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));
try {
  const [{ script, module }] = await Promise.all([loadEngine(), init()]);
  start(script, module);
  loading.remove();
  workOffline().catch((error) => console.warn("Serilab will not work offline:", error));
} catch (error) {
  loading.textContent = `Serilab could not start (${error}). Reload the page, or use a current browser.`;
}
