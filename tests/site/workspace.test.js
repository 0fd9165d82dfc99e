// Using the page: mistakes, Cancel, comparing, and coming back.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { button, download, drop, heading, longestStall, step, train, visit, waves } from "./harness.js";

test("a bad file gets its name, line and fix, and what was loaded stays", async (t) => {
  const { page, file } = await visit(t);
  await drop(page, file("Waves_TRAIN.ts", waves()), file("Waves_TEST.ts", "@classLabel true\n@data\n1,2:slow\n1,x:fast"));
  assert.match(await page.getByRole("alert").textContent(), /Waves_TEST.ts, line 4.*“x” is not a number.*Write numbers like/);
  await heading(page, "Waves").waitFor();

  await drop(page, file("waves_test.ts", waves({ cases: 10, seed: 2 })));
  await page.getByText("20 + 10").waitFor();
  assert.equal(await page.getByRole("alert").count(), 0);
  assert.equal(await train(page), "100.0%");
});

test("a file of the same name never replaces an open one", async (t) => {
  const { page, file } = await visit(t);
  await drop(page, file("Waves.ts", waves()));
  await heading(page, "Waves").waitFor();
  await drop(page, file("Waves.ts", waves({ cases: 8 })));
  await heading(page, "Waves (2)").waitFor();
  const [dialog] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Add a test file").click()]);
  await dialog.setFiles(file("other.ts", waves({ cases: 6 })));
  await page.getByText("8 + 6").waitFor();
  await page.getByLabel("Data set").selectOption("Waves");
  await page.getByTestId("data-set").getByText("20", { exact: true }).waitFor();
});

test("a file in a Windows code page keeps its labels, offline too once it has been needed", async (t) => {
  const { site, page, file } = await visit(t);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  const legacy = Buffer.from(waves({ labels: ["gemächlich", "zügig"] }), "latin1");
  await drop(page, file("Wellen.ts", legacy));
  await page.getByRole("rowheader", { name: "zügig" }).waitFor();
  site.stop();
  await page.reload();
  await heading(page, "Wellen").waitFor();
  await drop(page, file("Wellen.ts", legacy));
  await heading(page, "Wellen (2)").waitFor();
});

test("an unclear label column is settled with a click", async (t) => {
  const { page, file } = await visit(t);
  await drop(page, file("Flat.arff", "@relation r\n@attribute a real\n@attribute kind real\n@data\n1,7\n2,8\n"));
  await button(page, "“kind” holds the classes").click();
  await page.getByRole("rowheader", { name: "8" }).waitFor();
});

test("a long job shows progress on every worker, leaves the page free, and cancels at once", async (t) => {
  const { page, file } = await visit(t, { query: "?workers=3" });
  await drop(page, file("Long.ts", waves({ cases: 600, steps: 2000 })));
  const stall = await longestStall(page, async () => {
    await button(page, "Train").click();
    await page.getByText(/Measuring patterns.*left/).waitFor();
  });
  t.diagnostic(`longest task on the page's thread: ${stall} ms`);
  assert.equal(await page.getByTestId("accuracy").count(), 0);
  await step(page, "Data");
  await page.getByLabel("Case", { exact: true }).fill("3");
  await page.waitForFunction(() => document.querySelectorAll(".legend button").length === 1);

  // The lead and its three helpers go.
  const before = page.workers().length;
  await button(page, "Cancel").click();
  await page.getByRole("progressbar").waitFor({ state: "detached" });
  while (page.workers().length > before - 4) await page.waitForTimeout(50);
  await drop(page, file("Short.ts", waves()));
  await heading(page, "Short").waitFor();
  assert.equal(await train(page), "100.0%");
});

test("runs are compared, wrong cases open, and a reload loses nothing", async (t) => {
  const { page } = await visit(t);
  await page.getByRole("button", { name: /Pump vibration/ }).click();
  await train(page);
  assert.match(await page.getByTestId("run").textContent(), /5-fold cross-validation.*Filled \d+ missing values/);
  await page.getByText("Method and settings").click();
  await page.getByRole("radio", { name: /^Nearest neighbour/ }).check();
  await page.getByLabel("Neighbours (k)").fill("0");
  await page.getByText("Use a whole number from 1").waitFor();
  await page.getByLabel("Neighbours (k)").fill("3");
  await button(page, "Train").click();
  await page.getByRole("heading", { name: /Run 2: Nearest neighbour.*k=3/ }).waitFor();
  const model = readFileSync(await download(page, button(page, "Download model")));

  await step(page, "Compare");
  const table = await page.getByTestId("runs").textContent();
  assert.match(table, /Run 1: Automatic.*best.*Run 2.*worse \(p/);
  await page.reload();
  assert.equal(await page.getByTestId("runs").textContent(), table);
  await button(page, "Run 2: Nearest neighbour").click();
  assert(model.equals(readFileSync(await download(page, button(page, "Download model")))));
  await page.getByRole("button", { name: /taken for/ }).first().click();
  await page.getByRole("img", { name: /series/ }).waitFor();

  await step(page, "Data");
  await button(page.getByTestId("data-set"), "Remove").click();
  await heading(page, "Classify your time series").waitFor();
  await page.waitForTimeout(300);
  await page.reload();
  await heading(page, "Classify your time series").waitFor();
});

test("labels stay text in the page, its pictures and its CSV", async (t) => {
  const { page, file } = await visit(t);
  const text = waves({ labels: ["<b>x</b>", "=1+1"] });
  await drop(page, file("Odd_TRAIN.ts", text), file("Odd_TEST.ts", text));
  await page.getByRole("button", { name: "<b>x</b>" }).waitFor();
  const svg = readFileSync(await download(page, button(page, "SVG")), "utf8");
  assert(svg.includes("&lt;b&gt;x&lt;/b&gt;") && !svg.includes("<b>"));
  assert.equal(readFileSync(await download(page, button(page, "PNG")), "latin1").slice(1, 4), "PNG");
  await train(page);
  await step(page, "Predict");
  assert.match(readFileSync(await download(page, button(page, "Download CSV")), "utf8"), /\n1,'=1\+1,/);
  assert.equal(await page.locator("main b").count(), 0);
});

test("every step fits a 390 px screen, and plots are drawn at its density", async (t) => {
  const { page } = await visit(t, { viewport: { width: 390, height: 800 }, deviceScaleFactor: 3 });
  await page.getByRole("button", { name: /Wrist gestures/ }).click();
  await train(page);
  for (const link of await page.getByRole("navigation").getByRole("link").all()) {
    await link.click();
    await page.locator("canvas:not([height='0']), [data-testid=predictions]").first().waitFor();
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= 390), await link.textContent());
  }
  await step(page, "Data");
  assert.equal(await page.locator("canvas:not([height='0'])").evaluate((canvas) => Math.round(canvas.width / canvas.clientWidth)), 3);
});
