// The prediction package, packed and installed as a stranger would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { program, visit, waves } from "./harness.js";

const path = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

const USER = `
import { loadModel, type Prediction } from "serilab-predict";
export async function label(file: Uint8Array, cases: number[][][]): Promise<Prediction[]> {
  return (await loadModel(file)).predict(cases);
}`;
const MAIN = `
import { readFileSync } from "node:fs";
import { label } from "./user.mjs";
console.log(JSON.stringify(await label(readFileSync(process.argv[2]), JSON.parse(readFileSync("cases.json")))));`;

test("the installed package gives the program's labels in Node and in Chromium", async (t) => {
  const { site, page, file } = await visit(t);
  const cwd = dirname(file("package.json", "{}"));
  const run = (...words) => execFileSync(words[0], words.slice(1), { cwd, encoding: "utf8", stdio: "pipe" });
  run("npm", "install", "--offline", "--no-audit", run("npm", "pack", "--silent", path("dist-package")).trim());
  run(path("node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", file("user.mts", USER));
  const installed = join(cwd, "node_modules/serilab-predict");
  for (const name of readdirSync(installed)) site.extra[name] = readFileSync(join(installed, name));

  const [train, fresh] = [1, 2].map((seed) => file(`${seed}.ts`, waves({ channels: 3, labels: ["a", "b", "c"], seed })));
  const rows = readFileSync(fresh, "utf8").trim().split("\n").slice(2);
  const cases = rows.map((row) => row.split(":", 3).map((channel) => channel.split(",").map(Number)));
  file("cases.json", JSON.stringify(cases));
  for (const [method, ...flags] of [["rocket"], ["multirocket-hydra"], ["auto"], ["dtw"], ["lite", "--set=epochs=10", "--set=members=2"]]) {
    const model = file("model.safetensors", "");
    program("fit", train, "--out", model, "--model", method, ...flags);
    const expected = program("predict", model, fresh);
    const inPage = async ([bytes, cases]) => (await (await import("./index.js")).loadModel(Uint8Array.fromBase64(bytes))).predict(cases);
    const found = [JSON.parse(run("node", file("main.mjs", MAIN), model)), await page.evaluate(inPage, [readFileSync(model, "base64"), cases])];
    for (const predictions of found) {
      assert.deepEqual(predictions.map(({ label }) => label), expected.labels, method);
      assert.deepEqual(predictions.map(({ unfamiliar }) => unfamiliar), expected.unfamiliar, method);
      assert(predictions.every(({ probabilities }, index) => Math.abs(probabilities[0] - expected.probabilities[index][0]) < 1e-3));
    }
  }
  const bytes = ["index.js", "core.js", "core_bg.wasm"].reduce((sum, name) => sum + gzipSync(site.extra[name]).length, 0);
  t.diagnostic(`${bytes} bytes without networks`);
  assert(bytes <= 300_000);

  const { loadModel } = await import(join(installed, "index.js"));
  await assert.rejects(loadModel(new Uint8Array(20)), /not a Serilab model/);
  const model = await loadModel(readFileSync(join(cwd, "model.safetensors")));
  assert.throws(() => model.predict([cases[0].slice(1)]), /Case 0 needs 3 channels/);
});
