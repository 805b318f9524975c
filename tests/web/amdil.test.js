// AMDIL's constant buffers, the data-section writer and the planner.

import assert from "node:assert/strict";

import { cells, corpus, download, eventually, kernscope, open, pageTests, showTab } from "./support.js";

const pageTest = pageTests();
const sample = corpus("amdil/filters-cypress.il");
const rows = (page, name) => cells(page.getByRole("group", { name, exact: true }));

pageTest("the buffers show their registers, values and fullness", async (page) => {
  await open(page, sample);
  await page.getByText("its last 8 bytes overlap gain").waitFor();
  await showTab(page, "Buffers");
  const cb1 = page.getByRole("row").filter({ has: page.getByRole("button", { name: "cb1", exact: true }) });
  assert.match(await cb1.textContent(), /1600\.2% of 65,536/);
  await page.getByLabel("Go to offset").fill("cb2[0].y");
  await eventually(async () => assert.match(await page.locator(".readout").textContent(), /0\.0625, 0\.25, 0\.375/));
  const saved = await download(page, "Save data sections");
  assert.equal(saved.bytes.toString(), kernscope("data-sections", sample));
});

pageTest("the planner follows what is typed, without a file", async (page) => {
  await showTab(page, "Planners");
  await showTab(page, "AMDIL buffers");
  const homes = async () => (await rows(page, "Placement")).map((row) => row[2]);
  await page.getByLabel("Constant arrays").fill("70000");
  await page.getByLabel("Constant pointers").fill("any");
  await eventually(async () => assert.deepEqual(await homes(), ["software", "cb3"]));
  await page.getByText("cb2 is wasted").waitFor();
  await page.getByLabel("Debug build").check();
  await eventually(async () => assert.deepEqual(await homes(), ["software", "software"]));
  await page.getByLabel("Local arrays").fill("lots");
  await page.getByRole("alert").filter({ hasText: '"lots" is not a size' }).waitFor();
});

pageTest("the planner starts from the open kernel", async (page) => {
  await open(page, sample);
  await showTab(page, "Buffers");
  await page.getByRole("link", { name: "Plan these buffers" }).click();
  const pointers = page.getByLabel("Constant pointers");
  assert.equal(await pointers.inputValue(), "curve=any");
  await pointers.fill("");
  await page.getByRole("link", { name: "Start from convolve" }).click();
  await eventually(async () => assert.equal(await pointers.inputValue(), "curve=any"));
});
