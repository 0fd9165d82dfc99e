// Repeated runs, dropped benchmarks, and a host's own examples.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { zipSync } from "fflate";
import { button, download, drop, heading, program, step, train, visit, waves } from "./harness.js";

/** A benchmark of three methods on three data sets, made by the program. */
function benchmark(file) {
  const root = dirname(file("empty", ""));
  for (const [index, name] of ["A", "B", "C"].entries()) {
    mkdirSync(join(root, "data", name), { recursive: true });
    for (const [seed, split] of ["TRAIN", "TEST"].entries()) {
      file(`data/${name}/${name}_${split}.ts`, waves({ channels: 30 * (index + 1), steps: 6, seed: seed + 1 }));
    }
  }
  const out = join(root, "results");
  program("bench", `--data=${root}/data`, "--models=rocket,quant,euclidean", "--set=kernels=20", "--runs=3", `--out=${out}`);
  return { out, native: program("report", out, `--data=${root}/data`) };
}

function contents(folder) {
  const read = (entry) => [entry.name, (entry.isFile() ? readFileSync : contents)(join(folder, entry.name))];
  return Object.fromEntries(readdirSync(folder, { withFileTypes: true }).map(read));
}

for (const form of ["folder", "zip"]) {
  test(`a dropped ${form} of results gives the program's report, and is kept`, async (t) => {
    const { page, file } = await visit(t);
    const { out, native } = benchmark(file);
    await drop(page, form === "zip" ? file("results.zip", zipSync({ results: contents(out) })) : out);
    await heading(page, "Benchmark: results").waitFor();
    const rows = await page.getByTestId("methods").locator("tbody tr").allInnerTexts();
    assert.equal(rows.length, 3);
    for (const [name, accuracy, rank] of rows.map((row) => row.split("\t"))) {
      assert(Math.abs(accuracy - 100 * native.mean_accuracy[name]) < 0.006 && Math.abs(rank - native.mean_rank[name]) < 0.006);
    }
    await page.getByRole("img", { name: /Critical difference/ }).waitFor();
    const latex = await download(page, button(page.locator("section", { has: page.getByTestId("accuracy-by-set") }), "LaTeX"));
    assert.equal(readFileSync(latex, "utf8"), readFileSync(join(out, "report/accuracy-by-set.tex"), "utf8"));
    await page.reload();
    assert.match(readFileSync(await download(page, button(page, "Download report")), "utf8"), /Closest classes, DTW/);
  });
}

test("repeated runs give the mean and deviation of the program's seeds", async (t) => {
  const { page, file } = await visit(t);
  const files = ["TRAIN", "TEST"].map((split, seed) => file(`Hard_${split}.ts`, waves({ channels: 200, steps: 6, seed: seed + 1 })));
  await drop(page, ...files);
  await heading(page, "Hard").waitFor();
  await step(page, "Compare");
  const methods = page.getByRole("group", { name: "Methods to repeat" });
  for (const name of ["Automatic", "QUANT"]) await button(methods, name).click();
  await page.getByLabel("Runs of each").fill("3");
  await button(page, "Make 6 runs").click();
  await button(page, "Make 0 runs").waitFor();
  const scores = [0, 1, 2].map((seed) => 100 * program("evaluate", ...files, "--model=quant", `--seed=${seed}`).accuracy);
  const mean = scores.reduce((sum, score) => sum + score) / 3;
  const deviation = Math.sqrt(scores.reduce((sum, score) => sum + (score - mean) ** 2, 0) / 2);
  assert.match(await page.getByTestId("methods").innerText(), RegExp(`QUANT\t${mean.toFixed(2)} ± ${deviation.toFixed(2)}\t3`));
});

test("a site's real examples open with their credit", async (t) => {
  const { site, page } = await visit(t, { serviceWorkers: "block" });
  site.extra = { "Real_TRAIN.ts": waves(), "Real_TEST.ts": waves({ seed: 2 }) };
  site.patch = (name, body) => (name === "boot.js" ? body.toString().replace("examples: []", 'examples: ["Real: Waves. By <its donor>."]') : body);
  await page.reload();
  await page.getByRole("button", { name: /^Real.*By <its donor>/ }).click();
  await heading(page, "Real").waitFor();
  assert.equal(await train(page), "100.0%");
});
