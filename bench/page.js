// Times the built page on one pair of files, and prints the seconds as JSON.
//
// Without `everything`, they are what each method's runs report for fitting and predicting, for each of its settings.
import { button, download, drop, heading, launch, program, serve, step } from "../tests/site/harness.js";

const { files, methods, repeats = 1, workers, everything, results } = JSON.parse(process.argv[2]);
const specs = program("models").methods;
const [site, browser] = await Promise.all([serve(), launch()]);
const page = await browser.newPage();
page.setDefaultTimeout(300_000);
await page.goto(site.address + (workers ? `?workers=${workers}` : ""));
await page.getByTestId("drop").waitFor();

const seconds = {};
async function time(feature, work) {
  const start = performance.now();
  const complaint = page.getByRole("alert").getByRole("strong").first();
  await Promise.race([work(), complaint.textContent().then((text) => Promise.reject(new Error(`${feature}: ${text}`)), () => {})]);
  console.error(feature);
  (seconds[feature] ??= []).push((performance.now() - start) / 1000);
}

async function choose(method, settings) {
  const spec = specs.find(({ id }) => id === method);
  await step(page, "Train");
  const tile = page.locator("label.tile", { has: page.getByText(spec.title, { exact: true }) });
  if (!(await tile.isVisible())) await page.getByText("Method and settings").click();
  await tile.click();
  for (const [key, value] of Object.entries(settings)) {
    const param = spec.params.find((param) => param.key === key);
    const field = page.getByLabel(param.title, { exact: true });
    await (param.type === "choice" ? field.selectOption(value) : field.fill(value));
  }
  // The forecast trains too, and must not share the cores with the run.
  if (spec.network) await page.getByText(/Training should take (about|under)/).waitFor();
}

/** Looks at every frame, where a locator would look only twice a second. */
const shown = (tag, start) =>
  page.waitForFunction(([tag, start]) => [...document.querySelectorAll(tag)].some((part) => part.textContent.startsWith(start)), [tag, start]);

let runs = 0;
async function train() {
  await button(page, "Train").click();
  await shown("h1, h2", `Run ${++runs}:`);
  return Number(await page.getByTestId("run").getAttribute("data-seconds"));
}

async function timeRuns() {
  for (const [method, variants] of Object.entries(methods)) {
    seconds[method] = [];
    for (const settings of variants) {
      await choose(method, settings);
      const times = [];
      while (times.length < repeats) times.push(await train());
      seconds[method].push(Math.min(...times));
    }
  }
}

/** A method is Train with scoring and saving, and then Predict with loading. */
async function timeEverything() {
  const labelled = () => shown("button", "Download CSV");
  await time("diagnose", () => step(page, "Explore").then(() => download(page, button(page, "Download report"))));
  for (const [method, settings] of Object.entries(methods)) {
    await choose(method, settings);
    await time(method, train);
    await time(method, () => page.getByRole("link", { name: "Label new cases" }).click().then(labelled));
    if (method !== "auto") continue;
    await time("explain", () => step(page, "Explain").then(() => shown("h1, h2", "Case 0 is taken for")));
    await heading(page, "The cases as the model sees them").waitFor();
  }
  await time("reload", () => page.reload().then(labelled));
  if (!results) return;
  await time("report", async () => {
    await drop(page, results);
    await shown("h1, h2", "Benchmark: results");
    await download(page, button(page, "Download report").last());
  });
}

await time("read", () => drop(page, ...files).then(() => shown("[data-testid=data-set]", "")));
await (everything ? timeEverything() : timeRuns());
console.log(JSON.stringify(seconds));
await browser.close();
site.stop();
