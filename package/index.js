// The code for networks is several times the size of the rest, so it loads only for a model that needs it.
import * as core from "./core.js";

/** @type {Map<typeof core, Promise<typeof core>>} */
const started = new Map();

/** @param {typeof core} program @param {URL} address */
function start(program, address) {
  const load = async () => {
    // Node's `fetch` does not read files.
    const files = address.protocol === "file:" && (await import(/* webpackIgnore: true */ /* @vite-ignore */ "node:fs/promises"));
    (await program.default({ module_or_path: files ? await files.readFile(address) : address })).__wasm_call_ctors();
    return program;
  };
  const loading = started.get(program) ?? load();
  started.set(program, loading);
  loading.catch(() => started.delete(program));
  return loading;
}

/** @param {string} name */
const key = (name) => name.toLowerCase().replace(/[ _]/g, "");

/** @param {import("./index.js").Case} given @param {number} index @param {import("./index.js").Card} card */
function channelsOf(given, index, { channels, channel_names }) {
  const named = new Map(Object.entries(given).map(([name, values]) => [key(name), values]));
  /** @type {(import("./index.js").Channel | undefined)[]} */
  const found = Array.isArray(given) ? given : (channel_names ?? []).map((name) => named.get(key(name)));
  const whole = found.filter((values) => values !== undefined).filter((values) => values.length === found[0]?.length);
  if (found.length !== channels || whole.length !== channels || !whole[0].length) {
    throw new Error(`Case ${index} needs ${channels} channels of one length${channel_names ? `: ${channel_names.join(", ")}` : ", in an array"}.`);
  }
  return whole;
}

/** @type {typeof import("./index.js").loadModel} */
export async function loadModel(file) {
  const bytes = file instanceof Uint8Array ? file : new Uint8Array(file);
  let program = await start(core, new URL("core_bg.wasm", import.meta.url));
  if (program.isNetwork(bytes)) program = await start(await import("./networks.js"), new URL("networks_bg.wasm", import.meta.url));
  const predictor = new program.Predictor(bytes);
  /** @type {import("./index.js").Card} */
  const card = JSON.parse(predictor.card());
  return {
    card,
    predict(cases) {
      if (cases.length === 0) return [];
      const all = cases.map((given, index) => channelsOf(given, index, card));
      const lengths = Uint32Array.from(all, (channels) => channels[0].length);
      const values = new Float32Array(lengths.reduce((total, steps) => total + steps * card.channels, 0));
      let end = 0;
      for (const channel of all.flat()) {
        for (let step = 0; step < channel.length; step++) values[end++] = channel[step] ?? NaN;
      }
      /** @type {{ labels: string[], probabilities: number[][], unfamiliar: boolean[] }} */
      const { labels, probabilities, unfamiliar } = JSON.parse(predictor.predict(values, lengths));
      return labels.map((label, index) => ({ label, probabilities: probabilities[index], unfamiliar: unfamiliar[index] ?? null }));
    },
    free: () => predictor.free(),
  };
}
