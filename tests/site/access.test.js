// The page by keyboard alone, at 390 px, and under axe.
import assert from "node:assert/strict";
import test from "node:test";
import axe from "axe-core";
import { button, choose, drop, heading, recording, step, train, visit, waves } from "./harness.js";

async function audit(page, view) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
  const spills = (parts) => parts.map((part) => part.scrollWidth - part.clientWidth);
  const spill = Math.max(...(await page.locator("html, nav").evaluateAll(spills)));
  const findings = violations.map(({ id, impact, nodes }) => `${id} (${impact}): ${nodes[0].html.slice(0, 200)}`);
  return [...findings, ...(spill > 0 ? [`${spill} px too wide`] : [])].map((finding) => `${view}: ${finding}`);
}

for (const [colorScheme, width] of [["light", 1280], ["dark", 390]]) {
  test(`every view fits ${width} px in ${colorScheme} colours, and axe finds nothing`, async (t) => {
    const { page, file } = await visit(t, { colorScheme, viewport: { width, height: 800 } });
    const findings = [];
    const check = async (view, sign) => {
      await sign.first().waitFor();
      await page.evaluate(() => document.querySelectorAll("details").forEach((part) => (part.open = true)));
      findings.push(...(await audit(page, view)));
    };
    await check("start", page.getByTestId("drop"));
    await drop(page, file("bad.ts", "@data\n1,x"));
    await check("complaint", page.getByRole("alert").getByText("line 2"));
    await drop(page, file("walk.csv", recording().replaceAll("s2,slow", "s2,fast")));
    await check("import", page.getByTestId("preview").locator("canvas"));
    await train(page);
    await check("train", page.getByTestId("subjects"));
    for (const [name, sign] of [
      ["Data", page.locator("canvas")],
      ["Explore", page.getByTestId("verdict")],
      ["Explain", heading(page, "The cases as the model sees them")],
      ["Predict", page.getByTestId("drop")],
    ]) {
      await step(page, name);
      await check(name, sign);
    }
    await drop(page, file("new.csv", recording({ subjects: 1, seed: 8 })));
    await check("timeline", button(page, "Download segments"));
    await choose(page, /^LITE(?!.*iverse)/, { epochs: 2, members: 2 });
    await button(page, "Train").click();
    await check("network", page.getByRole("heading", { name: "Run 2:" }));
    await step(page, "Compare");
    await check("Compare", page.getByRole("button", { name: /^Run 2:/ }));
    assert.deepEqual(findings, []);
  });
}

test("the main job takes only the keyboard, and the focus always shows", async (t) => {
  const { page, file } = await visit(t);
  async function reach(control) {
    await control.waitFor();
    for (let presses = 0; !(await control.evaluate((own) => own === document.activeElement)); presses++) {
      assert(presses < 150, `Tab never reaches ${control}`);
      await page.keyboard.press("Tab");
    }
    const isMarked = (own) => [own, own.closest("label") ?? own].some((part) => getComputedStyle(part).outlineStyle !== "none");
    assert(await control.evaluate(isMarked), `${control} does not show its focus`);
  }
  const press = (control) => reach(control).then(() => page.keyboard.press("Enter"));
  const link = (name) => page.getByRole("link", { name, exact: true });

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(button(page, "Choose files"))]);
  await chooser.setFiles([file("Waves_TRAIN.ts", waves()), file("Waves_TEST.ts", waves({ seed: 2 }).replace(":slow\n", ":fast\n"))]);
  await heading(page, "Waves").waitFor();
  await press(link("Train"));
  await press(page.locator("summary", { hasText: "Method and settings" }));
  await reach(page.getByRole("radio", { checked: true }));
  await page.keyboard.press("ArrowRight");
  await press(button(page, "Train"));
  await heading(page, "Run 1: ROCKET").waitFor();
  await press(page.getByRole("button", { name: /^Case 0 / }));
  await press(link("Why this label?"));
  await heading(page, "Case 0 is taken for “slow”").waitFor();
  await press(link("Explore"));
  await reach(page.locator("#prototypes canvas").first());
  await page.keyboard.press("+");
  await button(page.locator("#prototypes"), "Zoom out").waitFor();
  await press(link("Predict"));
  await Promise.all([page.waitForEvent("download"), press(button(page, "Download CSV"))]);
});
