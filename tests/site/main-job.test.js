// From dropped files to a model, and between the page and the program.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DATA, button, download, drop, heading, program, step, train, visit, waves } from "./harness.js";

const skip = !DATA && "SERILAB_DATA is not set";
const pair = (set, extension) => ["TRAIN", "TEST"].map((split) => `${DATA}/uea/${set}/${set}_${split}.${extension}`);

async function labelsInPage(page) {
  const csv = readFileSync(await download(page, button(page, "Download CSV")), "utf8");
  return csv.trim().split("\n").slice(1).map((line) => line.split(","));
}

function assertSamePredictions(rows, native) {
  assert.deepEqual(rows.map((row) => row[1]), native.labels);
  const gaps = rows.flatMap((row, index) => row.slice(2).map((p, column) => Math.abs(p - native.probabilities[index][column])));
  assert(Math.max(...gaps) < 1e-3, `probabilities differ by ${Math.max(...gaps)}`);
}

for (const extension of ["ts", "arff"]) {
  test(`BasicMotions as .${extension} trains to 100% offline, from a sub-path`, { skip }, async (t) => {
    const { site, context, page } = await visit(t);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    site.stop();
    await context.setOffline(true);
    await page.reload();
    await page.getByTestId("drop").waitFor();
    await drop(page, ...pair("BasicMotions", extension));
    assert.equal(await train(page), "100.0%");
    assert.match(await page.getByTestId("run").textContent(), /40 of 40 test cases/);
  });
}

for (const set of ["BasicMotions", "NATOPS"]) {
  test(`models of ${set} give the same labels in the page and the program`, { skip }, async (t) => {
    const { page, file } = await visit(t);
    const [trainFile, testFile] = pair(set, "ts");
    await page.locator("input[type=file]").setInputFiles([trainFile, testFile]);
    await train(page);
    const fromPage = await download(page, button(page, "Download model"));
    await step(page, "Predict");
    assertSamePredictions(await labelsInPage(page), program("predict", fromPage, testFile));

    for (const method of ["auto", "rocket", "multirocket-hydra", "quant", "dtw"]) {
      const fromProgram = file(`${method}.safetensors`, "");
      program("fit", trainFile, "--out", fromProgram, "--seed", "7", "--model", method);
      await drop(page, fromProgram, testFile);
      await page.locator("option:checked", { hasText: `${method}.safetensors` }).waitFor({ state: "attached" });
      assertSamePredictions(await labelsInPage(page), program("predict", fromProgram, testFile));
    }
  });
}

test("one worker and five give the same model", async (t) => {
  const models = [];
  for (const query of ["?workers=1", "?workers=5"]) {
    const { page, file } = await visit(t, { query });
    await drop(page, file("Waves.ts", waves({ cases: 60, channels: 2 })));
    assert.equal(await train(page), "100.0%");
    models.push(readFileSync(await download(page, button(page, "Download model"))));
  }
  assert(models[0].equals(models[1]));
});

test("a first visit trains on 1 MB of downloads", async (t) => {
  const { site, page } = await visit(t);
  await page.getByRole("button", { name: /Wrist gestures.*generated/ }).click();
  await heading(page, "Wrist gestures (generated)").waitFor();
  assert(parseFloat(await train(page)) > 90);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  t.diagnostic(`${site.sent} bytes, compressed`);
  assert(site.sent <= 1_000_000);
});

test("the site is installable and its policy refuses another origin", async (t) => {
  const { site, context, page, faults } = await visit(t);
  const session = await context.newCDPSession(page);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  assert.deepEqual(installabilityErrors.filter((error) => error.errorId !== "in-incognito"), []);

  // The same test server under its other name is another origin.
  const other = site.address.replace("127.0.0.1", "localhost");
  const attempt = (address) => fetch(address, { mode: "no-cors" }).then(() => "sent", () => "refused");
  assert.equal(await page.evaluate(attempt, other), "refused");
  assert.equal(await page.workers()[0].evaluate(attempt, other), "refused");
  assert(faults.splice(0).some((fault) => fault.includes("Content Security Policy")));
});

test("a new version of the site replaces the cached one", async (t) => {
  const { site, page } = await visit(t);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.patch = (name, body) =>
    ({
      "index.html": body.toString().replace("<title>Serilab", "<title>Newer"),
      "service-worker.js": body.toString().replace('version: "', 'version: "2'),
    })[name] ?? body;
  await page.reload();
  await page.evaluate(async () => {
    const changed = new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", resolve));
    await (await navigator.serviceWorker.ready).update();
    await changed;
  });
  await page.reload();
  assert.equal(await page.title(), "Newer");
});
