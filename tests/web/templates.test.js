// Libraries of templates: the table by template, the chosen target, and counts that equal their tables.

import assert from "node:assert/strict";
import { cells, corpus, eventually, kernscope, open, pageTests, scratch, showTab } from "./support.js";

const pageTest = pageTests();
const table = (page) => page.getByRole("grid", { name: "Kernels" });
const detail = (page) => page.getByRole("region", { name: "Chosen kernel" });
const names = async (page) => (await cells(table(page))).map(([name]) => name);
const chosenTarget = (page) => detail(page).locator(".chips [aria-current=true]");
const hasText = (locator, text) => eventually(async () => assert.equal(await locator.textContent(), text));
const footer = (page) => page.locator(".list-summary p");
const library = corpus("amdhsa/containers/libthree-bundles.so");

/** `a_long_namespace::detail::NAME<Policy<N, 4>, float>`, and the same for `double`, on two targets. */
function templateLibrary(context) {
  const mangled = (name, size, type) => `_ZN16a_long_namespace6detail${name.length}${name}I6PolicyILi${size}ELi4EE${type}EEvi`;
  const sizes = Array.from({ length: 40 }, (_, index) => 32 * (index + 1));
  const symbols = ["reduce", "scan"].flatMap((name) => sizes.flatMap((size) => ["f", "d"].map((type) => mangled(name, size, type))));
  const entries = [...symbols, "add", "add_bias"].map((name) => `.entry ${name}(.param .u32 n) {}\n`).join("");
  const ptx = (target) => `.version 8.0\n.target ${target}\n${entries}`;
  return scratch(context, { "a.ptx": ptx("sm_80"), "b.ptx": ptx("sm_90") });
}

pageTest("a library opens by template, and an instance shows only what differs", async (page, context) => {
  await open(page, templateLibrary(context));
  const closed = ["reduce a_long_namespace::detail", "scan a_long_namespace::detail", "add", "add_bias"];
  await eventually(async () => assert.deepEqual(await names(page), closed));
  assert.equal((await cells(table(page)))[0][1], "80");
  await hasText(footer(page), "324 kernels, 162 distinct, in 4 templates");

  await table(page).press("ArrowDown");
  await table(page).press("ArrowRight");
  await table(page).press("ArrowDown");
  await eventually(async () => assert.deepEqual((await names(page)).slice(2, 5), ["‹32, float›", "‹32, double›", "‹64, float›"]));
  await hasText(detail(page).getByRole("heading", { level: 2 }), "a_long_namespace::detail::scan<Policy<32, 4>, double>");
  assert.deepEqual(await detail(page).locator("mark").allTextContents(), ["32", "double"]);
  await detail(page).getByRole("button", { name: "Full name" }).click();
  await detail(page).getByText("_ZN16a_long_namespace6detail4scanI6PolicyILi32ELi4EEdEEvi").waitFor();

  await table(page).press("ArrowLeft");
  await eventually(async () => assert.deepEqual(await names(page), closed));
  assert.match(await table(page).getByRole("row", { selected: true }).textContent(), /^scan/);
  await page.getByRole("button", { name: "By template" }).click();
  await table(page).getByRole("gridcell", { name: "scan ‹32, double›" }).waitFor();
});

pageTest("a new filter scrolls back to the chosen row", async (page, context) => {
  await open(page, templateLibrary(context));
  await page.getByRole("button", { name: "By template" }).click();
  await table(page).evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await table(page).getByText("add_bias").waitFor();
  await page.getByRole("searchbox").fill("detail");
  await eventually(async () => assert.equal(await table(page).evaluate((grid) => grid.scrollTop), 0));
});

pageTest("a chosen target stays chosen, and the detail is one of its row's kernels", async (page) => {
  await open(page, library);
  const first = await chosenTarget(page).textContent();
  await detail(page).getByRole("link", { name: "gfx90a:xnack-" }).click();
  await table(page).press("ArrowDown");
  await detail(page).getByRole("heading", { name: "scale<float>" }).waitFor();
  await hasText(chosenTarget(page), "gfx90a:xnack-");

  await page.getByRole("searchbox").fill(`target=${first}`);
  await hasText(chosenTarget(page), first);
  assert.equal(await detail(page).getByRole("link", { name: "gfx90a:xnack-" }).isDisabled(), true);

  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Target", { exact: true }).selectOption("gfx90a:xnack-");
  await hasText(chosenTarget(page), "gfx90a:xnack-");
  assert.match(await footer(page).textContent(), /^3 of \d+ kernels/);
});

pageTest("builds of one Triton kernel and shaders called main can be told apart", async (page) => {
  for (const folder of ["triton", "spirv/vulkan"]) {
    await open(page, corpus(folder));
    const shown = await names(page);
    assert.ok(shown.length > 1);
    assert.equal(new Set(shown).size, shown.length, shown.join("\n"));
  }
});

pageTest(
  "the registers and the code fit at 1,280 px",
  async (page) => {
    await open(page, corpus("amdhsa"));
    const grid = await table(page).boundingBox();
    for (const name of ["VGPRs", "Occ %", "Code"]) {
      const box = await page.getByRole("columnheader", { name }).boundingBox();
      assert.ok(box.x + box.width <= grid.x + grid.width, name);
    }
  },
  { viewport: { width: 1280, height: 800 } },
);

/** Follows each count on view, and holds it against the table's. Gives how many there were. */
async function followCounts(page) {
  await page.locator("a.count").first().waitFor({ state: "attached" });
  const links = await page.locator("a.count").evaluateAll((all) => all.map((link) => [link.textContent, link.hash]));
  for (const [text, hash] of links) {
    await page.evaluate((hash) => (location.hash = hash), hash);
    await eventually(async () => assert.equal(parseInt(await footer(page).textContent()), parseInt(text), `${text} ${hash}`));
    await page.goBack();
    await footer(page).waitFor({ state: "detached" });
  }
  return links.length;
}

pageTest("every count of the Overview and of a verdict opens exactly its kernels", async (page, context) => {
  const files = ["amdhsa/containers/executable-mixed-compression", "findings/wide.hsaco", "spirv/vulkan/layouts.spv"];
  await open(page, templateLibrary(context), library, ...files.map(corpus));
  await showTab(page, "Overview");
  assert.ok((await followCounts(page)) > 15);
  await page.locator(".tree .twisty[aria-expanded]").first().click();
  for (const name of ["Target", "Library", "Module", "Kernel"]) {
    await page.getByRole("button", { name, exact: true }).click();
    await page.getByRole("columnheader", { name, exact: true }).waitFor();
    assert.ok((await followCounts(page)) > 3);
  }
  await showTab(page, "Capabilities");
  await page.getByLabel("Will it run on").fill("MI355X");
  assert.ok((await followCounts(page)) > 0);
});

pageTest("the Overview says what the file is as the command does, and Back keeps its tree open", async (page) => {
  await open(page, library);
  await showTab(page, "Overview");
  const [what, size] = kernscope("size", library).split("\n");
  await hasText(page.locator(".opening h2"), what);
  await hasText(page.locator(".opening p"), size);

  const branch = page.locator(".tree").getByRole("button", { name: "bundle 2" });
  await branch.click();
  await page.locator(".tree").getByRole("link", { name: "bundle 1" }).click();
  await page.getByRole("group", { name: "Only these kernels" }).getByRole("button", { name: "bundle 1" }).click();
  await eventually(async () => assert.equal((await names(page)).length, 3));
  await page.goBack();
  await page.goBack();
  assert.equal(await branch.getAttribute("aria-expanded"), "false");
});

pageTest("the coverage table has a row for each template", async (page, context) => {
  await open(page, templateLibrary(context));
  await showTab(page, "Capabilities");
  const coverage = page.getByRole("group", { name: "Coverage" });
  await page.getByText("No gaps in 4 templates").waitFor();
  assert.equal((await cells(coverage)).length, 4);
  await coverage.getByRole("button", { name: "scan" }).click();
  await coverage.getByRole("link", { name: "‹64, double›" }).click();
  await hasText(table(page).getByRole("row", { selected: true }).getByRole("gridcell").first(), "‹64, double›");
});
