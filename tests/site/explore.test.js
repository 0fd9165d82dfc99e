// The Explore step.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { button, download, drop, heading, longestStall, program, step, visit, waves } from "./harness.js";

const picture = (page, id) => page.locator(`#${id} canvas:not([height='0'])`).first();

async function explore(t, options, shape = { cases: 30, channels: 40 }) {
  const session = await visit(t, options);
  const files = [1, 2].map((seed) => session.file(`Waves_${seed === 1 ? "TRAIN" : "TEST"}.ts`, waves({ ...shape, seed })));
  await drop(session.page, ...files);
  await heading(session.page, "Waves").waitFor();
  await step(session.page, "Explore");
  return { ...session, files };
}

test("the verdict is the program's, works offline, and links each sentence to its picture", async (t) => {
  const { site, page, files } = await explore(t, { query: "?workers=3" });
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.stop();
  await page.reload();
  const verdict = page.getByTestId("verdict");
  const text = await verdict.textContent();
  assert.match(text, /Only channel 0 matters, out of 40/);
  for (const finding of program("diagnose", ...files).verdict.findings) assert(text.includes(finding.text), finding.text);
  for (const link of await verdict.getByRole("link").all()) {
    await link.click();
    assert.equal(await page.evaluate(() => `#${document.activeElement.id}`), await link.getAttribute("href"));
  }
  assert.equal(await page.locator("canvas:not([height='0'])").count(), 8);

  const report = readFileSync(await download(page, button(page, "Download report")), "utf8");
  assert(report.includes("Only channel 0 matters") && report.split("<svg").length === 9);
});

test("pictures answer to hover, zoom, class switches, search and clicks", async (t) => {
  const { page } = await explore(t);
  await page.getByTestId("verdict").waitFor();
  const pixels = (id) => picture(page, id).evaluate((canvas) => canvas.toDataURL());

  await picture(page, "relevance").hover({ position: { x: 500, y: 12 } });
  assert.match(await page.locator(".hint").textContent(), /^channel 0\nStep: \d+\nEvidence/);
  await page.locator("#relevance").getByRole("searchbox").fill("31");
  await page.waitForFunction(() => document.querySelector("#relevance canvas").height < 200);
  await picture(page, "relevance").hover({ position: { x: 400, y: 12 } });
  assert.match(await page.locator(".hint").textContent(), /^channel 31\n/);

  const whole = await pixels("prototypes");
  for (const [change, undo] of [
    [() => picture(page, "prototypes").dragTo(picture(page, "prototypes"), { sourcePosition: { x: 100, y: 80 }, targetPosition: { x: 200, y: 80 } }), "Zoom out"],
    [() => picture(page, "prototypes").press("+"), "Zoom out"],
    [() => button(page.locator("#prototypes"), "slow").click(), "slow"],
  ]) {
    await change();
    assert.notEqual(await pixels("prototypes"), whole);
    await button(page.locator("#prototypes"), undo).click();
    assert.equal(await pixels("prototypes"), whole);
  }

  const { width, height } = await picture(page, "map").boundingBox();
  for (let x = 20; x < width && !(await page.locator("#map .hint").count()); x += 20) {
    await picture(page, "map").hover({ position: { x, y: height / 2 } });
  }
  const [name] = (await page.locator("#map .hint").textContent()).split(":");
  await page.mouse.down();
  await page.mouse.up();
  await heading(page, name).waitFor();
  await page.getByRole("img", { name: "Waves series" }).waitFor();
});

test("a setting changes the diagnosis, and one click compares a method with and without selection", async (t) => {
  const { page } = await explore(t);
  const relevant = () => page.locator("#summary div", { hasText: "Relevant steps, F-test" }).locator("dd").textContent();
  const before = parseFloat(await relevant());
  await page.getByText("Settings of the diagnosis").click();
  await page.getByLabel("Threshold for steps").fill("0.05");
  await button(page, "Apply").click();
  assert(parseFloat(await relevant()) > before);

  await button(page, "Compare with and without").first().click();
  await button(page, "Run 2: Automatic").click();
  assert.match(await page.getByTestId("run").textContent(), /select_channels=significant.*Kept 1 of 40 channels: channel 0/);
  await button(page, "Run 1: Automatic").waitFor();
});

test("with 1,345 channels, pictures come before the verdict and the page stays usable", async (t) => {
  const { page } = await explore(t, {}, { cases: 50, channels: 1345, steps: 270 });
  const start = Date.now();
  const stall = await longestStall(page, async () => {
    await picture(page, "relevance").waitFor();
    t.diagnostic(`first picture after ${Date.now() - start} ms`);
    assert.equal(await page.getByTestId("verdict").count(), 0);
    await button(page.locator("#prototypes"), "Next Channels").click();
    await page.getByText("Channels: page 2 of 225").waitFor();
    await page.getByText(/channel 0/).first().waitFor({ timeout: 120_000 });
  });
  t.diagnostic(`verdict after ${Date.now() - start} ms; longest task on the page's thread: ${stall} ms`);
});
