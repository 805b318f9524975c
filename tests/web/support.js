// Serves the built site and drives it in Chromium, as a user would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const corpus = (name) => join(root, "tests/corpus", name);

/** Every file of the corpus that has a vendor's answer beside it. */
export function samples() {
  const names = readdirSync(corpus(""), { recursive: true }).filter((name) => name.endsWith(".expected.json"));
  return names.map((name) => corpus(name.slice(0, -".expected.json".length)));
}

/** The standard output of the command, which `cargo test` has built. */
export function kernscope(...args) {
  const command = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/kernscope");
  const run = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 30 });
  assert.ifError(run.error);
  return run.stdout;
}

/** A folder that goes away with the test. */
export function scratch(context, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "kernscope-"));
  context.after(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** A file that takes no room on the disk, and minutes to search. */
export function endlessFile(context) {
  const path = join(scratch(context, { endless: "\x01" }), "endless");
  truncateSync(path, 200 * 2 ** 30);
  return path;
}

/** Under a sub-path and with no special headers, as any static host would serve it. */
export async function serveSite(folder = join(root, "dist"), options = { dev: true }) {
  const prefix = "/some/path";
  const files = sirv(folder, options);
  const server = createServer((request, response) => {
    if (!request.url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    request.url = request.url.slice(prefix.length);
    files(request, response);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}${prefix}/`, close };
}

export const launchBrowser = (args = []) => chromium.launch({ executablePath: process.env.CHROMIUM || undefined, args });

/** Fires the page's real drop handler, with files or folders. */
export async function drop(page, ...paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 30, data });
  }
  await session.detach();
}

/** Drops the paths, and waits until they have been read. */
export async function open(page, ...paths) {
  const close = page.getByRole("button", { name: "Close the file" });
  if (await close.count()) await close.click();
  await drop(page, ...paths);
  await close.waitFor();
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  // Yew can give the browser a turn between drawing the header and drawing the view.
  await page.evaluate(() => new Promise((idle) => requestIdleCallback(idle, { timeout: 500 })));
}

/** Notes the ranges that the page's workers read from now on. It gives a function that lists them. */
export async function noteReads(page) {
  await page.evaluate(() => {
    window.ranges = [];
    window.channel = Object.assign(new BroadcastChannel("reads"), { onmessage: ({ data }) => window.ranges.push(data) });
  });
  const reportSlices = () => {
    const channel = new BroadcastChannel("reads");
    const slice = Blob.prototype.slice;
    Blob.prototype.slice = function (...range) {
      channel.postMessage(range);
      return slice.apply(this, range);
    };
  };
  for (const worker of page.workers()) await worker.evaluate(reportSlices);
  return () => page.evaluate(() => window.ranges);
}

export const showTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();

/** Clicks a button, and gives the name and bytes of what it downloads. */
export async function download(page, name) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return { name: saved.suggestedFilename(), bytes: readFileSync(await saved.path()) };
}

export const withClipboard = { permissions: ["clipboard-read", "clipboard-write"] };

/** Clicks a button, and gives what it copies. The test needs `withClipboard`. */
export async function copy(page, name) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await page.getByRole("button", { name }).click();
  return eventually(async () => (await page.evaluate(() => navigator.clipboard.readText())) || assert.fail("nothing was copied"));
}

/** Opens the layout's menu, which stays open after a copy. */
export async function openShare(page) {
  if (!(await page.getByRole("button", { name: "Copy as Markdown" }).isVisible())) await page.locator(".layout").getByText("Share", { exact: true }).click();
}

/** The text of each cell, row by row, without headings. */
export async function cells(table) {
  await table.locator("td, [role=gridcell]").first().waitFor();
  const rows = await table.locator("tr, [role=row]").evaluateAll((rows) =>
    rows.map((row) => [...row.querySelectorAll("td, [role=gridcell]")].map((cell) => cell.textContent.trim())),
  );
  return rows.filter((row) => row.length > 0);
}

/** Retries an assertion until it holds, since the page answers a moment after each action. */
export async function eventually(check) {
  for (const deadline = Date.now() + 15_000; ; await new Promise((resume) => setTimeout(resume, 25))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Gives a `test` whose body gets a freshly loaded page. Any uncaught error or console error fails it. */
export function pageTests(browserFlags = []) {
  let site, browser;
  before(async () => ([site, browser] = await Promise.all([serveSite(), launchBrowser(browserFlags)])));
  after(async () => {
    await browser.close();
    site.close();
  });
  return (name, body, options = {}) =>
    test(name, async (context) => {
      // The offline cache would fetch the whole site for each test, and hide requests from those that watch them.
      const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, serviceWorkers: "block", ...options });
      context.after(() => page.context().close());
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.goto(site.url);
      await page.getByRole("tab", { name: "Kernels" }).waitFor();
      await body(page, context, { site, errors });
      assert.deepEqual(errors, []);
    });
}
