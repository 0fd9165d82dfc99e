// The Explain step, and a long recording's timeline.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { button, choose, download, drop, heading, program, recording, step, train, visit, waves } from "./harness.js";

async function trained(t, method, text = waves({ cases: 30, channels: 3, seed: 1 })) {
  const visited = await visit(t);
  const { page, file } = visited;
  const files = [file("Waves_TRAIN.ts", text), file("Waves_TEST.ts", waves({ channels: 3, seed: 2 }))];
  await drop(page, ...files);
  await heading(page, "Waves").waitFor();
  await choose(page, method);
  return { ...visited, files };
}

test("a case is explained as the program explains it, and the run is reviewed", async (t) => {
  const { page, files } = await trained(t, /^ROCKET/, waves({ cases: 30, channels: 3 }).replace(":slow\n", ":fast\n"));
  await train(page);
  const model = await download(page, button(page, "Download model"));
  await step(page, "Explain");
  await heading(page, "Case 0 is taken for “slow”").waitFor();
  await page.getByRole("spinbutton", { name: "Case" }).fill("3");
  await page.keyboard.press("Enter");
  await heading(page, "Case 3 is taken for “fast”").waitFor();
  const [{ nearest }] = program("explain", model, files[1], "--case=3", "--train", files[0]).cases;
  await page.getByTestId("reasons").getByText(`Most alike slow: training case ${nearest[1].case}`).waitFor();
  await page.getByText(/Over 20 cases, channel 0 .* counts most/).waitFor();
  await heading(page, "The cases as the model sees them").waitFor();

  await page.getByText("About this model").click();
  assert.match(await page.getByTestId("model-card").textContent(), /on 20 test cases.*30 cases of Waves.*kernels=10000.*seed 0/);
  await button(page, "Which channels can go?").click();
  await page.getByText("With only channel 0,").waitFor();
  await button(page, "Look for mislabelled cases").click();
  await page.getByTestId("suspects").getByRole("button", { name: /^Case 0 / }).click();
  await page.getByRole("link", { name: "Why this label?" }).click();
  await page.getByRole("heading", { name: /^Case 0 is taken for/ }).waitFor();
});

test("a network shows its activations, and how its view changed", async (t) => {
  const { page } = await trained(t, /^LITE(?!.*iverse)/);
  await page.getByLabel("Epochs").fill("20");
  await page.getByLabel(/members/i).first().fill("1");
  await train(page);
  await step(page, "Explain");
  await page.getByTestId("reasons").getByText("(CAM)").waitFor();
  await page.getByLabel("After").selectOption("20 epochs");
  await heading(page, "How it came to see them").waitFor();
});

test("a long recording gets a timeline whose segments are the program's", async (t) => {
  const { page, file } = await visit(t);
  await drop(page, file("walk.csv", recording()));
  await train(page);
  const model = await download(page, button(page, "Download model"));
  const day = file("day.csv", recording({ subjects: 2, seed: 9 }).replace(/^(.*?),.*?,.*?,/gm, "$1,"));
  await step(page, "Predict");
  await drop(page, day);
  const rows = readFileSync(await download(page, button(page, "Download segments")), "utf8").trim().split("\n").slice(1);
  const expected = program("predict", model, day).segments.map(({ start, end, label }) => `day.csv,${start},${end},${label}`);
  assert.deepEqual(rows.map((row) => row.split(",", 4).join()), expected);
  assert.equal(expected.length, 4);
});
