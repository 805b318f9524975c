// Taking an answer away: CSV, Markdown, SVG and links; and the Overview's sizes.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cells, copy, corpus, download, eventually, kernscope, open, pageTests, scratch, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const library = corpus("amdhsa/containers/libthree-bundles.so");
const fields = (page) => cells(page.locator("table.fields"));

pageTest("the filtered table leaves as CSV and as Markdown", async (page) => {
  await open(page, library);
  await page.getByRole("searchbox").fill("scale target:gfx1100");
  await page.getByText("2 of 6 kernels").waitFor();
  assert.equal((await download(page, "Save CSV")).bytes.toString(), kernscope("--csv", "--code", library, "-f", "scale target:gfx1100"));
  const lines = (await copy(page, "Copy Markdown")).trim().split("\n");
  assert.equal(lines.length, 6);
  assert.equal(lines[5], "From `libthree-bundles.so`, at `.hip_fatbin > bundle 3 > gfx1100`.");
  assert.match(lines[2], /^\| `scale<float>` \| `gfx1100` \| 3 \| 280 \|/);
}, withClipboard);

pageTest("a link shows its layout with no file", async (page) => {
  await open(page, corpus("spirv/vulkan/layouts.spv"));
  const expected = await fields(page);
  await page.getByText("Share", { exact: true }).click();
  const link = await copy(page, "Copy link to this layout");
  await page.goto("about:blank");
  await page.goto(link);
  assert.deepEqual(await fields(page), expected);
  await page.getByRole("heading", { name: "main, u140" }).waitFor();

  for (const [changed, cause] of [[link.slice(0, -40), /cut short/], [link.replace("layout=1.", "layout=2."), /version 2/]]) {
    await page.goto(changed);
    await page.getByRole("alert").filter({ hasText: cause }).waitFor();
  }
  await open(page, library);
  await page.getByRole("grid").waitFor();
}, withClipboard);

pageTest("a name that holds markup stays text in the page, Markdown and SVG", async (page, context) => {
  const text = readFileSync(corpus("spirv/vulkan/layouts.spv"), "latin1");
  const shader = Buffer.from(text.replaceAll("position", () => "<b>&`|@x"), "latin1");
  await open(page, join(scratch(context, { shader }), "shader"));
  assert.ok((await fields(page)).some((row) => row.includes("<b>&`|@x")));
  await page.getByText("Share", { exact: true }).click();
  const markdown = await copy(page, "Copy as Markdown");
  assert.ok(markdown.includes("| &emsp;`` <b>&`\\|@x `` | `vec3` |"), markdown);

  const picture = await download(page, "Save as SVG");
  assert.match(picture.name, /^main\.u140\.svg$/);
  const texts = await page.evaluate((svg) => {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    return [...parsed.querySelectorAll("text, parsererror, b")].map((node) => `${node.localName} ${node.textContent}`);
  }, picture.bytes.toString());
  assert.ok(texts.includes("text one.<b>&`|@x") && texts.every((text) => text.startsWith("text ")), texts.join("\n"));
}, withClipboard);

pageTest("sizes add up, find repeated kernels, and lead to the table", async (page, context) => {
  // llvm-readelf gives this module's two kernels' symbols these sizes in all.
  const [module, codeBytes] = [readFileSync(corpus("amdhsa/scale-v5-gfx940.hsaco")), 228];
  await open(page, scratch(context, { a: module, b: module, c: module }));
  await showTab(page, "Overview");
  await page.getByText("GPU code takes 18.2 kB of its 18.2 kB.").waitFor();
  const rows = () => cells(page.getByRole("group", { name: "Sizes" }));
  assert.deepEqual(await rows(), [["scale", "", `${3 * codeBytes} B`, "6"]]);
  await page.getByRole("button", { name: "Target", exact: true }).click();
  await eventually(async () => assert.deepEqual(await rows(), [["gfx940", "", "18.2 kB", "18.2 kB", "6"]]));
  await page.getByRole("button", { name: "Duplicates" }).click();
  await page.getByText(`${2 * codeBytes} B of machine code is in 4 repeats`).waitFor();
  await page.getByRole("group", { name: "Sizes" }).getByRole("link", { name: /^scale\s*<double>/ }).click();
  await page.getByText("3 of 6 kernels").waitFor();
});
