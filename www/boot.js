// Loads the page and its workers' programs, and keeps the site available offline.
import { filesOf } from "./files.js";
import init, { start } from "./page.js";
import initUnpacker, { unpack } from "./unpack.js";

// `cargo xtask seal` fills this in, and ends each worker program's script with the same version.
const site = { version: "", files: [""], later: [""], examples: [""] };

// A first visit gets this long to itself before the import, the networks and the explanations are fetched for offline use.
const REST_DELAY_MS = 30_000;

/** @param {string} name */
async function download(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name} is missing`);
  return response.blob();
}

/** @param {string} name */
async function compile(name) {
  const file = `${name}_bg.wasm`;
  if (site.later.includes(file)) return WebAssembly.compile(await (await download(file)).arrayBuffer());
  const [packed] = await Promise.all([download(`${file}.lzma`), initUnpacker()]);
  const bytes = unpack(new Uint8Array(await packed.arrayBuffer()));
  if (!bytes) throw new Error(`${file} is damaged`);
  return WebAssembly.compile(bytes);
}

// Workers start from memory, so they start at once after a Cancel, belong to this version of the
// page whatever the host does, and inherit its security policy.
/** @param {string} name */
async function fetchProgram(name) {
  const [module, glue, entry] = await Promise.all([compile(name), download(`${name}.js`), download("worker.js")]);
  if (!(await glue.text()).endsWith(site.version)) throw new Error("Serilab has been updated");
  const script = URL.createObjectURL(new Blob([glue, "\n", entry], { type: "text/javascript" }));
  keep(laterFilesOf(name)).catch(warn);
  return [script, module];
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

/** @param {string} name */
const laterFilesOf = (name) => site.later.filter((file) => file.startsWith(name));

/** @param {string[]} files */
const areKept = async (files) => (await Promise.all(files.map((file) => self.caches?.match(file)))).every(Boolean);

// The service worker keeps what passes through it, so on a first visit this waits until it is in charge.
/** @param {string[]} files */
async function keep(files) {
  if (await areKept(files)) return;
  const [registration, container] = [await registered(), navigator.serviceWorker];
  if (!container.controller) {
    // After a forced reload it is there already, but has let go of this page.
    if (registration.active?.state === "activated") registration.active.postMessage("claim");
    await new Promise((resolve) => container.addEventListener("controllerchange", resolve));
  }
  await Promise.all(files.map(download));
  if (!(await areKept(files))) throw new Error("there is no room to keep the files");
}

/** @param {string} name */
const example = (name) =>
  Promise.all([`${name}_TRAIN.ts`, `${name}_TEST.ts`].map(async (file) => new File([await download(file)], file)));

/** @param {boolean} any */
async function hasGpu(any) {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }).catch(() => null);
  return Boolean(adapter) && (any || !adapter?.info?.isFallbackAdapter);
}

/** @param {unknown} error */
const warn = (error) => console.warn("Serilab may not work offline:", error);

const forgetCheckpoints = () => void self.caches?.delete("serilab-checkpoints").catch(console.warn);

async function registered() {
  if (!navigator.serviceWorker) throw new Error("this window cannot keep a site for offline use");
  return navigator.serviceWorker.register("service-worker.js");
}

// A new version takes over only after this page has loaded all of its own files.
async function workOffline() {
  const registration = await registered();
  const promote = () => registration.waiting?.postMessage("take over");
  const watch = () => registration.installing?.addEventListener("statechange", promote);
  registration.addEventListener("updatefound", watch);
  watch();
  promote();
  await new Promise((resolve) => setTimeout(resolve, REST_DELAY_MS));
  await keep(["reader", "nets"].flatMap(laterFilesOf));
}

const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));
try {
  await Promise.all([program("engine"), init({ module_or_path: compile("page") })]);
  const offline = { keepEverything: () => keep(site.later), hasEverything: () => areKept(site.later) };
  start({ program, hasGpu, filesOf, forgetCheckpoints, example, examples: site.examples, ...offline });
  loading.remove();
  workOffline().catch(warn);
} catch (error) {
  loading.textContent = `Serilab could not start (${error}). Reload the page, or use a current browser.`;
}
