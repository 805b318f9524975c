// No byte of a file leaves the machine.

import assert from "node:assert/strict";
import { join } from "node:path";
import { corpus, download, drop, endlessFile, kernscope, open, pageTests, scratch, serveSite, showTab } from "./support.js";

const pageTest = pageTests();
const library = corpus("amdhsa/containers/libthree-bundles.so");

async function useEveryView(page) {
  await open(page, library);
  for (const name of ["Arguments", "Buffers", "Resources", "Metadata", "Overview", "Capabilities", "Planners", "Compare"]) {
    await showTab(page, name);
  }
  await page.getByRole("tabpanel").locator("input[type=file]").first().setInputFiles(corpus("builds/new.hipfb"));
  await showTab(page, "Kernels");
  await download(page, "Save CSV");
  assert.equal((await download(page, "Export JSON")).bytes.toString(), kernscope("--json", library));
}

pageTest("loading asks only the site, and opening, viewing and exporting ask nobody", async (page, context, { site }) => {
  await page.goto("about:blank");
  const requests = [];
  page.context().on("request", (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()));
  page.on("websocket", (socket) => requests.push(socket.url()));
  await page.goto(site.url, { waitUntil: "networkidle" });
  assert.ok(requests.some((url) => url.endsWith(".wasm")));
  assert.deepEqual(requests.splice(0).filter((url) => !url.startsWith(site.url)), []);
  await useEveryView(page);
  assert.deepEqual(requests, []);
});

pageTest("a loaded page works offline, also after Cancel has ended its workers", async (page, context) => {
  await open(page, library);
  await page.context().setOffline(true);
  await drop(page, endlessFile(context));
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("alert").filter({ hasText: "cancelled" }).waitFor();
  await useEveryView(page);
});

pageTest("the policy keeps the page and its workers from any other host", async (page, context, { errors }) => {
  const other = await serveSite(scratch(context, { there: "" }));
  context.after(other.close);
  const url = `${other.url}there`;
  assert.ok((await fetch(url)).ok);
  await open(page, library);
  const reaches = (url) => fetch(url, { mode: "no-cors" }).then(() => true, () => false);
  assert.ok(page.workers().length > 0);
  for (const scope of [page, ...page.workers()]) assert.equal(await scope.evaluate(reaches, url), false);
  assert.match(errors.splice(0).join(), /Content Security Policy/);
});

pageTest("markup in a file's name or any of its strings stays text in every view", async (page, context) => {
  const markup = "\"><img src=x onerror=alert(1)>";
  const isText = (key) => ["name", "type_name", "target", "label", "producer", "stage", "implicit"].includes(key);
  const marked = (file) =>
    JSON.stringify(JSON.parse(kernscope("--json", file), (key, value) => (isText(key) && typeof value === "string" ? markup + value : value)));
  for (const file of [library, corpus("spirv/vulkan/layouts.spv")]) {
    await open(page, join(scratch(context, { [markup]: marked(file) }), markup));
    for (const name of ["Buffers", "Resources", "Metadata", "Overview", "Capabilities", "Kernels"]) {
      await showTab(page, name);
      assert.equal(await page.locator("img[onerror]").count(), 0);
    }
    assert.ok((await page.getByRole("region", { name: "Chosen kernel" }).textContent()).includes(markup));
  }
});
