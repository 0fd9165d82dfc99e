// Taking the workspace away, bringing it back, and running out of room.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { button, download, drop, heading, recording, step, train, visit, waves } from "./harness.js";

test("an exported workspace comes back whole, once, and beside what is there", async (t) => {
  const { page, file } = await visit(t);
  await drop(page, file("waves.ts", waves()));
  const accuracy = await train(page);
  const bytes = readFileSync(await download(page, button(page, "Export workspace")));
  await button(page, "Delete workspace").click();
  await page.getByText("This step needs data.").waitFor();

  await drop(page, file("waves.ts", waves({ cases: 8 })));
  await heading(page, "waves").waitFor();
  const saved = file("workspace.serilab", bytes);
  for (const path of [saved, saved, file("cut.serilab", bytes.subarray(0, -1))]) await drop(page, path);
  await page.getByRole("alert").getByText("damaged").waitFor();
  await page.reload();
  await page.getByLabel("Data set").selectOption("waves (2)");
  assert.deepEqual(await page.getByLabel("Data set").getByRole("option").allTextContents().then((names) => names.sort()), ["waves", "waves (2)"]);
  await step(page, "Train");
  assert.equal(await page.getByTestId("accuracy").textContent(), accuracy);
  await step(page, "Predict");
  await drop(page, file("new.ts", waves({ seed: 3 })));
  await page.getByText("20 of 20 agree").waitFor();
});

test("full storage is explained, and the work can still be exported", async (t) => {
  const { page, file, site } = await visit(t);
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize: 1 });
  await drop(page, file("waves.ts", waves()));
  await page.getByRole("alert").getByText("Its storage is full").waitFor();
  assert(readFileSync(await download(page, button(page, "Export workspace"))).includes("waves.ts"));
});

test("a workspace of the first format opens, and its model reads a raw recording", async (t) => {
  const { page, file } = await visit(t);
  await drop(page, fileURLToPath(new URL("../fixtures/workspace-1.serilab", import.meta.url)));
  await heading(page, "walk").waitFor();
  await step(page, "Train");
  assert.equal(await page.getByTestId("accuracy").textContent(), "100.0%");
  assert.equal(await page.getByTestId("subjects").getByRole("row").count(), 4);
  await step(page, "Explain");
  await heading(page, "Case 0 is taken for “slow”").waitFor();
  await step(page, "Predict");
  await drop(page, file("new.csv", recording({ subjects: 1, rows: 160, seed: 8 })));
  await page.getByText("6 of 6 agree").waitFor();
});
