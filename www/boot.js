// Loads the page and its workers' programs, and keeps the site available offline.
import init, { start } from "./page.js";

// `cargo xtask seal` fills this in, and ends each worker program's script with the same version.
const site = { version: "", files: [""] };

// A first visit gets this long to itself before the rarely needed reader is fetched for offline use.
const READER_DELAY_MS = 30_000;

/** @param {string} name */
async function download(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.blob();
}

// Workers start from memory, so they start at once after a Cancel, belong to this version of the
// page whatever the host does, and inherit its security policy.
/** @param {string} name */
async function fetchProgram(name) {
  const [wasm, glue, entry] = await Promise.all([`${name}_bg.wasm`, `${name}.js`, "worker.js"].map(download));
  if (!(await glue.text()).endsWith(site.version)) throw new Error("Serilab has been updated");
  const script = URL.createObjectURL(new Blob([glue, "\n", entry], { type: "text/javascript" }));
  return [script, await WebAssembly.compile(await wasm.arrayBuffer())];
}

/** @type {Map<string, Promise<unknown[]>>} */
const programs = new Map();

/** @param {string} name */
function program(name) {
  const loading = programs.get(name) ?? fetchProgram(name);
  programs.set(name, loading);
  loading.catch(() => programs.delete(name));
  return loading;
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
  await new Promise((resolve) => setTimeout(resolve, READER_DELAY_MS));
  await Promise.all(["reader.js", "reader_bg.wasm"].map(download));
}

const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));
try {
  await Promise.all([program("engine"), init()]);
  start(program);
  loading.remove();
  workOffline().catch((error) => console.warn("Serilab may not work offline:", error));
} catch (error) {
  loading.textContent = `Serilab could not start (${error}). Reload the page, or use a current browser.`;
}
