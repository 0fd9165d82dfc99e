// Networks in the page: on the CPU and on WebGPU, stopped early, and offline.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { button, choose, download, drop, heading, longestStall, program, step, train, visit, waves } from "./harness.js";

// Gives Chromium its software adapter.
const WEBGPU = ["--enable-unsafe-webgpu"];

async function open(t, options = {}, shape = {}) {
  const visited = await visit(t, options);
  const files = ["TRAIN", "TEST"].map((split, index) => visited.file(`Waves_${split}.ts`, waves({ ...shape, seed: index + 1 })));
  await drop(visited.page, ...files);
  await heading(visited.page, "Waves").waitFor();
  await step(visited.page, "Train");
  await visited.page.getByText("Method and settings").click();
  return { ...visited, files };
}

const fact = (page, name) => page.locator("dt", { hasText: name }).locator("+ dd").textContent();

/** The training losses of each member of the latest run, as the page stored them. */
async function losses(page) {
  await page.waitForTimeout(300);
  const records = await page.evaluate(async () => {
    const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await settled(indexedDB.open((await indexedDB.databases())[0].name));
    return (await settled(database.transaction("records").objectStore("records").getAll())).map(([record]) => record);
  });
  return lossesOf(records.map(JSON.parse).findLast((record) => record.run).run.evaluation);
}

const lossesOf = ({ histories }) => histories.map(({ epochs }) => epochs.map((epoch) => epoch.training.loss));

function assertClose(found, expected, tolerance) {
  assert.equal(found.flat().length, expected.flat().length);
  found.flat().forEach((value, index) => assert(Math.abs(value - expected.flat()[index]) < tolerance, `${found} and ${expected}`));
}

test("without WebGPU a network trains on the CPU, says so, and learns as in the program", async (t) => {
  const { page, files, file } = await open(t);
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url()));
  await choose(page, /^InceptionTime/, { device: "gpu", epochs: 4, members: 3 });
  await page.getByText(/Training should take (about|under)/).waitFor();
  assert.equal(await train(page), "100.0%");
  assert.equal(await fact(page, "Trained on"), "CPU");
  await page.getByText(/No GPU is available/).waitFor();
  assert(!fetched.some((address) => address.includes("gpu_bg")));

  const settings = ["--model=inceptiontime", "--set=epochs=4", "--set=members=3", "--device=cpu"];
  assertClose(await losses(page), lossesOf(program("evaluate", ...files, ...settings)), 0.01);
  const model = file("model.safetensors", readFileSync(await download(page, button(page, "Download model"))));
  await step(page, "Predict");
  const rows = readFileSync(await download(page, button(page, "Download CSV")), "utf8").trim().split("\n").slice(1);
  assertClose(rows.map((row) => row.split(",").slice(2).map(Number)), program("predict", model, files[1]).probabilities, 0.001);
});

test("on WebGPU a network has the CPU's losses, and auto passes over a software adapter", async (t) => {
  const { page } = await open(t, { flags: WEBGPU }, { cases: 6, steps: 12 });
  for (const method of [/^CNN A/, /^ResNet/]) {
    const found = {};
    for (const [device, name] of [["gpu", /^GPU/], ["auto", /^CPU/]]) {
      await choose(page, method, { device, epochs: 3 });
      await train(page);
      assert.match(await fact(page, "Trained on"), name);
      found[device] = await losses(page);
    }
    assertClose(found.gpu, found.auto, 0.005);
  }
});

test("when the GPU is lost in the middle of a run, the CPU carries on", async (t) => {
  const { page, files, faults } = await open(t, { flags: WEBGPU }, { cases: 6, steps: 12 });
  await choose(page, /^CNN A/, { device: "gpu", epochs: 400 });
  await button(page, "Train").click();
  await page.getByTestId("learning").waitFor({ timeout: 120_000 });
  const sabotage = () => {
    const create = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (...given) {
      this.destroy();
      return create.apply(this, given);
    };
  };
  await Promise.all(page.workers().map((worker) => worker.evaluate(sabotage).catch(() => {})));
  await page.getByTestId("accuracy").waitFor({ timeout: 120_000 });
  t.diagnostic(await page.getByText(/so the CPU/).textContent());
  assert.equal(await fact(page, "Trained on"), "CPU");
  assertClose(await losses(page), lossesOf(program("evaluate", ...files, "--model=cnn", "--set=epochs=400", "--device=cpu")), 0.01);
  faults.length = 0;
});

test("if the GPU's workers cannot start, the CPU's take over", async (t) => {
  const { site, page, faults } = await open(t, { flags: WEBGPU });
  site.patch = (name, body) => (name === "gpu_bg.wasm" ? body.subarray(0, 1000) : body);
  await choose(page, /^CNN A/, { device: "gpu", epochs: 3 });
  await train(page);
  assert.equal(await fact(page, "Trained on"), "CPU");
  await page.getByText(/The GPU could not be used/).waitFor();
  faults.length = 0;
});

test("curves and the time left show during a run, and a stop keeps the best so far", async (t) => {
  const { page } = await open(t, { query: "?workers=1" });
  await choose(page, /^ResNet/, { epochs: 50_000 });
  await page.getByText(/Training should take about \d+(\.5)? (min|h)/).waitFor();
  const stall = await longestStall(page, async () => {
    await button(page, "Train").click();
    await page.getByTestId("learning").locator("canvas").waitFor();
    await page.getByText(/Epoch \d\d+ of 50,000 · about .* left/).waitFor();
  });
  assert(stall < 200, `${stall} ms`);
  await button(page, "Stop and keep the best").click();
  assert.equal(await page.getByTestId("accuracy").textContent(), "100.0%");
  await page.getByText(/Stopped after \d+ of 50,000 epochs/).waitFor();
  await page.waitForTimeout(300);
  await page.reload();
  await page.getByRole("heading", { name: /ResNet \(stopped early\)/ }).waitFor();
  await page.getByTestId("learning").locator("canvas").waitFor();
});

test("diverse members learn in turn, stand beside plain ones, and gain a member", async (t) => {
  const { page, files } = await open(t);
  await choose(page, /^Diverse LITE/, { epochs: 150, members: 2 });
  await page.getByLabel("Seeds of the members").fill("7, 8, 9");
  await button(page, "Train").click();
  await page.getByText(/Network 2 of 2, epoch/).waitFor();
  await page.getByTestId("learning").getByText("Earlier networks").waitFor();
  await button(page, "Add a member").click();
  await page.getByRole("heading", { name: /^Run 2: Diverse LITE.*members=3/ }).waitFor();
  const settings = ["--model=lite-diverse", "--set=epochs=150", "--set=members=3", "--set=seeds=7,8,9", "--device=cpu"];
  assertClose(await losses(page), lossesOf(program("evaluate", ...files, ...settings)), 0.02);

  await button(page, "Compare with plain members").click();
  await page.getByRole("heading", { name: /^Run 3: LITE/ }).waitFor();
  await page.getByTestId("ensemble").getByText(/Run 3: LITE has a mean of 0\.\d+\. Run 2: Diverse LITE has a mean/).waitFor();
  assert.equal(await page.getByTestId("ensemble").locator("canvas").count(), 2);
  assert.equal(await button(page, "Compare with diverse members").count(), 0);
});

test("a preset fills the form", async (t) => {
  const { page } = await open(t);
  await choose(page, /^InceptionTime/, { epochs: 7 });
  await page.getByLabel("Preset").selectOption("study");
  await page.getByText("InceptionTime, preset=study, scored").waitFor();
  assert.equal(await page.getByLabel("Passes (epochs)").inputValue(), "200");
  assert.equal(await page.getByLabel("Networks (members)").inputValue(), "1");
});

const PREPARATIONS = {
  "its first use": async (page) => {
    await choose(page, /^CNN A/, { epochs: 2 });
    await train(page);
    await page.evaluate(async () => {
      while (!(await caches.match("nets_bg.wasm"))) await new Promise((resolve) => setTimeout(resolve, 50));
    });
  },
  "everything was fetched": async (page) => {
    await button(page, "Fetch everything for offline use").click();
    await button(page, "Everything is ready for offline use").waitFor();
  },
  "everything was fetched and the site was updated": async (page, site) => {
    await PREPARATIONS["everything was fetched"](page);
    site.patch = (name, body) => (name === "service-worker.js" ? body.toString().replace('version: "', 'version: "2') : body);
    await page.evaluate(async () => {
      const changed = new Promise((resolve) => navigator.serviceWorker.addEventListener("controllerchange", resolve));
      await (await navigator.serviceWorker.ready).update();
      await changed;
      while ((await caches.keys()).length > 1) await new Promise((resolve) => setTimeout(resolve, 50));
    });
  },
};

for (const [name, prepare] of Object.entries(PREPARATIONS)) {
  test(`a network trains offline after ${name}`, async (t) => {
    const { site, context, page } = await open(t);
    await prepare(page, site);
    site.stop();
    await context.setOffline(true);
    await page.reload();
    await page.getByText("Method and settings").click();
    await choose(page, /^Transformer/, { epochs: 20 });
    await button(page, "Train").click();
    await page.getByRole("heading", { name: /Run \d: Transformer/ }).waitFor();
    assert.equal(await page.getByTestId("accuracy").textContent(), "100.0%");
    assert.equal(await button(page, "Everything is ready for offline use").count(), Number(name.includes("everything")));
  });
}
