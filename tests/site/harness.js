// Serves dist/ from a sub-path as a plain static host would, and drives it in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

const DIST = new URL("../../dist/", import.meta.url);
const BASE = "/lab/serilab/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export const DATA = process.env.SERILAB_DATA;

/** `site.sent` counts compressed bytes, `site.extra` adds files, and `site.patch` may rewrite one. */
export async function serve() {
  const site = { sent: 0, extra: {}, patch: (_name, body) => body };
  const server = createServer((request, response) => {
    const path = request.url.split("?")[0];
    const name = path.slice(BASE.length) || "index.html";
    try {
      assert(path.startsWith(BASE) && name === basename(name));
      const body = site.patch(name, site.extra[name] ?? readFileSync(new URL(name, DIST)));
      const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
      if (request.headers["if-none-match"] === etag) return response.writeHead(304).end();
      const packed = gzipSync(body);
      site.sent += packed.length;
      const type = TYPES[extname(name)] ?? (name.endsWith(".wasm") ? "application/wasm" : "application/octet-stream");
      response.writeHead(200, { etag, "content-type": type, "content-encoding": "gzip" }).end(packed);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  site.origin = `http://127.0.0.1:${server.address().port}`;
  site.address = site.origin + BASE;
  site.stop = () => {
    server.close();
    server.closeAllConnections();
  };
  return site;
}

export function launch(flags = []) {
  const executablePath = process.env.CHROMIUM || undefined;
  return chromium.launch({ executablePath, args: ["--disable-quic", ...flags] });
}

/** Gives a function that writes a file for the length of one test. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "serilab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
}

/** Opens the site for one test, which fails on any page error or request to another origin. */
export async function visit(t, { query = "", flags = [], ...options } = {}) {
  const [site, browser] = await Promise.all([serve(), launch(flags)]);
  t.after(() => browser.close().then(site.stop));
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
  const [file, faults] = [scratch(t), []];
  context.on("request", (request) => new URL(request.url()).origin === site.origin || faults.push(request.url()));
  context.on("weberror", (error) => faults.push(error.error().message));
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  t.after(() => assert.deepEqual(faults, []));
  const page = await context.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  await page.goto(site.address + query);
  await page.getByTestId("drop").waitFor();
  return { site, context, page, file, faults };
}

/** Drops files on the page as a file manager does. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data: { items: [], files, dragOperationsMask: 1 } });
  }
  await session.detach();
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const heading = (page, name) => page.getByRole("heading", { name, exact: true });

/** Waits for the step to show, since a drop on an element that is just being replaced never reaches the page. */
export async function step(page, name) {
  const link = page.getByRole("link", { name, exact: true });
  await link.click();
  await link.and(page.locator("[aria-current]")).waitFor();
}

export async function choose(page, method, { device, epochs, members } = {}) {
  await step(page, "Train");
  if (!(await page.getByRole("radio").first().isVisible())) await page.getByText("Method and settings").click();
  await page.getByRole("radio", { name: method }).check();
  if (device) await page.getByLabel("Device").selectOption(device);
  if (epochs) await page.getByLabel("Passes (epochs)").fill(String(epochs));
  if (members) await page.getByLabel("Networks (members)").fill(String(members));
}

export async function train(page) {
  await button(page, "Train").click();
  return page.getByTestId("accuracy").textContent({ timeout: 300_000 });
}

export async function download(page, control) {
  const [saved] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return saved.path();
}

export function program(...words) {
  const path = process.env.SERILAB_PROGRAM ?? "target/release/serilab";
  return JSON.parse(execFileSync(path, [...words, "--json"], { maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "pipe"] }));
}

/** A .ts file of noise in which channel 0 also has a wave whose pace depends on the class. */
export function waves({ cases = 20, channels = 1, steps = 40, labels = ["slow", "fast"], seed = 1 } = {}) {
  const noise = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const row = (_, index) => {
    const value = (channel, t) => noise() + (channel === 0 ? Math.sin((((index % labels.length) + 1) * 9 * t) / steps) : 0);
    const series = (_, channel) => Array.from({ length: steps }, (_, t) => value(channel, t).toFixed(2)).join(",");
    return `${Array.from({ length: channels }, series).join(":")}:${labels[index % labels.length]}\n`;
  };
  return `@classLabel true\n@data\n${Array.from({ length: cases }, row).join("")}`;
}

/** Runs `work`, and gives the longest time in milliseconds for which the page's thread was busy. */
export async function longestStall(page, work) {
  await page.evaluate(() => {
    globalThis.stall = 0;
    const note = (list) => (globalThis.stall = Math.max(globalThis.stall, ...list.getEntries().map((task) => task.duration)));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  await work();
  return page.evaluate(() => globalThis.stall);
}

/** A continuous recording at 20 Hz, in which each subject does each label for a while. */
export function recording({ subjects = 3, labels = ["slow", "fast"], rows = 400, seed = 1 } = {}) {
  const noise = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const row = (_, index) => {
    const [subject, label] = [Math.floor(index / rows / labels.length), Math.floor(index / rows) % labels.length];
    return `${index / 20},s${subject},${labels[label]},${(Math.sin((label + 1) * 0.5 * index) + noise()).toFixed(3)},${noise().toFixed(3)}\n`;
  };
  return `time,subject,label,x,y\n${Array.from({ length: subjects * labels.length * rows }, row).join("")}`;
}
