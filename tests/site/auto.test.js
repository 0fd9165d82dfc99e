// The default method in the page: its first answer, a stop, and what it says that it chose.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, download, drop, program, train, visit, waves } from "./harness.js";

test("Train says what it chose, as the program does", async (t) => {
  const { page, file } = await visit(t);
  const files = [1, 2].map((seed) => file(`Waves_${seed === 1 ? "TRAIN" : "TEST"}.ts`, waves({ cases: 40, channels: 12, seed })));
  await drop(page, ...files);
  assert.equal(await train(page), "100.0%");
  const [text, native] = [await page.getByTestId("run").textContent(), program("evaluate", ...files)];
  assert.match(text, /Automatic.*short pieces of the 40 training cases/);
  for (const note of native.notes) assert(text.includes(note), note);
  const names = await page.getByTestId("mix").getByRole("rowheader").allTextContents();
  assert.deepEqual(names.toSorted(), native.mix.map(({ name }) => name).toSorted());
});

test("a first answer comes early, and a stop keeps it as a partial run", async (t) => {
  const { page, file } = await visit(t, { query: "?workers=2" });
  const files = ["TRAIN", "TEST"].map((split) => file(`Long_${split}.ts`, waves({ cases: split === "TRAIN" ? 300 : 20, steps: 1500 })));
  await drop(page, ...files);
  await button(page, "Train").click();
  await page.getByTestId("interim").getByText(/^So far \d of \d+ methods, right on 100.0% of held-out/).waitFor();
  assert.equal(await page.getByTestId("accuracy").count(), 0);
  await button(page, "Stop and keep the best").click();
  await page.getByRole("heading", { name: /Automatic \(stopped early\)/ }).waitFor();
  assert((await page.getByTestId("mix").getByRole("rowheader").count()) < 5);
  const model = await download(page, button(page, "Download model"));
  assert.match(program("predict", model, files[1]).notes.join(), /stopped early/);
});
