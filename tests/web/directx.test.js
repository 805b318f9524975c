// DirectX shaders in the page: buffers, registers, the root signature, needs and the pipeline check.

import assert from "node:assert/strict";
import { cells, copy, corpus, open, pageTests, showTab, withClipboard } from "./support.js";

const pageTest = pageTests();
const table = (page, name) => page.getByRole("group", { name, exact: true });

pageTest(
  "a register is looked up in its own buffer, whose layout a link keeps",
  async (page) => {
    await open(page, corpus("directx/packing.vs_6_0.dxil"));
    await page.getByText("float3 would cross a 16-byte register").first().waitFor();
    await page.getByLabel("Go to offset").fill("cb3[0].y");
    await page.getByRole("region", { name: "Placed" }).waitFor();
    await page.getByText("Share", { exact: true }).click();
    const link = await copy(page, "Copy link to this layout");
    await page.goto("about:blank");
    await page.goto(link);
    await page.getByText("packoffset or register places it there").first().waitFor();
  },
  withClipboard,
);

pageTest("each register has its place in the root signature", async (page) => {
  await open(page, corpus("directx/spaces.ps_5_1.dxbc"));
  await table(page, "Registers").waitFor();
  const rows = await cells(table(page, "Registers"));
  assert.deepEqual(rows[1], ["1", "b4", "materials", "constant buffer", "6", "parameter 3 (table)", "✓ used"]);
  const entries = await cells(table(page, "Root signature 1.1"));
  assert.deepEqual(entries[0], ["parameter 0 (constants)", "b0, space2: 12 bytes", "all", "draw"]);
});

pageTest("a stripped shader says what it lacks", async (page) => {
  await open(page, corpus("directx/resources.cs_5_0.stripped.dxbc"));
  await page.getByText("The size reaches to the last register that the code reads").waitFor();
});

pageTest("pasted declarations name a stripped buffer, and prove nothing by that", async (page) => {
  await open(page, corpus("directx/resources.cs_6_0.stripped.dxil"));
  await page.getByRole("button", { name: "b1", exact: true }).click();
  await page.getByRole("button", { name: "Paste your declarations" }).click();
  await page.getByLabel("C or C++ declarations").fill("struct Step { float dt; float rest[14]; };");
  await page.getByText("the file confirms only that its size fits").waitFor();
  await page.getByText("could not be checked").first().waitFor();
});

pageTest("each feature has its query", async (page) => {
  await open(page, corpus("directx/widths.cs_6_6.dxil"));
  await showTab(page, "Capabilities");
  await table(page, "What the shaders need").getByText("OPTIONS4.Native16BitShaderOpsSupported").waitFor();
  await page.getByText("A device must pass the queries").waitFor();
});

pageTest("stages are linked by register", async (page) => {
  await open(page, corpus("directx/packing.vs_6_0.dxil"), corpus("directx/linked.skips.dxil"));
  await showTab(page, "Pipeline");
  await page.getByRole("heading", { name: "The vertex and fragment shaders disagree: 2 faults." }).waitFor();
  await table(page, "Registers").getByText("Frame").waitFor();
  await table(page, "From vertex to fragment").getByText("Register", { exact: true }).waitFor();
});

pageTest("unnamed shaders are no templates, and buffers have HLSL's kinds", async (page) => {
  await open(page, corpus("directx/resources.cs_5_0.dxbc"), corpus("directx/resources.cs_5_0.stripped.dxbc"));
  await page.getByRole("button", { name: "By group" }).waitFor();
  await page.getByText("cs_5_0").first().click();
  await page.getByRole("cell", { name: "structured buffer, writable" }).first().waitFor();
});
