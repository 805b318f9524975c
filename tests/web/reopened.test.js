// A report that is opened again shows what its binary did.

import assert from "node:assert/strict";
import { join } from "node:path";
import { corpus, eventually, kernscope, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();

const exportReport = (context, binary) => join(scratch(context, { "report.json": kernscope("--json", "--code", binary) }), "report.json");

/** Opens a file, and shows a tab of its first kernel. */
async function openTab(page, path, tab) {
  await open(page, path);
  await showTab(page, tab);
  const panel = page.getByRole("region", { name: "Chosen kernel" }).getByRole("tabpanel");
  await panel.waitFor();
  return panel;
}

/** The text of the first layout's grid, and then of its table. */
async function drawing(panel) {
  const layout = panel.locator(".layout").first();
  const grid = layout.locator(".bytes");
  await grid.waitFor();
  return [await grid.textContent(), await layout.locator("table").textContent()];
}

async function sizeHeadline(page, path) {
  await open(page, path);
  await showTab(page, "Overview");
  return page.locator(".opening p").textContent();
}

pageTest("a report draws its binary's grid", async (page, context) => {
  const views = [
    ["nvidia/params-sm_90-cuda132.cubin", "Arguments", /c\[0x0\]\[0x210\]/],
    ["nvidia/params-sm_90-cuda132.cubin", "Buffers", /blockDim/],
    ["amdil/constants-cypress.il", "Arguments", /each argument starts a 16-byte register/],
    ["spirv/vulkan/gaps.spv", "Buffers", /std140 aligns/],
  ];
  for (const [name, tab, words] of views) {
    const binary = await openTab(page, corpus(name), tab);
    await eventually(async () => assert.match((await drawing(binary)).join(), words));
    const expected = await drawing(binary);
    const reopened = await openTab(page, exportReport(context, corpus(name)), tab);
    await eventually(async () => assert.deepEqual(await drawing(reopened), expected));
  }
});

pageTest("a report's Overview measures the binary, and an older one gives no share", async (page, context) => {
  const library = corpus("amdhsa/containers/libthree-bundles.so");
  const expected = await sizeHeadline(page, library);
  assert.match(expected, /of its 56.3 kB/);
  assert.equal(await sizeHeadline(page, exportReport(context, library)), expected);
  const older = await sizeHeadline(page, corpus("../stored/report-1.json"));
  assert.match(older, /whose size the report does not record/);
  assert.doesNotMatch(older, /of its/);
});

pageTest("a report's Metadata says what needs the binary", async (page) => {
  const panel = await openTab(page, corpus("../stored/report-2.json"), "Metadata");
  await panel.getByText("Open the binary").waitFor();
  assert.equal(await panel.getByRole("button", { name: "Save module" }).count(), 0);
});
