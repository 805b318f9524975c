// What is drawn can be read, at every width and once it has been shared.

import assert from "node:assert/strict";
import { join } from "node:path";
import { copy, corpus, download, open, pageTests, root, scratch, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const sample = (name) => join(root, "www/samples", name);
const kernels = corpus("amdhsa/debug/kernels-dwarf5-gfx90a.hsaco");
const phone = { viewport: { width: 390, height: 800 } };

async function showKernel(page, file, name) {
  await open(page, file);
  await page.getByRole("searchbox").fill(name);
  await page.getByRole("heading", { name }).waitFor();
}

pageTest("a menu opens within its pane at every width", async (page) => {
  await open(page, sample("structs-bmg.zebin"));
  const layout = page.getByRole("region", { name: "Arguments", exact: true });
  await layout.waitFor();
  for (const width of [320, 390, 600, 900, 1100, 1280, 1440]) {
    await page.setViewportSize({ width, height: 800 });
    for (const label of ["Copy as…", "Share"]) {
      await layout.getByText(label, { exact: true }).click();
      const list = await layout.locator(".menu[open] > div").boundingBox();
      const pane = await layout.boundingBox();
      assert.ok(list.x >= pane.x && list.x + list.width <= pane.x + pane.width, `${label} at ${width}`);
      await page.keyboard.press("Escape");
    }
  }
});

pageTest("a bank's rows stay low on a phone", async (page) => {
  await open(page, sample("banks-sm_75.cubin"));
  await showTab(page, "Buffers");
  await page.locator(".fields").getByText("blockDim").first().waitFor();
  const heights = await page.locator(".fields tbody tr").evaluateAll((rows) => rows.map((row) => row.offsetHeight));
  assert.ok(Math.max(...heights) <= 90, heights.join());
}, phone);

pageTest("the GPU field's hint fits on a phone", async (page) => {
  await showTab(page, "Capabilities");
  await page.getByText("paste the output of nvidia-smi").waitFor();
  const fits = await page.locator("#gpu").evaluate((field) => {
    field.value = field.placeholder;
    return field.scrollWidth <= field.clientWidth;
  });
  assert.ok(fits);
}, phone);

pageTest("one-byte members and bit-fields are named in full, inside their own cells", async (page) => {
  await showKernel(page, kernels, "step");
  const labels = await page.locator(".cell.span-1 > bdi").evaluateAll((labels) =>
    labels.map((label) => {
      const own = label.getBoundingClientRect();
      const cell = label.parentElement.getBoundingClientRect();
      const isWhole = label.scrollHeight <= label.clientHeight + 1 && own.left >= cell.left && own.right <= cell.right;
      return isWhole ? label.textContent : `cut: ${label.textContent}`;
    }),
  );
  assert.ok(labels.includes("mode, wrap") && labels.includes("level"), labels.join("|"));
});

pageTest("the legend has every colour of the grid", async (page) => {
  for (const file of [kernels, corpus("spirv/vulkan/layouts.spv")]) {
    await open(page, file);
    const layout = page.locator(".layout").first();
    await layout.waitFor();
    const colours = async (selector, part) =>
      new Set(await layout.locator(selector).evaluateAll((nodes, part) => nodes.map((node) => getComputedStyle(node, part).backgroundColor), part));
    const drawn = await colours(".cell", null);
    const named = await colours(".legend", "::before");
    assert.ok(drawn.size > 1);
    assert.deepEqual([...drawn].filter((colour) => !named.has(colour)), []);
  }
});

pageTest("a link's underline lies below its underscores", async (page) => {
  const link = page.getByRole("button", { name: "CUDA kernels" });
  assert.equal(await link.evaluate((link) => getComputedStyle(link).textUnderlinePosition), "under");
});

pageTest("a layout's Markdown names its file, path and compiler", async (page) => {
  await showKernel(page, corpus("amdhsa/containers/libthree-bundles.so"), "fill");
  await page.getByText("Share", { exact: true }).click();
  assert.match(await copy(page, "Copy as Markdown"), /\nFrom `libthree-bundles.so`, at `.hip_fatbin > bundle 1 > gfx\w+.*`\. Built by `.*clang version/);
}, withClipboard);

pageTest("a picture keeps both ends of a very long title", async (page, context) => {
  const ptx = `.version 8.0\n.target sm_80\n.address_size 64\n.entry gemm_${"tile_".repeat(200)}(.param .u32 n) {}\n`;
  await open(page, join(scratch(context, { ptx }), "ptx"));
  await page.getByText("Share", { exact: true }).click();
  const picture = (await download(page, "Save as SVG")).bytes.toString();
  const title = [...picture.matchAll(/font-weight="bold">([^<]*)</g)].map(([, line]) => line).join("");
  assert.match(title, /^gemm_tile_.*….*sm_80, Arguments/);
});

pageTest("every field of a kernel descriptor is explained", async (page) => {
  await open(page, kernels);
  await showTab(page, "Metadata");
  const fields = page.locator("details", { hasText: "Kernel descriptor" }).last().locator("li");
  // LLVM's FLOAT_DENORM_MODE_FLUSH_NONE is 3.
  assert.match(await fields.filter({ hasText: "float_denorm_mode_32" }).textContent(), /3Keeps denormal inputs and results/);
  assert.deepEqual(await fields.filter({ hasNot: page.locator(".meaning") }).allTextContents(), []);
});
