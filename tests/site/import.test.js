// From raw recordings to predictions.
import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import test from "node:test";
import { button, DATA, download, drop, heading, longestStall, program, recording, step, train, visit } from "./harness.js";

const fact = (page, name, value) =>
  page.getByTestId("preview").locator("dl > div", { hasText: new RegExp(`^${name}${value}$`) }).waitFor();
const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

test("real recordings go from the drop to the program's score", { skip: !DATA }, async (t) => {
  const { page } = await visit(t);
  const [barbell, arem] = ["barbell_long.csv", "AReM"].map((name) => `${DATA}/formats/sensors/${name}`);
  await drop(page, barbell);
  assert.equal(await train(page), percent(program("evaluate", barbell).accuracy));
  assert.equal(await page.getByTestId("subjects").getByRole("row").count(), 6);

  await step(page, "Data");
  await drop(page, arem);
  await page.getByRole("alert").getByText("AReM/bending2/dataset4.csv, line 2").waitFor();
  assert(await button(page, "Train").isDisabled());
  await button(page, "Leave this file out").click();
  assert.equal(await train(page), percent(program("evaluate", arem, "--skip-bad-files").accuracy));
});

test("every choice changes the preview, and a model reads a raw file alike", async (t) => {
  const { page, file } = await visit(t);
  const labels = ["=1+1", "<b>x</b>"];
  await drop(page, file("walk.csv", recording({ labels })));
  await fact(page, "Subjects", "3");
  await page.getByLabel("Role of y").selectOption("Ignored");
  await fact(page, "Channels", "1");
  await page.getByLabel("Role of y").selectOption("Channel");
  await page.getByLabel("Overlap").selectOption("None");
  await page.getByLabel("Window").fill("2s");
  await page.keyboard.press("Enter");
  await fact(page, "Cases", "60");
  await fact(page, "Channels", "2");
  const svg = readFileSync(await download(page, button(page, "SVG")), "utf8");
  assert(svg.includes("&lt;b&gt;x&lt;/b&gt;") && !svg.includes("<b>"));
  assert.equal(await train(page), "100.0%");

  await step(page, "Predict");
  const fresh = recording({ subjects: 1, rows: 40, seed: 7 }).replace(/^(.*?),.*?,.*?,(.*),(.*)$/gm, "$3;$2;$1");
  await drop(page, file("fresh.csv", fresh));
  const rows = readFileSync(await download(page, button(page, "Download CSV")), "utf8").trim().split("\n");
  assert.match(rows[1], /^0,'=1\+1,.*,fresh.csv,0,2,/);
  assert.match(rows[2], /^1,<b>x<\/b>,.*,fresh.csv,2,4,/);
  assert.equal(await page.locator("main b").count(), 0);
});

test("a doubt is put as a question, and a test file is read like its training file", async (t) => {
  const { page, file } = await visit(t);
  const unnamed = (options) => recording(options).replace("subject,label", "hand,pace").replaceAll(",s", ",x").replaceAll(",xlow", ",slow");
  await drop(page, file("hands.csv", unnamed()));
  await page.getByRole("alert").getByText("“hand” and “pace” could each hold the classes").waitFor();
  assert(!(await page.getByRole("alert").textContent()).includes("--"));
  await page.getByLabel("Role of pace").selectOption("Label");
  await button(page, "Import").click();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Add a test file").click()]);
  await chooser.setFiles(file("later.csv", unnamed({ subjects: 1, rows: 100, seed: 5 })));
  await page.getByText("54 + 2").waitFor();
});

test("a large file shows progress, can be cancelled, and leaves the page free", async (t) => {
  const { page, file } = await visit(t);
  const text = recording({ subjects: 10, rows: 5_000 });
  const path = file("large.csv", text);
  for (let copy = 1; copy < 40; copy++) appendFileSync(path, text.slice(text.indexOf("\n") + 1));
  await drop(page, path);
  await page.getByText("judged by a part of the data").waitFor();
  const stall = await longestStall(page, async () => {
    await button(page, "Import").click();
    await page.waitForFunction(() => document.querySelector("progress")?.value > 0);
    await button(page, "Cancel").click();
    await button(page, "Import").click();
    await heading(page, "large").waitFor();
  });
  await page.getByText("49,600", { exact: true }).first().waitFor();
  assert(stall < 1_000, `${stall} ms`);
});
