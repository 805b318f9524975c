// Times one thing through one interface: a shell command, the page, or the JavaScript API.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { drop, launchBrowser, noteReads, root, serveSite } from "../web/support.js";

const RUNS = Number(process.env.KERNSCOPE_RUNS ?? 5);
/** Once a measurement has taken this long in all, it is not repeated. */
const ENOUGH_SECONDS = 12;

export const input = (name) => join(process.env.KERNSCOPE_INPUTS, name);
export const command = process.env.KERNSCOPE_COMMAND;

const middle = (results) => results.toSorted((a, b) => a.seconds - b.seconds)[(results.length - 1) >> 1];

/** The run with the median time. Each gives `{ seconds, megabytes }`. */
export async function median(run) {
  const results = [];
  while (results.length < RUNS && results.reduce((sum, { seconds }) => sum + seconds, 0) < ENOUGH_SECONDS) {
    results.push(await run());
  }
  return middle(results);
}

/** The median of each rival. They take turns, so that a busy minute of the machine slows them all. */
export async function alternately(...rivals) {
  const results = rivals.map(() => []);
  for (let round = 0; round < RUNS; round++) {
    for (const [index, run] of rivals.entries()) results[index].push(await run());
  }
  return results.map(middle);
}

/** Runs a shell script in an empty folder, with its output discarded. Its arguments are `$1` and so on. */
export function shell(script, ...args) {
  const folder = mkdtempSync(join(tmpdir(), "kernscope-bench-"));
  const start = performance.now();
  const options = { cwd: folder, stdio: ["ignore", "ignore", "pipe"], encoding: "utf8", maxBuffer: 1 << 30 };
  const run = spawnSync("time", ["-q", "-f", "%M", "sh", "-c", script, "sh", ...args], options);
  const seconds = (performance.now() - start) / 1000;
  rmSync(folder, { recursive: true });
  // Status 3 is a check's answer, not a failure.
  assert.ok([0, 3].includes(run.status), `${script}: ${run.stderr}`);
  return { seconds, megabytes: Number(run.stderr.trim().split("\n").at(-1)) / 1024 };
}

export const kernscope = (...args) => shell('exec "$@"', command, ...args);

/** From starting Node to having the answer of one of the package's functions as objects. */
export function inNode(name, ...args) {
  const program = `
    import { ${name} } from ${JSON.stringify(join(root, "www/api/node.js"))};
    await ${name}(...process.argv.slice(1));`;
  return shell('exec node --max-old-space-size=8192 --input-type=module -e "$@"', program, ...args);
}

/** Runs `use` on a freshly loaded page in a browser of its own. `memory` reads a field of the tab's process status. */
export async function withPage(use) {
  const [site, browser] = await Promise.all([serveSite(), launchBrowser()]);
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
    await page.addInitScript(watch);
    await page.goto(site.url);
    // Nobody drops a file in the second in which the page loads.
    await page.waitForTimeout(1500);
    const session = await browser.newBrowserCDPSession();
    const memory = async (field) => {
      const tabs = (await session.send("SystemInfo.getProcessInfo")).processInfo.filter(({ type }) => type === "renderer");
      const read = ({ id }) => readFileSync(`/proc/${id}/status`, "utf8").match(new RegExp(`${field}:\\s*(\\d+)`))[1];
      return Math.max(...tabs.map(read)) / 1024;
    };
    return await use(page, memory);
  } finally {
    await browser.close();
    site.close();
  }
}

/** A line of 20 Mbit/s, with a round trip of 20 ms. */
const LINE = { offline: false, latency: 20, downloadThroughput: 20e6 / 8, uploadThroughput: 20e6 / 8 };

/** From navigation to a sample's layout, with an empty cache. The host sends the site's code gzipped, or as it is. */
export async function firstVisit(isGzipped) {
  const folder = mkdtempSync(join(tmpdir(), "kernscope-bench-"));
  cpSync(join(root, "dist"), folder, { recursive: true });
  let megabytes = 0;
  for (const name of readdirSync(folder).filter((name) => /\.(wasm|js|css)$/.test(name))) {
    const plain = readFileSync(join(folder, name));
    const gzipped = gzipSync(plain);
    writeFileSync(join(folder, `${name}.gz`), gzipped);
    megabytes += (isGzipped ? gzipped : plain).length / 1e6;
  }
  const site = await serveSite(folder, { gzip: isGzipped });
  const result = await median(async () => {
    const browser = await launchBrowser();
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    await session.send("Network.emulateNetworkConditions", LINE);
    await page.addInitScript(openFirstSample);
    await page.goto(site.url);
    const seconds = await page.evaluate(() => window.layoutShown);
    await browser.close();
    return { seconds, megabytes };
  });
  site.close();
  rmSync(folder, { recursive: true });
  return result;
}

/** Runs in the page. It clicks the first sample as soon as that is offered, and clocks the frame with its layout. */
function openFirstSample() {
  let isClicked = false;
  window.layoutShown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      const sample = document.querySelector("button[title^='Open the sample']");
      if (sample && !isClicked) {
        isClicked = true;
        sample.click();
      }
      if (document.querySelector(".cell")) requestAnimationFrame(() => resolve(performance.now() / 1000));
    });
    observer.observe(document, { subtree: true, childList: true });
  });
}

/** Runs in the page. It clocks the user's action and what follows, without polling from outside. */
function watch() {
  const clock = (window.clock = { longestTask: 0 });
  for (const type of ["drop", "click", "input", "change"]) {
    addEventListener(type, () => (clock.action ??= performance.now()), true);
  }
  new PerformanceObserver((tasks) => {
    clock.longestTask = Math.max(clock.longestTask, ...tasks.getEntries().map(({ duration }) => duration));
  }).observe({ entryTypes: ["longtask"] });
  /** Resolves with the seconds from the next action until `present` is on the page and nothing is busy. */
  window.until = (present, busy) =>
    new Promise((resolve, reject) => {
      clock.action = undefined;
      const limit = setTimeout(() => reject(new Error(`${present} did not show`)), 60_000);
      const observer = new MutationObserver(() => {
        if (!clock.action || !document.querySelector(present) || (busy && document.querySelector(busy))) return;
        observer.disconnect();
        clearTimeout(limit);
        requestAnimationFrame(() => resolve((performance.now() - clock.action) / 1000));
      });
      observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    });
}

/** The seconds from the user's action to the frame that shows `present` with nothing busy. */
export async function timeAction(page, act, present = "body", busy = "[role=progressbar], [aria-busy=true]") {
  await page.evaluate(([present, busy]) => void (window.timing = window.until(present, busy)), [present, busy]);
  await act();
  return page.evaluate(() => window.timing);
}

export const timeOpen = (page, ...paths) => timeAction(page, () => drop(page, ...paths), "[role=gridcell]");

/** From the drop to the last row. */
export const open = (path) =>
  withPage(async (page, memory) => ({ seconds: await timeOpen(page, path), megabytes: await memory("VmHWM") }));

/** The time of one action, once the file is open and the page at rest. */
export const afterOpening = (path, time) =>
  withPage(async (page, memory) => {
    await timeOpen(page, path);
    await page.waitForTimeout(500);
    await page.evaluate(() => (window.clock.longestTask = 0));
    const seconds = await time(page);
    return { seconds, megabytes: await memory("VmHWM"), longestTask: await page.evaluate(() => window.clock.longestTask / 1000) };
  });

/** From the click on a button to the start of its download. */
export async function timeDownload(page, name) {
  const download = page.waitForEvent("download", { timeout: 0 });
  await page.evaluate(() => (window.clock.action = undefined));
  await page.getByRole("button", { name }).click();
  await download;
  return page.evaluate(() => (performance.now() - window.clock.action) / 1000);
}

export const exportJson = (path) => afterOpening(path, (page) => timeDownload(page, "Export JSON"));

/** Counts what the page's workers read of a file, then has two bare workers read as many bytes in the fastest way. */
export const replayReads = (path) =>
  withPage(async (page) => {
    await page.evaluate(() => addEventListener("drop", ({ dataTransfer }) => (window.file = dataTransfer.files[0])));
    const reads = await noteReads(page);
    await timeOpen(page, path);
    const ranges = await reads();
    const bytes = ranges.reduce((sum, [start, end]) => sum + end - start, 0);
    await page.getByRole("button", { name: "Close the file" }).click();
    await page.waitForTimeout(1000);
    return { seconds: await page.evaluate(readBare, bytes), reads: ranges.length, megabytes: bytes / 1e6 };
  });

/** Runs in the page. */
async function readBare(bytes) {
  const script = `let buffer = new ArrayBuffer(4 << 20);
  onmessage = async ({ data: blob }) => {
    self.reader = blob.stream().getReader({ mode: "byob" });
    for (let piece; !piece?.done; buffer = piece.value.buffer) piece = await self.reader.read(new Uint8Array(buffer));
    postMessage(0);
  };`;
  const workers = [0, 1].map(() => new Worker(URL.createObjectURL(new Blob([script]))));
  const read = (worker, blob) =>
    new Promise((done) => {
      worker.onmessage = done;
      worker.postMessage(blob);
    });
  const readHalves = (size) => Promise.all(workers.map((worker, index) => read(worker, window.file.slice(index * size, (index + 1) * size))));
  await readHalves(1);
  const start = performance.now();
  await readHalves(Math.round(Math.min(bytes, window.file.size) / 2));
  return (performance.now() - start) / 1000;
}
