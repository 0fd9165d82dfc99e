// Prints the seconds that the built page reports for one method on one pair of files.
import { button, drop, launch, program, serve, step } from "../tests/site/harness.js";

const { method, settings, files, repeats, workers = 1 } = JSON.parse(process.argv[2]);
const spec = program("models").methods.find(({ id }) => id === method);
const [site, browser] = await Promise.all([serve(), launch()]);
const page = await browser.newPage();
await page.goto(`${site.address}?workers=${workers}`);
await page.getByTestId("drop").waitFor();
await drop(page, ...files);
await page.getByTestId("data-set").waitFor();
await step(page, "Train");
await page.getByText("Method and settings").click();
await page.locator("label.tile", { has: page.getByText(spec.title, { exact: true }) }).click();
for (const [key, value] of Object.entries(settings)) {
  const param = spec.params.find((param) => param.key === key);
  const field = page.getByLabel(param.title, { exact: true });
  await (param.type === "choice" ? field.selectOption(value) : field.fill(value));
}
const times = [];
for (let run = 1; run <= repeats; run++) {
  await button(page, "Train").click();
  await page.getByRole("heading", { name: `Run ${run}:` }).waitFor({ timeout: 0 });
  times.push(Number(await page.getByTestId("run").getAttribute("data-seconds")));
}
console.log(Math.min(...times));
await browser.close();
site.stop();
