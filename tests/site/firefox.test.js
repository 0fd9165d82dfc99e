// The whole job in Firefox. Puppeteer drives it, because Playwright needs a patched build.
import assert from "node:assert/strict";
import test from "node:test";
import puppeteer from "puppeteer-core";
import { program, recording, scratch, serve, waves } from "./harness.js";

const skip = !process.env.FIREFOX && "FIREFOX is not set";

async function visit(t) {
  const [site, browser] = await Promise.all([serve(), puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX })]);
  const [page, file, faults] = [await browser.newPage(), scratch(t), []];
  t.after(() => browser.close().then(site.stop).then(() => assert.deepEqual(faults, [])));
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width: 1280, height: 900 });
  await page.goto(site.address);
  const find = (path) => page.locator(`xpath/${path}`);
  return {
    site,
    page,
    file,
    open: async (...files) => (await page.waitForSelector("input[type=file]")).uploadFile(...files),
    click: (tag, name) => find(`//${tag}[normalize-space()="${name}"]`).click(),
    see: (text) =>
      page
        .waitForFunction((text) => document.body.textContent.includes(text), {}, text)
        .catch(async () => assert.fail(`“${text}” is not in: ${await page.evaluate(() => document.body.innerText)}`)),
    accuracy: () => find('//*[@data-testid="accuracy"]').map((own) => own.textContent).wait(),
  };
}

test("in Firefox, a recording goes through every step, and is there after a reload", { skip }, async (t) => {
  const { page, file, open, click, see, accuracy } = await visit(t);
  const walk = file("walk.csv", recording());
  await open(walk);
  await see("Subjects");
  await click("button", "Train");
  assert.equal(await accuracy(), `${(100 * program("evaluate", walk).accuracy).toFixed(1)}%`);
  await click("a", "Explore");
  for (const finding of program("diagnose", walk).verdict.findings) await see(finding.text);
  await click("a", "Explain");
  await see("Case 0 is taken for “slow”");
  await page.reload();
  await click("a", "Compare");
  await see("Run 1: Automatic");
  await click("a", "Predict");
  await see("About this model");
  await open(file("new.csv", recording({ subjects: 1, rows: 160, seed: 8 })));
  await see("6 of 6 agree");
});

test("in Firefox, a network trains offline", { skip }, async (t) => {
  const { site, page, file, open, click, see, accuracy } = await visit(t);
  await open(file("Waves_TRAIN.ts", waves()), file("Waves_TEST.ts", waves({ seed: 2 })));
  await see("20 + 20");
  await click("button", "Fetch everything for offline use");
  await see("Everything is ready for offline use");
  site.stop();
  await page.reload();
  await click("a", "Train");
  await page.locator("summary::-p-text(Method and settings)").click();
  await page.locator("label.tile ::-p-text(CNN)").click();
  await see("Training should take");
  await click("button", "Train");
  assert.equal(await accuracy(), "100.0%");
  await see("Trained on");
});
