// The last input wins, every wait can be cancelled, nothing typed is lost, and nothing leaks into the next file.

import assert from "node:assert/strict";
import { copy, corpus, download, drop, eventually, open, pageTests, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const library = corpus("amdhsa/containers/libthree-bundles.so");
const codeObject = corpus("amdhsa/scale-v5-gfx940.hsaco");
const shader = corpus("spirv/vulkan/layouts.spv");
const button = (page, name) => page.getByRole("button", { name });
const titled = (page, title) => eventually(async () => assert.equal(await page.title(), title));
const keys = (page) => [...new URLSearchParams(new URL(page.url()).hash.slice(1)).keys()];

/** Drops a folder whose listing stands still until the function that this gives is called. */
async function dropSlowFolder(page) {
  await page.evaluate(() => {
    const { promise, resolve } = Promise.withResolvers();
    const { webkitGetAsEntry } = DataTransferItem.prototype;
    window.finishListing = resolve;
    DataTransferItem.prototype.webkitGetAsEntry = function () {
      const entry = webkitGetAsEntry.call(this);
      const reader = entry.createReader?.();
      if (reader) entry.createReader = () => ({ readEntries: (...callbacks) => promise.then(() => reader.readEntries(...callbacks)) });
      return entry;
    };
  });
  await drop(page, corpus("builds"));
  await page.getByRole("progressbar", { name: "Opening" }).waitFor();
  return async () => {
    await page.evaluate(() => window.finishListing());
    // Long enough for the folder to take over, if it were going to.
    await page.waitForTimeout(1000);
  };
}

/** Loads the page with a `?url=` that never answers. Gives a promise of the request's end. */
async function startSlowDownload(page, site) {
  await page.route("**/slow.spv", () => {});
  const ended = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/slow.spv"));
  await page.goto(`${site.url}?url=slow.spv`);
  await page.getByRole("progressbar", { name: "Opening" }).waitFor();
  return { ended };
}

pageTest("a file replaces a folder that is still being listed", async (page) => {
  const finishListing = await dropSlowFolder(page);
  await open(page, library);
  await finishListing();
  assert.equal(await page.title(), "libthree-bundles.so · kernscope");
});

pageTest("listing a folder can be cancelled, and the open file stays", async (page) => {
  await open(page, library);
  const finishListing = await dropSlowFolder(page);
  await button(page, "Cancel").click();
  await finishListing();
  assert.equal(await page.title(), "libthree-bundles.so · kernscope");
  assert.equal(await page.getByRole("progressbar").or(page.getByRole("alert")).count(), 0);
});

pageTest("a file replaces a download, which ends and leaves the address", async (page, context, { site }) => {
  const { ended } = await startSlowDownload(page, site);
  await open(page, library);
  await ended;
  assert.equal(new URL(page.url()).search, "");
});

pageTest("a download can be cancelled", async (page, context, { site }) => {
  const { ended } = await startSlowDownload(page, site);
  await button(page, "Cancel").click();
  await ended;
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  assert.equal(await page.getByRole("alert").count(), 0);
});

pageTest("a save and a struct check can be cancelled", async (page) => {
  await open(page, codeObject);
  await button(page, "Check my struct…").click();
  await showTab(page, "Metadata");
  await button(page, "Save module").waitFor();
  // From here on, no worker hears of its job.
  await page.evaluate(() => (Worker.prototype.postMessage = () => {}));
  await button(page, "Save module").click();
  await page.getByRole("progressbar", { name: "Saving" }).waitFor();
  await button(page, "Cancel").click();
  await showTab(page, "Arguments");
  await page.getByRole("region", { name: "Check my struct" }).locator("input[type=file]").setInputFiles(corpus("host/blocks-gcc"));
  await page.getByRole("progressbar", { name: "Reading the host file" }).waitFor();
  await button(page, "Cancel").click();
  await page.getByRole("progressbar").waitFor({ state: "hidden" });
  await page.getByText("The check was cancelled").waitFor();
});

pageTest("a comparison can be cancelled", async (page) => {
  await open(page, corpus("builds/old.hipfb"));
  // On this clock a comparison seems slow, and so pauses often. Cancel is pressed in one such pause.
  await page.evaluate(() => {
    const clock = Date.now;
    const isComparing = () => document.querySelector(".compare .nothing")?.textContent === "Comparing…";
    let lead = 0;
    Date.now = () => clock() + (lead += isComparing() ? 30 : 0);
    const cancel = () => document.querySelector("progress[aria-label=Comparing] + button")?.click();
    new MutationObserver(cancel).observe(document.querySelector("header"), { childList: true, subtree: true, attributes: true });
  });
  await page.locator("header input[type=file]").last().setInputFiles(corpus("builds/new.hipfb"));
  await page.getByText("The comparison was cancelled").waitFor();
});

pageTest("edited metadata and a typed offset outlive their tab, but not their file", async (page) => {
  await open(page, codeObject);
  const offset = page.getByLabel("Go to offset");
  const editor = page.getByLabel("Metadata as JSON");
  await offset.fill("0x8");
  await showTab(page, "Metadata");
  await button(page, "Edit metadata").click();
  const original = await editor.inputValue();
  const edited = original.replace("amdgcn-amd", "edited-amd");
  await editor.fill(edited);
  await showTab(page, "Arguments");
  assert.equal(await offset.inputValue(), "0x8");
  for (const name of ["Overview", "Kernels", "Metadata"]) await showTab(page, name);
  assert.equal(await editor.inputValue(), edited);
  assert.ok((await download(page, "Save edited module")).bytes.includes("edited-amd"));
  await button(page, "Discard edits").click();
  await eventually(async () => assert.equal(await editor.inputValue(), original));

  await editor.fill(edited);
  await open(page, codeObject);
  assert.equal(await offset.inputValue(), "");
  await showTab(page, "Metadata");
  await button(page, "Edit metadata").click();
  assert.equal(await editor.inputValue(), original);
});

pageTest("a struct check outlives its tab, but not its file", async (page) => {
  await open(page, shader);
  await button(page, "Check my struct…").click();
  const check = page.getByRole("region", { name: "Check my struct" });
  await check.locator("input[type=file]").setInputFiles(corpus("host/blocks-gcc"));
  await check.getByLabel("Host struct").selectOption("Scalar");
  for (const name of ["Resources", "Buffers"]) await showTab(page, name);
  await check.getByText("Scalar does not match").waitFor();
  await open(page, codeObject);
  await button(page, "Check my struct…").click();
  await check.getByText("Or paste or drop it here").waitFor();
});

pageTest("only the view and the user's GPU pass to the next file, also by way of Back", async (page, context, { site }) => {
  await page.goto("about:blank");
  const choices = "block=64&columns=gfx942&device=bmg&q=scale&sort=-vgprs&tab=resources&vendor=AMD&someday=1";
  await page.goto(`${site.url}?url=samples/libthree-bundles.so#${choices}&gpu=MI300X&view=capabilities`);
  await titled(page, "libthree-bundles.so · kernscope");
  assert.equal(keys(page).length, 10);
  await drop(page, shader);
  await titled(page, "layouts.spv · kernscope");
  const expected = `${site.url}#gpu=MI300X&view=capabilities`;
  assert.equal(page.url(), expected);
  await page.goBack();
  await eventually(() => assert.equal(page.url(), expected));
});

pageTest("choices that were made without a file do not apply to the first one", async (page) => {
  await showTab(page, "Capabilities");
  await page.getByRole("group", { name: "Vendor" }).getByRole("button", { name: "Intel" }).click();
  await open(page, library);
  await page.getByRole("group", { name: "Vendor" }).getByRole("button", { name: "AMD", pressed: true }).waitFor();
});

pageTest("after a reload, the filter applies to the same file alone", async (page) => {
  const reopenings = [
    [() => drop(page, library), "fill"],
    [() => drop(page, shader), ""],
    [() => button(page, "CUDA kernels").click(), ""],
  ];
  for (const [reopen, expected] of reopenings) {
    await open(page, library);
    await page.getByRole("searchbox").fill("fill");
    await page.reload();
    await button(page, "Choose files").waitFor();
    await reopen();
    assert.equal(await page.getByRole("searchbox").inputValue(), expected);
  }
});

pageTest("after a reload, the Intel planner says that it shows an example", async (page) => {
  const zebin = corpus("intel/structs.bmg.26.zebin");
  await open(page, zebin);
  await page.getByRole("link", { name: "Compare with a prediction" }).click();
  await page.reload();
  await page.getByText("structs.bmg.26.zebin is no longer open, so this is an example signature").waitFor();
  await open(page, zebin);
  await page.getByRole("region", { name: "Built for bmg", exact: true }).waitFor();
});

pageTest("Back to a shared layout leaves two ways to the table", async (page) => {
  await open(page, shader);
  await page.getByText("Share", { exact: true }).click();
  const link = await copy(page, "Copy link to this layout");
  await page.goto("about:blank");
  await page.goto(link);
  await page.getByText("held in the link itself").waitFor();
  await open(page, library);
  for (const way of [page.getByRole("link", { name: "Show the kernels of libthree-bundles.so" }), page.getByRole("tab", { name: "Kernels" })]) {
    await page.goBack();
    await page.getByText("held in the link itself").waitFor();
    await way.click();
    await page.getByRole("grid").waitFor();
  }
}, withClipboard);

pageTest("a view starts at its top, however far the one before was scrolled", async (page) => {
  await open(page, corpus("amdhsa/containers/libthree-bundles.so"));
  const panel = page.getByRole("tabpanel").first();
  await showTab(page, "Overview");
  await page.getByText("Where the bytes go").waitFor();
  await panel.evaluate((element) => element.scrollBy(0, 100));
  assert.ok(await panel.evaluate((element) => element.scrollTop > 0));
  await showTab(page, "Capabilities");
  await page.getByText("Kernels by target").waitFor();
  assert.equal(await panel.evaluate((element) => element.scrollTop), 0);
}, { viewport: { width: 1440, height: 400 } });

pageTest("Escape in a menu gives the focus back to its button", async (page) => {
  await open(page, shader);
  await page.getByText("Share", { exact: true }).click();
  await button(page, "Copy as Markdown").press("Escape");
  await button(page, "Copy as Markdown").waitFor({ state: "hidden" });
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Share");
});
