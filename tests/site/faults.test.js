// A dying worker, a reload and an update of the site lose nothing that was finished.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { button, choose, download, drop, step, train, visit, waves } from "./harness.js";

const checkpoints = (page) => page.evaluate(async () => (await (await caches.open("serilab-checkpoints")).keys()).length);
const model = async (page) => readFileSync(await download(page, button(page, "Download model")));
const run = (page, number) => page.getByRole("heading", { name: `Run ${number}:` }).waitFor({ timeout: 120_000 });
const network = (page, epochs) => choose(page, /^ResNet/, { epochs, members: 1 });

async function withOneRun(t) {
  const visited = await visit(t, { query: "?workers=2" });
  const { page, file } = visited;
  await drop(page, file("Waves_TRAIN.ts", waves()), file("Waves_TEST.ts", waves({ seed: 2 })));
  await train(page);
  return { ...visited, first: await model(page) };
}

async function assertFirstRunIsWhole(page, first) {
  await step(page, "Compare");
  await button(page, "Run 1: Automatic").click();
  assert((await model(page)).equals(first));
}

test("a worker that dies is reported, and the next run works", async (t) => {
  const { page, first, faults } = await withOneRun(t);
  await network(page, 100_000);
  await page.getByText(/Training should take about/).waitFor();
  const [worker] = await Promise.all([page.waitForEvent("worker"), button(page, "Train").click()]);
  await button(page, "Stop and keep the best").waitFor();
  await worker.evaluate(() => setTimeout(() => new WebAssembly.Memory({ initial: 1 << 20 })));
  await page.getByRole("alert").getByText("The computation stopped unexpectedly").waitFor();
  await network(page, 1);
  await button(page, "Train").click();
  await run(page, 2);
  await assertFirstRunIsWhole(page, first);
  assert(faults.splice(0).some((fault) => fault.includes("A worker died")));
});

test("after a reload, a network goes on from its checkpoint, which leaves with the data", async (t) => {
  const { page, first } = await withOneRun(t);
  await network(page, 100_000);
  await button(page, "Train").click();
  while (!(await checkpoints(page))) await page.waitForTimeout(100);
  await page.reload();
  await assertFirstRunIsWhole(page, first);
  await network(page, 100_000);
  await button(page, "Train").click();
  await button(page, "Stop and keep the best").click();
  await run(page, 2);
  await page.getByTestId("run").getByText("Resumed from a checkpoint").waitFor();
  assert.equal(await checkpoints(page), 1);
  await button(page, "Delete workspace").click();
  await page.getByText("This step needs data.").waitFor();
  assert.equal(await checkpoints(page), 0);
});

test("an update under an open tab lets its run finish, and asks for a reload before loading more", async (t) => {
  const { site, context, page, file, first } = await withOneRun(t);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await network(page, 100_000);
  await button(page, "Train").click();
  await button(page, "Stop and keep the best").waitFor();
  const [, version] = /version: "(\w+)"/.exec(readFileSync(new URL("../../dist/boot.js", import.meta.url), "utf8"));
  site.patch = (name, body) => (name.endsWith(".js") ? body.toString().replaceAll(version, "newer") : body);
  const other = await context.newPage();
  await other.goto(site.address);
  await other.evaluate(() => navigator.serviceWorker.ready.then((registration) => registration.update()).then(() => {}));
  while ((await other.evaluate(() => caches.keys())).some((name) => name.endsWith(version))) await other.waitForTimeout(100);
  await other.close();

  await button(page, "Stop and keep the best").click();
  await run(page, 2);
  await drop(page, file("table.csv", "time,x\n0,1\n1,2\n"));
  await page.getByRole("alert").getByText("Serilab has been updated").waitFor();
  await page.reload();
  await run(page, 2);
  await assertFirstRunIsWhole(page, first);
});
